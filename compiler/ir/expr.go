package ir

import "github.com/dendronc/dendron/grammar"

// Expr is a checked condition, value or template.
type Expr struct {
	Source  string
	Span    grammar.Span
	Type    *Type
	Reads   []Place // each once
	CanFail bool    // some well-typed input makes it fail, as an overflow does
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
