package toolschema

import "slices"

// The results of a large API refer to one another, so that the whole schema of each would hold most of the API.
const (
	maxOutputSchema = 16 << 10
	maxKeptField    = 512 // in the outline of a result that is too large
)

// outputSchema leaves the schema of a result in the writer, whole or else in outline. It reports whether there is one.
func (w *writer) outputSchema(d *dialect, result *Type) bool {
	// Older clients drop the whole list over an output schema whose root is not an object.
	if result == nil || result.underlying().Kind != Record && result.underlying().Kind != Map {
		return false
	}
	fits := func(t *Type, doc string) bool {
		if exceeds(maxOutputSchema, t) {
			return false
		}
		w.document(d, t, doc, true, nil)
		return len(w.Writer) <= maxOutputSchema
	}
	return fits(result, "") || fits(outline(result.underlying()), "The larger fields are not described in full.")
}

// outline returns a type that admits all that a record or a map does, and says little of its large parts.
func outline(t *Type) *Type {
	loose := &Type{Kind: t.Kind, Open: t.Open, Fields: slices.Clone(t.Fields)}
	if t.Elem != nil {
		loose.Elem = keptIfSmall(t.Elem)
	}
	for i, f := range t.Fields {
		loose.Fields[i].Type = keptIfSmall(f.Type)
	}
	return loose
}

func keptIfSmall(t *Type) *Type {
	if !exceeds(maxKeptField, t) {
		return t
	}
	anything := &Type{Kind: JSON}
	switch t.underlying().Kind {
	case Record, Map:
		return &Type{Kind: Map, Elem: anything}
	case List:
		return &Type{Kind: List, Elem: anything}
	case Enum:
		return &Type{Kind: String}
	default:
		return anything
	}
}

// exceeds reports whether the schemas of some types are sure to have more than so many bytes. Its work is in proportion
// to that limit, however much the types lead to.
func exceeds(limit int, types ...*Type) bool {
	m := measure{left: limit}
	return slices.ContainsFunc(types, m.exhausts)
}

type measure struct {
	left int
	seen map[*Decl]bool
}

func (m *measure) exhausts(t *Type) bool {
	if t == nil {
		return false
	}
	m.left -= len(t.Value) + len(t.Variants) + len(t.Limits.Pattern)
	for _, member := range t.Members {
		m.left -= len(member.Name) + len(member.Doc) + len(`""`)
	}
	for _, f := range t.Fields {
		m.left -= len(f.Name) + len(f.Doc) + len(`"":{}`)
		if m.left < 0 || m.exhausts(f.Type) {
			return true
		}
	}
	if t.Kind == Named && !m.seen[t.Decl] {
		if m.seen == nil {
			m.seen = map[*Decl]bool{}
		}
		m.seen[t.Decl] = true
		return m.exhausts(t.Decl.Type)
	}
	return m.left < 0 || m.exhausts(t.Elem) || slices.ContainsFunc(t.Variants, m.exhausts)
}
