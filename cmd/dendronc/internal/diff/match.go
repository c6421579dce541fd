package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/runtime/table"
)

// A new tree is no wider than an old one if the old can follow each of its walks, call by call.
//
// The matcher pairs the steps that one call can be in the two versions. From the start, and after each pair's
// success and failure, it works out what each version offers as formulas, and asks that the new imply the old.
// Each tool that both offer gives further pairs. Then each pair's guards are compared. Blocks, sub-trees, names and
// order do not appear in the formulas, so changing those changes nothing.
//
// Variables and counts of attempts are named after the pairs that write them, and the pairs depend on the
// conditions that read them. So the search starts from a guess, and repeats until it finds no new pair.
//
// It follows no value from one step's branches to the next, so it can report a path that the data rules out.

const maxPairs = 4 * ir.MaxTreeNodes

// pair is a step of each version. The pair of the two bodies stands for the start.
type pair struct{ old, new int32 }

// matcher compares two versions of one tree.
type matcher struct {
	reporter
	old, new *treeVersion
	pairs    []pair       // all that any round has found
	ids      map[pair]int // indexes into pairs

	round
}

// round is one search for pairs.
type round struct {
	*logic
	found        []visit
	seen         map[pair]bool
	labels       map[pair][2]map[string][]cond // when each label is taken after a pair, in the old and in the new version
	waiting      map[string][]string           // by combination of shared lists: the tools that compareShared has yet to compare
	findings     []Change
	reported     map[string]bool
	widened      map[string]bool // tools that are offered in more cases
	lost         map[string]bool // tools that are offered in fewer cases
	shadowed     map[string]bool // tools for which a failure may change which step hides which
	namedByPairs bool            // some formula was named after pairs, so new pairs call for another round
	lists        int             // the number of shared lists, which gives each its id
	openings     int             // blocks opened so far, in all rounds
}

// visit is a pair, and a shortest way to it.
type visit struct {
	pair
	from event
}

// event is the start, or the end of a call.
type event struct {
	visit  int
	failed bool
}

// treeVersion is one version of a tree.
type treeVersion struct {
	*tables.Tree
	m          *matcher
	places     []int // by node: equal for nodes that a saved walk takes for the same
	writers    map[variable]*variableWriters
	steadiness map[int32]bool          // what steady has returned, by sub-tree
	gains      map[variable][]*ir.Type // what gained has returned
	counted    map[string]bool         // made by countedByRules
	pairsOf    [][]int                 // by step: the ids of the pairs that it is in

	// These last for one round.
	names     map[variable]string
	blocks    map[opening]*offer
	standings map[int32]*stepList
	within    map[opening]int // the blocks being opened, with their depths
	loopsTo   int             // the least depth that a goto has led back to
}

func (s *treeVersion) tool(step int32) string { return s.Nodes[step].Tool.Outside }

func (d *differ) compareTrees() {
	named := func(trees []*tables.Tree) []*tables.Tree {
		return slices.DeleteFunc(slices.Clone(trees), func(t *tables.Tree) bool { return t.Table.Inner })
	}
	about := func(t *tables.Tree) reporter { return d.about("tree "+t.Table.Name, t.Source.Span) }
	pairByKey(named(d.before.Layout.Trees), named(d.after.Layout.Trees), func(t *tables.Tree) string { return t.Table.Name },
		func(a *tables.Tree) { about(a).report(Breaking, "removed") },
		func(a, b *tables.Tree) { about(b).compareTree(a, b) },
		func(b *tables.Tree) { about(b).report(Safe, "added") })
}

func (r reporter) compareTree(a, b *tables.Tree) {
	if a == nil || b == nil || !r.firstTime([2]*tables.Tree{a, b}) {
		return
	}
	if !b.Table.Inner {
		r = r.about("tree "+b.Table.Name, b.Source.Span)
	}
	if a.Table.Name != b.Table.Name {
		r.report(Breaking, "it takes the place of tree %s, whose saved walks it cannot resume", a.Table.Name)
	}
	if a.Source.Doc != b.Source.Doc {
		r.report(Wording, "the description changed")
	}
	r.compareParams(a.Source.Params, b.Source.Params)

	m := &matcher{reporter: r, ids: map[pair]int{}}
	places := map[place]int{}
	newVersion := func(t *tables.Tree) *treeVersion {
		return &treeVersion{
			Tree: t, m: m, places: placesOf(t.Table, places), writers: writersOf(t.Table),
			steadiness: map[int32]bool{}, gains: map[variable][]*ir.Type{}, pairsOf: make([][]int, len(t.Nodes)),
		}
	}
	m.old, m.new = newVersion(a), newVersion(b)
	m.search()
	for m.adoptPairs() && m.namedByPairs && !m.exhausted() {
		m.search()
	}
	if m.exhausted() {
		r.report(Widening, "it is too intricate to compare, so it cannot be shown to be as strict as before")
	} else {
		for _, finding := range m.findings {
			r.add(finding)
		}
		m.compareTools()
		m.compareGuards()
	}
	m.compareLayout()
}

