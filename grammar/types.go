package grammar

// TypeDecl is `type Name { fields }` or `type Name = Type`. The first is a Type of one Term, a Record.
type TypeDecl struct {
	Node
	Name Name  `parser:"'type' @@"`
	Type *Type `parser:"'='? @@"`
}

// Enum is a named set of strings.
type Enum struct {
	Node
	Name    Name
	Members []*EnumMember
}

// EnumMember is one value of an enum.
type EnumMember struct {
	Node
	Doc   string
	Name  Name
	Attrs []*Attr
}

// Type is a single term, or a union of several.
type Type struct {
	Node
	Terms []*Term
}

// Term is a type that is no union, with the attributes that constrain it.
type Term struct {
	Node
	// Leading is nil once Parse returns: these attributes move to Attrs.
	Leading []*Attr
	// Name is a declared type, or string, int, float, bool, json or null.
	Name *Ref
	// List and Map hold the type of the elements.
	List   *Term
	Record *Record
	Map    *Term
	Group  *Type
	// Literal is a string, a number, true or false.
	Literal *Value
	Attrs   []*Attr
}

// Record is `{ fields }`.
type Record struct {
	Node
	Fields []*Field
}

// Field is a record's field, or a parameter.
type Field struct {
	Node
	Doc      string
	Name     Name
	Optional bool
	Type     *Type
	Default  *Value
	// Attrs holds @name, @in and @as, wherever they stood. Any other attribute is on a Term, even if it followed the default.
	Attrs []*Attr
}

// Attr is `@name` or `@name(value)`.
type Attr struct {
	Node
	Name  Name
	Value *Value
}

// Value is a literal in the manner of JSON.
type Value struct {
	Node
	String *String
	// Number is valid JSON, with every digit as written.
	Number string
	// Word is true, false, null, or a bare name such as an enum's member.
	Word   string
	List   *List
	Object *Object
}

// List is `[values]`.
type List struct {
	Node
	Items []*Value
}

// Object is `{key: value}`.
type Object struct {
	Node
	Members []*Member
}

// Member is `key: value`, in an object or among the arguments of a test's call.
type Member struct {
	Node
	Key   Key
	Value *Value
}
