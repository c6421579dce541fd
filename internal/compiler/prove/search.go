package prove

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// wordsPerState is how many words of facts cost as much to copy as a state does to visit.
const wordsPerState = 32

// search is one breadth-first pass for one assertion, under one focus.
type search struct {
	*focus
	assertion *table.Assertion
	budget    *int

	subjects     gate.Bits
	matters      gate.Bits // the steps that change what is tracked
	guarded      gate.Bits // the steps that tracked needs can hide
	pasts        pasts
	focusedViews []*view
	known        map[outcomeKey][]outcome
	sharp        map[int32]bool // by position: it holds a node that the focus bears on
	followed     []gate.Bits    // by past: the steps whose successes have been followed
	seen         map[state]bool
	visits       []visit
}

type outcomeKey struct {
	step, past int32
	onError    bool
}

// visit is a state, with the call that first led to it.
type visit struct {
	state
	from    int32 // an earlier visit, or -1
	step    int32
	ending  Ending
	outcome *outcome // nil where no branches were evaluated
}

// breach is a way to a node that the assertion forbids.
type breach struct {
	visits []visit
	node   int32
}

func newSearch(p *Prover, f *focus, assertion *table.Assertion, budget *int) *search {
	s := &search{
		focus: f, assertion: assertion, budget: budget,
		known: map[outcomeKey][]outcome{}, sharp: map[int32]bool{}, seen: make(map[state]bool, len(p.tree.Nodes)),
	}
	for _, n := range assertion.Nodes {
		s.subjects.Add(n)
	}
	for n := range int32(len(p.tree.Nodes)) {
		node := &p.tree.Nodes[n]
		if slices.ContainsFunc(node.Sets, f.facts.Has) || slices.ContainsFunc(node.Clears, f.facts.Has) {
			s.matters.Add(n)
		}
		if slices.ContainsFunc(node.Needs, s.tracks) {
			s.guarded.Add(n)
		}
	}
	for _, step := range f.limits {
		s.matters.Add(step)
		s.guarded.Add(step)
	}
	return s
}

func (s *search) tracks(need table.Need) bool {
	return !slices.ContainsFunc(need.Facts, func(fact int32) bool { return !s.facts.Has(fact) })
}

