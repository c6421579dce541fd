package table

import "github.com/dendronc/dendron/runtime/jsonv"

// Kind says which values a Type admits.
type Kind uint8

// The kinds of type.
const (
	JSON Kind = iota // any value
	String
	Int
	Float
	Bool
	Null
	Enum // one of Values; a literal is an enum of one
	List
	Map
	Record
	Union
	Ref // a way back to a recursive type
)

// Type describes the values of an argument or a result.
type Type struct {
	Kind     Kind
	Name     string        // of a declared type
	Elem     *Type         // List, Map
	Fields   []Field       // Record, in the order of the Go struct's fields
	Open     bool          // Record: unknown fields are let through
	Values   []jsonv.Value // Enum
	Variants []*Type       // Union
	Ref      Referent      // Ref
	Limits   *Limits
}

// Resolved returns the type that a Ref stands for, and any other type as it is. The limits of the Ref itself are not part of it.
func (t *Type) Resolved() *Type {
	for t.Kind == Ref {
		t = t.Ref.DendronType()
	}
	return t
}

// WithoutNull is Resolved, except that it gives T for `T | null`.
func (t *Type) WithoutNull() *Type {
	t = t.Resolved()
	for i, variant := range t.Variants {
		if len(t.Variants) == 2 && variant.Kind == Null {
			return t.Variants[1-i].WithoutNull()
		}
	}
	return t
}

// Referent names a recursive type. Go forbids a variable whose initial value mentions itself, but a method
// reached through an interface may.
type Referent interface{ DendronType() *Type }

// Field is one field of a record.
type Field struct {
	Name     string // the outside name, as JSON spells it
	Alias    string // what a model is shown, where a provider would refuse Name
	Type     *Type
	Optional bool
	Default  jsonv.Value
}

// Required reports whether the field must be given.
func (f *Field) Required() bool { return !f.Optional && f.Default == "" }

// Limits are the constraints on a value beyond its type. An empty bound is absent.
type Limits struct {
	Min, Max       jsonv.Value // inclusive
	Above, Below   jsonv.Value // exclusive
	MinLen, MaxLen int         // characters, items or entries; MaxLen counts only with HasMaxLen
	HasMaxLen      bool
	Format         string
	Pattern        Constraint
	Schema         Constraint
}

// Constraint is a limit whose checker is linked only into the programs that use it.
type Constraint interface {
	// Check returns an error that says what the value must be.
	Check(jsonv.Value) error
}

// The types with no constraints, which all tables share.
var (
	JSONType   = Type{Kind: JSON}
	StringType = Type{Kind: String}
	IntType    = Type{Kind: Int}
	FloatType  = Type{Kind: Float}
	BoolType   = Type{Kind: Bool}
	NullType   = Type{Kind: Null}
)
