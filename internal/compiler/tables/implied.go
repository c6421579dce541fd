package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// guardedByRules reports whether the rules in force at a step keep an assertion by themselves, for the step's own call
// and for all the calls within it. No path can then break it there, so the prover need not look for one.
func (f *flattener) guardedByRules(b *factBuilder, a *ir.Assertion, step int32) bool {
	source := f.tree.Nodes[step]
	if a.Kind == ir.BeforeDone {
		return false
	}
	unguarded := slices.DeleteFunc(slices.Clone(b.within[step]), func(tool *ir.Tool) bool { return !a.Subject.PicksTool(tool) })
	if a.Subject.PicksStep(source) {
		unguarded = append(unguarded, source.Tool)
	}
	f.RulesOver(f.tree, step, func(rule *ir.Rule, clause *ir.Clause) {
		guards := func(tool *ir.Tool) bool { return slices.Contains(rule.Tools, tool) }
		if slices.ContainsFunc(unguarded, guards) && b.implies(clause, a) {
			unguarded = slices.DeleteFunc(unguarded, guards)
		}
	})
	return len(unguarded) == 0
}

// implies reports whether every call that passes a clause keeps an assertion.
func (b *factBuilder) implies(clause *ir.Clause, a *ir.Assertion) bool {
	need := a.Need
	if a.Kind == ir.NeverAfter {
		return clause.Kind == table.ClauseUntil && (clause.Key == "" || clause.Key == a.Key) && b.covers(clause.Of, need.Of)
	}
	// A call for the same thing is also just a call, but a call for another thing may have come since.
	keyFits := clause.Key == a.Key || a.Key == "" && len(b.attempting(need.Since)) == 0 && need.Label == ""
	return clause.Kind == table.ClauseNeeds && keyFits && (need.Label == "" || need.Label == clause.Label) &&
		!slices.ContainsFunc(clause.Of.Tools, func(tool *ir.Tool) bool { return !need.Of.PicksTool(tool) }) &&
		!slices.ContainsFunc(clause.Of.Steps, func(step *ir.Node) bool { return !need.Of.PicksStep(step) }) &&
		b.covers(clause.Since, need.Since)
}

// covers reports whether calls has all that a selector picks in the tree, and within its agents and flows.
func (b *factBuilder) covers(calls ir.Calls, s ir.Selector) bool {
	for _, step := range b.match(s) {
		if !calls.Has(b.sources[step]) {
			return false
		}
	}
	for _, within := range b.within {
		if slices.ContainsFunc(within, func(tool *ir.Tool) bool { return s.PicksTool(tool) && !slices.Contains(calls.Tools, tool) }) {
			return false
		}
	}
	return true
}
