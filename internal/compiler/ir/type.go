package ir

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/toolschema"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Kind says which values a Type admits.
type Kind toolschema.Kind

// The kinds of type.
const (
	Invalid = Kind(toolschema.Invalid) // already reported, so checks that meet it stay silent
	JSON    = Kind(toolschema.JSON)
	String  = Kind(toolschema.String)
	Int     = Kind(toolschema.Int)
	Float   = Kind(toolschema.Float)
	Bool    = Kind(toolschema.Bool)
	Null    = Kind(toolschema.Null)
	Literal = Kind(toolschema.Literal)
	Enum    = Kind(toolschema.Enum)
	List    = Kind(toolschema.List)
	Map     = Kind(toolschema.Map)
	Record  = Kind(toolschema.Record)
	Union   = Kind(toolschema.Union)
	Named   = Kind(toolschema.Named)
)

// Type is a resolved type. Only a Named type can lead back to itself.
type Type struct {
	Kind     Kind
	Decl     *TypeDecl   // Named
	Elem     *Type       // List, Map
	Pair     []*Type     // List: the type of each of its two items, if zip made it
	Fields   []*Field    // Record
	Open     bool        // Record
	Members  []*Member   // Enum
	Value    jsonv.Value // Literal: a string, a number or a bool
	Variants []*Type     // Union: two or more, none of them an unnamed union
	Limits   Limits

	Extensible bool // an Open record that a model must always be shown as open
}

// Limits are a type's constraints.
type Limits toolschema.Limits

// TypeDecl is a type or an enum that has a name.
type TypeDecl struct {
	Package *Package
	Name    string
	Doc     string
	Span    grammar.Span // of the name, as in every declaration
	Type    *Type
}

// Field is a field of a record, or a parameter.
type Field struct {
	Name     string // in source
	Outside  string // in JSON; Name unless @name says otherwise
	Alias    string // what a model is shown, where a provider would refuse Outside
	Doc      string
	Span     grammar.Span
	Type     *Type
	Optional bool        // written with "?"
	Default  jsonv.Value // checked; a field with a default may be left out, and is then filled in
}

// Required reports whether the field must be given.
func (f *Field) Required() bool { return !f.Optional && f.Default == "" }

// Member is a member of an enum.
type Member struct {
	Name    string
	Outside string // the JSON string
	Doc     string
	Span    grammar.Span
}

// Underlying follows names to the type that they stand for.
func (t *Type) Underlying() *Type {
	for t.Kind == Named {
		t = t.Decl.Type
	}
	return t
}

// FieldNamed returns a record's field by its name in source. It is nil if there is none, or if t is nil.
func (t *Type) FieldNamed(name string) *Field {
	if t == nil {
		return nil
	}
	return lists.Find(t.Underlying().Fields, func(field *Field) bool { return field.Name == name })
}

// FieldCalled returns a record's field by its outside name, or nil.
func (t *Type) FieldCalled(outside string) *Field {
	return lists.Find(t.Underlying().Fields, func(field *Field) bool { return field.Outside == outside })
}

// FieldNames returns the names in source of a record's fields.
func (t *Type) FieldNames() []string {
	return lists.Map(t.Underlying().Fields, func(field *Field) string { return field.Name })
}

// Parts returns the types that are written directly inside t.
func (t *Type) Parts() []*Type {
	if t.Elem != nil {
		return []*Type{t.Elem}
	}
	return append(lists.Map(t.Fields, func(field *Field) *Type { return field.Type }), t.Variants...)
}
