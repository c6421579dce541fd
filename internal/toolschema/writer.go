package toolschema

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// writer prints one schema at a time in a dialect.
type writer struct {
	rawjson.Writer
	*dialect
	isResult bool // unknown fields are allowed, and defaults are already filled in
	openRoot bool // the parameter list is open

	declared map[*Decl]*definition
	defs     []*definition
	defNames map[string]bool
	ruled    []*Type // the types met so far that have a @schema

	depth      int
	used       usage
	allowed    func(usage) bool
	impossible bool // the dialect cannot say which values the type admits
}

// site is what the place where a type stands adds to its schema.
type site struct {
	root     bool
	doc      string
	fallback jsonv.Value // the field's default
	orNull   bool
	rules    []jsonv.Value // @schema
	notes    []string      // the constraints that the dialect has no keyword for
}

// document replaces what the writer holds with the whole schema of t, its $defs included. It gives up as soon as
// allowed, which may be nil, refuses what it has used.
func (w *writer) document(d *dialect, t *Type, doc string, isResult bool, allowed func(usage) bool) {
	*w = writer{Writer: w.Writer[:0], dialect: d, isResult: isResult, openRoot: t.underlying().Open, allowed: allowed}
	if w.has(references) {
		w.countUses(t)
	}
	w.schema(t, site{root: true, doc: doc})
	if len(w.defs) == 0 {
		return
	}
	w.Reopen()
	w.Key("$defs")
	w.Open('{')
	for _, def := range w.defs {
		w.Member(def.name, string(def.text))
	}
	w.Close('}')
	w.Close('}')
}

// keyword writes a keyword if the dialect takes it, and otherwise notes it for the description.
func (w *writer) keyword(s *site, taken bool, name string, value jsonv.Value) {
	switch {
	case value == "":
	case taken:
		w.Member(name, string(value))
	default:
		s.notes = append(s.notes, name+": "+string(value))
	}
}

func (w *writer) schema(t *Type, s site) {
	w.Open('{')
	t = w.unwrap(t, &s)
	if w.impossible {
		w.Close('}')
		return
	}
	switch {
	case t.Kind == Named:
		w.reference(t.Decl, &s)
	case t.Kind == Union && !isLiterals(t):
		w.anyOf(t.Variants, s.orNull)
	case s.orNull && !w.has(typeLists) && t.Kind != JSON:
		bare := *t
		bare.Limits.Schema = "" // already among the site's rules
		w.anyOf([]*Type{&bare}, true)
	default:
		w.body(t, &s)
	}
	w.rules(t, &s)
	if !w.isResult {
		w.keyword(&s, w.has(defaults), "default", w.shownDefault(t, &s))
	}
	if doc := s.description(); doc != "" {
		w.Key("description")
		w.Text(doc)
	}
	w.Close('}')
}

// unwrap moves into s the names that are printed in place, and "| null", and returns the type that is left.
func (w *writer) unwrap(t *Type, s *site) *Type {
	for {
		if t.Limits.Schema != "" {
			if s.orNull && w.has(plainRules) {
				return &Type{Kind: Union, Variants: []*Type{t}} // so that the rule does not judge null
			}
			s.rules, w.ruled = append(s.rules, t.Limits.Schema), append(w.ruled, t)
		}
		switch {
		case t.Kind == Named && (s.root || w.inPlace(t.Decl)):
			s.addDoc(t.Decl.Doc)
			t = t.Decl.Type
		case t.Kind == Union && slices.ContainsFunc(t.Variants, isNull):
			variants := slices.DeleteFunc(slices.Clone(t.Variants), isNull)
			s.orNull, s.root = true, false
			if len(variants) != 1 {
				return &Type{Kind: Union, Variants: variants}
			}
			t = variants[0]
		default:
			return t
		}
	}
}

func isNull(t *Type) bool { return t.Kind == Null && t.Limits.Schema == "" }

func (s *site) addDoc(doc string) {
	if s.doc == "" {
		s.doc = doc
	} else if !strings.Contains(s.doc, doc) {
		s.doc += "\n" + doc
	}
}