func (m *matcher) exhausted() bool {
	return m.openings > maxOpenings || len(m.found) > maxPairs || m.effort > maxEffort
}

func (m *matcher) search() {
	m.round = round{
		logic: newLogic(), seen: map[pair]bool{}, labels: map[pair][2]map[string][]cond{}, waiting: map[string][]string{},
		reported: map[string]bool{}, widened: map[string]bool{}, lost: map[string]bool{}, shadowed: map[string]bool{},
		found: []visit{{}}, openings: m.openings,
	}
	for _, s := range [...]*treeVersion{m.old, m.new} {
		s.names, s.blocks, s.standings = map[variable]string{}, map[opening]*offer{}, map[int32]*stepList{}
		s.within, s.loopsTo = map[opening]int{}, maxOpenings
	}
	for i := 0; i < len(m.found) && !m.exhausted(); i++ {
		a, b := &m.old.Table.Nodes[m.found[i].old], &m.new.Table.Nodes[m.found[i].new]
		if !a.Standing || !b.Standing || len(a.Branches)+len(b.Branches) > 0 {
			m.compareOffers(event{i, false})
		}
		if len(a.OnError)+len(b.OnError) > 0 {
			m.compareOffers(event{i, true})
		}
	}
}

// adoptPairs numbers the pairs of the last search, and reports whether any is new.
func (m *matcher) adoptPairs() bool {
	known := len(m.pairs)
	for _, v := range m.found[1:] {
		if _, ok := m.ids[v.pair]; !ok {
			id := len(m.pairs)
			m.ids[v.pair] = id
			m.pairs = append(m.pairs, v.pair)
			m.old.pairsOf[v.old] = append(m.old.pairsOf[v.old], id)
			m.new.pairsOf[v.new] = append(m.new.pairsOf[v.new], id)
		}
	}
	return len(m.pairs) > known
}

// find records a change once for each node, at the first event that shows it.
func (m *matcher) find(class Class, node *ir.Node, e event, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if key := fmt.Sprintf("%p %s", node, text); !m.reported[key] {
		m.reported[key] = true
		m.findings = append(m.findings, Change{class, m.subject, strings.Replace(text, whenMark, m.when(e), 1), m.at(node.Span).span})
	}
}

// whenMark holds the place of an event's wording in a message, so that find sees the same text at each event.
const whenMark = "\x00"

// when describes an event by the last few calls that lead to it.
func (m *matcher) when(e event) string {
	const maxCalls = 5
	var calls []string
	for ; e.visit != 0 && len(calls) < maxCalls; e = m.found[e.visit].from {
		call := m.new.tool(m.found[e.visit].new)
		if e.failed {
			call += " fails"
		}
		calls = append(calls, call)
	}
	if len(calls) == 0 {
		return "at the start"
	} else if e.visit != 0 {
		calls = append(calls, "...")
	}
	slices.Reverse(calls)
	return "after " + strings.Join(calls, " -> ")
}

func (m *matcher) compareOffers(e event) {
	p := m.found[e.visit].pair
	a, b := m.old.after(p.old, e.failed), m.new.after(p.new, e.failed)
	node := m.new.Nodes[p.new]
	if !e.failed {
		m.labels[p] = [2]map[string][]cond{a.labels, b.labels}
		if !m.equivalent(a.moves, b.moves) {
			m.find(Widening, node, e, "whether the walk stays where it was %s has changed, so other tools may be offered", whenMark)
			return
		}
	}
	switch was, is := m.or(a.ends...), m.or(b.ends...); {
	case !m.implies(is, was):
		m.find(Widening, node, e, "the walk may now finish %s%s", whenMark, m.inMoreCases(was))
	case !m.implies(was, is):
		m.find(Safe, node, e, "the walk may finish in fewer cases %s", whenMark)
	}
	for _, either := range []*offer{b, a} {
		for key := range either.entries {
			if !m.equivalent(m.or(a.entries[key]...), m.or(b.entries[key]...)) {
				m.find(Widening, node, e, "a sub-tree may get other arguments %s", whenMark)
			}
		}
	}
	for _, tool := range b.own.tools {
		m.compareCandidates(e, tool, a, b)
	}
	for _, tool := range a.own.tools {
		if b.own.byTool[tool] == nil {
			m.compareCandidates(e, tool, a, b)
		}
	}
	m.compareShared(e, a, b)
}

func (m *matcher) inMoreCases(before cond) string {
	if before == never {
		return ""
	}
	return ", in cases where it may not have before"
}

