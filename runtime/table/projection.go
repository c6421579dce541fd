package table

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Projection says which parts of a value are read. It is a JSON object that names fields, each with true or with the
// projection of that field. A list stands for its items. Keys are sorted, so equal projections are equal strings.
type Projection jsonv.Value

// The two extremes.
const (
	Whole    Projection = ""   // all of the value is read
	NoFields Projection = "{}" // only its kind is, and the length of a list
)

const wholeField jsonv.Value = "true"

func projectionOf(field jsonv.Value) Projection {
	if field.Kind() != jsonv.ObjectKind {
		return Whole
	}
	return Projection(field)
}

func (p Projection) asField() jsonv.Value {
	if p == Whole {
		return wholeField
	}
	return jsonv.Value(p)
}

// IsValid reports whether text from outside is a projection.
func (p Projection) IsValid() bool { return p == Whole || p[0] == '{' && rawjson.Valid(string(p)) }

// Under returns the projection that reads p of one field.
func (p Projection) Under(field string) Projection {
	return Projection(jsonv.Object(jsonv.Member{Key: field, Value: p.asField()}))
}

// Field returns what p reads of a field, if anything.
func (p Projection) Field(name string) (_ Projection, read bool) {
	if p == Whole {
		return Whole, true
	}
	field := jsonv.Value(p).Field(name)
	return projectionOf(field), field != ""
}

// Covers reports whether p reads all that other does.
func (p Projection) Covers(other Projection) bool {
	if p == other || p == Whole || other == Whole {
		return p == other || p == Whole
	}
	for name, wanted := range jsonv.Value(other).Members() {
		if field, read := p.Field(name); !read || !field.Covers(projectionOf(wanted)) {
			return false
		}
	}
	return true
}

// Union returns what either reads.
func (p Projection) Union(other Projection) Projection {
	if p.Covers(other) {
		return p
	}
	if other.Covers(p) {
		return other
	}
	fields := maps.Collect(jsonv.Value(p).Members())
	for name, field := range jsonv.Value(other).Members() {
		if own, both := fields[name]; both {
			field = projectionOf(own).Union(projectionOf(field)).asField()
		}
		fields[name] = field
	}
	var members []jsonv.Member
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		members = append(members, jsonv.Member{Key: name, Value: fields[name]})
	}
	return Projection(jsonv.Object(members...))
}

// Apply returns v without the parts that are not read. Unless p is Whole, the result shares no memory with v.
func (p Projection) Apply(v jsonv.Value) jsonv.Value {
	if p == Whole || v == "" {
		return v
	}
	const usualSize = 64
	w := make(rawjson.Writer, 0, min(len(v), usualSize))
	p.write(&w, v)
	return jsonv.Value(w.Take())
}

func (p Projection) write(w *rawjson.Writer, v jsonv.Value) {
	switch kind := v.Kind(); {
	case p == NoFields && kind == jsonv.StringKind && v != Stray:
		w.Text("")
	case p != Whole && kind == jsonv.ListKind:
		w.Open('[')
		for item := range v.Items() {
			p.write(w, item)
		}
		w.Close(']')
	case p != Whole && kind == jsonv.ObjectKind:
		w.Open('{')
		for name, field := range jsonv.Value(p).Members() {
			if value := v.Field(name); value != "" {
				w.Key(name)
				projectionOf(field).write(w, value)
			}
		}
		w.Close('}')
	default:
		w.Raw(string(v))
	}
}

// Type returns the type of what Apply leaves of a value of type t.
func (p Projection) Type(t *Type) *Type { return p.typeAt(t, 0) }

func (p Projection) typeAt(t *Type, depth int) *Type {
	const maxDepth = 16 // a recursive type could lead through lists and unions for ever
	switch {
	case p == Whole:
		return t
	case p == NoFields || depth > maxDepth:
		return &JSONType
	}
	t = t.Resolved()
	cut := &Type{Kind: t.Kind, Open: t.Open}
	switch t.Kind {
	case List:
		cut.Elem = p.typeAt(t.Elem, depth+1)
	case Union:
		for _, variant := range t.Variants {
			cut.Variants = append(cut.Variants, p.typeAt(variant, depth+1))
		}
	case Map:
		cut.Kind = Record
		for name, field := range jsonv.Value(p).Members() {
			cut.Fields = append(cut.Fields, Field{Name: name, Type: projectionOf(field).Type(t.Elem), Optional: true})
		}
	case Record:
		for _, field := range t.Fields {
			if inner, read := p.Field(field.Name); read {
				field.Type = inner.Type(field.Type)
				cut.Fields = append(cut.Fields, field)
			}
		}
	default:
		return t
	}
	return cut
}

// Read says how much of a variable expressions read. The zero Read is all of it.
type Read struct {
	Var  string
	Only Projection
	// Tail says of a list of calls that only its length and its Last items are read.
	Tail bool
	Last int32
}

// Covers reports whether r reads all that other does.
func (r Read) Covers(other Read) bool { return r.Union(other) == r }

// Union returns what either reads.
func (r Read) Union(other Read) Read {
	both := Read{Var: r.Var, Only: r.Only.Union(other.Only), Tail: r.Tail && other.Tail}
	if both.Tail {
		both.Last = max(r.Last, other.Last)
	}
	return both
}

// Reads has one Read for each of some variables.
type Reads []Read

// Of returns how much of a variable is read. That is all of one that is not listed.
func (reads Reads) Of(variable string) Read {
	for _, read := range reads {
		if read.Var == variable {
			return read
		}
	}
	return Read{Var: variable}
}
