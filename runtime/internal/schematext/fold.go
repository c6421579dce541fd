package schematext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Mark stands wherever something has been left out.
const Mark = "…"

const (
	maxLevels      = 8
	maxBriefBytes  = 100
	maxBriefValues = 8
)

// Part is a schema as text.
type Part struct {
	Text string
	// Folded is the path of one field that has been cut short, or "" if none has.
	Folded string
}

// Fit writes the part of a schema at a path, which may be empty. It is whole if that takes at most maxBytes. Otherwise it
// has as many levels as fit, with less said of each. The part's own fields are always named, even if they do not fit.
func Fit(schema jsonv.Value, path string, maxBytes int) (Part, error) {
	defs := definitionsOf(schema)
	part, err := defs.find(schema, path)
	if err != nil {
		return Part{}, err
	}
	if text := defs.whole(part, path == ""); len(text) <= maxBytes {
		return Part{Text: text}, nil
	}
	var best Part
	for _, own := range []wording{full, brief, bare} {
		for levels := 1; levels <= maxLevels; levels++ {
			f := &folding{defs: defs, levels: levels, own: own, path: []string{path}, maxBytes: maxBytes}
			w := writer{&strings.Builder{}, f}
			w.schema(part)
			if levels == 1 || w.Len() <= maxBytes {
				best = Part{w.String(), cmp.Or(f.foldedObject, f.foldedText)}
			}
			if w.Len() > maxBytes || f.foldedObject == "" {
				break
			}
		}
		if len(best.Text) <= maxBytes {
			break
		}
	}
	return best, nil
}

// wording is how much is said of a field besides its type.
type wording uint8

const (
	full  wording = iota
	brief         // the start of its description, and of each long list of values
	bare          // brief, with no description
)

// folding is the state of a writer that leaves things out. It writes each definition in place, so that every part has
// a path. A nil folding leaves out nothing.
type folding struct {
	defs     *definitions
	levels   int     // of objects whose fields are written
	own      wording // of the fields at the first level; those below are brief at most
	maxBytes int

	path     []string // that of the part, and then the name of each field that is being written
	followed []string // the references since the last of those, which could otherwise be followed for ever

	foldedObject, foldedText string // the first path at which each was cut short
}

func (f *folding) wording() wording {
	switch {
	case f == nil || len(f.path) == 1:
		return full
	case len(f.path) == 2:
		return f.own
	}
	return max(f.own, brief)
}

func (f *folding) note(first *string) {
	if *first == "" {
		*first = texts.Join(".", slices.Clone(f.path)...)
	}
}

// inline replaces a reference with the keywords of its definition.
func (f *folding) inline(rest *keywords) {
	for f != nil {
		ref := rest.take("$ref", jsonv.StringKind)
		if ref == "" {
			return
		}
		definition := f.defs.byName[nameIn(ref)]
		if definition.Kind() != jsonv.ObjectKind || slices.Contains(f.followed, nameIn(ref)) {
			*rest = append(*rest, jsonv.Member{Key: "$ref", Value: ref})
			return
		}
		f.followed = append(f.followed, nameIn(ref))
		for key, value := range definition.Members() {
			if key != "description" || !slices.ContainsFunc(*rest, func(m jsonv.Member) bool { return m.Key == key }) {
				*rest = append(*rest, jsonv.Member{Key: key, Value: value})
			}
		}
	}
}

// shorten returns as much of a keyword's value as the wording allows.
func (f *folding) shorten(text string) string {
	if f.wording() == full || len(text) <= maxBriefBytes {
		return text
	}
	f.note(&f.foldedText)
	return texts.Truncate(text, maxBriefBytes)
}

// describe is shorten for a description, which it cuts after the first sentence.
func (f *folding) describe(text string) string {
	first, _, more := strings.Cut(text, ". ")
	switch {
	case f.wording() == bare:
		f.note(&f.foldedText)
		return Mark
	case f.wording() == brief && more && len(first) < maxBriefBytes:
		f.note(&f.foldedText)
		return first + ". " + Mark
	}
	return f.shorten(text)
}

// enum writes the values that the wording has room for.
func (w writer) enum(values jsonv.Value) {
	cut := w.wording() != full && values.Len() > maxBriefValues
	if cut {
		values = jsonv.List(slices.Collect(values.Items())[:maxBriefValues]...)
	}
	w.either(values, func(value jsonv.Value) { w.WriteString(w.shorten(string(value))) })
	if cut {
		w.note(&w.foldedText)
		w.WriteString("|" + Mark)
	}
}

// fold writes an object as the names of its required fields, if it is too deep to be written out, and reports whether it is.
// Once a text with several levels is too long it will not be used, so the rest of it is not worth writing out either.
func (w writer) fold(required []jsonv.Value) bool {
	if w.folding == nil || len(w.path) <= w.levels && (len(w.path) == 1 || w.Len() <= w.maxBytes) {
		return false
	}
	w.note(&w.foldedObject)
	w.WriteByte('{')
	for _, name := range required {
		w.WriteString(fieldName(name.Plain()) + ", ")
	}
	w.WriteString(Mark + "}")
	return true
}

// field writes the schema of one of an object's fields.
func (w writer) field(name string, schema jsonv.Value) {
	if w.folding == nil {
		w.schema(schema)
		return
	}
	followed := w.followed
	w.path, w.followed = append(w.path, name), nil
	w.schema(schema)
	w.path, w.followed = w.path[:len(w.path)-1], followed
}

// order puts required fields first where there may be more than a page of fields.
func (f *folding) order(fields []jsonv.Member, required []jsonv.Value) []jsonv.Member {
	if f == nil || f.own != bare {
		return fields
	}
	var first, last []jsonv.Member
	for _, field := range fields {
		if slices.Contains(required, jsonv.Text(field.Key)) {
			first = append(first, field)
		} else {
			last = append(last, field)
		}
	}
	return append(first, last...)
}
