package cases

import (
	"iter"
	mathbits "math/bits"
	"slices"
)

// maxSteps bounds one search, to some tens of milliseconds.
const maxSteps = 2_000_000

// bits is a set of one variable's cells.
type bits []uint64

func (b bits) set(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bits) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }

func (b bits) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(w*64 + mathbits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// domains holds the cells that each variable may still take.
type domains []uint64

func (d domains) of(v *variable) bits { return bits(d[v.from:v.to]) }

// split counts the cells left to an atom's variable for which it holds, and for which it does not.
func (d domains) split(atom *formula) (yes, no int) {
	for i, word := range d.of(atom.variable) {
		yes += mathbits.OnesCount64(word & atom.cells[i])
		no += mathbits.OnesCount64(word &^ atom.cells[i])
	}
	return yes, no
}

type search struct {
	*Solver
	steps    int
	narrowed bool
}

// run returns domains in which every goal holds, or nil. It may change its arguments.
func (s *search) run(d domains, goals []goal) domains {
	for s.steps >= 0 {
		for s.narrowed = true; s.narrowed && s.steps >= 0; {
			s.narrowed = false
			if slices.ContainsFunc(goals, func(g goal) bool { return !s.force(d, g) }) || !s.tieFields(d) {
				return nil
			}
		}
		goals = slices.DeleteFunc(goals, func(g goal) bool { return s.value(d, g) == True })
		if len(goals) == 0 {
			return d
		}
		atom := s.undecided(d, goals[0])
		if atom == nil {
			return nil
		}
		// The smaller half goes first, since it settles more.
		yes, no := d.split(atom)
		first, trial := goal{atom, yes <= no}, slices.Clone(d)
		s.steps -= len(d)
		s.force(trial, first)
		if found := s.run(trial, slices.Clone(goals)); found != nil {
			return found
		}
		s.force(d, first.not())
	}
	return nil
}

// value is Either while the domains leave a goal open.
func (s *search) value(d domains, g goal) Truth {
	s.steps--
	if s.steps < 0 {
		return Either
	}
	canHold, canFail := true, false
	if g.variable != nil {
		yes, no := d.split(g.formula)
		canHold, canFail = yes > 0, no > 0
	}
	for _, part := range g.parts {
		value := s.value(d, part)
		canFail = canFail || value != True
		if value == False {
			canHold = false
			break
		}
	}
	switch {
	case canHold && canFail:
		return Either
	case canHold == g.holds:
		return True
	}
	return False
}

// force removes the cells that a goal plainly rules out, and reports whether it can still hold.
func (s *search) force(d domains, g goal) bool {
	s.steps--
	if s.steps < 0 {
		return false
	}
	switch {
	case g.variable != nil:
		return s.keep(d.of(g.variable), g.cells, g.holds)
	case g.holds:
		return !slices.ContainsFunc(g.parts, func(part goal) bool { return !s.force(d, part) })
	}
	var open []goal
	for _, part := range g.parts {
		switch s.value(d, part) {
		case False:
			return true
		case Either:
			open = append(open, part)
			if len(open) > 1 {
				return true
			}
		}
	}
	return len(open) == 1 && s.force(d, open[0].not())
}

// keep narrows a domain to the cells inside a set, or outside it, and reports whether any are left.
func (s *search) keep(domain, set bits, inside bool) bool {
	var left uint64
	for i, word := range domain {
		kept := word & set[i]
		if !inside {
			kept = word &^ set[i]
		}
		domain[i], left, s.narrowed = kept, left|kept, s.narrowed || kept != word
	}
	return left != 0
}

// tieFields leaves a record only the cells that each of its fields still has a cell in, and the reverse.
func (s *search) tieFields(d domains) bool {
	for _, v := range slices.Backward(s.variables) {
		if v.parent != nil && len(v.parent.cells) > 1 {
			parents := make(bits, v.parent.to-v.parent.from)
			for i := range d.of(v).all() {
				parents.set(v.cells[i].parent)
			}
			s.steps -= 1 + len(v.cells)/8
			if !s.keep(d.of(v.parent), parents, true) {
				return false
			}
		}
	}
	for _, v := range s.variables {
		if v.parent != nil && len(v.parent.cells) > 1 {
			cells := make(bits, v.to-v.from)
			for i := range d.of(v).all() {
				if d.of(v.parent).has(v.cells[i].parent) {
					cells.set(i)
				}
			}
			s.keep(d.of(v), cells, true)
		}
	}
	return true
}

// undecided returns an atom that an open goal waits on: the one whose variable has the fewest cells to try.
func (s *search) undecided(d domains, g goal) (best *formula) {
	if s.value(d, g) != Either || s.steps < 0 {
		return nil
	}
	if g.variable != nil {
		return g.formula
	}
	for _, part := range g.parts {
		if atom := s.undecided(d, part); atom != nil && (best == nil || len(atom.variable.cells) < len(best.variable.cells)) {
			best = atom
		}
	}
	return best
}