func (s *search) run(from *gate.State) (*breach, error) {
	if err := s.begin(from); err != nil {
		return nil, err
	}
	for i := 0; i < len(s.visits); i++ { //nolint:intrange // the list grows
		*s.budget--
		if *s.budget < 0 {
			return nil, fmt.Errorf("%w: it has to try more than the limit of %d states", ErrTooLarge, MaxStates)
		}
		at := s.visits[i].state
		v, history := s.viewOf(at.position), &s.pasts.values[at.past]
		forbids := history.facts.Meets(&s.assertion.Need) == s.assertion.Never
		for _, end := range v.ends {
			if forbids && s.subjects.Has(end) {
				return s.breach(i, end), nil
			}
		}
		for _, step := range v.steps {
			if s.guarded.Has(step) && !s.offers(step, at.past) {
				continue
			}
			if forbids && s.subjects.Has(step) {
				return s.breach(i, step), nil
			}
			if err := s.call(int32(i), at, step); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (s *search) begin(from *gate.State) error {
	start := past{attempts: make([]int32, len(s.limits))}
	if from != nil {
		start.facts = from.Facts
		for i, step := range s.limits {
			start.attempts[i] = from.Attempts[step]
		}
		s.reach(visit{state: state{s.positions.of(from.Position), s.pasts.of(start, s.facts)}, from: -1})
		return nil
	}
	history := s.pasts.of(start, s.facts)
	outcomes, err := s.outcomesOf(0, history, false)
	for i := range outcomes {
		s.reach(visit{state: state{outcomes[i].position, history}, from: -1, outcome: &outcomes[i]})
	}
	return err
}

func (s *search) reach(v visit) {
	if !s.seen[v.state] {
		s.seen[v.state] = true
		s.visits = append(s.visits, v)
	}
}

func (s *search) breach(last int, node int32) *breach {
	b := &breach{node: node}
	for i := int32(last); i >= 0; i = s.visits[i].from {
		b.visits = append(b.visits, s.visits[i])
	}
	slices.Reverse(b.visits)
	return b
}

func (s *search) offers(step, history int32) bool {
	facts := &s.pasts.values[history].facts
	unmet := func(need table.Need) bool { return s.tracks(need) && !facts.Meets(&need) }
	return s.spent(step, history) != cases.True && !slices.ContainsFunc(s.tree.Nodes[step].Needs, unmet)
}

func (s *search) spent(step, history int32) cases.Truth {
	i := slices.Index(s.limits, step)
	if i < 0 {
		return cases.Either
	}
	return truth(s.pasts.values[history].attempts[i] >= s.tree.Nodes[step].Limit)
}

// call follows every way that a call of step can end.
func (s *search) call(from int32, at state, step int32) error {
	attempted := at.past
	if s.matters.Has(step) {
		attempted = s.change(at.past, func(p *past) {
			p.facts.Attempt(s.tree, step)
			if i := slices.Index(s.limits, step); i >= 0 {
				p.attempts[i]++
			}
		})
	}
	if err := s.succeed(from, state{at.position, attempted}, step); err != nil {
		return err
	}
	if !s.failures.Has(step) {
		if attempted != at.past {
			s.reach(visit{state: state{at.position, attempted}, from: from, step: step, ending: Fails})
		}
		return nil
	}
	if err := s.fail(from, state{at.position, attempted}, step, Fails); err != nil {
		return err
	}
	node := &s.tree.Nodes[step]
	if cmp.Or(node.Confirm, &s.tables.Program.Tools[node.Tool].Confirm).Needed {
		return s.fail(from, at, step, IsDenied)
	}
	return nil
}

func (s *search) succeed(from int32, at state, step int32) error {
	for int(at.past) >= len(s.followed) {
		s.followed = append(s.followed, nil)
	}
	// Where a success moves the walk does not depend on where it was, so it is followed once for each past.
	matters := s.matters.Has(step)
	if !s.followed[at.past].Add(step) && (!matters || !s.tree.Nodes[step].Standing) {
		return nil
	}
	outcomes, err := s.outcomesOf(step, at.past, false)
	for i := range outcomes {
		o, next := &outcomes[i], at
		if o.position != stays {
			next.position = o.position
		}
		if matters {
			next.past = s.change(at.past, func(p *past) { p.facts.Succeed(s.tree, step, o.labels) })
		}
		s.reach(visit{state: next, from: from, step: step, ending: Succeeds, outcome: o})
	}
	return err
}

func (s *search) fail(from int32, at state, step int32, ending Ending) error {
	outcomes, err := s.outcomesOf(step, at.past, true)
	for i := range outcomes {
		widened := s.positions.values[at.position]
		widened.Open = slices.Clone(widened.Open)
		widened.Widen(outcomes[i].opened)
		if len(s.hiding) == 0 {
			slices.Sort(widened.Open) // order only decides what hides what
		}
		s.reach(visit{state: state{s.positions.of(widened), at.past}, from: from, step: step, ending: ending, outcome: &outcomes[i]})
	}
	return err
}

func (s *search) change(history int32, edit func(*past)) int32 {
	*s.budget -= 1 + len(s.facts)/wordsPerState
	changed := s.pasts.values[history].clone()
	edit(&changed)
	return s.pasts.of(changed, s.facts)
}

func (s *search) outcomesOf(step, history int32, onError bool) ([]outcome, error) {
	if !onError && !s.deciders.Has(step) {
		if s.blurred[step] == nil {
			s.blurred[step] = s.blurredOutcomes(step)
		}
		if !s.isSharp(s.blurred[step][0].position) {
			return s.blurred[step], nil
		}
	}
	key := outcomeKey{step: step, onError: onError}
	if len(s.limits) > 0 {
		key.past = history
	}
	if s.known[key] == nil {
		c := &chooser{focus: s.focus, spent: func(step int32) cases.Truth { return s.spent(step, history) }}
		outcomes, err := c.outcomes(step, onError)
		if err != nil {
			return nil, err
		}
		s.known[key] = outcomes
		*s.budget -= len(outcomes)
	}
	return s.known[key], nil
}

func (s *search) isSharp(position int32) bool {
	if position == stays || len(s.deciders)+len(s.limits) == 0 {
		return false
	}
	sharp, ok := s.sharp[position]
	if !ok {
		sharp = slices.ContainsFunc(s.positions.values[position].Open, func(n int32) bool {
			return s.deciders.Has(n) && s.tree.Nodes[n].Kind != table.Step || slices.Contains(s.limits, n)
		})
		s.sharp[position] = sharp
	}
	return sharp
}
