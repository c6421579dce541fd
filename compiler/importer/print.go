package importer

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// print writes each tool, followed by the types that it is the first to use.
func (c *catalog) print(near *neighbours) []byte {
	pkg := cmp.Or(near.pkg, goname.Package(strings.ToLower(cmp.Or(c.Package, c.Name))))
	items := []*grammar.Decl{{Package: &grammar.Package{Name: name(pkg)}}}
	declared := c.Via != "" && near.backends.Has(c.Via)
	for _, backend := range c.backends {
		if declared {
			backend.Name = c.Via // the user's own declaration stands for them all
			continue
		}
		backend.Name = near.backends.Claim(backend.Name)
		items = append(items, &grammar.Decl{Server: serverSyntax(backend)})
		c.noteVariables(backend)
	}

	c.nameTools(near)
	naming.Share(c.tools, c.typer.Origins)
	c.relaxResults()
	types := naming.Types(c.tools, c.typer.Origins, near.types)
	for _, tool := range c.tools {
		items = append(items, &grammar.Decl{Doc: doc(tool.Doc), Tool: toolSyntax(tool)})
		for _, decl := range types[tool] {
			items = append(items, declSyntax(decl))
		}
	}
	if c.more != nil {
		items = append(items, c.more(near.names)...)
	}
	head := header(cmp.Or(c.Label, c.Name)) + "// To add to a tool, use `extend` in a file of your own.\n\n"
	return append([]byte(head), grammar.Format(&grammar.File{Decls: items})...)
}

func name(text string) grammar.Name { return grammar.Name{Text: text} }

func str(text string) *grammar.String { return &grammar.String{Text: text} }

// terminalCodes matches the sequences that set colours, move the cursor or mark a link.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\([0-~]`)
})

