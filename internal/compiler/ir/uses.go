package ir

import "github.com/dendronc/dendron/grammar"

// Uses lists where a package's sources use names, for an editor. A nil one records nothing.
type Uses struct{ List []Use }

// Use is one use of a name.
type Use struct {
	Span grammar.Span
	Decl grammar.Span // the name where it is declared; zero for one such as out
	Type *Type        // of its value, if it has one here
}

// Add records a use.
func (u *Uses) Add(span, decl grammar.Span, t *Type) {
	if u != nil && span.Source != nil {
		u.List = append(u.List, Use{span, decl, t})
	}
}
