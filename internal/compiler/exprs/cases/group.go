package cases

import "slices"

// Group is a growing set of a solver's conditions. It shows in one step, and not pair by pair, that a new one
// excludes them all, as the arms of a long choice on one value do.
type Group struct {
	Solver  *Solver
	claimed domains
}

// Add adds a condition. If it reports true, that cannot hold together with any that was added before.
func (g *Group) Add(cond int) (apart bool) {
	s := g.Solver
	if s.tooLarge {
		return false
	}
	if g.claimed == nil {
		g.claimed = make(domains, len(s.full))
	}
	d, narrowing := slices.Clone(s.full), search{Solver: s, steps: maxSteps}
	if !narrowing.force(d, goal{s.formulas[cond], true}) {
		copy(d, s.full)
	}
	for _, v := range s.variables {
		claimed, shared := g.claimed.of(v), uint64(0)
		for i, word := range d.of(v) {
			shared |= claimed[i] & word
			claimed[i] |= word
		}
		apart = apart || shared == 0 && v.to > v.from
	}
	return apart
}
