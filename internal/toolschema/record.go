package toolschema

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// shownOpen reports whether a record's schema allows unknown fields. Imported tools are open throughout, merely
// because their schemas did not say otherwise; there, strict mode may hold a model to the fields that have names.
func (w *writer) shownOpen(t *Type, s *site) bool {
	incidental := w.openRoot && !t.Extensible && len(t.Fields) > 0 && s.rules == nil
	return t.Open && (w.has(freeForm) || !incidental)
}

func (w *writer) record(t *Type, s *site) {
	if len(t.Fields) > 0 || s.root || !t.Open {
		w.Key("properties")
		w.Open('{')
		for _, f := range t.Fields {
			w.property(f)
		}
		w.Close('}')
	}
	required := func(f Field) bool { return f.Required || !w.has(optionals) }
	if !w.has(optionals) || slices.ContainsFunc(t.Fields, required) {
		w.Key("required")
		w.Open('[')
		for _, f := range t.Fields {
			if required(f) {
				w.Text(w.name(f))
			}
		}
		w.Close(']')
	}
	if w.shownOpen(t, s) {
		w.needs(freeForm)
	} else if !w.isResult {
		w.Member("additionalProperties", "false")
	}
}

func (w *writer) property(f Field) {
	s := site{doc: f.Doc, fallback: f.Default}
	if !f.Required && w.has(optionals) {
		w.used.optionals++
	} else if !f.Required {
		// The model says "absent" with null. Where null is a value too, and no default says what absence
		// means, it could not leave the field out, and might clear something that it meant to keep.
		nullable := admitsNull(f.Type)
		w.impossible = w.impossible || nullable && f.Default == ""
		s.orNull = !nullable
	}
	name := w.name(f)
	w.used.properties++
	w.used.characters += len(name)
	w.Key(name)
	w.nested(f.Type, s)
}

func (w *writer) name(f Field) string { return shown(f.Name, f.Alias, w.propertyName) }

func admitsNull(t *Type) bool {
	t = t.underlying()
	return t.Kind == Null || t.Kind == JSON || slices.ContainsFunc(t.Variants, admitsNull)
}

// withAliases respells the names of t's own fields in a default or a rule, as the model is shown them.
func (w *writer) withAliases(t *Type, v jsonv.Value) jsonv.Value {
	if v == "" {
		return ""
	}
	for _, f := range t.underlying().Fields {
		if name := w.name(f); name != f.Name {
			v = jsonv.Value(strings.ReplaceAll(string(v), string(jsonv.Text(f.Name)), string(jsonv.Text(name))))
		}
	}
	return v
}
