// Package table defines the tables that the compiler fills in and the runtime reads.
//
// Only the compiler, generated code and Dendron's own packages should use it. Every table can be written as a
// Go literal that the linker lays out, so a generated package does no work at start-up.
package table

// Generated code states the contract that it was written for, and subtracts so that any number outside this
// range fails to compile. Raise Contract when generated code needs something new from the runtime.
const (
	OldestContract = 1
	Contract       = 2
)
