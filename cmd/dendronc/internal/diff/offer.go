package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// minShared is the number of tools from which a list of steps is shared, and not copied into each offer that has it.
const minShared = 32

// maxOpenings bounds the work on blocks that lead back to themselves, which cannot be remembered.
const maxOpenings = 2_000_000

// candidate is a step that a call of its tool would be, when a condition holds.
type candidate struct {
	step int32
	when cond
}

// stepList holds candidates by the outside names of their tools.
type stepList struct {
	id     int
	tools  []string
	byTool map[string][]candidate
}

func (l *stepList) add(tool string, c candidate) {
	if l.byTool == nil {
		l.byTool = map[string][]candidate{}
	}
	if l.byTool[tool] == nil {
		l.tools = append(l.tools, tool)
	}
	l.byTool[tool] = append(l.byTool[tool], c)
}

// sharedList is a long list of steps that an offer includes under one condition.
type sharedList struct {
	*stepList
	when cond
}

// offer is what one evaluation of branches opens, with the condition of each part. It is gate.Route for all
// results at once.
type offer struct {
	own     stepList
	shared  []sharedList
	scopes  map[int32][]cond  // the innermost scope of each node that is opened
	entries map[string][]cond // the sub-trees whose arguments are not steady
	labels  map[string][]cond // the labelled branches that are taken
	ends    []cond            // the walk may finish if any of these holds
	fails   []cond            // an expression fails if any of these holds
	moves   cond              // the walk leaves the place where it was
}

func newOffer() *offer {
	return &offer{scopes: map[int32][]cond{}, entries: map[string][]cond{}, labels: map[string][]cond{}}
}

// opening is a block at the moment when it is opened.
type opening struct {
	block int32
	now   moment
}

// follow adds what a node's branches open.
func (s *treeVersion) follow(o *offer, node int32, branches []table.Branch, now moment) {
	l := s.m.logic
	var matched []cond
	for i := range branches {
		branch := &branches[i]
		unspent := lists.Map(branch.Targets, func(target int32) cond { return -s.spent(target) })
		live, holds := always, always
		if len(unspent) > 0 {
			live = l.or(unspent...)
		}
		if branch.When != nil {
			when := s.Branches[branch].When
			term := s.term(when, node, now)
			holds = l.holds(term)
			o.fails = append(o.fails, l.and(live, l.fails(when, term)))
			matched = append(matched, l.and(live, holds))
		} else if branch.Else {
			holds = -l.or(matched...)
		}
		if branch.Label != "" {
			o.labels[branch.Label] = append(o.labels[branch.Label], l.and(live, holds))
		}
		for j, target := range branch.Targets {
			s.open(o, target, l.and(holds, unspent[j]), now)
		}
	}
}

func (s *treeVersion) open(o *offer, n int32, when cond, now moment) {
	if s.Table.Nodes[n].Kind == table.Step {
		scope := gate.ScopeOf(s.Table, n)
		o.scopes[scope] = append(o.scopes[scope], when)
		o.own.add(s.tool(n), candidate{n, when})
		return
	}
	inner := s.block(n, moment{})
	if now.step != 0 && len(inner.own.tools) < minShared && len(inner.shared) == 0 && s.Table.Nodes[now.step].Keep != 0 {
		inner = s.block(n, now)
	}
	s.include(o, inner, when)
}

// block returns what opening a block opens.
func (s *treeVersion) block(n int32, now moment) *offer {
	key := opening{n, now}
	if o := s.blocks[key]; o != nil {
		return o
	}
	o := newOffer()
	s.m.openings++
	if depth := s.within[key]; depth > 0 || s.m.openings > maxOpenings {
		s.loopsTo = min(s.loopsTo, depth)
		return o
	}
	depth := len(s.within) + 1
	s.within[key] = depth
	node := &s.Table.Nodes[n]
	o.scopes[gate.ScopeOf(s.Table, n)] = []cond{always}
	if gate.Ends(node) {
		o.ends = []cond{always}
	}
	if node.Kind == table.Subtree {
		s.enter(o, n, now)
	}
	s.follow(o, n, node.Branches, now)
	s.settle(o)
	delete(s.within, key)
	if s.loopsTo >= depth { // a block that loops to one around it is incomplete, and cannot be kept
		s.blocks[key], s.loopsTo = o, maxOpenings
	}
	return o
}

