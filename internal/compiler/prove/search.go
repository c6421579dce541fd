package prove

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// wordsPerState is how many words of facts cost as much to copy as a state does to visit.
const wordsPerState = 32

// search is one breadth-first pass over the states of a tree, for one assertion and under one focus.
type search struct {
	*focus
	assertion *table.Assertion
	budget    *int // the states that the proof may still visit; its searches share it

	subjects       gate.Bits // the nodes that the assertion is about
	changesHistory gate.Bits // the steps whose calls change a tracked fact or count
	guarded        gate.Bits // the steps that a tracked need or limit can hide

	histories histories
	visits    []visit // the queue, which is kept whole so that a path can be traced back
	seen      map[state]bool
	followed  []gate.Bits // by history: the steps, or the ledger's calls, whose successes have been followed

	// These are computed on first use, and hold only under this focus.
	focusedViews []*view // by position
	outcomes     map[outcomeKey][]outcome
	dependence   map[int32]bool // by position: the answer of dependsOnFocus
	touched      map[*call][]int32
}

// outcomeKey is all that the outcomes of a call depend on. The history matters only when limits are tracked.
type outcomeKey struct {
	step, history int32
	onError       bool
}

// move is a call that a search makes.
type move struct {
	from int32 // an earlier visit, or -1
	step int32
	call *call // nil unless the search has a ledger
}

// visit is a state, with the call that first led to it.
type visit struct {
	state
	move
	ending  Ending
	outcome *outcome // nil where no branches were evaluated
}

// breach is a way to a node that the assertion forbids.
type breach struct {
	visits []visit
	node   int32
	call   *call // at that node, if the search has a ledger and the node is a step
}

func newSearch(p *Prover, f *focus, assertion *table.Assertion, budget *int) *search {
	s := &search{
		focus: f, assertion: assertion, budget: budget,
		outcomes: map[outcomeKey][]outcome{}, dependence: map[int32]bool{}, seen: make(map[state]bool, len(p.tree.Nodes)),
		touched: map[*call][]int32{},
	}
	for _, n := range assertion.Nodes {
		s.subjects.Add(n)
	}
	for n := range int32(len(p.tree.Nodes)) {
		node := &p.tree.Nodes[n]
		if slices.ContainsFunc(node.Sets, f.facts.Has) || slices.ContainsFunc(node.Clears, f.facts.Has) {
			s.changesHistory.Add(n)
		}
		if slices.ContainsFunc(node.Needs, s.tracksNeed) {
			s.guarded.Add(n)
		}
	}
	for _, step := range f.limits {
		s.changesHistory.Add(step)
		s.guarded.Add(step)
	}
	return s
}

// tracksNeed reports whether all the facts of a need are in focus. Otherwise the need counts as met.
func (s *search) tracksNeed(need table.Need) bool {
	return !slices.ContainsFunc(need.Facts, func(fact int32) bool { return !s.facts.Has(fact) })
}

