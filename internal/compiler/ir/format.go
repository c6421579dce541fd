package ir

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file turns types and tools back into syntax. Whatever prints them as source goes through it and then through
// grammar.Format, which alone knows about quotes, parentheses and layout.

// Syntax returns the type as it is written in source. A named type is given by its name.
func (t *Type) Syntax() *grammar.Type { return unparser{}.typ(t) }

// Syntax returns the declaration as it is written in source.
func (d *TypeDecl) Syntax() *grammar.Decl { return unparser{}.decl(d) }

// FieldsSyntax returns fields or parameters as they are written in source.
func FieldsSyntax(fields []*Field) []*grammar.Field { return unparser{}.fields(fields) }

// Signature returns a declaration of the tool with its description, parameters and result, and no clauses.
func (t *Tool) Signature() *grammar.Decl {
	tool := &grammar.Tool{Name: grammar.Name{Text: t.Name}, Params: FieldsSyntax(t.Params.Fields)}
	tool.Attrs = append(NameAttribute(t.Name, t.Outside), unparser{}.attributes(t.Params)...)
	if t.Loose {
		tool.Attrs = append(tool.Attrs, &grammar.Attr{Name: grammar.Name{Text: "loose"}})
	}
	if t.Result != nil {
		tool.Result = t.Result.Syntax()
	}
	return &grammar.Decl{Doc: DocText(t.Doc), Tool: tool}
}

// Attribute returns @name(value).
func Attribute(name string, value jsonv.Value) *grammar.Attr {
	return &grammar.Attr{Name: grammar.Name{Text: name}, Value: ValueSyntax(value)}
}

// NameAttribute returns the @name that gives something its outside name, or nothing if the two names are the same.
func NameAttribute(name, outside string) []*grammar.Attr {
	if name == outside {
		return nil
	}
	return []*grammar.Attr{Attribute("name", jsonv.Text(outside))}
}

// String returns the type in source syntax, on one line and without descriptions. A named type is given by its name.
func (t *Type) String() string {
	switch { // most types are one word, and need no formatter
	case t.Limits != Limits{}:
	case t.Kind == Named:
		return t.Decl.Name
	case t.Kind <= Null:
		return t.Kind.String()
	}
	// The formatter prints only whole declarations, so the type is declared and the heading is cut off again.
	decl := unparser{brief: true}.decl(&TypeDecl{Name: "T", Type: t})
	_, body, _ := strings.Cut(string(grammar.Format(&grammar.File{Decls: []*grammar.Decl{decl}})), " T ")
	if decl.Enum != nil {
		return "enum " + oneLine(body)
	}
	return oneLine(strings.TrimPrefix(body, "= "))
}

// oneLine joins the lines into which the formatter has broken long records and unions.
func oneLine(text string) string {
	var b strings.Builder
	separator := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "}") || strings.HasPrefix(line, "|") {
			separator = " "
		}
		b.WriteString(separator)
		b.WriteString(line)
		separator = ", "
		if strings.HasSuffix(line, "{") {
			separator = " "
		}
	}
	return b.String()
}

// unparser builds syntax. A brief one, for String, leaves out descriptions and keeps each value as its JSON text,
// which the formatter never breaks.
type unparser struct{ brief bool }

func (u unparser) decl(decl *TypeDecl) *grammar.Decl {
	out, name := &grammar.Decl{Doc: u.doc(decl.Doc)}, grammar.Name{Text: decl.Name}
	if decl.Type.Kind != Enum || decl.Type.Limits.Schema != "" { // an enum declaration cannot carry @schema
		out.Type = &grammar.TypeDecl{Name: name, Type: u.typ(decl.Type)}
		return out
	}
	out.Enum = &grammar.Enum{Name: name}
	for _, m := range decl.Type.Members {
		out.Enum.Members = append(out.Enum.Members,
			&grammar.EnumMember{Doc: u.doc(m.Doc), Name: grammar.Name{Text: m.Name}, Attrs: NameAttribute(m.Name, m.Outside)})
	}
	return out
}

func (u unparser) fields(fields []*Field) []*grammar.Field {
	out := make([]*grammar.Field, len(fields))
	for i, f := range fields {
		out[i] = &grammar.Field{
			Doc: u.doc(f.Doc), Name: grammar.Name{Text: f.Name}, Optional: f.Optional, Type: u.typ(f.Type),
			Default: u.value(f.Default), Attrs: NameAttribute(f.Name, f.Outside),
		}
	}
	return out
}

