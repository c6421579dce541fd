package trees

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// certainty says which variables are set on every path to a site. It is the usual must-analysis: each set starts
// as everything, and shrinks to what all the ways in agree on.
type certainty struct {
	open   sureSet // when the site is opened
	inside sureSet // whenever its always and its prompts are in force, which a goto into it also brings about

	needed  gate.Bits // by its needs, and so set before its call
	success gate.Bits // by its own success
	failure gate.Bits
}

type sureSet struct {
	reached bool
	vars    gate.Bits
}

// meet narrows the set to what another way in also has, and reports whether that changed it.
func (s *sureSet) meet(way sureSet, more ...gate.Bits) (changed bool) {
	if !way.reached {
		return false
	}
	if !s.reached {
		size := len(way.vars)
		for _, bits := range more {
			size = max(size, len(bits))
		}
		s.reached, s.vars, changed = true, slices.Repeat(gate.Bits{^uint64(0)}, size), true
	}
	for i, had := range s.vars {
		has := word(way.vars, i)
		for _, bits := range more {
			has |= word(bits, i)
		}
		s.vars[i] &= has
		changed = changed || s.vars[i] != had
	}
	return changed
}

func word(bits gate.Bits, i int) uint64 {
	if i < len(bits) {
		return bits[i]
	}
	return 0
}

func (b *builder) varID(name string) int32 {
	id, ok := b.vars[name]
	if !ok {
		id = int32(len(b.vars))
		b.vars[name] = id
	}
	return id
}

// ledHere names a variable that only a branch of the step sets. The step's own is also set by a need, which any
// call can meet.
func ledHere(step string) string { return "through " + step }

func (b *builder) findCertainties() {
	for _, s := range b.sites {
		if s.kind != table.Step || len(s.nodes) == 0 {
			continue
		}
		if s.nodes[0].Group != "" || len(s.nodes) == 1 || s.alias != "" {
			s.certain.success.Add(b.varID(s.outVar))
			s.certain.failure.Add(b.varID(table.KeepErr.Var(s.outVar)))
		}
		if len(s.nodes) == 1 || s.alias != "" {
			s.certain.success.Add(b.varID(s.nodes[0].Name))
			s.certain.success.Add(b.varID(ledHere(s.nodes[0].Name)))
		}
		for _, need := range s.nodes[0].Needs {
			if name := b.soleName(need.Of); name != "" {
				s.certain.needed.Add(b.varID(name))
			}
		}
	}
	b.sites[0].certain.open.reached = true
	for changed := true; changed; {
		changed = false
		for _, s := range b.sites {
			changed = s.passOn() || changed
		}
		for _, s := range slices.Backward(b.sites[1:]) {
			changed = s.passUp() || changed
		}
	}
}

// soleName returns the one name that every step of a selector has, if there is one.
func (b *builder) soleName(s ir.Selector) (name string) {
	if !s.OnlyNames() {
		return ""
	}
	for _, step := range b.steps.match(s) {
		if b.siteOf[step] == nil || name != "" && name != step.Name {
			return ""
		}
		name = step.Name
	}
	return name
}

func (s *site) passOn() (changed bool) {
	c := &s.certain
	changed = c.inside.meet(c.open, c.needed, c.success)
	for _, a := range s.allArms() {
		gained := c.success
		if a.onError() {
			gained = c.failure
		}
		changed = a.target != nil && a.target.certain.open.meet(c.open, c.needed, gained) || changed
	}
	if s.then != nil {
		changed = s.then.certain.open.meet(c.open) || changed
	}
	for _, standing := range s.always {
		changed = standing.certain.open.meet(c.inside) || changed
	}
	return changed
}

func (s *site) passUp() bool {
	around := s
	for around.afterError {
		around = around.parent
	}
	if around.parent == nil {
		return false
	}
	inside := &around.parent.certain.inside
	opened := inside.meet(s.certain.open)
	return inside.meet(s.certain.inside) || opened
}

// allArms returns the branches in the order of evaluation: an else after the last when, and an implied done last.
func (s *site) allArms() []*arm {
	arms := s.arms
	if i := slices.IndexFunc(arms, func(a *arm) bool { return a.syntax.Else }); i >= 0 {
		last := i
		for j := i; j < len(arms); j++ {
			if arms[j].syntax.When != nil && !arms[j].onError() {
				last = j
			}
		}
		arms = slices.Concat(arms[:i], arms[i+1:last+1], arms[i:i+1], arms[last+1:])
	}
	if s.implied != nil {
		arms = append(slices.Clip(arms), s.implied)
	}
	return arms
}
