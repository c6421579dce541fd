package lsp

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// tagUses returns each mention of a tag, in a tags clause or a selector. A tag has no one declaration, so the first
// tags clause that has it stands for one. Imports count, since a rule's selector also picks imported tools.
func (a analysis) tagUses() (uses []ir.Use) {
	first := map[string]grammar.Span{}
	add := func(span grammar.Span, tag string) grammar.Span {
		if i := strings.Index(span.Text(), tag); i >= 0 {
			span.Start, span.End = span.Start+i, span.Start+i+len(tag)
		}
		uses = append(uses, ir.Use{Span: span})
		return span
	}
	declare := func(tags []*grammar.String) {
		for _, tag := range tags {
			if span := add(tag.Span, tag.Text); first[span.Text()].Source == nil {
				first[span.Text()] = span
			}
		}
	}
	for _, file := range a.files() {
		grammar.Inspect(file, func(node any) bool {
			switch n := node.(type) {
			case *grammar.Clause:
				declare(n.Tags)
			case *grammar.AgentItem:
				declare(n.Tags)
			case *grammar.Pick:
				if n.Tag != nil {
					add(n.Tag.Span, n.Tag.Text)
				}
			}
			return true
		})
	}
	for i := range uses {
		uses[i].Decl = first[uses[i].Span.Text()]
	}
	return uses
}

// tagged returns the names of the tools that have a tag.
func (a analysis) tagged(tag string) (names []string) {
	for _, pkg := range a.packages() {
		for _, tool := range pkg.Tools {
			if slices.Contains(tool.Tags, tag) {
				names = append(names, tool.Name)
			}
		}
	}
	return names
}
