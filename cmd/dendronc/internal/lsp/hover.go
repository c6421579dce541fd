package lsp

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/internal/tokens"
	"github.com/dendronc/dendron/internal/toolschema"
)

// maxTaggedWidth bounds the list of tools that a tag shows.
const maxTaggedWidth = 500

// hoverText is what a hover shows.
type hoverText struct{ code, doc, rules, cost string }

func (s *server) hover(params *parameters) *hover {
	found, ok := s.symbolAt(params)
	if !ok {
		return nil
	}
	c := found.hoverText()
	if c.code == "" {
		return nil
	}
	// A description is the user's text, and often a stranger's, so it must not turn into links or images.
	text := texts.Paragraphs(fenced(c.code), escapeMarkdown(c.doc), fenced(c.rules), c.cost)
	return &hover{Contents: markup{Kind: "markdown", Value: text}, Range: rangeOf(found.Span)}
}

func (found symbol) hoverText() hoverText {
	name := found.Span.Text()
	if found.isTag {
		return hoverText{code: "#" + name, doc: plaintext.Brief(strings.Join(found.tagged(name), ", "), maxTaggedWidth)}
	}
	for _, file := range found.files() {
		for _, decl := range file.Decls {
			if decl.Fn != nil && decl.Fn.Name.Span == found.Decl {
				return hoverText{code: decl.Fn.Span.Text(), doc: decl.Doc}
			}
		}
	}
	for _, pkg := range found.packages() {
		if c := found.hoverTextIn(pkg); c.code != "" && found.Decl.Source != nil {
			return c
		}
	}
	if found.Type != nil {
		return hoverText{code: name + ": " + found.Type.String()}
	}
	return hoverText{}
}

func (found symbol) hoverTextIn(pkg *ir.Package) (c hoverText) {
	var search func(t *ir.Type)
	search = func(t *ir.Type) {
		if t == nil {
			return
		}
		for _, f := range t.Fields {
			if f.Span == found.Decl {
				record := (&ir.Type{Kind: ir.Record, Fields: []*ir.Field{f}}).String()
				c = hoverText{code: strings.TrimSpace(record[1 : len(record)-1]), doc: f.Doc}
			}
		}
		for _, m := range t.Members {
			if m.Span == found.Decl {
				c = hoverText{code: fmt.Sprintf("%s = %q", m.Name, m.Outside), doc: m.Doc}
			}
		}
		for _, part := range t.Parts() {
			search(part)
		}
	}
	for _, decl := range pkg.Types {
		search(decl.Type)
		if decl.Span == found.Decl {
			return hoverText{code: "type " + decl.Name + " = " + decl.Type.String(), doc: decl.Doc}
		}
	}
	for _, tool := range pkg.Tools {
		if tool.Span == found.Decl {
			return hoverText{code: signature(tool), doc: tool.Doc, rules: found.rulesOn(tool), cost: found.cost(tool)}
		}
		search(tool.Params)
		search(tool.Result)
	}
	for _, prompt := range pkg.Prompts {
		search(prompt.Params)
		if prompt.Span == found.Decl {
			return hoverText{code: "prompt " + prompt.Name + parameterList(prompt.Params), doc: prompt.Doc,
				cost: fmt.Sprintf("%d tokens, before it is filled in", tokens.Count(prompt.Text.Source))}
		}
	}
	for _, tree := range pkg.Trees {
		search(tree.Params)
		if tree.Span == found.Decl {
			return hoverText{code: "tree " + tree.Name + parameterList(tree.Params), doc: tree.Doc}
		}
		for _, node := range tree.Nodes {
			if node.Decl == found.Decl && node.Tool != nil {
				return hoverText{code: signature(node.Tool) + " as " + node.Name, doc: node.Tool.Doc, rules: found.rulesOn(node.Tool)}
			}
		}
	}
	return c
}

func signature(tool *ir.Tool) string {
	keyword := "tool "
	if tool.Agent != nil {
		keyword = "agent "
	} else if tool.Flow != nil {
		keyword = "flow "
	}
	if tool.Result == nil {
		return keyword + tool.Name + parameterList(tool.Params)
	}
	return keyword + tool.Name + parameterList(tool.Params) + " -> " + tool.Result.String()
}

func parameterList(params *ir.Type) string {
	record := (&ir.Type{Kind: ir.Record, Fields: params.Fields}).String()
	return "(" + strings.TrimSpace(record[1:len(record)-1]) + ")"
}

// cost counts what a model is sent for a tool.
func (found symbol) cost(tool *ir.Tool) string {
	if tool.Params.Kind == ir.Invalid {
		return ""
	}
	shown := []ir.Shown{{Tool: tool, Params: tool.Params}}
	count := func(api toolschema.Provider) int { return tokens.Count(schema.Definitions(api, shown)[0]) }
	return fmt.Sprintf("Tokens: %d for OpenAI, %d for Anthropic, %d for Gemini; %d as a signature",
		count(toolschema.OpenAI), count(toolschema.Anthropic), count(toolschema.Gemini), tokens.Count(schema.Signature(shown[0])))
}

// fenced returns a block of source for Markdown, or nothing if there is no source.
func fenced(code string) string {
	if code == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + "dendron\n" + code + "\n" + fence
}

func escapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>!#|~&", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
