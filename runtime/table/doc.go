// Package table defines the tables that the compiler fills in and the runtime reads. It is for generated code, not
// for programs to call.
//
// A Program leads to all the rest: its tools, their Types, and the Trees, Agents and Flows that call them. Tables
// refer to tools and nodes by index. Every table can be written as a Go literal that the linker lays out, so a
// generated package does no work at start-up. What is too large for Go source, such as the search index and the
// schemas, is Packed into one embedded file and read in place.
package table

// Generated code states the contract that it was written for, and subtracts so that any number outside this
// range fails to compile. Raise Contract when generated code needs something new from the runtime.
const (
	OldestContract = 1
	Contract       = 3
)
