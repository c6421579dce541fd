package lsp

import (
	"path/filepath"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// symbol is the name under the cursor.
type symbol struct {
	analysis
	ir.Use
}

// symbolAt finds the use or the declaration of a name at a position.
func (s *server) symbolAt(params *parameters) (found symbol, ok bool) {
	at, ok := s.cursor(params)
	if !ok {
		return found, false
	}
	found.analysis = s.analyze(filepath.Dir(at.path), true, nil)
	if found.program == nil {
		return found, false
	}
	for _, use := range found.program.Package.Uses.List {
		if placeOf(use.Span).touches(at) {
			found.Use = use
			// A name such as out has a place in source that is not its own declaration.
			if use.Decl.Text() != use.Span.Text() {
				found.Decl = grammar.Span{}
			}
			return found, true
		}
	}
	for _, file := range found.program.Syntax.Files {
		if file.Source.Name != at.path {
			continue
		}
		grammar.Inspect(file, func(node any) bool {
			if name := declaredBy(node); name != nil && placeOf(name.Span).touches(at) {
				found.Use = ir.Use{Span: name.Span, Decl: name.Span}
			}
			decl, isDecl := node.(*grammar.Decl)
			return !isDecl || placeOf(decl.Span).touches(at)
		})
	}
	return found, found.Span.Source != nil
}

// declaredBy returns the name that a construct declares, or nil.
func declaredBy(node any) *grammar.Name {
	switch n := node.(type) {
	case *grammar.Tool:
		return &n.Name
	case *grammar.TypeDecl:
		return &n.Name
	case *grammar.Enum:
		return &n.Name
	case *grammar.EnumMember:
		return &n.Name
	case *grammar.Field:
		return &n.Name
	case *grammar.Prompt:
		return &n.Name
	case *grammar.Server:
		return &n.Name
	case *grammar.Tree:
		return &n.Name
	case *grammar.Agent:
		return &n.Name
	case *grammar.Flow:
		return &n.Name
	case *grammar.Each:
		return &n.Name
	case *grammar.FlowItem:
		return n.Name
	case *grammar.Step:
		return n.As
	case *grammar.Block:
		return n.As
	case *grammar.SubTree:
		return n.As
	case *grammar.Branch:
		return n.Label
	}
	return nil
}