// doc leaves out what a comment cannot hold.
func doc(text string) string {
	if strings.ContainsAny(text, "\x1b\u009b") {
		text = terminalCodes().ReplaceAllString(text, "")
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\uFEFF' || unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	return strings.TrimSpace(text)
}

func toolSyntax(tool *ir.Tool) *grammar.Tool {
	out := &grammar.Tool{Name: name(tool.Name), Params: fieldsSyntax(tool.Params.Fields)}
	out.Attrs = append(outsideName(tool.Name, tool.Outside), attributes(tool.Params)...)
	if tool.Result != nil {
		out.Result = typeSyntax(tool.Result)
	}
	clause := func(wanted bool, clause grammar.Clause) {
		if wanted {
			out.Clauses = append(out.Clauses, new(clause))
		}
	}
	if via := tool.Via; via != nil {
		syntax := &grammar.Via{Server: *grammar.NewRef(via.Backend.Name), Form: via.Form}
		if route := cmp.Or(via.Remote, strings.TrimSpace(via.Method+" "+via.Path)); route != "" {
			syntax.Route = str(route)
		}
		clause(true, grammar.Clause{Via: syntax})
		for i, place := range via.Places {
			if place != usualPlace(via, tool.Params.Fields[i].Outside) {
				out.Params[i].Attrs = append(out.Params[i].Attrs, attribute("in", jsonv.Text(placeName(place))))
			}
		}
	}
	var tags []*grammar.String
	for _, tag := range tool.Tags {
		tags = append(tags, str(tag))
	}
	clause(len(tags) > 0, grammar.Clause{Tags: tags})
	clause(tool.ReadOnly, grammar.Clause{Readonly: true})
	clause(tool.Idempotent, grammar.Clause{Idempotent: true})
	clause(tool.Destructive, grammar.Clause{Destructive: true})
	for _, note := range tool.Notes {
		clause(true, grammar.Clause{Note: str(note)})
	}
	return out
}

// usualPlace is where an argument with no @in goes.
func usualPlace(via *table.Via, argument string) table.Place {
	switch {
	case strings.Contains(via.Path, "{"+argument+"}"):
		return table.InPath
	case via.Method == http.MethodGet || via.Method == http.MethodHead || via.Method == http.MethodDelete:
		return table.InQuery
	}
	return table.InBody
}

func placeName(place table.Place) string {
	return [...]string{
		table.InBody: "body", table.InPath: "path", table.InQuery: "query",
		table.InHeader: "header", table.InCookie: "cookie", table.AsBody: "payload",
	}[place]
}

func declSyntax(decl *ir.TypeDecl) *grammar.Decl {
	out := &grammar.Decl{Doc: doc(decl.Doc)}
	if decl.Type.Kind != ir.Enum || decl.Type.Limits.Schema != "" {
		out.Type = &grammar.TypeDecl{Name: name(decl.Name), Type: typeSyntax(decl.Type)}
		return out
	}
	out.Enum = &grammar.Enum{Name: name(decl.Name)}
	for _, m := range decl.Type.Members {
		out.Enum.Members = append(out.Enum.Members,
			&grammar.EnumMember{Doc: doc(m.Doc), Name: name(m.Name), Attrs: outsideName(m.Name, m.Outside)})
	}
	return out
}

func fieldsSyntax(fields []*ir.Field) []*grammar.Field {
	out := make([]*grammar.Field, len(fields))
	for i, f := range fields {
		out[i] = &grammar.Field{
			Doc: doc(f.Doc), Name: name(f.Name), Optional: f.Optional, Type: typeSyntax(f.Type),
			Default: valueSyntax(f.Default), Attrs: outsideName(f.Name, f.Outside),
		}
	}
	return out
}

func typeSyntax(t *ir.Type) *grammar.Type {
	term := termSyntax(t)
	if term.Group != nil && len(term.Attrs) == 0 {
		return term.Group
	}
	return &grammar.Type{Terms: []*grammar.Term{term}}
}

func termSyntax(t *ir.Type) *grammar.Term {
	term := &grammar.Term{Attrs: attributes(t)}
	switch t.Kind {
	case ir.Named:
		term.Name = grammar.NewRef(t.Decl.Name)
	case ir.Literal:
		term.Literal = valueSyntax(t.Value)
	case ir.List:
		term.List = termSyntax(t.Elem)
	case ir.Map:
		term.Map = termSyntax(t.Elem)
	case ir.Record:
		term.Record = &grammar.Record{Fields: fieldsSyntax(t.Fields)}
	case ir.Union, ir.Enum:
		term.Group = new(grammar.Type)
		for _, variant := range t.Variants {
			term.Group.Terms = append(term.Group.Terms, termSyntax(variant))
		}
		for _, member := range t.Members {
			term.Group.Terms = append(term.Group.Terms, &grammar.Term{Literal: &grammar.Value{String: str(member.Outside)}})
		}
	default:
		term.Name = grammar.NewRef(t.Kind.String())
	}
	return term
}

func attributes(t *ir.Type) (attrs []*grammar.Attr) {
	if t.Open && t.Extensible {
		attrs = append(attrs, &grammar.Attr{Name: name("extensible")})
	} else if t.Open {
		attrs = append(attrs, &grammar.Attr{Name: name("open")})
	}
	t.Limits.Attributes(func(attr string, value jsonv.Value) { attrs = append(attrs, attribute(attr, value)) })
	return attrs
}

func attribute(attr string, value jsonv.Value) *grammar.Attr {
	return &grammar.Attr{Name: name(attr), Value: valueSyntax(value)}
}

func outsideName(name, outside string) []*grammar.Attr {
	if name == outside {
		return nil
	}
	return []*grammar.Attr{attribute("name", jsonv.Text(outside))}
}

func valueSyntax(v jsonv.Value) *grammar.Value {
	if v == "" {
		return nil
	}
	switch v.Kind() {
	case jsonv.StringKind:
		return &grammar.Value{String: str(v.Text())}
	case jsonv.NumberKind:
		return &grammar.Value{Number: string(v)}
	case jsonv.ListKind:
		list := new(grammar.List)
		for item := range v.Items() {
			list.Items = append(list.Items, valueSyntax(item))
		}
		return &grammar.Value{List: list}
	case jsonv.ObjectKind:
		object := new(grammar.Object)
		for key, value := range v.Members() {
			object.Members = append(object.Members, &grammar.Member{Key: grammar.Key{Text: key}, Value: valueSyntax(value)})
		}
		return &grammar.Value{Object: object}
	}
	return &grammar.Value{Word: string(v)}
}

func serverSyntax(backend *table.Backend) *grammar.Server {
	server := &grammar.Server{API: backend.API, Name: name(backend.Name)}
	first := &grammar.ServerItem{URL: settingSyntax(backend.URL)}
	for _, word := range backend.Command {
		first.Command = append(first.Command, settingSyntax(word))
	}
	server.Items = append(server.Items, first)
	for _, h := range backend.Headers {
		server.Items = append(server.Items, &grammar.ServerItem{Header: &grammar.Pair{Name: *str(h.Name), Value: settingSyntax(h.Value)}})
	}
	for _, e := range backend.Env {
		server.Items = append(server.Items, &grammar.ServerItem{Env: &grammar.Pair{Name: *str(e.Name), Value: settingSyntax(e.Value)}})
	}
	return server
}

func settingSyntax(setting table.Setting) *grammar.Setting {
	if setting == nil {
		return nil
	}
	out := new(grammar.Setting)
	for _, part := range setting {
		if part.Env != "" {
			out.Parts = append(out.Parts, &grammar.SettingPart{Env: str(part.Env)})
		} else {
			out.Parts = append(out.Parts, &grammar.SettingPart{Text: str(part.Text)})
		}
	}
	return out
}

func (c *catalog) noteVariables(backend *table.Backend) {
	parts := slices.Concat(slices.Concat(backend.Command...), backend.URL)
	for _, h := range backend.Headers {
		parts = append(parts, h.Value...)
	}
	for _, part := range parts {
		if part.Env != "" {
			c.note("set %s when the program runs", part.Env)
		}
	}
}
