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
		e := entryOf(node)
		name, whole := e.title, e.whole
		if e.declared != nil {
			name = e.declared.Span
		}
		if node == root || e.kind == 0 || name.Source == nil || whole.Source == nil {
			return depth < maxOutlineDepth
		}
		whole.Start, whole.End = min(whole.Start, name.Start), max(whole.End, name.End)
		symbols = append(symbols, documentSymbol{
			Name: cmp.Or(strings.TrimSpace(name.Text()), "?"), Kind: e.kind,
			Range: rangeOf(whole), SelectionRange: rangeOf(name), Children: outline(node, depth+1),
		})
		return false
	})
	return symbols
}

// entry is what a construct declares, and how the outline shows it.
type entry struct {
	kind     symbolKind    // 0 if the outline leaves it out
	declared *grammar.Name // nil if it declares no name
	title    grammar.Span  // stands for the name of one that declares none
	whole    grammar.Span
}

func entryOf(node any) entry {
	switch n := node.(type) {
	case *grammar.Tool:
		return entry{kind: symbolFunction, declared: &n.Name, whole: n.Span}
	case *grammar.Fn:
		return entry{kind: symbolFunction, declared: &n.Name, whole: n.Span}
	case *grammar.Let:
		return entry{kind: symbolVariable, declared: &n.Name, whole: n.Span}
	case *grammar.Fetch:
		return entry{kind: symbolVariable, declared: &n.Name, whole: n.Span}
	case *grammar.ToolKey:
		return entry{kind: symbolKey, declared: &n.Name, whole: n.Span}
	case *grammar.Agent:
		return entry{kind: symbolClass, declared: &n.Name, whole: n.Span}
	case *grammar.Flow:
		return entry{kind: symbolClass, declared: &n.Name, whole: n.Span}
	case *grammar.Tree:
		return entry{kind: symbolNamespace, declared: &n.Name, whole: n.Span}
	case *grammar.TypeDecl:
		return entry{kind: symbolStruct, declared: &n.Name, whole: n.Span}
	case *grammar.Enum:
		return entry{kind: symbolEnum, declared: &n.Name, whole: n.Span}
	case *grammar.EnumMember:
		return entry{kind: symbolEnumMember, declared: &n.Name, whole: n.Span}
	case *grammar.Field:
		return entry{kind: symbolField, declared: &n.Name, whole: n.Span}
	case *grammar.Prompt:
		return entry{kind: symbolString, declared: &n.Name, whole: n.Span}
	case *grammar.Server:
		return entry{kind: symbolInterface, declared: &n.Name, whole: n.Span}
	case *grammar.FlowItem:
		return entry{kind: symbolVariable, declared: n.Name, whole: n.Span}
	case *grammar.Block:
		return entry{kind: symbolObject, declared: n.As, whole: n.Span}
	case *grammar.SubTree:
		return entry{kind: symbolNamespace, declared: n.As, title: n.Name.Span, whole: n.Span}
	case *grammar.Step:
		return entry{kind: symbolMethod, declared: n.As, title: n.Tools.Span, whole: n.Span}
	case *grammar.Rule:
		return entry{kind: symbolObject, title: n.Tools.Span, whole: n.Span}
	case *grammar.ExtendTree:
		return entry{kind: symbolNamespace, title: n.Name.Span, whole: n.Span}
	case *grammar.Test:
		return entry{kind: symbolEvent, title: n.Name.Span, whole: n.Span}
	case *grammar.Each:
		return entry{declared: &n.Name}
	case *grammar.Branch:
		return entry{declared: n.Label}
	}
	return entry{}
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
