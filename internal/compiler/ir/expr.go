package ir

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Expr is a checked condition, value or template.
type Expr struct {
	Source  string
	Span    grammar.Span
	Type    *Type
	Reads   []Place  // each once
	Latest  []string // see table.Expr
	Inlined []string // the bodies of the functions that it calls, on which its meaning also depends
	CanFail bool     // some well-typed input makes it fail, as an overflow does

	ReadsHidden bool // see table.Expr
	HoldsHidden bool // a field that a rule hides can go into its value
	UsesHidden  bool // its value can depend on such a field, if only through a test

	Condition bool   // it gives a Go bool; any other expression gives JSON
	Tree      *Term  // what it means, for analysis; nil after a mistake
	Plan      *Term  // what runs: Tree with repeated work moved out of loops, and the rest metered
	RuledOut  []Fact // by the conditions known to hold where it stands
}

// Fact says that the term with a Key is not of one variant of its union.
type Fact struct {
	Key     string
	Variant *Type // nil for null
}

// NotOf returns the fact that the term with a key is not of a variant.
func NotOf(key string, variant *Type) Fact {
	if variant.Underlying().Kind == Null {
		variant = nil
	}
	return Fact{key, variant}
}

// Place is where an expression finds the value of a name: a field of table.Scope, or one of its variables.
type Place struct {
	Kind PlaceKind
	Var  string
}

// PlaceKind says which part of table.Scope holds a value.
type PlaceKind uint8

// The parts of a scope.
const (
	InVar PlaceKind = iota
	InOut
	InArgs
	InErr
)

// Term is one operation of a typed expression. Every conversion is spelled out, so a back end needs no types.
type Term struct {
	Op    Op
	Rep   Rep
	Type  *Type // as narrowed at this point
	Name  string
	Args  []*Term
	Value any   // OpConst: of the Go type that Rep names
	Place Place // OpRead
	Whole *Type // OpRead: the type before any narrowing
	Test  *Test // set on a condition that only compares one value with constants
	Fails bool
	Text  func() string // its source, if it has any of its own
}

// Op says what a Term does.
type Op uint8

// The operations.
const (
	OpConst    Op = iota
	OpRead        // the value at Place
	OpLocal       // the variable Name
	OpCall        // the function Name: "eval.Add", or a method of its first argument, "Value.Field"
	OpNot         // !Args[0]
	OpAnd         // Args[0] && Args[1]
	OpOr          // Args[0] || Args[1]
	OpCompare     // Args[0] Name Args[1], which have the same Rep
	OpIn          // Args[0] equals one of the constants that follow it
	OpIf          // Args[0] ? Args[1] : Args[2]
	OpCoalesce    // Args[0] ?? Args[1]
	OpLet         // Args[1], with the variable Name set to Args[0]
	OpLazy        // like OpLet, but Args[0] runs at the first OpForce, if at all
	OpForce       // the lazy variable Name
	OpLambda      // Args[0] as a function of the OpLocal terms that follow it
)

// Rep is the Go type that holds a term's value.
type Rep uint8

// The representations. Lists, records and whatever may be nil stay JSON.
const (
	AsJSON     Rep = iota // jsonv.Value
	AsString              // string
	AsInt                 // int64
	AsFloat               // float64
	AsBool                // bool
	AsTime                // time.Time
	AsDuration            // time.Duration
	AsSet                 // eval.Set
)

// Test restates a condition as a comparison of Subject with constants.
type Test struct {
	Subject *Term
	Op      string // "in", or one of < <= > >= with a single number
	Values  []jsonv.Value
}

// Holds reports whether the test is true of v.
func (t *Test) Holds(v jsonv.Value) bool {
	if t.Op == "in" {
		return slices.ContainsFunc(t.Values, func(value jsonv.Value) bool { return jsonv.Equal(v, value) })
	}
	if v.Kind() != jsonv.NumberKind {
		return false
	}
	order := jsonv.CompareNumbers(v, t.Values[0])
	return order == 0 && len(t.Op) == 2 || order < 0 && t.Op[0] == '<' || order > 0 && t.Op[0] == '>'
}