// compareShared compares the tools that only large lists offer, once for each way in which those lists meet.
func (m *matcher) compareShared(e event, a, b *offer) {
	if len(a.shared)+len(b.shared) == 0 {
		return
	}
	x, y := &offer{shared: slices.Clone(a.shared)}, &offer{shared: slices.Clone(b.shared)}
	m.generalize(x.shared, y.shared)
	lists := slices.Concat(y.shared, x.shared)
	key := fmt.Sprint(e.failed)
	for _, list := range lists {
		key += fmt.Sprint(" ", list.id, ":", list.when)
	}
	tools, met := m.waiting[key]
	for i := 0; !met && i < len(lists); i++ {
		tools = append(tools, lists[i].tools...)
	}
	m.waiting[key] = slices.DeleteFunc(tools, func(tool string) bool {
		alone := a.own.byTool[tool] == nil && b.own.byTool[tool] == nil
		if alone {
			m.compareCandidates(e, tool, x, y)
		}
		return alone
	})
}

// generalize replaces the conditions of two versions' lists with unknowns that keep only which of each two implies the
// other. A result for those holds for all conditions that are related in that way, so many steps can share it.
func (m *matcher) generalize(before, after []sharedList) {
	general := map[[2]cond][2]cond{}
	for i := 0; len(before) == len(after) && i < len(before); i++ {
		was, is := before[i].when, after[i].when
		key := [2]cond{was, is}
		if _, ok := general[key]; !ok {
			free := func(c cond, name string) cond {
				if c == always || c == never {
					return c
				}
				return m.unknown(fmt.Sprint(name, i))
			}
			a, b := free(was, "old list "), free(is, "new list ")
			switch narrower, wider := m.implies(is, was), m.implies(was, is); {
			case narrower && wider:
				b = a
			case narrower:
				b = m.and(a, b)
			case wider:
				a = m.and(a, b)
			}
			general[key] = [2]cond{a, b}
		}
		before[i].when, after[i].when = general[key][0], general[key][1]
	}
}

func (m *matcher) compareCandidates(e event, tool string, a, b *offer) {
	before, after := m.old.candidates(a, tool), m.new.candidates(b, tool)
	alike := make(map[cond]int32, len(before))
	var was, is []cond
	for _, c := range before {
		alike[c.when] = c.step
		was = append(was, c.when)
		m.shadowed[tool] = m.shadowed[tool] || e.failed && m.old.Table.Nodes[c.step].Standing
	}
	offered := m.or(was...)
	for _, c := range after {
		is = append(is, c.when)
		m.shadowed[tool] = m.shadowed[tool] || e.failed && m.new.Table.Nodes[c.step].Standing
		if step, ok := alike[c.when]; ok && c.when != never {
			m.pair(pair{step, c.step}, e)
			continue
		}
		if m.exhausted() {
			return
		}
		for _, earlier := range before {
			if m.may(m.and(earlier.when, c.when)) {
				m.pair(pair{earlier.step, c.step}, e)
			}
		}
		if !m.implies(c.when, offered) {
			m.widened[tool] = true
			m.find(Widening, m.new.Nodes[c.step], e, "%s can now be called %s%s", tool, whenMark, m.inMoreCases(offered))
		}
	}
	if still := m.or(is...); !m.implies(offered, still) {
		m.lost[tool], m.shadowed[tool] = true, m.shadowed[tool] || e.failed
		if still == never {
			m.find(Safe, m.old.Nodes[before[0].step], e, "%s is no longer offered %s", tool, whenMark)
		} else if m.implies(still, offered) {
			m.find(Safe, m.new.Nodes[after[0].step], e, "%s is offered in fewer cases %s", tool, whenMark)
		}
	}
}

func (m *matcher) pair(p pair, from event) {
	if !m.seen[p] {
		m.seen[p] = true
		m.found = append(m.found, visit{p, from})
	}
}

// compareTools reports the tools that lie beyond a new path, and those whose steps may hide each other differently.
func (m *matcher) compareTools() {
	before, after := m.old.stepsByTool(), m.new.stepsByTool()
	for _, tool := range slices.Sorted(maps.Keys(after)) {
		r := m.at(m.new.Nodes[after[tool][0]].Span)
		switch {
		case m.widened[tool]:
		case before[tool] == nil:
			r.report(Widening, "%s can now be reached", tool)
		case m.shadowed[tool] && len(before[tool])+len(after[tool]) > 2 && (m.lost[tool] || !m.samePrecedence(after[tool])):
			// A failure adds to a position, so what a call then is depends on all that was open before it.
			r.report(Widening, "after a failure, a call of %s may be another of its steps than before", tool)
		}
	}
}

func (m *matcher) samePrecedence(steps []int32) bool {
	for _, step := range steps {
		for _, id := range m.new.pairsOf[step] {
			other := m.pairs[id].old
			standing := m.new.Nodes[step].Standing
			if standing != m.old.Nodes[other].Standing || standing && m.new.precedence(step) != m.old.precedence(other) {
				return false
			}
		}
	}
	return true
}

func (s *treeVersion) stepsByTool() map[string][]int32 {
	steps := map[string][]int32{}
	for n := range int32(len(s.Nodes)) {
		if s.Table.Nodes[n].Kind == table.Step {
			steps[s.tool(n)] = append(steps[s.tool(n)], n)
		}
	}
	return steps
}
