package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
)

func (m *matcher) compareGuards() {
	needs, rules := newNeedComparison(m), newRuleComparison(m.reporter, m.logic, m)
	rules.compareTreeRules()
	for _, v := range m.found[1:] {
		g := guardComparison{m.at(m.new.Nodes[v.new].Span), m, v.pair, m.old.Nodes[v.old], m.new.Nodes[v.new], nil, nil}
		g.newRules = rules.new.at(g.b.Tool, m.new.nodesOver(v.new)...)
		g.oldRules = rules.old.at(g.b.Tool, m.old.nodesOver(v.old)...)
		g.compareLimit()
		g.comparePins()
		g.compareRequires()
		g.compareApproval()
		needs.compareNeeds(g)
		rules.compareStepRules(v.pair)
		if g.a.Hidden && !g.b.Hidden {
			g.note(Widening, "offered without being discovered first")
		} else if g.b.Hidden && !g.a.Hidden {
			g.note(Safe, "hidden until it is discovered")
		}
	}
	rules.reportFindings()
	needs.compareAssertions()
}

// guardComparison compares what stands between two paired steps and their call.
type guardComparison struct {
	reporter
	m *matcher
	pair
	a, b               *ir.Node
	oldRules, newRules []clause // all that bind their own calls
}

func (g guardComparison) note(class Class, format string, args ...any) {
	g.report(class, "%s: "+format, append([]any{g.b.Name}, args...)...)
}

func (g guardComparison) oldTerm(e *ir.Expr) *ir.Term {
	return g.m.old.term(e, g.old, moment{step: g.old})
}

func (g guardComparison) newTerm(e *ir.Expr) *ir.Term {
	return g.m.new.term(e, g.new, moment{step: g.new})
}

func (g guardComparison) compareLimit() {
	switch was, is := g.a.Limit, g.b.Limit; {
	case was > 0 && is == 0:
		g.note(Widening, "limit %d was removed", was)
	case was > 0 && is > was:
		g.note(Widening, "the limit was raised from %d to %d", was, is)
	case was > 0 && !subset(g.m.old.pairsOf[g.old], g.m.new.pairsOf[g.new]):
		g.note(Widening, "its attempts are now counted on several steps, each with a limit of its own")
	case was == 0 && is > 0:
		g.note(Safe, "limit %d was added", is)
	case is < was:
		g.note(Safe, "the limit was lowered from %d to %d", was, is)
	}
}

func (g guardComparison) comparePins() {
	pairByKey(g.a.Pins, g.b.Pins, func(pin ir.Pin) string { return pin.Field.Outside },
		func(a ir.Pin) {
			if g.b.Tool.Params.FieldCalled(a.Field.Outside) != nil || g.b.Tool.Params.Underlying().Open {
				g.note(Widening, "%s is no longer pinned, so the model chooses it", a.Field.Outside)
			}
		},
		func(a, b ir.Pin) {
			switch {
			case g.oldTerm(a.Value).Key() == g.newTerm(b.Value).Key():
			case a.Value.Source == b.Value.Source:
				g.note(Widening, "%s is pinned to %s, which may have another value than before", b.Field.Outside, quote(b.Value.Source))
			default:
				g.note(Widening, "%s is pinned to %s, not %s", b.Field.Outside, quote(b.Value.Source), quote(a.Value.Source))
			}
		},
		func(b ir.Pin) { g.note(Safe, "%s is now pinned to %s", b.Field.Outside, quote(b.Value.Source)) })
}

func (g guardComparison) compareRequires() {
	l := g.m.logic
	passes := func(requires []ir.Require, term func(*ir.Expr) *ir.Term) (conds []cond, sources []string) {
		for _, require := range requires {
			t := term(require.When)
			conds = append(conds, l.and(l.holds(t), -l.fails(require.When, t)))
			sources = append(sources, quote(require.When.Source))
		}
		return conds, sources
	}
	before, oldSources := passes(g.a.Requires, g.oldTerm)
	after, newSources := passes(g.b.Requires, g.newTerm)
	weaker := false
	for i, was := range before {
		if l.followsFrom(slices.Concat(after, passing(g.newRules, false)), was) {
			continue
		}
		weaker = true
		switch {
		case len(after) == 0:
			g.note(Widening, "require %s was removed", oldSources[i])
		case slices.Contains(newSources, oldSources[i]):
			g.note(Widening, "require %s reads as before, but may hold in more cases: something that it names has changed", oldSources[i])
		default:
			g.note(Widening, "require %s cannot be shown to follow from %s", oldSources[i], strings.Join(newSources, " and "))
		}
	}
	for i, is := range after {
		if !weaker && !l.followsFrom(before, is) {
			g.note(Safe, "now requires %s", newSources[i])
		}
		if j := slices.Index(before, is); j >= 0 && g.a.Requires[j].Reason != g.b.Requires[i].Reason {
			g.note(Wording, "the reason given for require %s changed", newSources[i])
		}
	}
}

func (g guardComparison) compareApproval() {
	l := g.m.logic
	was := l.approval(*cmp.Or(g.a.Confirm, &g.a.Tool.Confirm), g.oldTerm)
	is := l.approval(*cmp.Or(g.b.Confirm, &g.b.Tool.Confirm), g.newTerm)
	if class, message := l.compareApprovals(was, is, g.newRules); message != "" && (g.a.Confirm != nil || g.b.Confirm != nil) {
		g.note(class, "%s", message)
	}
	if len(g.b.OnError) == 0 {
		return
	}
	// A denial opens `on error` as a failure does. That is new only where a failure would have been counted.
	counted := g.a.Limit > 0 || len(g.m.old.Table.Nodes[g.old].Clears) > 0 || g.m.old.countedByRules(g.a)
	asked, _ := l.asking(g.oldRules)
	asks, _ := l.asking(g.newRules)
	if counted && !l.implies(l.or(is.asks, asks), l.or(was.asks, asked)) {
		g.note(Widening, "a denial now opens `on error`, without the attempt that `limit` and `since` count")
	}
}

// countedByRules reports whether an attempt of a step can make some rule stricter.
func (s *treeVersion) countedByRules(step *ir.Node) bool {
	if s.counted == nil {
		s.counted = map[string]bool{}
		for _, c := range ir.ClausesOf(distinct.Values(slices.Concat(s.m.before.Layout.Rules, ir.RulesOf(s.Nodes)))...) {
			calls := c.Of
			if isNeed(c) {
				calls = c.Since
			}
			maps.Copy(s.counted, lists.Set(calls.Names()))
		}
	}
	return s.counted[step.Tool.Outside] || s.counted[step.Watched]
}

// subset reports whether every number of part is in whole, which is in ascending order.
func subset(part, whole []int) bool {
	return !slices.ContainsFunc(part, func(n int) bool {
		_, found := slices.BinarySearch(whole, n)
		return !found
	})
}
