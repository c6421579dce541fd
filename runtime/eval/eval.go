// Package eval holds the operations that expressions are made of. It is for generated code, not for programs to call.
//
// The compiler turns an expression into calls of these functions. Generated code makes the calls directly, and a
// program that is compiled at run time makes them through expr's VM, so the two agree. Lists and objects stay JSON
// text, and the empty jsonv.Value stands for nil.
//
// An operation that has no right answer, such as a sum that overflows, panics with an error. table.Expr recovers it
// and fails the expression, so generated code needs no error checks.
package eval

import "fmt"

func fail(format string, args ...any) { panic(fmt.Errorf(format, args...)) }