// run returns a shortest breach under the search's focus, or nil if there is none.
func (s *search) run(from *gate.State) (*breach, error) {
	if err := s.begin(from); err != nil {
		return nil, err
	}
	for i := 0; i < len(s.visits); i++ { //nolint:intrange // the list grows
		*s.budget--
		if *s.budget < 0 {
			return nil, fmt.Errorf("%w: it has to try more than the limit of %d states", errTooLarge, maxStates)
		}
		if found, err := s.leave(int32(i)); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// leave queues the states that one call leads to from a visit, unless the assertion is broken there.
func (s *search) leave(from int32) (*breach, error) {
	at := s.visits[from].state
	if at.running != 0 {
		forbidden, err := s.goOnWithin(from, at)
		if forbidden == nil {
			return nil, err
		}
		return s.breachAt(from, forbidden.step, forbidden), nil
	}
	v, forbids := s.viewOf(at.position), s.forbids(&s.histories.values[at.history].facts)
	for _, end := range v.ends {
		if forbids && s.subjects.Has(end) {
			return s.breachAt(from, end, nil), nil
		}
	}
	for _, step := range v.steps {
		var forbidden *call
		var err error
		switch {
		case s.guarded.Has(step) && !s.offers(step, at.history):
		case s.ledger != nil:
			forbidden, err = s.tryCalls(from, at, s.ledger.atStep[step])
		case forbids && s.subjects.Has(step):
			return s.breachAt(from, step, nil), nil
		default:
			err = s.call(move{from: from, step: step}, at)
		}
		if err != nil {
			return nil, err
		}
		if forbidden != nil {
			return s.breachAt(from, step, forbidden), nil
		}
	}
	return nil, nil
}

// forbids reports whether the assertion forbids its subjects: with never, once its need is met, and otherwise until it
// is. With a ledger this answers only for the places to finish, since each call has its own condition.
func (s *search) forbids(facts *gate.Facts) bool {
	if s.ledger != nil {
		return !s.ledger.finish.holds(facts)
	}
	return facts.Meets(&s.assertion.Need) == s.assertion.Never
}

// begin queues the first states: that of a walk under way, or else each way that the tree's start can turn out.
func (s *search) begin(from *gate.State) error {
	start := history{attempts: make([]int32, len(s.limits))}
	if from != nil {
		start.facts = from.Facts
		for i, step := range s.limits {
			start.attempts[i] = from.Attempts[step]
		}
		s.enqueue(visit{state: state{position: s.positions.of(from.Position), history: s.histories.of(start, s.facts)}, move: move{from: -1}})
		return nil
	}
	historyID := s.histories.of(start, s.facts)
	outcomes, err := s.outcomesOf(0, historyID, false)
	for i := range outcomes {
		s.enqueue(visit{state: state{position: outcomes[i].position, history: historyID}, move: move{from: -1}, outcome: &outcomes[i]})
	}
	return err
}

func (s *search) enqueue(v visit) {
	if !s.seen[v.state] {
		s.seen[v.state] = true
		s.visits = append(s.visits, v)
	}
}

// breachAt traces the way back from the visit at which a forbidden node is on offer.
func (s *search) breachAt(last, node int32, c *call) *breach {
	b := &breach{node: node, call: c}
	for i := last; i >= 0; i = s.visits[i].from {
		b.visits = append(b.visits, s.visits[i])
	}
	slices.Reverse(b.visits)
	return b
}

// offers reports whether the tracked needs and limits let a step run after a history.
func (s *search) offers(step, historyID int32) bool {
	facts := &s.histories.values[historyID].facts
	unmet := func(need table.Need) bool { return s.tracksNeed(need) && !facts.Meets(&need) }
	return s.spent(step, historyID) != cases.True && !slices.ContainsFunc(s.tree.Nodes[step].Needs, unmet)
}

// spent says whether a step has reached its limit. For a step whose attempts are not counted, it may be either.
func (s *search) spent(step, historyID int32) cases.Truth {
	i := slices.Index(s.limits, step)
	if i < 0 {
		return cases.Either
	}
	return truth(s.histories.values[historyID].attempts[i] >= s.tree.Nodes[step].Limit)
}

// call queues the state after each way that a call can end: it succeeds, it fails, or its approval is denied.
func (s *search) call(m move, at state) error {
	started := at.running != 0
	changesHistory := started || s.changesHistory.Has(m.step) || len(s.touchedBy(m.call)) > 0
	tried := state{position: at.position, history: at.history}
	if changesHistory {
		tried.history = s.editHistory(at.history, func(h *history) {
			if !started {
				s.attempt(h, m.step)
			}
			s.record(h, m.call, Fails, nil)
		})
	}
	if m.call == nil || slices.Contains(m.call.endings, Succeeds) {
		if err := s.succeed(m, tried, changesHistory); err != nil {
			return err
		}
	}
	if !s.failures.Has(m.step) {
		// The view already offers the on error targets, so a failure matters only if the attempt changed the history.
		if tried != at {
			s.enqueue(visit{state: tried, move: m, ending: Fails})
		}
		return nil
	}
	if err := s.fail(m, tried, Fails); err != nil {
		return err
	}
	if !started && s.tables.MayAsk(s.source, m.step) {
		return s.fail(m, at, IsDenied) // a denied call is not an attempt
	}
	return nil
}

func (s *search) attempt(h *history, step int32) {
	h.facts.Attempt(s.tree, step)
	if i := slices.Index(s.limits, step); i >= 0 {
		h.attempts[i]++
	}
}

// succeed queues the state after each outcome of a successful call.
func (s *search) succeed(m move, at state, changesHistory bool) error {
	for int(at.history) >= len(s.followed) {
		s.followed = append(s.followed, nil)
	}
	id := m.step
	if m.call != nil {
		id = m.call.id
	}
	// Where a success moves the walk does not depend on where it was, so it is followed once for each history.
	// The exception is a standing step that changes the history, since it can leave the walk where it was.
	if !s.followed[at.history].Add(id) && (!changesHistory || !s.tree.Nodes[m.step].Standing) {
		return nil
	}
	outcomes, err := s.outcomesOf(m.step, at.history, false)
	for i := range outcomes {
		o, next := &outcomes[i], at
		if o.position != stays {
			next.position = o.position
		}
		if changesHistory {
			next.history = s.editHistory(at.history, func(h *history) {
				h.facts.Succeed(s.tree, m.step, o.labels)
				s.record(h, m.call, Succeeds, o.labels)
			})
		}
		s.enqueue(visit{state: next, move: m, outcome: o})
	}
	return err
}

// fail queues the states after a failed or denied call. The walk stays where it is, and the on error targets open too.
func (s *search) fail(m move, at state, ending Ending) error {
	outcomes, err := s.outcomesOf(m.step, at.history, true)
	for i := range outcomes {
		widened := s.positions.values[at.position]
		widened.Open = slices.Clone(widened.Open)
		widened.Widen(outcomes[i].opened)
		if len(s.hidingTools) == 0 {
			slices.Sort(widened.Open) // order only decides what hides what
		}
		s.enqueue(visit{state: state{position: s.positions.of(widened), history: at.history}, move: m, ending: ending, outcome: &outcomes[i]})
	}
	return err
}

// editHistory returns the number of a changed copy of a history, and charges the copying to the budget.
func (s *search) editHistory(historyID int32, edit func(*history)) int32 {
	*s.budget -= 1 + len(s.facts)/wordsPerState
	changed := s.histories.values[historyID].clone()
	edit(&changed)
	return s.histories.of(changed, s.facts)
}

// outcomesOf lists the ways that a step's branches, or its on error branches, can turn out. Step 0 is the tree's start.
// Where the focus has no bearing on them, it uses the blurred outcomes that all searches share.
func (s *search) outcomesOf(step, historyID int32, onError bool) ([]outcome, error) {
	if !onError && !s.branchNodes.Has(step) {
		if s.stepOutcomes[step] == nil {
			s.stepOutcomes[step] = s.blurredOutcomes(step)
		}
		if !s.dependsOnFocus(s.stepOutcomes[step][0].position) {
			return s.stepOutcomes[step], nil
		}
	}
	key := outcomeKey{step: step, onError: onError}
	if len(s.limits) > 0 {
		key.history = historyID
	}
	if s.outcomes[key] == nil {
		c := &chooser{focus: s.focus, spent: func(step int32) cases.Truth { return s.spent(step, historyID) }}
		outcomes, err := c.outcomes(step, onError)
		if err != nil {
			return nil, err
		}
		s.outcomes[key] = outcomes
		*s.budget -= len(outcomes)
	}
	return s.outcomes[key], nil
}

// dependsOnFocus reports whether a position that was reached with everything blurred could differ under the focus: it
// holds a block with a tracked branch, or a step with a tracked limit.
func (s *search) dependsOnFocus(position int32) bool {
	if position == stays || len(s.branchNodes)+len(s.limits) == 0 {
		return false
	}
	depends, ok := s.dependence[position]
	if !ok {
		depends = slices.ContainsFunc(s.positions.values[position].Open, func(n int32) bool {
			return s.branchNodes.Has(n) && s.tree.Nodes[n].Kind != table.Step || slices.Contains(s.limits, n)
		})
		s.dependence[position] = depends
	}
	return depends
}
