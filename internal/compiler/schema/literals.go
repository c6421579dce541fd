package schema

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// jsonType names the one JSON type of t's values, if they have one.
func jsonType(t *ir.Type) string {
	switch t.Kind {
	case ir.String, ir.Enum:
		return "string"
	case ir.Int:
		return "integer"
	case ir.Float:
		return "number"
	case ir.Bool:
		return "boolean"
	case ir.Null:
		return "null"
	case ir.List:
		return "array"
	case ir.Map, ir.Record:
		return "object"
	case ir.Literal:
		return literalType(t.Value)
	case ir.Union:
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
func isLiterals(t *ir.Type) bool {
	return len(t.Variants) > 0 && jsonType(t) != "" &&
		!slices.ContainsFunc(t.Variants, func(v *ir.Type) bool { return v.Kind != ir.Literal || v.Limits.Schema != "" })
}

func (w *writer) enum(t *ir.Type, s *site) {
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
			docs = append(docs, m.Outside+": "+m.Doc)
		}
	}
	s.addDoc(strings.Join(docs, "\n"))
}

func enumValues(t *ir.Type) []jsonv.Value {
	if t.Kind == ir.Literal {
		return []jsonv.Value{t.Value}
	}
	values := make([]jsonv.Value, 0, len(t.Members)+len(t.Variants)+1)
	for _, m := range t.Members {
		values = append(values, jsonv.Text(m.Outside))
	}
	for _, variant := range t.Variants {
		values = append(values, variant.Value)
	}
	return values
}
