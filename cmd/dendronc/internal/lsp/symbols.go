package lsp

import (
	"path/filepath"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/lists"
)

// symbol is the name under the cursor.
type symbol struct {
	analysis
	ir.Use
	isTag bool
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
	for _, use := range found.tagUses() {
		if placeOf(use.Span).touches(at) {
			found.Use, found.isTag = use, true
			return found, true
		}
	}
	for _, file := range found.program.Syntax.Files {
		if file.Source.Name != at.path {
			continue
		}
		grammar.Inspect(file, func(node any) bool {
			if name := entryOf(node).declared; name != nil && placeOf(name.Span).touches(at) {
				found.Use = ir.Use{Span: name.Span, Decl: name.Span}
			}
			decl, isDecl := node.(*grammar.Decl)
			return !isDecl || placeOf(decl.Span).touches(at)
		})
	}
	// Only the uses of a let or a fetch have its type.
	uses := found.program.Package.Uses.List
	found.Type = lists.Find(uses, func(use ir.Use) bool { return use.Decl == found.Span && use.Span.Text() == found.Span.Text() }).Type
	return found, found.Span.Source != nil
}

// files returns the files of the analysis's package and of all that it imports.
func (a analysis) files() []*grammar.File {
	if a.program == nil {
		return nil
	}
	return lists.FlatMap(a.program.Syntax.WithImports(), func(pkg *load.Package) []*grammar.File { return pkg.Files })
}
