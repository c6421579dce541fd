package compiler

import "github.com/dendronc/dendron/internal/compiler/treetest"

// Test runs the program's test blocks whose names match, or all of them if match is nil, as dendronc test does.
// They need no model and no handlers.
func (p *Program) Test(match func(name string) bool) *TestReport {
	return treetest.Run(p.full(), match)
}

// TestReport is what came of the tests. Its Failures method returns a [Diagnostics] with an entry for each test
// that failed. These are its fields:
//
//	Results   []TestResult
//	Branches  int            // how many the package's trees have
//	Uncovered []grammar.Span // the branches that no test took
//	Clauses   int            // how many clauses of its rules can refuse a call or withhold a result
//	Unrefused []Clause       // the clauses that no test saw do so
type TestReport = treetest.Report

// Clause is a clause of a rule. It has its Source, and a Span that says where it is written.
type Clause = treetest.Clause

// TestResult is what came of one test. It has a Name, and a Failure that is a *[Diagnostic], or nil if it passed.
type TestResult = treetest.Result
