package prove

import (
	"errors"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// routing is one evaluation of branches on a path, with what the rest of the path needs of it.
type routing struct {
	visit
	branches []table.Branch
	wishes   map[*fork]wishes
}

// replay puts a blurred path through the exact gate. Where that refuses it, replay sharpens the focus.
func (s *search) replay(b *breach, from *gate.State) *Path {
	path := &Path{Node: b.node}
	routings := make([]*routing, len(b.visits))
	for i, v := range b.visits {
		r := &routing{visit: v, branches: s.tree.Nodes[v.step].Branches, wishes: map[*fork]wishes{}}
		if v.ending != Succeeds {
			r.branches = s.tree.Nodes[v.step].OnError
		}
		if v.outcome != nil {
			for f, want := range v.outcome.wishes {
				r.wishes[f] = slices.Clone(want)
			}
		}
		routings[i] = r
		if i > 0 {
			path.Calls = append(path.Calls, Call{Step: v.step, Ending: v.ending, Breaks: v.outcome != nil && v.outcome.breaks})
		}
	}
	before := s.changes
	if s.plan(routings, b.node) {
		path.Exact = s.walk(routings, from, path)
	}
	if !path.Exact && s.changes == before {
		s.sharpenAll(routings)
	}
	return path
}

// plan wishes for the branches that open each node that the path uses.
func (s *search) plan(routings []*routing, last int32) bool {
	ok, moved := true, 0
	for i, r := range routings {
		if r.outcome != nil && r.outcome.position != stays {
			moved = i
		}
		next := last
		if i+1 < len(routings) {
			next = routings[i+1].step
		}
		ok = s.provide(routings[moved:i+1], next) && ok
	}
	return ok
}

// provide makes one of the routings since the walk last moved open a node.
func (s *search) provide(live []*routing, n int32) bool {
	if cause, ok := s.viewOf(live[len(live)-1].position).unearned[n]; ok {
		s.trackFailure(cause)
		return false
	}
	node, base := &s.tree.Nodes[n], s.positions.values[live[0].position]
	gives := func(open int32) bool {
		return open == n || node.Standing && s.within(gate.ScopeOf(s.tree, open), node.Parent)
	}
	fixed := live[0].outcome == nil
	if node.Standing && s.within(base.Rest, node.Parent) || fixed && slices.ContainsFunc(base.Open, gives) {
		return true
	}
	for _, r := range live {
		if r.outcome == nil || r.outcome.breaks {
			continue
		}
		opened := r.outcome.opened
		if r.outcome.position != stays {
			opened = s.positions.values[r.outcome.position].Open
		}
		var unvisited gate.Bits
		for _, n := range opened {
			unvisited.Add(n)
		}
		if trail := s.trail(r, r.branches, gives, unvisited); trail != nil {
			return s.wish(r, trail)
		}
	}
	return false
}

func (p *Prover) within(scope, outer int32) bool {
	for scope != outer && scope > 0 {
		scope = p.tree.Nodes[scope].Scope
	}
	return scope == outer
}

// trail returns branches that lead, through nodes that the routing opened, to one that gives what is wanted.
func (s *search) trail(r *routing, branches []table.Branch, gives func(int32) bool, unvisited gate.Bits) []*table.Branch {
	want := r.wishes[s.forkOf(branches)]
	for i := range branches {
		if want != nil && want[i] == cases.False {
			continue
		}
		for _, target := range branches[i].Targets {
			if !unvisited.Has(target) {
				continue
			}
			unvisited.Remove(target)
			if gives(target) {
				return []*table.Branch{&branches[i]}
			}
			if node := &s.tree.Nodes[target]; node.Kind != table.Step {
				if rest := s.trail(r, node.Branches, gives, unvisited); rest != nil {
					return append(rest, &branches[i])
				}
			}
		}
	}
	return nil
}

func (s *search) wish(r *routing, trail []*table.Branch) bool {
	ok := true
	for _, branch := range trail {
		arm := s.arms[branch]
		if r.wishes[arm.fork] == nil {
			r.wishes[arm.fork] = arm.fork.open()
		}
		want := r.wishes[arm.fork]
		want[arm.index] = cases.True
		if !arm.fork.allows(want, s.maybeSpent) {
			ok = false
			s.decideWished(arm.fork, want)
		}
	}
	return ok
}

func (s *search) decideWished(f *fork, want wishes) {
	for i := range want {
		if want[i] != cases.Either {
			s.decide(&f.branches[i])
		}
	}
}

// sharpenAll is for a path that fails for no one reason.
func (s *search) sharpenAll(routings []*routing) {
	for _, r := range routings {
		for i := range r.branches {
			s.decide(&r.branches[i])
		}
		for f := range r.wishes {
			s.decideWished(f, slices.Repeat(wishes{cases.True}, len(f.branches)))
			s.trackLimitsOf(f)
		}
	}
}

func (s *search) trackLimitsOf(f *fork) {
	for _, branch := range f.branches {
		for _, target := range branch.Targets {
			s.trackLimit(target)
		}
	}
}

// walk reports whether the exact gate allows the path, and fills in the conditions that it takes.
func (s *search) walk(routings []*routing, from *gate.State, path *Path) bool {
	w := &exactWorld{search: s, State: gate.State{Tree: s.tree, Attempts: map[int32]int32{}}}
	if from != nil {
		w.Open, w.Rest, w.Facts.Bits = slices.Clone(from.Open), from.Rest, slices.Clone(from.Facts.Bits)
		maps.Copy(w.Attempts, from.Attempts)
	} else {
		w.begin(routings[0], &path.Start)
		if s.route.Start(s.tree, w) != nil {
			return false
		}
		w.Move(s.tree, 0, s.route.Opened)
	}
	for i, r := range routings[1:] {
		if !w.offered(r.step) {
			return false
		}
		if r.ending != IsDenied {
			w.Attempts[r.step]++
			w.Facts.Attempt(s.tree, r.step)
		}
		branches := r.branches
		if path.Calls[i].Breaks {
			branches = nil
		}
		w.begin(r, &path.Calls[i].Given)
		if s.route.Follow(s.tree, r.step, branches, w) != nil {
			return false
		}
		if r.ending == Succeeds {
			w.Facts.Succeed(s.tree, r.step, s.route.Labels)
			w.Move(s.tree, r.step, s.route.Opened)
		} else {
			w.Widen(s.route.Opened)
		}
	}
	return w.offered(path.Node) && w.Facts.Forbids(s.assertion, path.Node)
}

// exactWorld answers every condition of a routing with values that can hold together.
type exactWorld struct {
	search *search
	gate.State
	routing *routing
	conds   map[*fork][]cases.Truth
	given   *[]Given
}

func (w *exactWorld) begin(r *routing, given *[]Given) {
	w.routing, w.given, w.conds = r, given, map[*fork][]cases.Truth{}
}

func (w *exactWorld) Enter(int32) error { return nil }

func (w *exactWorld) Spent(step int32) bool {
	limit := w.Tree.Nodes[step].Limit
	return limit > 0 && w.Attempts[step] >= limit
}

func (w *exactWorld) Holds(_ int32, branch *table.Branch, unmatched bool) (bool, error) {
	if branch.When == nil {
		return unmatched || !branch.Else, nil
	}
	arm := w.search.arms[branch]
	f := arm.fork
	if w.conds[f] == nil {
		want := w.routing.wishes[f]
		if want == nil {
			want = f.open()
		}
		conds, needed, ok := f.grant(want, func(b *table.Branch) cases.Truth { return truth(gate.AllSpent(w.Tree, b, w.Spent)) })
		if !ok {
			w.search.decideWished(f, want)
			w.search.trackLimitsOf(f)
			return false, errors.New("the branches cannot turn out so")
		}
		var witness cases.Witness
		w.conds[f], witness = f.complete(conds)
		*w.given = append(*w.given, Given{Node: f.node, Text: needed.String(), Values: witness.Values})
	}
	c, _ := slices.BinarySearch(f.whens, arm.index)
	return w.conds[f][c] == cases.True, nil
}

// offered reports whether the gate offers a node, and otherwise tracks the reason.
func (w *exactWorld) offered(n int32) bool {
	node := &w.Tree.Nodes[n]
	if node.Kind != table.Step {
		return slices.Contains(w.Open, n)
	}
	found, ok := w.Find(w.Tree, node.Tool)
	switch need := w.Facts.Unmet(node); {
	case need != nil:
		w.search.trackChain(need)
	case w.Spent(n):
		w.search.trackLimit(n)
	case ok && found != n:
		w.search.trackHiding(node.Tool)
	default:
		return ok
	}
	return false
}
