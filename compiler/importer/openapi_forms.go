package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

// form is a form, a multipart body or a whole query that is being read.
type form struct {
	*operation
	entry   *document.Node
	kind    mediatype.Kind
	objects []*document.Node // the schemas that may declare its fields
	keys    []string         // of the fields that have a style, in order
	styles  map[string]table.Style
	chosen  bool // it is what the tool sends, and not just one of the media types that it could
}

func (op *operation) newForm(entry *document.Node, kind mediatype.Kind) *form {
	return &form{operation: op, entry: entry, kind: kind, objects: op.subschemas(entry.Get("schema"), nil), styles: map[string]table.Style{}}
}

// addForm adds a form's fields as arguments, or else the whole of it in the given place.
func (op *operation) addForm(whole *ir.Field, entry *document.Node, place table.Place, kind mediatype.Kind) error {
	f := op.newForm(entry, kind)
	f.chosen = true
	if whole.Type.Underlying().Kind == ir.JSON {
		whole.Type = &ir.Type{Kind: ir.Map, Elem: whole.Type}
	}
	var err error
	whole.Type, err = f.read(whole.Type)
	if err != nil {
		return err
	}
	if place == table.AsBody && op.spread(whole, entry.Get("schema"), table.InBody, f.styles) ||
		place == table.AsQuery && f.readsAsQuery(whole.Type) && op.spread(whole, entry.Get("schema"), table.InQuery, f.styles) {
		return nil
	}
	op.addArgument(whole, place, table.Style{})
	for _, key := range f.keys {
		op.addStyle(whole.Outside, key, f.styles[key])
	}
	return nil
}

// readsAsQuery reports whether query parameters would be written as these fields are. A form writes an object as JSON.
func (f *form) readsAsQuery(t *ir.Type) bool {
	return !slices.ContainsFunc(t.Underlying().Fields, func(field *ir.Field) bool {
		style := f.styles[field.Outside]
		return style.Media != "" || style.Layout == table.Usual && !style.Exploded && mayBeObject(field.Type)
	})
}

// read notes the style of each field, and returns the type with a file's record wherever it has bytes.
// The original may be shared with JSON bodies and results, so it is never changed.
func (f *form) read(t *ir.Type) (*ir.Type, error) {
	u, changed := *t.Underlying(), false
	u.Fields, u.Variants = slices.Clone(u.Fields), nil
	if t.Underlying().Kind == ir.Union {
		for _, variant := range t.Alternatives() {
			read, err := f.read(variant)
			if err != nil {
				return nil, err
			}
			u.Variants, changed = append(u.Variants, read), changed || read != variant
		}
	}
	if u.Kind == ir.Map {
		if _, found := withFiles(u.Elem, u.Elem, isBinaryString); found && f.kind == mediatype.Multipart {
			return nil, errors.New("its files have no fixed names")
		}
		for key := range f.entry.Get("encoding").Members() {
			if _, err := f.readField(key, u.Elem); err != nil {
				return nil, err
			}
		}
	}
	for i, field := range u.Fields {
		if f.typer.ReadOnly[field] {
			continue
		}
		read, err := f.readField(field.Outside, field.Type)
		if err != nil {
			return nil, err
		}
		u.Fields[i] = new(*field)
		if read != field.Type {
			u.Fields[i].Type, u.Fields[i].Default, changed = read, "", true
		}
	}
	if !changed {
		return t, nil
	}
	if strings.Contains(string(u.Limits.Schema), `"properties"`) {
		u.Limits.Schema = "" // it takes a file for a string, and would refuse every record
	}
	return &u, nil
}

