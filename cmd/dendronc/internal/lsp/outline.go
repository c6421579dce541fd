package lsp

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/dendronc/dendron/grammar"
)

// maxOutlineDepth keeps the reply for a very deep tree within what editors can parse.
const maxOutlineDepth = 50

func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	symbols := protocol.DocumentSymbolSlice{}
	path := pathOf(params.TextDocument.URI)
	if a := s.analyze(filepath.Dir(path), false, nil); a.program != nil {
		for _, file := range a.program.Syntax.Files {
			if file.Source.Name == path {
				symbols = append(symbols, outline(file, 0)...)
			}
		}
	}
	return symbols, nil
}

// outline returns the symbols directly within a construct.
func outline(root any, depth int) (symbols []protocol.DocumentSymbol) {
	grammar.Inspect(root, func(node any) bool {
		kind, name, whole := entryOf(node)
		if node == root || kind == 0 || name.Source == nil || whole.Source == nil {
			return depth < maxOutlineDepth
		}
		whole.Start, whole.End = min(whole.Start, name.Start), max(whole.End, name.End)
		symbols = append(symbols, protocol.DocumentSymbol{
			Name: cmp.Or(strings.TrimSpace(name.Text()), "?"), Kind: kind,
			Range: rangeOf(whole), SelectionRange: rangeOf(name), Children: outline(node, depth+1),
		})
		return false
	})
	return symbols
}

// entryOf returns a kind of 0 for a construct that the outline leaves out.
func entryOf(node any) (kind protocol.SymbolKind, name, whole grammar.Span) {
	if declared := declaredBy(node); declared != nil {
		name = declared.Span
	}
	switch n := node.(type) {
	case *grammar.Tool:
		return protocol.SymbolKindFunction, name, n.Span
	case *grammar.Agent:
		return protocol.SymbolKindClass, name, n.Span
	case *grammar.Flow:
		return protocol.SymbolKindClass, name, n.Span
	case *grammar.Tree:
		return protocol.SymbolKindNamespace, name, n.Span
	case *grammar.ExtendTree:
		return protocol.SymbolKindNamespace, n.Name.Span, n.Span
	case *grammar.TypeDecl:
		return protocol.SymbolKindStruct, name, n.Span
	case *grammar.Enum:
		return protocol.SymbolKindEnum, name, n.Span
	case *grammar.EnumMember:
		return protocol.SymbolKindEnumMember, name, n.Span
	case *grammar.Field:
		return protocol.SymbolKindField, name, n.Span
	case *grammar.Prompt:
		return protocol.SymbolKindString, name, n.Span
	case *grammar.Server:
		return protocol.SymbolKindInterface, name, n.Span
	case *grammar.Test:
		return protocol.SymbolKindEvent, n.Name.Span, n.Span
	case *grammar.FlowItem:
		return protocol.SymbolKindVariable, name, n.Span
	case *grammar.Block:
		return protocol.SymbolKindObject, name, n.Span
	case *grammar.SubTree:
		return protocol.SymbolKindNamespace, cmp.Or(name, n.Name.Span), n.Span
	case *grammar.Step:
		return protocol.SymbolKindMethod, cmp.Or(name, n.Tools.Span), n.Span
	}
	return 0, name, whole
}

// Formatting leaves a file with a syntax error alone, since part of it could be lost.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	edits := []protocol.TextEdit{}
	d := s.documents[pathOf(params.TextDocument.URI)]
	if d == nil {
		return edits, nil
	}
	file, mistakes := grammar.Parse(d.source)
	if len(mistakes) > 0 {
		return edits, nil
	}
	if text := string(grammar.Format(file)); text != d.source.Text {
		edits = append(edits, protocol.TextEdit{Range: rangeOf(grammar.Span{Source: d.source, End: len(d.source.Text)}), NewText: text})
	}
	return edits, nil
}
