package decls

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Types are shared, so none is changed once it has been made.
var (
	invalid  = &ir.Type{Kind: ir.Invalid}
	builtins = [...]ir.Type{{Kind: ir.String}, {Kind: ir.Int}, {Kind: ir.Float}, {Kind: ir.Bool}, {Kind: ir.JSON}, {Kind: ir.Null}}
)

type namedType struct {
	ir.TypeDecl
	syntax *grammar.Decl
	ref    ir.Type // the Named type that stands for it

	resolving bool // its Type is being made
	expanding bool // its variants are being counted
	variants  int  // with names followed; 0 until counted
}

func (s *Scope) declareType(decl *grammar.Decl, name grammar.Name) {
	t := &namedType{syntax: decl, TypeDecl: ir.TypeDecl{Package: s.Package, Name: name.Text, Doc: decl.Doc, Span: name.Span}}
	t.ref = ir.Type{Kind: ir.Named, Decl: &t.TypeDecl}
	if decl.Broken {
		t.Type = invalid
	}
	if grammar.IsReservedType(name.Text) {
		s.diags.Errorf(diag.BadName, name.Span, "%s is built in, so a type cannot have that name", name.Text)
	} else if s.types.add(s, "type", name, t) {
		s.Package.Types = append(s.Package.Types, &t.TypeDecl)
	}
}

func (s *Scope) checkTypes() {
	for _, t := range s.types.all {
		s.countVariants(t)
	}
	for _, t := range s.types.all {
		s.define(t)
	}
	s.checkFinite()
}

// define makes a named type's Type, unless that is done or under way.
func (s *Scope) define(t *namedType) {
	if t.Type != nil || t.resolving {
		return
	}
	t.resolving = true
	if t.syntax.Enum != nil {
		t.Type = s.enum(t.syntax.Enum)
	} else {
		t.Type = s.typeOf(t.syntax.Type.Type)
	}
}

// Params checks a parameter list that another checker owns, and returns it as a record.
func (s *Scope) Params(params []*grammar.Field) *ir.Type {
	defer s.checkDefaults()
	return s.record(params, "parameter", nil)
}

func (s *Scope) typeOf(syntax *grammar.Type) *ir.Type {
	if len(syntax.Terms) == 1 {
		return s.term(syntax.Terms[0])
	}
	variants := make([]*ir.Type, len(syntax.Terms))
	last := len(variants) - 1
	for i, term := range syntax.Terms[:last] {
		variants[i] = s.term(term)
	}
	// In `string | null @max_len(9)` the attribute can only be meant for the union.
	var ofUnion []constraint
	variants[last], ofUnion = s.constrain(s.bareTerm(syntax.Terms[last]), s.constraints(syntax.Terms[last].Attrs))
	return s.mustConstrain(unionOf(variants), ofUnion)
}

func (s *Scope) term(term *grammar.Term) *ir.Type {
	return s.mustConstrain(s.bareTerm(term), s.constraints(term.Attrs))
}

func (s *Scope) bareTerm(term *grammar.Term) *ir.Type {
	switch {
	case term.Name != nil:
		return s.typeNamed(*term.Name)
	case term.List != nil:
		return &ir.Type{Kind: ir.List, Elem: s.term(term.List)}
	case term.Map != nil:
		return &ir.Type{Kind: ir.Map, Elem: s.term(term.Map)}
	case term.Record != nil:
		return s.record(term.Record.Fields, "field", nil)
	case term.Group != nil:
		return s.typeOf(term.Group)
	}
	value, ok := s.Literal(term.Literal, nil)
	switch {
	case !ok:
		return invalid
	case value.Kind() == jsonv.ListKind || value.Kind() == jsonv.ObjectKind:
		s.diags.Errorf(diag.BadLiteral, term.Literal.Span, "only a string, a number, true or false can stand as a type").
			Helpf("a list is written []T, and a choice A | B")
		return invalid
	}
	return &ir.Type{Kind: ir.Literal, Value: value}
}

func (s *Scope) typeNamed(ref grammar.Ref) *ir.Type {
	name := ref.String()
	for i := range builtins {
		if builtins[i].Kind.String() == name {
			return &builtins[i]
		}
	}
	if name == "true" || name == "false" {
		return &ir.Type{Kind: ir.Literal, Value: jsonv.Value(name)}
	}
	t, unknown := resolve(s, ref, "type", diag.UnknownType, func(in *Scope) *namespace[*namedType] { return &in.types })
	if t != nil {
		return &t.ref
	}
	if unknown != nil && unknown.Help == "" && len(ref.Parts) == 1 {
		if ours := ourSpelling(name); ours != "" {
			unknown.Replace(name, ours)
		} else {
			unknown.Suggest(name, slices.Values([]string{"string", "int", "float", "bool", "json", "null"}))
		}
	}
	return invalid
}

