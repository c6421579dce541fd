// Package treetest runs a package's test blocks on the real gate, with no model and no Go code.
package treetest

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Report is what came of a package's tests.
type Report struct {
	Results   []Result
	Branches  int            // as written in the package's trees
	Uncovered []grammar.Span // those that no test took
	Clauses   int            // those of its rules that can refuse a call or withhold a result
	Unrefused []Clause       // those that no test saw do so
}

// Result is what came of one test.
type Result struct {
	Name    string
	Failure *diag.Diagnostic // nil if it passed
}

// Run runs the tests whose names match, or all of them if match is nil.
func Run(p *compiler.Program, match func(name string) bool) *Report {
	report, taken := &Report{}, map[place]bool{}
	for _, test := range p.Package.Tests {
		if match == nil || match(test.Name) {
			report.Results = append(report.Results, Result{Name: test.Name, Failure: runTest(p, test, taken)})
		}
	}
	counted := map[place]bool{}
	for _, tree := range p.Package.Trees {
		for _, node := range tree.Nodes {
			for _, branch := range slices.Concat(node.Branches, node.OnError) {
				if at := placeOf(branch); branch.Span.Source != nil && !counted[at] {
					counted[at] = true
					if !taken[at] {
						report.Uncovered = append(report.Uncovered, branch.Span)
					}
				}
			}
		}
	}
	report.Branches = len(counted)
	report.countClauses(p.Package, taken)
	return report
}

// Failures returns a diagnostic for each test that failed.
func (r *Report) Failures() (failures diag.List) {
	for _, result := range r.Results {
		if result.Failure != nil {
			failures = append(failures, result.Failure)
		}
	}
	return failures
}

// place names a branch or a clause across the recompiles that learn brings.
type place struct {
	file   string
	offset int
	source string
}

func placeOf(branch *ir.Branch) place {
	if branch.Span.Source == nil {
		return place{}
	}
	return place{branch.Span.Source.Name, branch.Span.Start, ""}
}
