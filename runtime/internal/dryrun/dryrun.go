// Package dryrun moves through a tree before any call is made, by the gate's own functions.
//
// No result is known yet, so it takes every condition to turn out as wanted. Needs, limits and assertions are followed
// exactly. What it refuses, a walk would refuse too; what it allows, a walk may still refuse.
package dryrun

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// State is where a walk may stand. It never changes.
type State struct{ gate.State }

// Start returns the start of a tree. The tree "" offers every tool.
func Start(program *runtime.Program, name string) (*State, error) {
	if _, err := program.Tree(name); err != nil {
		return nil, err
	}
	s := &State{}
	if i := slices.IndexFunc(program.Trees, func(t *table.Tree) bool { return t.Name == name }); i >= 0 && name != "" {
		s.Tree = program.Trees[i]
	} else {
		s.Tree = (*table.Program)(program).Catalog()
	}
	var route gate.Route
	_ = route.Start(s.Tree, hopeful{s}) // it gives no error
	s.Move(s.Tree, 0, route.Opened)
	return s, nil
}

// hopeful is the world in which every branch holds.
type hopeful struct{ *State }

func (hopeful) Holds(int32, *table.Branch, bool) (bool, error) { return true, nil }
func (hopeful) Enter(int32) error                              { return nil }
func (h hopeful) Spent(step int32) bool {
	limit := h.Tree.Nodes[step].Limit
	return limit > 0 && h.Attempts[step] >= limit
}

// Key is equal for states that allow the same calls from here on.
func (s *State) Key() string { return fmt.Sprint(s.Open, s.Rest, s.Facts.Bits, s.Attempts) }

// Bar says what keeps an open step from being called, or an open done from finishing. It is empty if nothing does.
func (s *State) Bar(n int32) string {
	for i := range s.Tree.Assertions {
		if a := &s.Tree.Assertions[i]; s.Facts.Forbids(a, n) {
			return "the rule is " + a.Source
		}
	}
	if need := s.Facts.Unmet(&s.Tree.Nodes[n]); need != nil {
		return "it needs " + need.Source
	}
	if (hopeful{s}).Spent(n) {
		return fmt.Sprintf("its limit of %d is spent", s.Tree.Nodes[n].Limit)
	}
	return ""
}

// MayFinish reports whether the walk may finish here.
func (s *State) MayFinish() bool {
	return slices.ContainsFunc(s.Open, func(n int32) bool { return gate.Ends(&s.Tree.Nodes[n]) && s.Bar(n) == "" })
}

func (s *State) attempt(step int32) *State {
	next := &State{s.State}
	next.Open, next.Facts.Bits = slices.Clone(s.Open), slices.Clone(s.Facts.Bits)
	if s.Tree.Nodes[step].Limit > 0 {
		next.Attempts = map[int32]int32{}
		maps.Copy(next.Attempts, s.Attempts)
		next.Attempts[step]++
	}
	next.Facts.Attempt(s.Tree, step)
	return next
}

// Succeed returns where a successful call of a step may lead: along its branches or, if it can, along none.
func (s *State) Succeed(step int32) []*State {
	branches := s.Tree.Nodes[step].Branches
	var route gate.Route
	follow := func(opens bool) *State {
		next := s.attempt(step)
		_ = route.Follow(s.Tree, step, branches, hopeful{next}) // it gives no error
		next.Facts.Succeed(s.Tree, step, route.Labels)
		if opens {
			next.Move(s.Tree, step, route.Opened)
		} else {
			next.Move(s.Tree, step, nil)
		}
		return next
	}
	states := []*State{follow(true)}
	hasElse := slices.ContainsFunc(branches, func(b table.Branch) bool { return b.Else })
	mayOpenNothing := slices.ContainsFunc(branches, func(b table.Branch) bool { return len(b.Targets) == 0 }) || !hasElse
	opensAlways := slices.ContainsFunc(branches, func(b table.Branch) bool { return b.When == nil && !b.Else && len(b.Targets) > 0 })
	if len(route.Opened) > 0 && mayOpenNothing && !opensAlways {
		states = append(states, follow(false))
	}
	return states
}

// Fail returns where a failed call of a step leads.
func (s *State) Fail(step int32) *State {
	next := s.attempt(step)
	var route gate.Route
	_ = route.Follow(s.Tree, step, s.Tree.Nodes[step].OnError, hopeful{next}) // it gives no error
	next.Widen(route.Opened)
	return next
}
