package typer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxHops bounds the search for an annotation through references.
const maxHops = 8

// annotation returns the first such keyword of the schemas, or of what they plainly stand for.
func (d *Document) annotation(schemas []part, keyword string) *document.Node {
	for _, p := range schemas {
		for node, hops := p.node, 0; node != nil && hops < maxHops; node, hops = d.standsFor(node), hops+1 {
			if value := node.Get(keyword); value != nil {
				return value
			}
		}
	}
	return nil
}

func (d *Document) standsFor(node *document.Node) *document.Node {
	if reference(node) != nil {
		to, _ := d.refs.resolve(node) // convert reports the error
		return to.node
	}
	if all := node.Get("allOf").Items(); len(all) > 0 {
		return all[0]
	}
	return nil
}

func ownDoc(schema *document.Node) string { return strings.TrimSpace(schema.Get("description").Text()) }

// describe gathers what a model should read about a field, less what the field's type says itself.
func (d *Document) describe(doc, name string, schemas []part, t *ir.Type) string {
	said := typeDocs(t, nil)
	add := func(text string) {
		text = strings.TrimSpace(text)
		if !slices.Contains(said, text) && !strings.Contains(doc, text) {
			doc = sentence(doc, text)
		}
	}
	var gather func(node *document.Node, hops int)
	gather = func(node *document.Node, hops int) {
		if !node.IsObject() || hops > 3 || !d.spend(1) {
			return
		}
		add(d.annotation([]part{{node: node}}, "description").Text())
		gather(node.Get("items"), hops+1)
		gather(node.Get("additionalProperties"), hops+1)
		for _, arm := range slices.Concat(node.Get("anyOf").Items(), node.Get("oneOf").Items()) {
			if arm.Get("const") == nil && arm.Get("properties") == nil && reference(arm) == nil {
				gather(arm, hops+1) // the other arms have a place for their own description
			}
		}
	}
	for _, p := range schemas {
		gather(p.node, 0)
	}
	if doc == "" && len(schemas) > 0 {
		if title := schemas[0].get("title").Text(); naming.Fold(title) != naming.Fold(name) {
			doc = title
		}
	}
	examples := d.annotation(schemas, "examples").Items()
	if example := d.annotation(schemas, "example"); example != nil {
		examples = []*document.Node{example}
	}
	doc = sentence(doc, exampleText(examples))
	if d.annotation(schemas, "deprecated").IsTrue() {
		doc = sentence(doc, "Deprecated.")
	}
	return doc
}

func typeDocs(t *ir.Type, docs []string) []string {
	if t.Decl != nil {
		return append(docs, t.Decl.Doc)
	}
	if t.Elem != nil {
		return typeDocs(t.Elem, docs)
	}
	for _, variant := range t.Variants {
		docs = typeDocs(variant, docs)
	}
	return docs
}

func exampleText(examples []*document.Node) string {
	if len(examples) == 0 {
		return ""
	}
	texts := make([]string, len(examples))
	for i, example := range examples {
		texts[i] = string(example.JSON())
	}
	return "For example " + strings.Join(texts, " or ") + "."
}

// sentence adds a sentence to a description, on a line of its own.
func sentence(doc, next string) string {
	if doc == "" || next == "" {
		return cmp.Or(doc, next)
	}
	return doc + "\n" + next
}

// describeDefault moves a field's default into its description.
func describeDefault(field *ir.Field) {
	if field.Default != "" {
		field.Doc, field.Default = sentence(field.Doc, "The default is "+string(field.Default)+"."), ""
	}
}

type newDefault struct {
	field *ir.Field
	value jsonv.Value
	fill  bool
}

func (d *Document) settleDefaults() {
	// All are tried before any is set, so that none is judged by way of another.
	for i, def := range d.defaults {
		switch {
		case !def.fill:
		case !d.accepts(def.field.Type, def.value):
			d.Note("the default %s of %s does not fit its type; it is only mentioned in the description", def.value.Brief(), def.field.Outside)
			d.defaults[i].fill = false
		case strings.Contains(string(def.value), "{") && containsItself(def.field):
			d.defaults[i].fill = false // filling it in might never end
		}
	}
	for _, def := range d.defaults {
		def.field.Default = def.value // it stays optional, so that a back end is not sent its own default
		if !def.fill {
			describeDefault(def.field)
		}
	}
}

// containsItself reports whether a value of the field's type can have the field in it again.
func containsItself(field *ir.Field) (found bool) {
	naming.Walk(field.Type, map[*ir.TypeDecl]bool{}, func(t *ir.Type) { found = found || slices.Contains(t.Fields, field) })
	return found
}
