// Package treetest runs the test blocks of a package from a Go test, as dendronc test does from a shell.
package treetest

import (
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/internal/compiler/treetest"
)

// Run runs the tests whose names match, or all of them if match is nil. They need no model and no handlers.
func Run(p *compiler.Program, match func(name string) bool) *Report {
	return treetest.Run(bridge.Full(p), match)
}

// Report is what came of the tests. Its Failures method returns a [compiler.Diagnostics] with an entry for each test
// that failed. These are its fields:
//
//	Results   []Result
//	Branches  int            // how many the package's trees have
//	Uncovered []grammar.Span // the branches that no test took
//	Clauses   int            // how many clauses of its rules can refuse a call or withhold a result
//	Unrefused []Clause       // the clauses that no test saw do so
type Report = treetest.Report

// Clause is a clause of a rule. It has its Source, and a Span that says where it is written.
type Clause = treetest.Clause

// Result is what came of one test. It has a Name, and a Failure that is a *[compiler.Diagnostic], or nil if it passed.
type Result = treetest.Result
