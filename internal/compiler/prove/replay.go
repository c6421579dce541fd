package prove

import (
	"errors"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// leg is one part of a path that is being replayed: its start, or one call. It holds the branches that are evaluated
// there, and how they must turn out for the rest of the path to be possible.
type leg struct {
	visit
	branches []table.Branch
	wishes   map[*fork]wishes
}

// replay finds out whether a breach is real. The search took blurred branches without asking whether their conditions
// can hold together, so replay first works out which branches the path relies on. It then runs the path through the
// gate with nothing blurred. Whatever stops either part is added to the focus, and the path is returned with Exact
// false.
func (s *search) replay(b *breach, from *gate.State) *Path {
	path := &Path{Node: b.node, Last: b.call.about()}
	if s.ledger != nil {
		path.Key = s.ledger.key
	}
	legs := make([]*leg, len(b.visits))
	for i, v := range b.visits {
		l := &leg{visit: v, branches: s.tree.Nodes[v.step].Branches, wishes: map[*fork]wishes{}}
		if v.ending != Succeeds {
			l.branches = s.tree.Nodes[v.step].OnError
		}
		if v.outcome != nil {
			for f, want := range v.outcome.wishes {
				l.wishes[f] = slices.Clone(want)
			}
		}
		legs[i] = l
		if i > 0 {
			path.Calls = append(path.Calls, Call{Step: v.step, About: v.call.about(), Ending: v.ending, Breaks: v.outcome != nil && v.outcome.conditionFails})
		}
	}
	before := s.changes
	if s.planBranches(legs, b.node) {
		path.Exact = s.runExactly(legs, from, path, b.call)
	}
	if !path.Exact && s.changes == before {
		s.trackWholePath(legs)
	}
	return path
}

// planBranches adds to each leg's wishes the branches that open the nodes that the path goes on to use. It reports
// whether all those wishes can be met. It carries on after one that cannot, so that one replay refines the focus for
// them all.
func (s *search) planBranches(legs []*leg, last int32) bool {
	ok, moved := true, 0
	for i, l := range legs {
		if l.outcome != nil && l.outcome.position != stays {
			moved = i
		}
		next := last
		if i+1 < len(legs) {
			next = legs[i+1].step
		}
		ok = s.planOpening(legs[moved:i+1], next) && ok
	}
	return ok
}

// planOpening sees to it that node n is on offer after the recent legs, which are the one that last moved the walk and
// those since. Unless n is on offer anyway, one of them must take the branches that lead to it.
func (s *search) planOpening(recent []*leg, n int32) bool {
	if cause, ok := s.viewOf(recent[len(recent)-1].position).assumedFailures[n]; ok {
		s.trackFailure(cause)
		return false
	}
	node, base := &s.tree.Nodes[n], s.positions.values[recent[0].position]
	offers := func(open int32) bool {
		return open == n || node.Standing && s.within(gate.ScopeOf(s.tree, open), node.Parent)
	}
	resumed := recent[0].outcome == nil // the path starts from a walk under way, whose open nodes are given
	if node.Standing && s.within(base.Rest, node.Parent) || resumed && slices.ContainsFunc(base.Open, offers) {
		return true
	}
	for _, l := range recent {
		if l.outcome == nil || l.outcome.conditionFails {
			continue
		}
		opened := l.outcome.opened
		if l.outcome.position != stays {
			opened = s.positions.values[l.outcome.position].Open
		}
		var unvisited gate.Bits
		for _, n := range opened {
			unvisited.Add(n)
		}
		if chain := s.branchesTo(l, l.branches, offers, unvisited); chain != nil {
			return s.wishTaken(l, chain)
		}
	}
	return false
}

// within reports whether scope is outer, or lies inside it.
func (p *Prover) within(scope, outer int32) bool {
	for scope != outer && scope > 0 {
		scope = p.tree.Nodes[scope].Scope
	}
	return scope == outer
}

// branchesTo returns a chain of branches, innermost first, that leads to a node for which offers is true. It goes only
// through the unvisited nodes, which start as those that the leg opened, and it avoids branches that the leg wishes not
// to be taken. It returns nil if there is no such chain.
func (s *search) branchesTo(l *leg, branches []table.Branch, offers func(int32) bool, unvisited gate.Bits) []*table.Branch {
	want := l.wishes[s.forkOf(branches)]
	for i := range branches {
		if want != nil && want[i] == cases.False {
			continue
		}
		for _, target := range branches[i].Targets {
			if !unvisited.Has(target) {
				continue
			}
			unvisited.Remove(target)
			if offers(target) {
				return []*table.Branch{&branches[i]}
			}
			if node := &s.tree.Nodes[target]; node.Kind != table.Step {
				if rest := s.branchesTo(l, node.Branches, offers, unvisited); rest != nil {
					return append(rest, &branches[i])
				}
			}
		}
	}
	return nil
}

// wishTaken adds the wish that each branch of a chain is taken. If a fork cannot meet its wishes, it tracks the
// branches that conflict and reports false.
func (s *search) wishTaken(l *leg, chain []*table.Branch) bool {
	ok := true
	for _, branch := range chain {
		ref := s.branchRefs[branch]
		if l.wishes[ref.fork] == nil {
			l.wishes[ref.fork] = ref.fork.noWishes()
		}
		want := l.wishes[ref.fork]
		want[ref.index] = cases.True
		if !ref.fork.allows(want, s.maybeSpent) {
			ok = false
			s.trackWished(ref.fork, want)
		}
	}
	return ok
}

// trackWished tracks each branch of a fork about which there is a wish.
func (s *search) trackWished(f *fork, want wishes) {
	for i := range want {
		if want[i] != cases.Either {
			s.trackBranch(&f.branches[i])
		}
	}
}

// trackWholePath is the last resort, for a replay that failed without finding a cause to track. It tracks every branch
// on the path, and the limits of the targets of each fork that has wishes.
func (s *search) trackWholePath(legs []*leg) {
	for _, l := range legs {
		for i := range l.branches {
			s.trackBranch(&l.branches[i])
		}
		for f := range l.wishes {
			s.trackWished(f, slices.Repeat(wishes{cases.True}, len(f.branches)))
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

// runExactly reports whether the gate allows the path with nothing blurred, and whether it then breaks the assertion.
// On the way it records in path the values that the conditions need.
func (s *search) runExactly(legs []*leg, from *gate.State, path *Path, last *call) bool {
	w := &exactWorld{search: s, State: gate.State{Tree: s.tree, Attempts: map[int32]int32{}}}
	if from != nil {
		w.Open, w.Rest, w.Facts.Bits = slices.Clone(from.Open), from.Rest, slices.Clone(from.Facts.Bits)
		maps.Copy(w.Attempts, from.Attempts)
	} else {
		w.begin(legs[0], &path.Start)
		if s.route.Start(s.tree, w) != nil {
			return false
		}
		w.Move(s.tree, 0, s.route.Opened)
	}
	for i, l := range legs[1:] {
		running := legs[i].running != 0
		if !w.admits(l.step, l.call, running) {
			return false
		}
		if !running && l.ending != IsDenied && l.ending != IsRefused {
			w.Attempts[l.step]++
			w.Facts.Attempt(s.tree, l.step)
		}
		if l.running != 0 || l.ending == IsRefused {
			s.recordExactly(&w.Facts, l.call, l.ending, nil)
			continue
		}
		branches := l.branches
		if path.Calls[i].Breaks {
			branches = nil
		}
		w.begin(l, &path.Calls[i].Given)
		if s.route.Follow(s.tree, l.step, branches, w) != nil {
			return false
		}
		s.recordExactly(&w.Facts, l.call, l.ending, s.route.Labels)
		if l.ending == Succeeds {
			w.Facts.Succeed(s.tree, l.step, s.route.Labels)
			w.Move(s.tree, l.step, s.route.Opened)
		} else {
			w.Widen(s.route.Opened)
		}
	}
	if !w.admits(path.Node, last, legs[len(legs)-1].running != 0) {
		return false
	}
	if last != nil {
		return !last.asserted.holds(&w.Facts)
	}
	return s.forbids(&w.Facts)
}

// admits reports whether the tree offers a node, and the rules allow its call, which may be nil. While the node's agent
// or flow is running, only the calls within it are left to judge.
func (w *exactWorld) admits(n int32, c *call, running bool) bool {
	if running {
		return !c.inner || w.search.passes(c, &w.Facts)
	}
	return w.offered(n) && w.search.passes(c, &w.Facts)
}

// exactWorld is the gate.World of a replay. It keeps a walk's whole state, and answers the conditions of each fork from
// one set of values that meets the current leg's wishes.
type exactWorld struct {
	search *search
	gate.State
	leg   *leg
	conds map[*fork][]cases.Truth // the answers for each fork that this leg has met
	given *[]Given                // where the values behind those answers are recorded
}

func (w *exactWorld) begin(l *leg, given *[]Given) {
	w.leg, w.given, w.conds = l, given, map[*fork][]cases.Truth{}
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
	ref := w.search.branchRefs[branch]
	f := ref.fork
	if w.conds[f] == nil {
		want := w.leg.wishes[f]
		if want == nil {
			want = f.noWishes()
		}
		conds, needed, ok := f.solve(want, func(b *table.Branch) cases.Truth { return truth(gate.AllSpent(w.Tree, b, w.Spent)) })
		if !ok {
			w.search.trackWished(f, want)
			w.search.trackLimitsOf(f)
			return false, errors.New("the branches cannot turn out so")
		}
		var witness cases.Witness
		w.conds[f], witness = f.complete(conds)
		*w.given = append(*w.given, Given{Node: f.node, Text: needed.String(), Values: witness.Values})
	}
	c, _ := slices.BinarySearch(f.whens, ref.index)
	return w.conds[f][c] == cases.True, nil
}

// offered reports whether the gate offers a node. If a need, a limit or another step hides it, that joins the focus.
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