func (s *treeVersion) enter(o *offer, frame int32, now moment) {
	for _, pin := range s.Nodes[frame].Pins {
		term := s.term(pin.Value, s.Table.Nodes[frame].Parent, now)
		o.fails = append(o.fails, s.m.fails(pin.Value, term))
		if !s.m.types.fits(pin.Value.Type, pin.Field.Type, input) && term.Op != ir.OpConst {
			o.fails = append(o.fails, s.m.unknown("misfit "+pin.Field.Type.String()+term.Key()))
		}
	}
	if !s.steady(frame) {
		o.entries[s.entryKey(frame)] = []cond{always}
	}
}

// settle joins the conditions of each part, so that an offer that is included often stays small.
func (s *treeVersion) settle(o *offer) {
	l := s.m.logic
	o.ends, o.fails = []cond{l.or(o.ends...)}, []cond{l.or(o.fails...)}
	for _, scope := range slices.Sorted(maps.Keys(o.scopes)) {
		o.scopes[scope] = []cond{l.or(o.scopes[scope]...)}
	}
	for key, conds := range o.entries {
		o.entries[key] = []cond{l.or(conds...)}
	}
	for tool, candidates := range o.own.byTool {
		o.own.byTool[tool] = s.distinct(candidates)
	}
	slices.SortStableFunc(o.shared, func(a, b sharedList) int { return cmp.Compare(a.id, b.id) })
	o.shared = joinRuns(o.shared, func(list *sharedList) (int, *cond) { return list.id, &list.when }, l)
}

func (s *treeVersion) distinct(candidates []candidate) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.step, b.step) })
	return joinRuns(candidates, func(c *candidate) (int, *cond) { return int(c.step), &c.when }, s.m.logic)
}

// joinRuns makes one item of each run with one key, which holds if any of them did.
func joinRuns[T any](items []T, parts func(*T) (int, *cond), l *logic) (joined []T) {
	var run []cond
	for i := range items {
		key, when := parts(&items[i])
		run = append(run, *when)
		if i+1 < len(items) {
			if next, _ := parts(&items[i+1]); next == key {
				continue
			}
		}
		*when = l.or(run...)
		joined = append(joined, items[i])
		run = run[:0]
	}
	return joined
}

// include adds a settled offer, under a condition.
func (s *treeVersion) include(o, inner *offer, when cond) {
	l := s.m.logic
	s.share(o, &inner.own, when)
	for _, list := range inner.shared {
		s.share(o, list.stepList, l.and(when, list.when))
	}
	for scope, conds := range inner.scopes {
		o.scopes[scope] = append(o.scopes[scope], l.and(when, conds[0]))
	}
	for key, conds := range inner.entries {
		o.entries[key] = append(o.entries[key], l.and(when, conds[0]))
	}
	o.ends = append(o.ends, l.and(when, l.or(inner.ends...)))
	o.fails = append(o.fails, l.and(when, l.or(inner.fails...)))
}

func (s *treeVersion) share(o *offer, list *stepList, when cond) {
	if len(list.tools) >= minShared {
		if list.id == 0 {
			s.m.lists++
			list.id = s.m.lists
		}
		o.shared = append(o.shared, sharedList{list, when})
		return
	}
	for _, tool := range list.tools {
		for _, c := range list.byTool[tool] {
			o.own.add(tool, candidate{c.step, s.m.and(when, c.when)})
		}
	}
}

