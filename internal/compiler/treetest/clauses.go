package treetest

import (
	"errors"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// This file finds the clauses of rules that no test has seen refuse a call.

// placeOfClause tells apart the items of one needs, which share a span.
func placeOfClause(clause *ir.Clause) place {
	return place{clause.Span.Source.Name, clause.Span.Start, clause.Source}
}

// countClauses goes by the package's own rules, and counts a step's keyed guards among them.
func (r *Report) countClauses(pkg *ir.Package, taken map[place]bool) {
	rules := slices.Clone(pkg.Rules)
	for _, tree := range pkg.Trees {
		for _, node := range tree.Nodes {
			rules = append(rules, node.Rules...)
		}
	}
	counted := map[place]bool{}
	for _, clause := range ir.ClausesOf(rules...) {
		refuses := clause.Kind.Counts() || clause.Kind == table.ClauseRequire || clause.Kind == table.ClauseEnsure
		if at := placeOfClause(clause); refuses && !counted[at] {
			counted[at] = true
			if !taken[at] {
				r.Unrefused = append(r.Unrefused, Clause{clause.Source, clause.Span})
			}
		}
	}
	r.Clauses = len(counted)
}

// Clause is a clause of a rule.
type Clause struct {
	Source string
	Span   grammar.Span
}

// coverRefusal notes the clause behind an error, if there is one and it could be judged. Of several in force that are
// written alike, the first is taken to have refused.
func (r *run) coverRefusal(tool *ir.Tool, err error) {
	refusal, ok := errors.AsType[*runtime.RuleError](err)
	if !ok || refusal.Unwrap() != nil {
		return
	}
	rules := slices.Clone(r.program.Layout.Rules)
	for _, tree := range r.program.Layout.Trees {
		if tree.Table.Name == r.walk.Tree() {
			rules = append(rules, ir.RulesOf(tree.Nodes)...)
		}
	}
	for rule, clause := range ir.ClausesOf(rules...) {
		binds := slices.ContainsFunc(rule.Tools, func(bound *ir.Tool) bool { return bound.Outside == tool.Outside })
		if binds && rule.Name == refusal.Rule && clause.Source == refusal.Clause {
			r.taken[placeOfClause(clause)] = true
			return
		}
	}
}
