package ir

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Expr is a checked condition, value or template.
type Expr struct {
	Source  string
	Span    grammar.Span
	Type    *Type
	Reads   []Place // each once
	CanFail bool    // some well-typed input makes it fail, as an overflow does

	Condition bool  // it gives a Go bool; any other expression gives JSON
	Tree      *Node // what it means, for analysis; nil after a mistake
	Plan      *Node // what runs: Tree with repeated work moved out of loops, and the rest metered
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

// Node is one operation of a typed expression. Every conversion is spelled out, so a back end needs no types.
type Node struct {
	Op    Op
	Rep   Rep
	Type  *Type // as narrowed at this point
	Name  string
	Args  []*Node
	Value any   // OpConst: of the Go type that Rep names
	Place Place // OpRead
	Whole *Type // OpRead: the type before any narrowing
	Test  *Test // set on a condition that only compares one value with constants
	Fails bool
}

// Op says what a Node does.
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
	OpLambda      // Args[0] as a function of the OpLocal nodes that follow it
)

// Rep is the Go type that holds a node's value.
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
	Subject *Node
	Op      string // "in", or one of < <= > >= with a single number
	Values  []jsonv.Value
}

// Key is equal for two nodes that compute the same thing, however they were spaced or bracketed.
func (n *Node) Key() string {
	var b strings.Builder
	n.writeKey(&b)
	return b.String()
}

func (n *Node) writeKey(b *strings.Builder) {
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
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
}

// Field returns the value and the outside name, if n reads a fixed field of a value.
func (n *Node) Field() (of *Node, name string, ok bool) {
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
	all := make([]*Type, 0, len(u.Variants))
	for _, v := range u.Variants {
		all = append(all, v.Alternatives()...)
	}
	return all
}
