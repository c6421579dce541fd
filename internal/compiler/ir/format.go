package ir

import (
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// String returns the type in source syntax, on one line. A named type is given by its name.
func (t *Type) String() string {
	var w typeWriter
	w.typ(t)
	return w.String()
}

type typeWriter struct{ strings.Builder }

func (w *typeWriter) typ(t *Type) {
	if t.Kind == Union && t.Limits != (Limits{}) {
		w.WriteByte('(')
		w.bare(t)
		w.WriteByte(')')
	} else {
		w.bare(t)
	}
	if t.Open && t.Extensible {
		w.WriteString(" @extensible")
	} else if t.Open {
		w.WriteString(" @open")
	}
	w.limits(t.Limits)
}

// operand writes a type that is part of a list, a map or a union.
func (w *typeWriter) operand(t *Type) {
	if t.Kind != Union && !t.Open && t.Limits == (Limits{}) {
		w.bare(t)
		return
	}
	w.WriteByte('(')
	w.typ(t)
	w.WriteByte(')')
}

func (w *typeWriter) bare(t *Type) {
	switch t.Kind {
	case Named:
		w.WriteString(t.Decl.Name)
	case Literal:
		w.WriteString(t.Value.String())
	case List:
		w.WriteString("[]")
		w.operand(t.Elem)
	case Map:
		w.WriteString("map[string]")
		w.operand(t.Elem)
	case Record:
		w.braces(len(t.Fields), func(i int) { w.field(t.Fields[i]) })
	case Enum:
		w.WriteString("enum ")
		w.braces(len(t.Members), func(i int) {
			w.WriteString(t.Members[i].Name)
			w.outside(t.Members[i].Name, t.Members[i].Outside)
		})
	case Union:
		for i, variant := range t.Variants {
			if i > 0 {
				w.WriteString(" | ")
			}
			w.operand(variant)
		}
	default:
		w.WriteString(t.Kind.String())
	}
}

func (w *typeWriter) braces(items int, item func(int)) {
	if items == 0 {
		w.WriteString("{}")
		return
	}
	w.WriteString("{ ")
	for i := range items {
		if i > 0 {
			w.WriteString(", ")
		}
		item(i)
	}
	w.WriteString(" }")
}

func (w *typeWriter) field(f *Field) {
	w.WriteString(f.Name)
	if f.Optional {
		w.WriteByte('?')
	}
	w.WriteString(": ")
	w.typ(f.Type)
	w.outside(f.Name, f.Outside)
	if f.Default != "" {
		w.WriteString(" = " + f.Default.String())
	}
}

func (w *typeWriter) outside(name, outside string) {
	if outside != name {
		w.attribute("name", jsonv.Text(outside))
	}
}

func (w *typeWriter) limits(l Limits) { l.Attributes(w.attribute) }

// Attributes calls each with the name and value of every attribute that states the limits in source.
func (l Limits) Attributes(each func(name string, value jsonv.Value)) {
	given := func(name string, value jsonv.Value) {
		if value != "" {
			each(name, value)
		}
	}
	given("min", l.Min)
	given("above", l.Above)
	given("max", l.Max)
	given("below", l.Below)
	if l.MinLen > 0 {
		given("min_len", jsonv.Int(int64(l.MinLen)))
	}
	if l.HasMaxLen {
		given("max_len", jsonv.Int(int64(l.MaxLen)))
	}
	if l.Pattern != "" {
		given("pattern", jsonv.Text(l.Pattern))
	}
	if l.Format != "" {
		given("format", jsonv.Text(l.Format))
	}
	given("schema", l.Schema)
}

func (w *typeWriter) attribute(name string, value jsonv.Value) {
	if value != "" {
		w.WriteString(" @" + name + "(" + string(value) + ")")
	}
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