func (u unparser) typ(t *Type) *grammar.Type {
	term := u.term(t)
	if term.Group != nil && len(term.Attrs) == 0 {
		return term.Group
	}
	return &grammar.Type{Terms: []*grammar.Term{term}}
}

func (u unparser) term(t *Type) *grammar.Term {
	term := &grammar.Term{Attrs: u.attributes(t)}
	switch t.Kind {
	case Named:
		term.Name = grammar.NewRef(t.Decl.Name)
	case Literal:
		term.Literal = u.value(t.Value)
	case List:
		term.List = u.term(t.Elem)
	case Map:
		term.Map = u.term(t.Elem)
	case Record:
		term.Record = &grammar.Record{Fields: u.fields(t.Fields)}
	case Union, Enum:
		term.Group = new(grammar.Type)
		for _, variant := range t.Variants {
			inner := u.term(variant)
			if u.brief && len(inner.Attrs) > 0 { // in a message, it should be plain which variant they belong to
				inner = &grammar.Term{Group: &grammar.Type{Terms: []*grammar.Term{inner}}}
			}
			term.Group.Terms = append(term.Group.Terms, inner)
		}
		for _, member := range t.Members {
			term.Group.Terms = append(term.Group.Terms, &grammar.Term{Literal: u.value(jsonv.Text(member.Outside))})
		}
	default:
		term.Name = grammar.NewRef(t.Kind.String())
	}
	return term
}

func (u unparser) attributes(t *Type) (attrs []*grammar.Attr) {
	add := func(present bool, name string, value jsonv.Value) {
		if present {
			attrs = append(attrs, &grammar.Attr{Name: grammar.Name{Text: name}, Value: u.value(value)})
		}
	}
	add(t.Open && t.Extensible, "extensible", "")
	add(t.Open && !t.Extensible, "open", "")
	if l := t.Limits; l != (Limits{}) {
		add(l.Min != "", "min", l.Min)
		add(l.Above != "", "above", l.Above)
		add(l.Max != "", "max", l.Max)
		add(l.Below != "", "below", l.Below)
		add(l.MinLen > 0, "min_len", jsonv.Int(int64(l.MinLen)))
		add(l.HasMaxLen, "max_len", jsonv.Int(int64(l.MaxLen)))
		add(l.Pattern != "", "pattern", jsonv.Text(l.Pattern))
		add(l.Format != "" && !l.FormatIsHint, "format", jsonv.Text(l.Format))
		add(l.FormatIsHint, "format_hint", jsonv.Text(l.Format))
		add(l.Schema != "", "schema", l.Schema)
	}
	return attrs
}

func (u unparser) doc(text string) string {
	if u.brief {
		return ""
	}
	return DocText(text)
}

func (u unparser) value(v jsonv.Value) *grammar.Value {
	switch {
	case v == "":
		return nil
	case u.brief:
		return &grammar.Value{Word: string(v)}
	}
	return ValueSyntax(v)
}

// ValueSyntax returns a JSON value as source.
func ValueSyntax(v jsonv.Value) *grammar.Value {
	switch v.Kind() {
	case jsonv.StringKind:
		return &grammar.Value{String: &grammar.String{Text: v.Text()}}
	case jsonv.NumberKind:
		return &grammar.Value{Number: string(v)}
	case jsonv.ListKind:
		list := new(grammar.List)
		for item := range v.Items() {
			list.Items = append(list.Items, ValueSyntax(item))
		}
		return &grammar.Value{List: list}
	case jsonv.ObjectKind:
		object := new(grammar.Object)
		for key, value := range v.Members() {
			object.Members = append(object.Members, &grammar.Member{Key: grammar.Key{Text: key}, Value: ValueSyntax(value)})
		}
		return &grammar.Value{Object: object}
	}
	return &grammar.Value{Word: string(v)}
}

// terminalCodes matches the sequences that set colours, move the cursor or mark a link.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\([0-~]`)
})

// DocText returns a description without what a comment cannot hold.
func DocText(text string) string {
	if texts.IsPlain(text) {
		return strings.TrimSpace(text)
	}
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

// String returns the kind's name in the language.
func (k Kind) String() string {
	names := [...]string{
		Invalid: "invalid", JSON: "json", String: "string", Int: "int", Float: "float", Bool: "bool", Null: "null",
		Literal: "literal", Enum: "enum", List: "list", Map: "map", Record: "record", Union: "union", Named: "named type",
	}
	if int(k) >= len(names) {
		return "kind " + strconv.Itoa(int(k))
	}
	return names[k]
}
