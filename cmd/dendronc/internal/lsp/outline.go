package lsp

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/grammar"
)

// maxOutlineDepth keeps the reply for a very deep tree within what editors can parse.
const maxOutlineDepth = 50

func (s *server) documentSymbols(params *parameters) []documentSymbol {
	symbols := []documentSymbol{}
	path := params.path()
	if a := s.analyze(filepath.Dir(path), false, nil); a.program != nil {
		for _, file := range a.program.Syntax.Files {
			if file.Source.Name == path {
				symbols = append(symbols, outline(file, 0)...)
			}
		}
	}
	return symbols
}

// outline returns the symbols directly within a construct.
func outline(root any, depth int) (symbols []documentSymbol) {
	grammar.Inspect(root, func(node any) bool {
		kind, name, whole := entryOf(node)
		if node == root || kind == 0 || name.Source == nil || whole.Source == nil {
			return depth < maxOutlineDepth
		}
		whole.Start, whole.End = min(whole.Start, name.Start), max(whole.End, name.End)
		symbols = append(symbols, documentSymbol{
			Name: cmp.Or(strings.TrimSpace(name.Text()), "?"), Kind: kind,
			Range: rangeOf(whole), SelectionRange: rangeOf(name), Children: outline(node, depth+1),
		})
		return false
	})
	return symbols
}

// entryOf returns a kind of 0 for a construct that the outline leaves out.
func entryOf(node any) (kind symbolKind, name, whole grammar.Span) {
	if declared := declaredBy(node); declared != nil {
		name = declared.Span
	}
	switch n := node.(type) {
	case *grammar.Tool:
		return symbolFunction, name, n.Span
	case *grammar.Fn:
		return symbolFunction, name, n.Span
	case *grammar.Rule:
		return symbolObject, n.Tools.Span, n.Span
	case *grammar.Let:
		return symbolVariable, name, n.Span
	case *grammar.Fetch:
		return symbolVariable, name, n.Span
	case *grammar.ToolKey:
		return symbolKey, name, n.Span
	case *grammar.Agent:
		return symbolClass, name, n.Span
	case *grammar.Flow:
		return symbolClass, name, n.Span
	case *grammar.Tree:
		return symbolNamespace, name, n.Span
	case *grammar.ExtendTree:
		return symbolNamespace, n.Name.Span, n.Span
	case *grammar.TypeDecl:
		return symbolStruct, name, n.Span
	case *grammar.Enum:
		return symbolEnum, name, n.Span
	case *grammar.EnumMember:
		return symbolEnumMember, name, n.Span
	case *grammar.Field:
		return symbolField, name, n.Span
	case *grammar.Prompt:
		return symbolString, name, n.Span
	case *grammar.Server:
		return symbolInterface, name, n.Span
	case *grammar.Test:
		return symbolEvent, n.Name.Span, n.Span
	case *grammar.FlowItem:
		return symbolVariable, name, n.Span
	case *grammar.Block:
		return symbolObject, name, n.Span
	case *grammar.SubTree:
		return symbolNamespace, cmp.Or(name, n.Name.Span), n.Span
	case *grammar.Step:
		return symbolMethod, cmp.Or(name, n.Tools.Span), n.Span
	}
	return 0, name, whole
}

// format leaves a file with a syntax error alone, since part of it could be lost.
func (s *server) format(params *parameters) []textEdit {
	edits := []textEdit{}
	d := s.documents[params.path()]
	if d == nil {
		return edits
	}
	file, mistakes := grammar.Parse(d.source)
	if len(mistakes) > 0 {
		return edits
	}
	if text := string(grammar.Format(file)); text != d.source.Text {
		edits = append(edits, textEdit{Range: rangeOf(grammar.Span{Source: d.source, End: len(d.source.Text)}), NewText: text})
	}
	return edits
}