func (f *form) readField(name string, t *ir.Type) (*ir.Type, error) {
	encoding := f.entry.Get("encoding").Get(name)
	style, err := fieldStyle(encoding, f.kind, t)
	if f.kind == mediatype.Multipart && err == nil {
		t, style, err = f.readPart(name, t, style)
	}
	if err != nil {
		return nil, fmt.Errorf("the field %s of its form %w", name, err)
	}
	// The arms of a choice may share a field, and have different types for it.
	if earlier := f.styles[name]; style != (table.Style{}) && earlier.Layout != table.AsFile {
		if earlier == (table.Style{}) {
			f.keys = append(f.keys, name)
		}
		f.styles[name] = style
	}
	return t, nil
}

// readPart makes a file of a part that holds bytes.
func (f *form) readPart(name string, t *ir.Type, style table.Style) (*ir.Type, table.Style, error) {
	encoding := f.entry.Get("encoding").Get(name)
	for header, node := range encoding.Get("headers").Members() {
		node, err := f.schemas.Resolve(node)
		if err != nil || node.Get("required").IsTrue() && !strings.EqualFold(header, "Content-Type") && !strings.EqualFold(header, "Content-Disposition") {
			return nil, style, fmt.Errorf("needs the header %s, and a part cannot be given one", header)
		}
		f.ignore("optional headers of a part")
	}
	media, holdsBytes := f.bytesOf(name, style)
	file := new(ir.Type)
	read, found := withFiles(t, file, holdsBytes)
	// As text, an upload would have no file name, and a model would give a path for its content.
	if !found && f.chosen && media == "" && style == (table.Style{}) && (naming.Fold(name) == "file" || naming.Fold(name) == "files") {
		read, found = withFiles(t, file, isPlainString)
		if found {
			f.note("the part %s is declared as text; it is sent as a file", name)
		}
	}
	if !found {
		return t, style, nil
	}
	record, err := f.fileType(media, true)
	if err != nil {
		return nil, style, err
	}
	*file = *record
	return read, table.Style{Layout: table.AsFile, Media: media}, nil
}

// bytesOf returns the media types of a part's files, if it names any, and a test for the types that stand for bytes.
func (f *form) bytesOf(name string, style table.Style) (string, func(*ir.Type) bool) {
	media, isEncoded := f.entry.Get("encoding").Get(name).Get("contentType").Text(), false
	for _, object := range f.objects {
		for _, schema := range f.subschemas(object.Get("properties").Get(name), nil) {
			media = cmp.Or(media, schema.Get("contentMediaType").Text())
			isEncoded = isEncoded || schema.Get("contentEncoding") != nil
		}
	}
	choices := mediatype.Choices(media)
	// From OpenAPI 3.1 on, bytes are what has no type.
	since31 := f.swagger == nil && !strings.HasPrefix(f.root.Get("openapi").Text(), "3.0")
	untyped := style.Layout == table.Usual && !isJSON(media) && (media != "" || since31)
	holdsBytes := func(t *ir.Type) bool {
		return isBinaryString(t) || t.Kind == ir.JSON && untyped ||
			t.Kind == ir.String && t.Limits.Format == "" && !isEncoded && slices.ContainsFunc(choices, isBytesMedia)
	}
	if media == mediatype.BytesType || slices.ContainsFunc(choices, func(choice string) bool { return !mediatype.Valid(choice) }) {
		return "", holdsBytes // any type
	}
	return media, holdsBytes
}

// subschemas adds to found a schema and those that describe the same value, or its items.
func (op *operation) subschemas(schema *document.Node, found []*document.Node) []*document.Node {
	if schema == nil || slices.Contains(found, schema) {
		return found
	}
	found = append(found, schema)
	target, _ := op.schemas.Resolve(schema) // the typer has reported any error
	inner := slices.Concat(schema.Get("allOf").Items(), schema.Get("anyOf").Items(), schema.Get("oneOf").Items())
	for _, other := range append(inner, target, schema.Get("items")) {
		found = op.subschemas(other, found)
	}
	return found
}

func (op *operation) holdsFiles(o offer) bool {
	t, err := op.schemas.Type(o.schema, "body")
	if err != nil {
		return false
	}
	read, err := op.newForm(o.entry, mediatype.Multipart).read(t)
	return err == nil && read != t
}