// JSON returns the value of a constant.
func (n *Term) JSON() jsonv.Value {
	switch v := n.Value.(type) {
	case string:
		return jsonv.Text(v)
	case int64:
		return jsonv.Int(v)
	case float64:
		return jsonv.Float(v)
	case bool:
		return jsonv.Bool(v)
	case time.Duration:
		return jsonv.Text(v.String())
	}
	return n.Value.(jsonv.Value)
}

// Loops reports whether n calls a predicate for each item of the list Args[0].
func (n *Term) Loops() bool { return n.Op == OpCall && len(n.Args) == 2 && n.Args[1].Op == OpLambda }

// Key is equal for two terms that compute the same thing, however they were spaced or bracketed.
func (n *Term) Key() string {
	var b strings.Builder
	n.writeKey(&b)
	return b.String()
}

func (n *Term) writeKey(b *strings.Builder) {
	b.WriteByte('A' + byte(n.Op))
	b.WriteString(n.Name)
	switch n.Op {
	case OpConst:
		fmt.Fprintf(b, "%d:%#v", n.Rep, n.Value)
	case OpRead:
		fmt.Fprintf(b, "%d%q", n.Place.Kind, n.Place.Var)
	}
	b.WriteByte('(')
	for _, arg := range n.Args {
		arg.writeKey(b)
	}
	b.WriteByte(')')
}

// Walk visits n and everything below it, parents first.
func (n *Term) Walk(visit func(*Term)) {
	visit(n)
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
}

// Rewrite returns n with each part replaced for which replace gives a term. It copies only what that changes.
func (n *Term) Rewrite(replace func(*Term) *Term) *Term {
	if replaced := replace(n); replaced != nil {
		return replaced
	}
	result := n
	for i, arg := range n.Args {
		if changed := arg.Rewrite(replace); changed != arg {
			if result == n {
				result = new(*n)
				result.Args = slices.Clone(n.Args)
			}
			result.Args[i] = changed
		}
	}
	return result
}

// Size returns the number of terms in n.
func (n *Term) Size() (size int) {
	n.Walk(func(*Term) { size++ })
	return size
}

// ReadsClock reports whether n calls now().
func (n *Term) ReadsClock() (found bool) {
	n.Walk(func(n *Term) { found = found || n.Name == "Scope.Now" })
	return found
}

// Uses reports whether n reads a variable.
func (n *Term) Uses(variable string) (found bool) {
	n.Walk(func(n *Term) { found = found || (n.Op == OpLocal || n.Op == OpForce) && n.Name == variable })
	return found
}

// Field returns the value and the outside name, if n reads a fixed field of a value.
func (n *Term) Field() (of *Term, name string, ok bool) {
	if n.Op != OpCall || (n.Name != "Value.Field" && n.Name != "eval.Member") || n.Args[1].Op != OpConst {
		return nil, "", false
	}
	return n.Args[0], n.Args[1].Value.(string), true
}

// Alternatives returns the variants of a union, through any names and nested unions, or else t alone.
// A variant keeps its own name.
func (t *Type) Alternatives() []*Type {
	u := t.Underlying()
	if u.Kind != Union {
		return []*Type{t}
	}
	return lists.FlatMap(u.Variants, (*Type).Alternatives)
}

// Values lists all values of a type that has few: an enum, a literal, bool or null. It is nil for any other.
func (t *Type) Values() []jsonv.Value {
	switch u := t.Underlying(); u.Kind {
	case Null:
		return []jsonv.Value{jsonv.Null}
	case Bool:
		return []jsonv.Value{"true", "false"}
	case Literal:
		return []jsonv.Value{u.Value}
	case Enum:
		values := make([]jsonv.Value, len(u.Members))
		for i, m := range u.Members {
			values[i] = jsonv.Text(m.Outside)
		}
		return values
	}
	return nil
}

// Bound reports whether a number is within the numeric limits.
func (l *Limits) Bound(v jsonv.Value) bool {
	return (l.Min == "" || jsonv.CompareNumbers(v, l.Min) >= 0) && (l.Above == "" || jsonv.CompareNumbers(v, l.Above) > 0) &&
		(l.Max == "" || jsonv.CompareNumbers(v, l.Max) <= 0) && (l.Below == "" || jsonv.CompareNumbers(v, l.Below) < 0)
}
