package cases

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// formula is an atom, which holds for some cells of a variable, or else all of its parts.
// With negation that is enough: true has no parts, and "or" is by De Morgan.
type formula struct {
	parts []goal

	variable *variable
	test     *ir.Test
	cells    bits
}

// goal is a formula or its opposite.
type goal struct {
	*formula
	holds bool
}

func (g goal) not() goal { return goal{g.formula, !g.holds} }

func all(goals ...goal) goal {
	f := &formula{}
	for _, g := range goals {
		if g.holds && g.variable == nil && len(g.parts) < 64 {
			f.parts = append(f.parts, g.parts...)
		} else {
			f.parts = append(f.parts, g)
		}
	}
	return goal{f, true}
}

func either(a, b goal) goal { return all(a.not(), b.not()).not() }

func choice(condition, yes, no goal) goal {
	return either(all(condition, yes), all(condition.not(), no))
}

func known(holds bool) goal { return goal{&formula{}, holds} }

var (
	boolType   = &ir.Type{Kind: ir.Bool}
	lengthType = &ir.Type{Kind: ir.Int, Limits: ir.Limits{Min: "0"}}
)

func (s *Solver) condition(cond *ir.Expr) *formula {
	if cond.Tree == nil {
		v := s.opaque(fmt.Sprintf("%p", cond), boolType, func() string { return cond.Source })
		return s.atom(v, &ir.Test{Op: "in", Values: []jsonv.Value{"true"}}).formula
	}
	cond.Tree.Walk(func(t *ir.Term) {
		if t.Op == ir.OpRead && (s.reads[t.Place] == nil || untyped(s.reads[t.Place])) {
			s.reads[t.Place] = t.Whole
		}
	})
	g := s.formula(cond.Tree)
	if g.holds {
		return g.formula
	}
	return &formula{parts: []goal{g}}
}

func (s *Solver) formula(t *ir.Term) goal {
	switch {
	case t.Test != nil && !inexact(t):
		return s.test(t.Test.Subject, t.Test, canFail(t))
	case t.Op == ir.OpConst:
		return known(t.Value.(bool))
	case t.Op == ir.OpNot:
		return s.formula(t.Args[0]).not()
	case t.Op == ir.OpAnd:
		return all(s.formula(t.Args[0]), s.formula(t.Args[1]))
	case t.Op == ir.OpOr:
		return either(s.formula(t.Args[0]), s.formula(t.Args[1]))
	case t.Op == ir.OpIf:
		return choice(s.formula(t.Args[0]), s.formula(t.Args[1]), s.formula(t.Args[2]))
	}
	return s.atom(s.opaque(t.Key(), boolType, t.Text), &ir.Test{Op: "in", Values: []jsonv.Value{"true"}})
}

func canFail(t *ir.Term) (fails bool) {
	t.Walk(func(t *ir.Term) { fails = fails || t.Fails })
	return fails
}

// inexact reports whether a test involves floats so large that their digits are not their value.
func inexact(t *ir.Term) bool {
	onInts := t.Test.Subject.Type.Underlying().Kind == ir.Int && !canFail(t)
	return !onInts && slices.ContainsFunc(t.Test.Values, func(v jsonv.Value) bool { return math.Abs(approximate(v)) >= 1<<53 })
}

// approximate returns the float nearest to a number, and 0 for any other value.
func approximate(v jsonv.Value) float64 {
	if v.Kind() != jsonv.NumberKind {
		return 0
	}
	f, _ := strconv.ParseFloat(string(v), 64) // out of range, it gives an infinity, which still orders rightly
	return f
}

// unconverted looks through changes of Go form, and through a default that is never used.
func unconverted(t *ir.Term) *ir.Term {
	for {
		switch t.Name {
		case "Value.Text", "Value.Int", "Value.Float", "jsonv.Text", "jsonv.Int", "jsonv.Float", "jsonv.Bool":
		default:
			if t.Op != ir.OpCoalesce || t.Args[0].Type.Underlying().Kind != ir.List {
				return t
			}
		}
		t = t.Args[0]
	}
}

func (s *Solver) test(subject *ir.Term, test *ir.Test, fails bool) goal {
	t := unconverted(subject)
	switch {
	case t.Op == ir.OpConst:
		return known(test.Holds(t.JSON()))
	case t.Rep == ir.AsBool:
		return choice(s.formula(t), known(test.Holds("true")), known(test.Holds("false")))
	case t.Op == ir.OpCoalesce:
		if left := unconverted(t.Args[0]); left.Op != ir.OpCoalesce && left.Op != ir.OpIf && left.Rep != ir.AsBool { // nested, it would double at each level
			absent := s.test(left, &ir.Test{Op: "in", Values: []jsonv.Value{jsonv.Null}}, fails)
			return choice(absent, s.test(t.Args[1], test, fails), s.test(left, test, fails))
		}
	case t.Op == ir.OpIf:
		return choice(s.formula(t.Args[0]), s.test(t.Args[1], test, fails), s.test(t.Args[2], test, fails))
	}
	v := s.path(t)
	if v == nil {
		valueType := t.Type
		if t.Name == "eval.Len" || t.Name == "eval.Chars" || t.Name == "eval.Count" {
			valueType = lengthType
		}
		v = s.opaque(t.Key(), valueType, nil)
	}
	for _, text := range []func() string{subject.Text, t.Text} {
		if v.text == nil {
			v.text = text
		}
	}
	v.doubtful = v.doubtful || fails
	return s.atom(v, test)
}

func (s *Solver) atom(v *variable, test *ir.Test) goal {
	atom := &formula{variable: v, test: test}
	v.constants = append(v.constants, test.Values...)
	s.atoms = append(s.atoms, atom)
	return goal{atom, true}
}

func (s *Solver) variable(key string, parent *variable) *variable {
	v := s.byKey[key]
	if v == nil {
		v = &variable{key: key, parent: parent, index: len(s.variables)}
		s.byKey[key], s.variables = v, append(s.variables, v)
		if parent != nil {
			parent.children = append(parent.children, v)
		}
	}
	return v
}

func (s *Solver) opaque(key string, t *ir.Type, text func() string) *variable {
	v := s.variable(key, nil)
	v.opaque = true
	if v.text == nil {
		v.text = text
	}
	for _, variant := range t.Alternatives() { // one place may see it narrower than another
		if !slices.Contains(v.types, variant) {
			v.types = append(v.types, variant)
		}
	}
	return v
}

// path returns the variable for a name, a field of one, or the length of either. It is nil for any other term.
func (s *Solver) path(t *ir.Term) *variable {
	if t.Op == ir.OpRead {
		if untyped(t.Whole) {
			return nil
		}
		v := s.variable(t.Key(), nil)
		v.types, s.roots[t.Place] = t.Whole.Alternatives(), v
		return v
	}
	of, field, isField := t.Field()
	isLength := t.Name == "eval.Len" || t.Name == "eval.Chars"
	if isLength {
		of = unconverted(t.Args[0])
	}
	if !isField && !isLength || untyped(t.Type) || untyped(of.Type) {
		return nil
	}
	parent := s.path(of)
	if parent == nil {
		return nil
	}
	if isLength {
		v := s.variable("len "+parent.key, parent)
		v.isLength, v.doubtful = true, true
		return v
	}
	v := s.variable(t.Key(), parent)
	v.field = field
	return v
}

func untyped(t *ir.Type) bool {
	return slices.ContainsFunc(t.Alternatives(), func(v *ir.Type) bool { return v.Underlying().Kind <= ir.JSON })
}
