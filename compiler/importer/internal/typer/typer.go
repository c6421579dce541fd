// Package typer turns JSON Schema, drafts 4 to 2020-12 and OpenAPI's dialect, into Dendron's types.
//
// The unit of work is a conjunction: the schemas that one value must all meet, with allOf and $ref spread out.
// Each keyword is merged across the conjunction, and anyOf and oneOf are distributed over it. A conjunction is
// converted once, so meeting it again on the way down is recursion. Keywords that no type can express are kept
// as a residue, which is printed as @schema.
//
// The types have outside names only. Package naming shares the equal ones and gives them identifiers.
package typer

import (
	"errors"
	"fmt"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
)

// Limits on one schema, with its references followed.
const (
	maxSteps = 300_000
	maxDepth = 2_000
)

// ErrLimit is wrapped by the error for a schema that is too large or too deep.
var ErrLimit = errors.New("the limit")

// Typer converts the schemas of one source.
type Typer struct {
	Closed  bool // objects refuse unknown keys unless they say otherwise
	OpenAPI bool // read the schemas as OpenAPI's users mean them

	Note    func(format string, args ...any) // told what could not be carried over
	Ignored func(keyword string)             // told of each keyword that has no bearing on values

	Origins   map[*ir.TypeDecl]naming.Origin
	ReadOnly  map[*ir.Field]bool // the fields that only the server sets
	WriteOnly map[*ir.Field]bool // the fields that only a request has

	anyObject *document.Node
}

// Document converts schemas whose references lead into one document.
type Document struct {
	*Typer
	refs *resolver

	ids         map[*document.Node]int
	converted   map[string]*conversion
	tagged      map[*document.Node]*document.Node // by arm: the tag that a discriminator gives it
	literalDocs map[*ir.Type]string
	shapes      shape.Cache

	steps, depth int
	err          error

	// These wait until recursive types are whole.
	oneOfs   []oneOf
	defaults []newDefault
}

// Document starts on the schemas in root.
func (t *Typer) Document(root *document.Node) *Document {
	if t.anyObject == nil {
		t.Origins, t.ReadOnly, t.WriteOnly = map[*ir.TypeDecl]naming.Origin{}, map[*ir.Field]bool{}, map[*ir.Field]bool{}
		t.anyObject = document.ObjectOf("type", document.NewText("object"))
	}
	return &Document{
		Typer: t, refs: newResolver(root),
		ids: map[*document.Node]int{}, converted: map[string]*conversion{},
	}
}

// Params returns the record of a tool's arguments. A nil schema stands for none.
func (d *Document) Params(schema *document.Node) (*ir.Type, error) {
	if schema == nil {
		return &ir.Type{Kind: ir.Record}, nil
	}
	params := d.params(schema)
	return params, d.finish()
}

// Type returns the type of a schema. The hint is what to name it after.
func (d *Document) Type(schema *document.Node, hint string) (*ir.Type, error) {
	t := d.convert([]part{{node: schema}}, hint)
	return t, d.finish()
}

// Field returns a field of that schema, with its description and default. A doc that is given comes first.
func (d *Document) Field(name, doc string, schema *document.Node, required bool) (*ir.Field, error) {
	field := d.field(name, doc, []part{{node: schema}}, required, true)
	if d.err == nil && required && isNever(field.Type) {
		d.err = fmt.Errorf("no value meets the schema of its %s, which is required", name)
	}
	return field, d.finish()
}

// Keyword returns a keyword of a schema, or of a schema that it refers to.
func (d *Document) Keyword(schema *document.Node, name string) *document.Node {
	return d.annotation([]part{{node: schema}}, name)
}

func (d *Document) finish() error {
	if d.err == nil {
		d.settleOneOfs()
		d.settleDefaults()
	}
	err := d.err
	if err != nil {
		clear(d.converted) // some of it is half made
	}
	d.steps, d.err, d.oneOfs, d.defaults = 0, nil, nil, nil
	return err
}

// spend counts work, and reports whether to go on.
func (d *Document) spend(steps int) bool {
	d.steps += steps
	switch {
	case d.err != nil:
	case d.steps > maxSteps:
		d.err = fmt.Errorf("its schema expands past %w of %d parts", ErrLimit, maxSteps)
	case d.depth > maxDepth:
		d.err = fmt.Errorf("its schema nests past %w of %d levels", ErrLimit, maxDepth)
	}
	return d.err == nil
}
