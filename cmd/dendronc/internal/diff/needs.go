package diff

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// needComparison compares needs and assertions by the calls that meet and withdraw them.
type needComparison struct {
	m        *matcher
	old, new *factHistory
	known    map[implication]bool
}

// factHistory says which pairs set and clear each of one version's facts.
type factHistory struct {
	*treeVersion
	program      *compiler.Program
	version      int // the index of its labels
	sets, clears [][]int
}

type implication struct {
	from           *factHistory
	fact, followed int32
}

func newNeedComparison(m *matcher) *needComparison {
	of := func(s *treeVersion, program *compiler.Program, version int) *factHistory {
		h := &factHistory{s, program, version, make([][]int, len(s.Table.Facts)), make([][]int, len(s.Table.Facts))}
		for id, p := range m.pairs {
			node := &s.Table.Nodes[[...]int32{p.old, p.new}[version]]
			for _, fact := range node.Sets {
				h.sets[fact] = append(h.sets[fact], id)
			}
			for _, fact := range node.Clears {
				h.clears[fact] = append(h.clears[fact], id)
			}
		}
		return h
	}
	return &needComparison{m, of(m.old, m.before, 0), of(m.new, m.after, 1), map[implication]bool{}}
}

// follows reports whether need b of one version is met whenever need a of the other is.
func (r *needComparison) follows(from *factHistory, a *table.Need, to *factHistory, b *table.Need) bool {
	return !slices.ContainsFunc(a.Facts, func(fact int32) bool {
		return len(from.sets[fact]) > 0 && !slices.ContainsFunc(b.Facts, func(other int32) bool { return r.factFollows(from, fact, to, other) })
	})
}

func (r *needComparison) factFollows(from *factHistory, a int32, to *factHistory, b int32) bool {
	key := implication{from, a, b}
	if follows, ok := r.known[key]; ok {
		return follows
	}
	r.known[key] = subset(from.sets[a], to.sets[b]) && subset(to.clears[b], from.clears[a]) &&
		!slices.ContainsFunc(from.sets[a], func(id int) bool { return !r.m.implies(from.setsWhen(id, a), to.setsWhen(id, b)) })
	return r.known[key]
}

func (h *factHistory) setsWhen(id int, fact int32) cond {
	if label := h.Table.Facts[fact].Label; label != "" {
		return h.m.or(h.m.labels[h.m.pairs[id]][h.version][label]...)
	}
	return always
}

func (r *needComparison) compareNeeds(g guardComparison) {
	before, after := r.old.Table.Nodes[g.old].Needs, r.new.Table.Nodes[g.new].Needs
	weaker := false
	for _, a := range before {
		if slices.ContainsFunc(after, func(b table.Need) bool { return r.follows(r.new, &b, r.old, &a) }) ||
			slices.ContainsFunc(g.newRules, func(c clause) bool { return r.meets(c, a) }) {
			continue
		}
		weaker = true
		if slices.ContainsFunc(after, func(b table.Need) bool { return b.Source == a.Source }) {
			g.note(Widening, "needs %s may be met in more cases than before", quote(a.Source))
		} else {
			g.note(Widening, "needs %s was removed or weakened", quote(a.Source))
		}
	}
	for _, b := range after {
		if !weaker && !slices.ContainsFunc(before, func(a table.Need) bool { return r.follows(r.old, &a, r.new, &b) }) {
			g.note(Safe, "needs %s is new, or stricter than before", quote(b.Source))
		}
	}
}

// meets reports whether a step's old need is met whenever a new clause of a rule is.
func (r *needComparison) meets(c clause, need table.Need) bool {
	if c.Kind != table.ClauseNeeds || c.session {
		return false
	}
	// A rule also counts the calls within agents and flows, which meet no step's need.
	for _, node := range r.new.Nodes {
		if node.Tool != nil && slices.ContainsFunc(node.Tool.Within(), func(tool *ir.Tool) bool { return c.of.tools[tool.Outside] }) {
			return false
		}
	}
	return slices.ContainsFunc(need.Facts, func(fact int32) bool {
		sets, clears := r.old.sets[fact], r.old.clears[fact]
		return r.old.Table.Facts[fact].Label == "" && subset(c.of.pairs, sets) && subset(clears, c.since.pairs) && (c.Key == "" || len(clears) == 0)
	})
}

