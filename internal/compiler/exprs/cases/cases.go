// Package cases finds values that give a set of conditions a wanted outcome.
//
// Each value that the conditions test against constants is a variable. Its values fall into cells that no test
// tells apart: one for each enum member, each constant, each gap between two numbers, each variant of a union, and
// one for any other string. A field's cells each belong to one cell of its record, which ties a tag to its variant
// and a field to the presence of its record. A condition is then a formula over sets of cells, and the search
// narrows the sets, splitting where it must.
//
// Whatever else a condition does is opaque: a free variable, shared by the places where the same term stands.
// That can only add outcomes, so "impossible" is always true. A search that runs out of steps says "possible".
package cases

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Truth is the outcome wanted of one condition.
type Truth uint8

// The outcomes.
const (
	Either Truth = iota
	True
	False
)

// Solver answers questions about one list of conditions. It is not for use by several goroutines at once.
type Solver struct {
	conds     []*ir.Expr
	formulas  []*formula
	variables []*variable // a record before its fields
	byKey     map[string]*variable
	roots     map[ir.Place]*variable
	reads     map[ir.Place]*ir.Type
	atoms     []*formula
	ruledOut  []ir.Fact
	full      domains
	tooLarge  bool

	shapes  shape.Cache
	samples map[*ir.Type]jsonv.Value
	tables  []*table.Expr
}

// New prepares a solver. A condition that has a mistake may turn out either way.
func New(conds []*ir.Expr) *Solver {
	s := &Solver{
		conds: conds, byKey: map[string]*variable{}, roots: map[ir.Place]*variable{}, reads: map[ir.Place]*ir.Type{},
		samples: map[*ir.Type]jsonv.Value{}, tables: make([]*table.Expr, len(conds)),
		full: domains{}, // nil would mean that nothing is possible, even for conditions that read no variable
	}
	for i, cond := range conds {
		if i == 0 {
			s.ruledOut = slices.Clone(cond.RuledOut)
		}
		s.ruledOut = slices.DeleteFunc(s.ruledOut, func(f ir.Fact) bool { return !slices.Contains(cond.RuledOut, f) })
		s.formulas = append(s.formulas, s.condition(cond))
	}
	s.layOut()
	return s
}

// Finite reports whether the conditions test only enums, booleans, literals and presence.
func (s *Solver) Finite() bool {
	return !s.tooLarge && !slices.ContainsFunc(s.atoms, func(atom *formula) bool {
		presence := atom.test.Op == "in" && !slices.ContainsFunc(atom.test.Values, func(v jsonv.Value) bool { return !v.IsNull() })
		return atom.variable.opaque || !presence && !atom.variable.finite
	})
}

// Solve looks for values that give each condition its wanted outcome. It returns false only if there are none.
func (s *Solver) Solve(want []Truth) (Witness, bool) {
	goals := s.goals(want)
	found, possible := s.find(goals)
	if found == nil {
		return Witness{}, possible
	}
	return s.witness(found, goals, want), true
}

// Possible is Solve with no witness. It runs no condition, so it also takes terms that were put together by hand.
func (s *Solver) Possible(want []Truth) bool {
	_, possible := s.find(s.goals(want))
	return possible
}

func (s *Solver) goals(want []Truth) (goals []goal) {
	for i, truth := range want {
		if truth != Either {
			goals = append(goals, goal{s.formulas[i], truth == True})
		}
	}
	return goals
}

// find gives nil and true if the question is too hard.
func (s *Solver) find(goals []goal) (found domains, possible bool) {
	if s.tooLarge {
		return nil, true
	}
	search := search{Solver: s, steps: maxSteps}
	found = search.run(slices.Clone(s.full), slices.Clone(goals))
	if search.steps < 0 {
		return nil, true
	}
	return found, found != nil
}
