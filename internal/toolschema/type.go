package toolschema

import "github.com/dendronc/dendron/runtime/jsonv"

// Tool is all that a definition says of a tool.
type Tool struct {
	Name, Alias string
	Description string
	Params      *Type
	Result      *Type // nil for text

	// For MCP only.
	ReadOnly, Destructive, Idempotent bool
	Title                             string
	Annotations                       jsonv.Value // any others

	// InRation means that the tool is strict for a provider that rations strict mode. See Ration.
	InRation bool
}

// Kind says which values a Type admits.
type Kind uint8

// The kinds of type. They are stored by number.
const (
	Invalid Kind = iota
	JSON
	String
	Int
	Float
	Bool
	Null
	Literal
	Enum
	List
	Map
	Record
	Union
	Named
)

// Type is a checked type, less its ties to the source. Only a Named type can lead back to itself.
type Type struct {
	Kind       Kind
	Open       bool        // Record
	Extensible bool        // an Open record that a model must always be shown as open
	Decl       *Decl       // Named
	Elem       *Type       // List, Map
	Fields     []Field     // Record
	Members    []Member    // Enum
	Value      jsonv.Value // Literal
	Variants   []*Type     // Union
	Limits     Limits
	RuleDigest string // of Limits.Schema; the compiler works it out so that programs need not link a hash function
}

// Limits are a type's constraints. Schema can stand on any type; the others stand only on a type of a kind
// that they apply to, never on a Named type or a Union.
type Limits struct {
	Min, Max       jsonv.Value // inclusive; empty if absent
	Above, Below   jsonv.Value // exclusive
	MinLen, MaxLen int         // MaxLen counts only with HasMaxLen
	HasMaxLen      bool
	Pattern        string
	Format         string
	FormatIsHint   bool        // nothing checks the format; a definition reads the same either way
	Schema         jsonv.Value // a self-contained JSON Schema 2020-12 object that the value must also meet
}

// Decl is a type that has a name.
type Decl struct {
	Name string // one that can stand in a reference
	Doc  string
	Type *Type
}

// Field is a field of a record, or a parameter.
type Field struct {
	Name, Alias string
	Doc         string
	Type        *Type
	Required    bool
	Default     jsonv.Value
}

// Member is a member of an enum.
type Member struct{ Name, Doc string }

func (t *Type) underlying() *Type {
	for t.Kind == Named {
		t = t.Decl.Type
	}
	return t
}
