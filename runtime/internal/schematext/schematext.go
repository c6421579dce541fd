// Package schematext writes a JSON Schema in the notation of TypeScript, which says the same in fewer tokens.
// A keyword that the notation has no form for follows its type in brackets, as JSON, so nothing is lost.
//
// A schema that is too long is folded: its deeper parts are only marked, and each can be asked for by its path.
package schematext

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

type writer struct {
	*strings.Builder
	*folding
}

// keywords are those of one schema that are still to be written.
type keywords []jsonv.Member

// take removes and returns a keyword, if its value is of the kind that the caller can write.
func (k *keywords) take(key string, kind jsonv.Kind) jsonv.Value {
	i := slices.IndexFunc(*k, func(m jsonv.Member) bool { return m.Key == key && m.Value.Kind() == kind })
	if i < 0 {
		return ""
	}
	value := (*k)[i].Value
	*k = slices.Delete(*k, i, i+1)
	return value
}

func (w writer) schema(schema jsonv.Value) {
	if schema.Kind() != jsonv.ObjectKind {
		if schema == "false" {
			w.WriteString("never")
		} else {
			w.WriteString("any")
		}
		return
	}
	rest := make(keywords, 0, 8)
	for key, value := range schema.Members() {
		if key != "$defs" {
			rest = append(rest, jsonv.Member{Key: key, Value: value})
		}
	}
	w.inline(&rest)
	description := rest.take("description", jsonv.StringKind)
	w.shape(&rest)
	separator := " ("
	for _, keyword := range rest {
		w.WriteString(separator + keyword.Key + ": " + w.shorten(string(keyword.Value)))
		separator = ", "
	}
	if len(rest) > 0 {
		w.WriteByte(')')
	}
	if description != "" {
		w.WriteString(" /* " + strings.ReplaceAll(w.describe(strings.Join(strings.Fields(description.Text()), " ")), "*/", "* /") + " */")
	}
}

func (w writer) shape(rest *keywords) {
	if values := rest.take("enum", jsonv.ListKind); values != "" {
		_, _ = rest.take("type", jsonv.StringKind), rest.take("type", jsonv.ListKind)
		w.enum(values)
	} else if i := slices.IndexFunc(*rest, func(m jsonv.Member) bool { return m.Key == "const" }); i >= 0 {
		w.WriteString(string(rest.take("const", (*rest)[i].Value.Kind())))
		rest.take("type", jsonv.StringKind)
	} else if kind := rest.take("type", jsonv.StringKind); kind != "" {
		w.kind(kind, rest)
	} else if kinds := rest.take("type", jsonv.ListKind); kinds != "" {
		w.either(kinds, func(kind jsonv.Value) { w.kind(kind, rest) })
	} else if ref := rest.take("$ref", jsonv.StringKind); ref != "" {
		w.WriteString(nameIn(ref))
	} else if variants := rest.take("anyOf", jsonv.ListKind); variants != "" {
		w.either(variants, w.schema)
	} else {
		w.WriteString("any")
	}
}

func (w writer) either(list jsonv.Value, write func(jsonv.Value)) {
	separator := ""
	for item := range list.Items() {
		w.WriteString(separator)
		write(item)
		separator = "|"
	}
}

func (w writer) kind(kind jsonv.Value, rest *keywords) {
	switch kind {
	case `"object"`:
		w.object(rest)
	case `"array"`:
		w.WriteString("Array<")
		w.schema(rest.take("items", jsonv.ObjectKind))
		w.WriteByte('>')
	default:
		w.WriteString(kind.Plain())
	}
}

func (w writer) object(rest *keywords) {
	var required []jsonv.Value
	if list := rest.take("required", jsonv.ListKind); list != "" {
		required = slices.Collect(list.Items())
	}
	fields := membersOf(rest.take("properties", jsonv.ObjectKind))
	if len(fields) > 0 && w.fold(required) {
		_, _ = rest.take("additionalProperties", jsonv.ObjectKind), rest.take("additionalProperties", jsonv.BoolKind)
		return
	}
	w.WriteByte('{')
	separator := ""
	for _, field := range w.order(fields, required) {
		w.WriteString(separator + fieldName(field.Key))
		if i := slices.Index(required, jsonv.Text(field.Key)); i >= 0 {
			required = slices.Delete(required, i, i+1)
		} else {
			w.WriteByte('?')
		}
		w.WriteString(": ")
		w.field(field.Key, field.Value)
		separator = ", "
	}
	if others := rest.take("additionalProperties", jsonv.ObjectKind); others != "" {
		w.WriteString(separator + "[key: string]: ")
		w.schema(others)
	} else if rest.take("additionalProperties", jsonv.BoolKind) != "false" {
		w.WriteString(separator + "...")
	}
	w.WriteByte('}')
	if len(required) > 0 {
		*rest = append(*rest, jsonv.Member{Key: "required", Value: jsonv.List(required...)})
	}
}

func fieldName(name string) string {
	if name == "" || strings.ContainsFunc(name, isSpecial) {
		return string(jsonv.Text(name))
	}
	return name
}

func isSpecial(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z') }