// ourSpelling translates the types of JSON Schema, Go, Python and TypeScript.
func ourSpelling(name string) string {
	name = strings.ToLower(name)
	switch name {
	case "str", "text", "char":
		return "string"
	case "integer", "long", "bigint", "int8", "int16", "int32", "int64", "uint", "uint32", "uint64", "i32", "i64", "u32", "u64":
		return "int"
	case "number", "double", "decimal", "float32", "float64", "f32", "f64":
		return "float"
	case "boolean":
		return "bool"
	case "any", "unknown":
		return "json"
	case "object", "dict", "map":
		return "map[string]json"
	case "array", "list":
		return "[]json"
	case "nil", "none":
		return "null"
	case "datetime", "timestamp", "time":
		return `string @format("date-time")`
	case "date", "uuid", "email":
		return `string @format("` + name + `")`
	}
	return ""
}

// unionOf joins types. It takes in the variants of unnamed unions, and drops repeats.
func unionOf(types []*ir.Type) *ir.Type {
	type identity struct {
		of      *ir.Type
		literal jsonv.Value
	}
	seen := map[identity]bool{}
	var variants []*ir.Type
	add := func(t *ir.Type) {
		id := identity{of: t}
		if t.Kind == ir.Literal && t.Limits.Schema == "" {
			id = identity{literal: t.Value}
		}
		if !seen[id] {
			seen[id] = true
			variants = append(variants, t)
		}
	}
	for _, t := range types {
		switch t.Kind {
		case ir.Invalid:
			return invalid
		case ir.Union:
			for _, variant := range t.Variants {
				add(withSchema(variant, t.Limits.Schema))
			}
		default:
			add(t)
		}
	}
	if len(variants) == 1 {
		return variants[0]
	}
	return &ir.Type{Kind: ir.Union, Variants: variants}
}

func (s *Scope) enum(syntax *grammar.Enum) *ir.Type {
	if len(syntax.Members) == 0 {
		s.diags.Errorf(diag.EmptyType, syntax.Name.Span, "enum %s has no members", syntax.Name.Text)
		return invalid
	}
	enum := &ir.Type{Kind: ir.Enum}
	seen := siblings{map[string]grammar.Span{}, map[string]grammar.Span{}}
	for _, m := range syntax.Members {
		member := &ir.Member{Name: m.Name.Text, Outside: m.Name.Text, Doc: m.Doc, Span: m.Name.Span}
		for _, attr := range s.attributes(m.Attrs) {
			if attr.Name.Text == "name" {
				member.Outside = attr.value.Text()
			} else {
				s.misplaced(attr, "an enum's member")
			}
		}
		if seen.add(s, "member", m.Name, member.Outside) {
			enum.Members = append(enum.Members, member)
		}
	}
	return enum
}

// record checks fields or parameters. Only those of a tool may have @in and @as, so only a tool passes itself as owner.
func (s *Scope) record(fields []*grammar.Field, kind string, owner *tool) *ir.Type {
	record := &ir.Type{Kind: ir.Record, Fields: make([]*ir.Field, 0, len(fields))}
	seen := siblings{map[string]grammar.Span{}, map[string]grammar.Span{}}
	storage := make([]ir.Field, len(fields))
	for i, f := range fields {
		field := &storage[i]
		*field = ir.Field{Name: f.Name.Text, Outside: f.Name.Text, Doc: f.Doc, Span: f.Name.Span, Optional: f.Optional, Type: s.typeOf(f.Type)}
		for _, attr := range s.attributes(f.Attrs) {
			switch {
			case attr.Name.Text == "name":
				field.Outside = attr.value.Text()
			case (attr.Name.Text == "in" || attr.Name.Text == "as") && owner != nil:
				owner.noteRequestAttribute(field, attr)
			default:
				s.misplaced(attr, "this "+kind)
			}
		}
		if f.Default != nil {
			s.defaults = append(s.defaults, &fieldDefault{field: field, syntax: f.Default})
		}
		if seen.add(s, kind, f.Name, field.Outside) {
			record.Fields = append(record.Fields, field)
		}
	}
	return record
}