// compareAssertions goes by tools as well as steps, since an assertion also binds branches that are learned later.
func (r *needComparison) compareAssertions() {
	bySource := map[string][]int{}
	for j, b := range r.new.Assertions {
		bySource[b.Source] = append(bySource[b.Source], j)
	}
	kept := make([]bool, len(r.new.Assertions))
	for i, a := range r.old.Assertions {
		upheld := false
		for _, j := range bySource[a.Source] {
			kept[j], upheld = true, upheld || r.upholds(j, i)
		}
		for j := 0; j < len(kept) && !upheld; j++ {
			upheld = r.upholds(j, i)
		}
		if !upheld {
			r.m.at(a.Span).report(Widening, "the assertion %s was removed or weakened", quote(a.Source))
		}
	}
	for j, b := range r.new.Assertions {
		if !kept[j] {
			r.m.at(b.Span).report(Safe, "the assertion %s is new", quote(b.Source))
		}
	}
}

// upholds reports whether new assertion j rules out all that old assertion i did.
func (r *needComparison) upholds(j, i int) bool {
	a, b := r.old.Assertions[i], r.new.Assertions[j]
	was, is := &r.old.Table.Assertions[i], &r.new.Table.Assertions[j]
	if a.Kind != b.Kind || !r.keyUpholds(a, b) || !r.within(r.old, a.Subject, r.new, b.Subject) {
		return false
	}
	for _, step := range was.Nodes {
		for _, id := range r.old.pairsOf[step] {
			if !is.IsAbout(r.m.pairs[id].new) {
				return false
			}
		}
	}
	if a.Kind == ir.NeverAfter {
		return r.within(r.old, a.Need.Of, r.new, b.Need.Of) && r.within(r.new, b.Need.Since, r.old, a.Need.Since) &&
			r.follows(r.old, &was.Need, r.new, &is.Need)
	}
	return (a.Need.Label == "" || b.Need.Label != "") && r.within(r.new, b.Need.Of, r.old, a.Need.Of) &&
		r.within(r.old, a.Need.Since, r.new, b.Need.Since) && r.follows(r.new, &is.Need, r.old, &was.Need)
}

// keyUpholds reports whether the new assertion's per leaves it as strict as the old.
func (r *needComparison) keyUpholds(a, b *ir.Assertion) bool {
	switch {
	case a.Key != "" && b.Key != "":
		return !slices.ContainsFunc(r.old.Nodes, func(step *ir.Node) bool {
			named := step.Tool != nil && (a.Subject.PicksStep(step) || a.Need.Of.PicksStep(step) || a.Need.Since.PicksStep(step))
			return named && keyMeaning(step.Tool, a.Key) != keyMeaning(r.m.tools[step.Tool.Outside], b.Key)
		})
	case a.Kind == ir.NeverAfter:
		return b.Key == ""
	}
	return a.Key == "" && (b.Key == "" || a.Need.Label == "" && len(r.old.picks(a.Need.Since))+len(a.Need.Since.Steps) == 0)
}

// within reports whether a selector picks every tool that one of the other version does, and that still exists.
func (r *needComparison) within(from *factHistory, part ir.Selector, to *factHistory, whole ir.Selector) bool {
	if whole.All && whole.Except == nil {
		return true
	}
	picked := map[string]bool{}
	for _, tool := range to.picks(whole) {
		picked[tool.Outside] = true
	}
	return !slices.ContainsFunc(from.picks(part), func(tool *ir.Tool) bool {
		return !picked[tool.Outside] && (from == r.new || r.m.tools[tool.Outside] != nil)
	})
}

func (h *factHistory) picks(s ir.Selector) []*ir.Tool {
	if s.OnlyNames() {
		return s.Tools
	}
	return slices.DeleteFunc(slices.Concat(h.program.Tools, s.Tools), func(tool *ir.Tool) bool { return !s.PicksTool(tool) })
}