func (s *site) description() string {
	if len(s.notes) == 0 {
		return s.doc
	}
	notes := strings.Join(s.notes, ", ")
	switch {
	case s.doc == "":
		return notes
	case strings.Contains(s.doc, "\n"):
		return s.doc + "\n(" + notes + ")"
	default:
		return s.doc + " (" + notes + ")"
	}
}

// shownDefault leaves out a default of null, which tells a model nothing, wherever it would cost a note.
func (w *writer) shownDefault(t *Type, s *site) jsonv.Value {
	if s.fallback == jsonv.Null && !w.has(anyRules) {
		return ""
	}
	return w.withAliases(t, s.fallback)
}

func (w *writer) anyOf(variants []*Type, orNull bool) {
	w.used.unions++
	w.Key("anyOf")
	w.Open('[')
	for _, variant := range variants {
		w.schema(variant, site{})
	}
	if orNull {
		w.Raw(`{"type":"null"}`)
	}
	w.Close(']')
}

func (w *writer) typeName(name string, orNull bool) {
	w.Key("type")
	if !orNull || name == "null" {
		w.Text(name)
		return
	}
	w.used.unions++
	w.Open('[')
	w.Text(name)
	w.Text("null")
	w.Close(']')
}

func (w *writer) body(t *Type, s *site) {
	l := &t.Limits
	if name := jsonType(t); name != "" {
		w.typeName(name, s.orNull)
	}
	switch t.Kind {
	case String:
		w.counts(s, w.has(lengths), "minLength", "maxLength", l)
		w.textKeyword(s, w.pattern, "pattern", l.Pattern)
	case Int, Float:
		w.keyword(s, w.has(bounds), "minimum", l.Min)
		w.keyword(s, w.has(exclusiveBounds), "exclusiveMinimum", l.Above)
		w.keyword(s, w.has(bounds), "maximum", l.Max)
		w.keyword(s, w.has(exclusiveBounds), "exclusiveMaximum", l.Below)
	case Literal, Enum, Union:
		w.enum(t, s)
	case List:
		w.Key("items")
		w.nested(t.Elem, site{})
		w.counts(s, w.has(itemCounts) || w.has(oneItem) && l.MinLen == 1 && !l.HasMaxLen, "minItems", "maxItems", l)
	case Map:
		w.needs(freeForm)
		if t.Elem.Kind != JSON || t.Elem.Limits.Schema != "" {
			w.Key("additionalProperties")
			w.nested(t.Elem, site{})
		}
		w.counts(s, w.has(keyCounts), "minProperties", "maxProperties", l)
	case Record:
		w.record(t, s)
		w.counts(s, w.has(keyCounts), "minProperties", "maxProperties", l)
	case JSON:
		w.needs(freeForm)
	}
	w.textKeyword(s, w.format, "format", l.Format)
}

func (w *writer) needs(f features) { w.impossible = w.impossible || !w.has(f) }

// textKeyword is keyword for a text, which a note gives without quotes.
func (w *writer) textKeyword(s *site, taken func(string) bool, name, text string) {
	switch {
	case text == "":
	case taken(text):
		w.Key(name)
		w.Text(text)
	default:
		s.notes = append(s.notes, name+": "+text)
	}
}

func (w *writer) counts(s *site, taken bool, minName, maxName string, l *Limits) {
	if l.MinLen > 0 {
		w.keyword(s, taken, minName, jsonv.Int(int64(l.MinLen)))
	}
	if l.HasMaxLen {
		w.keyword(s, taken, maxName, jsonv.Int(int64(l.MaxLen)))
	}
}

// nested prints the schema of an item or a property.
func (w *writer) nested(t *Type, s site) {
	w.depth++
	w.used.depth = max(w.used.depth, w.depth+1)
	w.impossible = w.impossible || w.allowed != nil && !w.allowed(w.used)
	w.schema(t, s)
	w.depth--
}
