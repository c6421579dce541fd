// Package exprs checks conditions, values and templates against Dendron's types.
//
// Source is parsed by expr's parser and checked into a tree of ir.Term in which every conversion is explicit.
// Table runs that tree on expr's VM, and codegen/internal/lower prints it as Go.
package exprs

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Name is something that an expression can read.
type Name struct {
	Type   *ir.Type
	Place  ir.Place
	Maybe  string // why it may be absent; then only ?. ?? or a nil test may read it
	AsText bool   // it reads a JSON string as its content, and anything else as its JSON text
	Span   grammar.Span
	Decl   grammar.Span // its name where that is declared, if Span is not
}

// Env is what is in scope. Any of its fields may be left out.
type Env struct {
	Lookup func(name string) (Name, bool) // out, text, args, err, parameters, steps
	Calls  func(step string) (Name, bool) // calls(step): a list of {args, out}; absent means empty
	Names  iter.Seq[string]               // for suggestions
	Uses   *ir.Uses                       // records the names that are read
	Assume []*ir.Expr                     // conditions known to hold here; they narrow optionals and unions
	NoRun  bool                           // leaves constant expressions to run time

	Function      func(name string) *Function // NAME or PACKAGE.NAME; nil if there is none
	FunctionNames iter.Seq[string]            // for suggestions
}

// Condition checks an expression that must be true or false. After a mistake its Type is Invalid.
func Condition(src grammar.Expr, env *Env, diags *diag.List) *ir.Expr {
	c := newChecker(env, diags)
	tree := c.operand(c.parse(src.Text, src.Span), boolClass)
	return c.finish(&ir.Expr{Source: src.Text, Span: src.Span, Condition: true}, tree)
}

// Value checks an expression that must give a value of the wanted type, or of any type if want is nil.
func Value(src grammar.Expr, want *ir.Type, env *Env, diags *diag.List) *ir.Expr {
	c := newChecker(env, diags)
	tree := c.expect(c.parse(src.Text, src.Span), cmp.Or(want, jsonType))
	e := c.finish(&ir.Expr{Source: src.Text, Span: src.Span}, as(tree, ir.AsJSON))
	if want != nil && e.Tree != nil && e.Tree.Op != ir.OpConst && !c.env.NoRun && isFixed(e) {
		if value, _ := evaluate(e); !c.withinLimits(value, want, func() grammar.Span { return src.Span }) {
			return c.finish(&ir.Expr{Source: src.Text, Span: src.Span}, c.bad())
		}
	}
	return e
}

// Not returns the opposite of a condition, to assume where that condition was found false.
func Not(condition *ir.Expr) *ir.Expr {
	opposite := *condition
	if condition.Tree != nil {
		opposite.Source = "!(" + condition.Source + ")"
		opposite.Tree, opposite.Plan = not(condition.Tree), not(condition.Plan)
	}
	return &opposite
}

func (c *checker) finish(e *ir.Expr, tree *ir.Term) *ir.Expr {
	e.Type = invalidType
	if c.failed {
		return e
	}
	e.Type, e.Tree, e.Plan, e.RuledOut = tree.Type, tree, plan(readEnds(tree, map[string]*ir.Term{})), slices.Clone(c.facts)
	e.Inlined = c.inlined
	e.Plan.Walk(func(n *ir.Term) { e.CanFail = e.CanFail || n.Fails })
	e.Tree.Walk(func(n *ir.Term) {
		if n.Op == ir.OpRead && !slices.Contains(e.Reads, n.Place) {
			e.Reads = append(e.Reads, n.Place)
		}
	})
	if e.CanFail && !c.env.NoRun && isFixed(e) {
		if _, err := evaluate(e); err != nil {
			c.diags.Errorf(diag.ExprAlwaysFails, e.Span, "this always fails: %v", err)
			return &ir.Expr{Source: e.Source, Span: e.Span, Type: invalidType, Condition: e.Condition}
		}
		e.CanFail = false
	}
	return e
}

// isFixed reports whether the compiler can work out the expression's value.
func isFixed(e *ir.Expr) bool { return len(e.Reads) == 0 && !e.Tree.ReadsClock() }

// Param returns the name by which expressions read a parameter.
func Param(f *ir.Field, place ir.Place) Name {
	return Name{Type: fieldType(f), Place: place, Span: f.Span}
}

// Argument returns the type that a value given for a field must have. It admits nil if the field may be left out.
func Argument(f *ir.Field) *ir.Type {
	if !f.Required() && !Nullable(f.Type) {
		return Join(f.Type, nullType)
	}
	return f.Type
}

// CanEqual reports whether some value has both types.
func CanEqual(a, b *ir.Type) bool { return overlap(Stored(a), Stored(b)) }

// OrNull returns a type that has the values of t, and null.
func OrNull(t *ir.Type) *ir.Type {
	if Nullable(t) {
		return t
	}
	return Join(t, nullType)
}

// Items returns the type of the items of a value that is sure to be a list, or is json and so may be one.
func Items(t *ir.Type) (*ir.Type, bool) {
	k := classOf(t)
	if k == invalidClass {
		return t, true
	}
	return elemOf(t), k == jsonClass || k == listClass && !Nullable(t)
}

// Stored returns the type that a value has once it is kept as JSON, where a time or a duration is a string.
func Stored(t *ir.Type) *ir.Type {
	if t == timeType || t == durationType {
		return stringType
	}
	return t
}
