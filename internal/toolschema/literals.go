package toolschema

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// jsonType names the one JSON type of t's values, if they have one.
func jsonType(t *Type) string {
	switch t.Kind {
	case String, Enum:
		return "string"
	case Int:
		return "integer"
	case Float:
		return "number"
	case Bool:
		return "boolean"
	case Null:
		return "null"
	case List:
		return "array"
	case Map, Record:
		return "object"
	case Literal:
		return literalType(t.Value)
	case Union:
		name := jsonType(t.Variants[0])
		for _, variant := range t.Variants[1:] {
			if other := jsonType(variant); other != name && name != "" && isNumeric(other) && isNumeric(name) {
				name = "number"
			} else if other != name {
				return ""
			}
		}
		return name
	default:
		return ""
	}
}

func isNumeric(name string) bool { return name == "integer" || name == "number" }

func literalType(v jsonv.Value) string {
	switch {
	case v.Kind() == jsonv.StringKind:
		return "string"
	case v.Kind() == jsonv.BoolKind:
		return "boolean"
	case strings.ContainsAny(string(v), ".eE"):
		return "number"
	default:
		return "integer"
	}
}

// isLiterals reports whether a union can be printed as an enum of one JSON type.
func isLiterals(t *Type) bool {
	return len(t.Variants) > 0 && jsonType(t) != "" &&
		!slices.ContainsFunc(t.Variants, func(v *Type) bool { return v.Kind != Literal || v.Limits.Schema != "" })
}

func (w *writer) enum(t *Type, s *site) {
	values, characters := enumValues(t), 0
	for _, v := range values {
		characters += len(v)
	}
	if s.orNull {
		values = append(values, jsonv.Null)
	}
	w.used.enumValues += len(values)
	w.used.characters += characters
	if len(values) > longEnum {
		w.used.longEnumCharacters = max(w.used.longEnumCharacters, characters)
	}
	if len(values) == 1 && w.has(constants) {
		w.keyword(s, true, "const", values[0])
	} else {
		w.keyword(s, w.has(constants) || values[0].Kind() != jsonv.BoolKind && !slices.Contains(values, `""`), "enum", jsonv.List(values...))
	}
	var docs []string
	for _, m := range t.Members {
		if m.Doc != "" {
			docs = append(docs, m.Name+": "+m.Doc)
		}
	}
	s.addDoc(strings.Join(docs, "\n"))
}

func enumValues(t *Type) []jsonv.Value {
	if t.Kind == Literal {
		return []jsonv.Value{t.Value}
	}
	values := make([]jsonv.Value, 0, len(t.Members)+len(t.Variants)+1)
	for _, m := range t.Members {
		values = append(values, jsonv.Text(m.Name))
	}
	for _, variant := range t.Variants {
		values = append(values, variant.Value)
	}
	return values
}
