package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
)

// This file is the part of a search that has a ledger: it makes the ledger's calls in place of the steps' own.

// tryCalls queues the states after each call that the rules allow. It returns one that the assertion forbids, or nil.
func (s *search) tryCalls(from int32, at state, calls []*call) (*call, error) {
	facts := s.histories.values[at.history].facts
	for _, c := range calls {
		if slices.ContainsFunc(c.conditions, func(when condition) bool { return s.tracksNeed(when.Need) && !when.holds(&facts) }) {
			continue
		}
		if c.asserted != nil && !c.asserted.holds(&facts) {
			return c, nil
		}
		m := move{from: from, step: c.step, call: c}
		for _, ending := range c.endings {
			if c.inner || ending == Starts || ending == IsRefused {
				s.stay(m, at, ending)
			}
		}
		if c.inner || c.endings[0] == IsRefused {
			continue
		}
		if err := s.call(m, at); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// stay queues the state after a call, or a part of one, that takes none of its step's branches.
func (s *search) stay(m move, at state, ending Ending) {
	starts := ending == Starts && !m.call.inner
	if !starts && len(s.touchedBy(m.call)) == 0 {
		return
	}
	at.history = s.editHistory(at.history, func(h *history) {
		if starts {
			s.attempt(h, m.step)
		}
		s.record(h, m.call, ending, nil)
	})
	if starts {
		at.running = m.call.id
	}
	s.enqueue(visit{state: at, move: m, ending: ending})
}

// goOnWithin is one round of a search while an agent or a flow runs: it makes a call, or it ends.
func (s *search) goOnWithin(from int32, at state) (*call, error) {
	running := s.ledger.calls[at.running-1]
	if forbidden, err := s.tryCalls(from, at, s.ledger.within[running.step]); forbidden != nil || err != nil {
		return forbidden, err
	}
	return nil, s.call(move{from: from, step: running.step, call: running}, at)
}

// touchedBy returns the tracked facts of the ledger that a call, which may be nil, can change.
func (s *search) touchedBy(c *call) []int32 {
	if c == nil {
		return nil
	}
	touched, known := s.touched[c]
	if !known {
		for _, id := range s.ruleFacts {
			if fact := s.ledger.fact(id); c.reveals != nil || fact.setBy(c) || fact.clearedBy(c) {
				touched = append(touched, id)
			}
		}
		s.touched[c] = touched
	}
	return touched
}

func (s *search) record(h *history, c *call, ending Ending, labels []string) {
	if c != nil {
		s.ledger.record(&h.facts, s.touchedBy(c), c, ending, labels)
	}
}

// trackLedger begins a focus with the facts that the assertion itself asks about.
func (f *focus) trackLedger(l *ledger) {
	f.ledger = l
	f.trackCondition(&l.finish)
	for _, c := range l.calls {
		if c.asserted != nil {
			f.trackCondition(c.asserted)
		}
	}
}

// trackCondition is trackChain for a condition of the ledger.
func (f *focus) trackCondition(c *condition) {
	var setters []*call
	for _, id := range c.Facts {
		if !f.facts.Add(id) {
			continue
		}
		f.changes++
		f.ruleFacts = append(f.ruleFacts, id)
		fact := f.ledger.fact(id)
		for _, setter := range f.ledger.calls {
			if fact.setBy(setter) {
				setters = append(setters, setter)
				f.trackLabel(setter.step, fact.label)
			}
		}
	}
	if len(setters) == 1 && len(setters[0].conditions) == 1 && !c.never {
		f.trackCondition(&setters[0].conditions[0])
	}
}

// passes reports whether the rules allow a call, which may be nil. The first condition that does not joins the focus.
func (s *search) passes(c *call, facts *gate.Facts) bool {
	for i := 0; c != nil && i < len(c.conditions); i++ {
		if !c.conditions[i].holds(facts) {
			s.trackCondition(&c.conditions[i])
			return false
		}
	}
	return true
}

// recordExactly is record for a replay, which keeps every fact.
func (s *search) recordExactly(facts *gate.Facts, c *call, ending Ending, labels []string) {
	if c == nil {
		return
	}
	all := make([]int32, len(s.ledger.ruleFacts))
	for i := range all {
		all[i] = int32(len(s.tree.Facts) + i)
	}
	s.ledger.record(facts, all, c, ending, labels)
}