// after returns what is offered once a step has succeeded, or what its failure adds. Step 0 is the start.
func (s *treeVersion) after(step int32, failed bool) *offer {
	l, node, routed := s.m.logic, &s.Table.Nodes[step], newOffer()
	switch {
	case step == 0:
		s.open(routed, 0, always, moment{})
	case failed:
		s.follow(routed, step, node.OnError, moment{step, table.KeepErr | table.KeepFailedArgs})
	default:
		s.follow(routed, step, node.Branches, moment{step, table.KeepOut | table.KeepArgs})
	}
	s.settle(routed)

	// If a condition fails, no branch is taken.
	o, sound := newOffer(), -routed.fails[0]
	s.include(o, routed, sound)
	for label, conds := range routed.labels {
		o.labels[label] = []cond{l.and(sound, l.or(conds...))}
	}
	var opens []cond
	for _, conds := range o.scopes {
		opens = append(opens, conds...)
	}
	o.moves = always
	if node.Standing {
		o.moves = l.or(opens...)
	}
	switch {
	case step == 0 || failed:
	case len(node.Always) > 0:
		o.scopes[step] = append(o.scopes[step], o.moves)
	case !node.Standing:
		o.scopes[node.Scope] = append(o.scopes[node.Scope], -l.or(opens...))
	}
	s.addStanding(o, step, failed)
	return o
}

// addStanding adds the standing steps of the scopes in force. After a failure, those around the step are there already.
func (s *treeVersion) addStanding(o *offer, step int32, failed bool) {
	if o.moves == never && !failed {
		return
	}
	conds, count := map[int32][]cond{}, map[int32]int{}
	for innermost, when := range o.scopes {
		for scope := range s.around(innermost) {
			conds[scope] = append(conds[scope], when...)
			count[scope]++
		}
	}
	if failed {
		for scope := range s.around(s.Table.Nodes[step].Scope) {
			delete(conds, scope)
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(conds)) {
		when := o.moves
		if failed || step == 0 || count[scope] < len(o.scopes) {
			when = s.m.or(conds[scope]...)
		}
		s.share(o, s.standing(scope), when)
	}
}

// around yields a scope and those that enclose it.
func (s *treeVersion) around(scope int32) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		if scope == table.NoScope {
			return
		}
		for n := scope; n > 0; n = s.Table.Nodes[n].Scope {
			if !yield(n) {
				return
			}
		}
		yield(0)
	}
}

func (s *treeVersion) standing(scope int32) *stepList {
	if s.standings[scope] == nil {
		list := &stepList{}
		for _, step := range s.Table.Nodes[scope].Always {
			list.add(s.tool(step), candidate{step, always})
		}
		s.standings[scope] = list
	}
	return s.standings[scope]
}

// candidates returns the steps that a call of a tool could be, with conditions that exclude each other.
// Open steps do so already, or the tree would not compile. They hide standing ones, and inner ones hide outer.
func (s *treeVersion) candidates(o *offer, tool string) []candidate {
	all := slices.Clone(o.own.byTool[tool])
	for _, list := range o.shared {
		for _, c := range list.byTool[tool] {
			all = append(all, candidate{c.step, s.m.and(list.when, c.when)})
		}
	}
	if len(all) < 2 {
		return all
	}
	all = s.distinct(all)
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(s.precedence(b.step), s.precedence(a.step)) })
	var hiding []cond
	for i, c := range all {
		if s.Table.Nodes[c.step].Standing {
			all[i].when = s.m.and(c.when, -s.m.or(hiding...))
		}
		hiding = append(hiding, c.when)
	}
	return all
}

// precedence is higher for the step that hides another on its tool.
func (s *treeVersion) precedence(step int32) int {
	node := &s.Table.Nodes[step]
	if !node.Standing {
		return len(s.Nodes)
	}
	hidden := 0
	for scope := range s.around(node.Parent) {
		hidden += len(s.standing(scope).byTool[s.tool(step)])
	}
	return hidden
}
