package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// place is how a saved walk finds a node: by its parent, and its key there.
type place struct {
	parent   int
	key      string
	standing bool
}

// placesOf numbers a tree's nodes by their places. Both versions share known.
func placesOf(t *table.Tree, known map[place]int) []int {
	places := make([]int, len(t.Nodes))
	for n := 1; n < len(t.Nodes); n++ {
		node := &t.Nodes[n]
		at := place{places[node.Parent], cmp.Or(node.Key, node.Name), node.Standing}
		if known[at] == 0 {
			known[at] = len(known) + 1
		}
		places[n] = known[at]
	}
	return places
}

// compareLayout reports what depends on where things are written: saved walks, prompts and suggestions.
func (m *matcher) compareLayout() {
	byPlace := make(map[int]int32, len(m.new.places))
	for n, at := range slices.Backward(m.new.places) {
		byPlace[at] = int32(n)
	}
	kept := make([]bool, len(m.new.Nodes))
	var moved [2][]ir.PromptUse
	for n := range int32(len(m.old.Nodes)) {
		if other, ok := byPlace[m.old.places[n]]; ok {
			kept[other] = true
			m.comparePlace(pair{n, other})
			continue
		}
		moved[0] = append(moved[0], m.old.prompts(n)...)
		if _, ok := byPlace[m.old.places[m.old.Table.Nodes[n].Parent]]; ok {
			m.at(m.old.Nodes[n].Span).report(Breaking, "%s was removed, renamed or moved, so a saved walk that has reached it cannot resume", m.old.path(n))
		}
	}
	for n, isKept := range kept {
		if !isKept {
			moved[1] = append(moved[1], m.new.prompts(int32(n))...)
		}
	}
	if !m.samePrompts(moved[0], moved[1]) {
		m.report(Wording, "prompts came or went with their steps")
	}
}

func (s *treeVersion) prompts(n int32) []ir.PromptUse {
	node := s.Nodes[n]
	if node.Callee != nil {
		return slices.Concat(node.Prompts, node.Callee.Nodes[0].Prompts)
	}
	return node.Prompts
}

// path names a node by the last few that enclose it.
func (s *treeVersion) path(n int32) string {
	const maxNames = 4
	var names []string
	for ; n != 0 && len(names) < maxNames; n = s.Table.Nodes[n].Parent {
		node := &s.Table.Nodes[n]
		names = append(names, cmp.Or(node.Key, node.Name))
		if node.Standing {
			names[len(names)-1] = "always " + names[len(names)-1]
		}
	}
	slices.Reverse(names)
	return cmp.Or(strings.Join(names, " -> "), "the body")
}

func (m *matcher) comparePlace(p pair) {
	a, b := m.old.Nodes[p.old], m.new.Nodes[p.new]
	r := m.at(b.Span)
	report := func(class Class, message string) { r.report(class, "%s: %s", m.new.path(p.new), message) }
	if a.Kind != b.Kind || a.Tool != nil && a.Tool.Outside != b.Tool.Outside {
		report(Breaking, "it is another step than before, so a saved walk that has reached it cannot resume")
		return
	}
	if !m.samePrompts(m.old.prompts(p.old), m.new.prompts(p.new)) {
		report(Wording, "the prompts changed")
	}
	was, is := &m.old.Table.Nodes[p.old], &m.new.Table.Nodes[p.new]
	if m.reordersTargets(was.Branches, is.Branches) || m.reordersTargets(was.OnError, is.OnError) {
		report(Wording, "the branches are in another order, so another tool may be suggested")
	}
	if a.Callee != nil && !m.types.fits(a.Callee.Params, b.Callee.Params, input) {
		report(Breaking, "the arguments that a saved walk holds for this sub-tree may no longer fit")
	}
	if a.Callee != nil { // which may be imported, and then is compared nowhere else
		m.about("tree "+b.Callee.Name, b.Callee.Span).compareParams(a.Callee.Params, b.Callee.Params)
	}
	if a.Tool == nil {
		return
	}
	if len(m.old.pairsOf[p.old]) > 0 && !m.seen[p] {
		report(Breaking, "it has changed places with another step, so a saved walk would resume on the wrong one")
	}
	if readsMore(a, b) {
		report(Breaking, "more of its call is now read than a saved walk has kept, so one that has passed it cannot resume")
	} else if b.Keep&(table.KeepOut|table.KeepCalls) != 0 && a.Tool.Result != nil && b.Tool.Result != nil && !m.types.fits(a.Tool.Result, b.Tool.Result, output) {
		report(Breaking, "the result that a saved walk has kept may no longer fit")
	}
	for _, branch := range was.Branches {
		if branch.Label != "" && !slices.ContainsFunc(is.Branches, func(other table.Branch) bool { return other.Label == branch.Label }) {
			report(Breaking, "the label "+branch.Label+" is gone, which saved walks and Go callers may hold")
		}
	}
}

// readsMore reports whether expressions read something of step b's calls that a walk does not keep of a's.
func readsMore(a, b *ir.Node) bool {
	for part := range b.Keep.Parts {
		if a.Keep&part == 0 || !a.Reads.Of(part.Var(a.Name)).Covers(b.Reads.Of(part.Var(b.Name))) {
			return true
		}
	}
	return false
}

func (m *matcher) reordersTargets(before, after []table.Branch) bool {
	targets := func(s *treeVersion, branches []table.Branch) (places []int) {
		for _, branch := range branches {
			for _, target := range branch.Targets {
				places = append(places, s.places[target])
			}
		}
		return places
	}
	return reordered(targets(m.old, before), targets(m.new, after), func(place int) int { return place })
}
