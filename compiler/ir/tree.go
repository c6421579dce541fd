package ir

import "github.com/dendronc/dendron/grammar"

// Tree is a checked tree.
type Tree struct {
	Package *Package
	Name    string
	Doc     string
	Span    grammar.Span
	Params  *Type // a record
}
