package typer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxOverlapText is the longest oneOf of an OpenAPI document that is repeated in @schema. The schemas of a large
// API all refer to each other, and each such @schema would hold a copy of them all.
const maxOverlapText = 2_000

// nextChoice finds an anyOf or a oneOf to distribute the other parts over.
func nextChoice(parts []part) (index int, keyword string) {
	for i, p := range parts {
		for _, keyword := range [...]string{"oneOf", "anyOf"} {
			if arms := p.get(keyword).Items(); len(arms) > 0 && !aboutPresence(arms) {
				return i, keyword
			}
		}
	}
	return 0, ""
}

// aboutPresence reports whether arms only say which keys must be there. One record with a rule reads better
// than a copy of the record for each arm.
func aboutPresence(arms []*document.Node) bool {
	return len(arms) > 1 && !slices.ContainsFunc(arms, func(node *document.Node) bool {
		arm := part{node: node}
		return arm.constraints() != 1 || arm.get("required") == nil || arm.get("allOf") != nil || reference(node) != nil
	})
}

// oneOf is a union whose arms may overlap.
type oneOf struct {
	decl *ir.TypeDecl
	arms []*ir.Type
	part part
}

func (d *Document) choice(parts []part, i int, keyword, hint string) *ir.Type {
	holder := parts[i]
	rest := slices.Clone(parts)
	if keyword == "oneOf" {
		rest[i].done |= oneOfDone
	} else {
		rest[i].done |= anyOfDone
	}
	rest = slices.DeleteFunc(rest, func(p part) bool { return p.constraints() == 0 })
	var arms []*ir.Type
	for _, node := range holder.get(keyword).Items() {
		if arm := d.arm(rest, holder, node, hint); !isNever(arm) {
			arms = append(arms, arm)
		}
	}
	t := d.union(arms, hint)
	if keyword == "anyOf" || d.err != nil || d.allDisjoint(arms) {
		return t
	}
	// The copy can take a residue, once it is known that the arms of a recursive type do overlap.
	whole := *t
	t = d.declare(&whole, naming.Origin{Hint: hint})
	d.oneOfs = append(d.oneOfs, oneOf{t.Decl, arms, holder})
	return t
}

func (d *Document) arm(rest []part, holder part, node *document.Node, hint string) *ir.Type {
	parts := append(slices.Clip(rest), part{node: node})
	name := node.Get("title").Text()
	if reference(node) != nil {
		to, _ := d.refs.resolve(node) // convert reports the error
		name = cmp.Or(to.name, name)
	}
	if tag := d.discriminatorTag(holder, node, name); tag != nil {
		parts = append(parts, part{node: tag})
	}
	known := len(d.converted)
	t := d.convert(parts, cmp.Or(name, hint))
	switch doc := ownDoc(node); {
	case t.Kind == ir.Literal && doc != "":
		t = &ir.Type{Kind: ir.Literal, Value: t.Value}
		if d.literalDocs == nil {
			d.literalDocs = map[*ir.Type]string{}
		}
		d.literalDocs[t] = doc
	case t.Kind == ir.Named && t.Decl.Type != nil && len(d.converted) > known && !d.Origins[t.Decl].Given:
		t.Decl.Doc = cmp.Or(t.Decl.Doc, doc)
		if tag := tagOf(t.Decl.Type); name == "" && tag != "" {
			d.Origins[t.Decl] = naming.Origin{Hint: tag + " " + hint}
		}
	}
	return t
}

// tagOf returns what tells a record from the other arms: a constant, or else its only required field.
func tagOf(t *ir.Type) string {
	var required []string
	for _, field := range t.Fields {
		if field.Type.Kind == ir.Literal && field.Type.Value.Kind() == jsonv.StringKind {
			return field.Type.Value.Text()
		}
		if !field.Optional {
			required = append(required, field.Outside)
		}
	}
	if len(required) == 1 {
		return required[0]
	}
	return ""
}

// discriminatorTag returns a schema for the tag that OpenAPI's discriminator gives an arm, unless the arm states and requires it.
func (d *Document) discriminatorTag(holder part, arm *document.Node, name string) *document.Node {
	discriminator := holder.get("discriminator")
	property := discriminator.Get("propertyName").Text()
	if !d.OpenAPI || property == "" || name == "" || reference(arm) == nil {
		return nil
	}
	if tag, ok := d.tagged[arm]; ok {
		return tag
	}
	var values []*document.Node
	for value, to := range discriminator.Get("mapping").Members() {
		if d.mapsTo(to, arm, name) {
			values = append(values, document.NewText(value))
		}
	}
	parts := d.flatten([]part{{node: arm}}).parts
	stated, listed := allowedValues(d.flatten(schemasOfKey(parts, property)).parts)
	requiresTag := func(p part) bool {
		return slices.ContainsFunc(p.get("required").Items(), func(key *document.Node) bool { return key.Text() == property })
	}
	tag := document.ObjectOf("required", document.NewList(document.NewText(property)))
	switch {
	case d.mapsTo(discriminator.Get("defaultMapping"), arm, name): // that arm is for any other tag, and for none
		tag = nil
	case !listed || len(stated) > 1 && len(values) > 0:
		if len(values) == 0 {
			values = append(values, document.NewText(name))
		}
		tag.Set("properties", document.ObjectOf(property, document.ObjectOf("enum", document.NewList(values...))))
	case slices.ContainsFunc(parts, requiresTag): // a default would not do, since defaults are not sent
		tag = nil
	}
	if d.tagged == nil {
		d.tagged = map[*document.Node]*document.Node{}
	}
	d.tagged[arm] = tag
	return tag
}

// mapsTo reports whether an entry of a discriminator, which is a name or a reference, stands for an arm.
func (d *Document) mapsTo(entry, arm *document.Node, name string) bool {
	text := entry.Text()
	if text == reference(arm).Text() || text == name {
		return true
	}
	if !strings.ContainsAny(text, "#/.") || path.Base(text) != path.Base(reference(arm).Text()) {
		return false
	}
	mapped, err := d.refs.find(arm, text)
	own, _ := d.refs.resolve(arm) // convert reports the error
	return err == nil && mapped.node == own.node
}

func (d *Document) settleOneOfs() {
	for _, choice := range d.oneOfs {
		if d.allDisjoint(choice.arms) {
			continue
		}
		var rest residue
		rest.take(choice.part, "oneOf")
		if t := d.withResidue(choice.decl.Type, rest); !d.OpenAPI || len(t.Limits.Schema) <= maxOverlapText && !hasUselessArm(choice.arms) {
			choice.decl.Type = t
		} else {
			d.Note("the arms of the oneOf in %s overlap; a value that meets several is accepted", d.Origins[choice.decl].Hint)
		}
	}
}

// union joins types. Several strings become an enum, and null goes last.
func (d *Document) union(types []*ir.Type, hint string) *ir.Type {
	if len(types) == 1 {
		return types[0]
	}
	variants := d.distinct(types)
	enum := &ir.Type{Kind: ir.Enum}
	for _, v := range variants {
		if isAny(v) {
			return v
		}
		if isTextLiteral(v) {
			enum.Members = append(enum.Members, &ir.Member{Outside: v.Value.Text(), Doc: d.literalDocs[v]})
		}
	}
	switch {
	case len(variants) == 0:
		return never()
	case len(variants) == 1:
		return variants[0]
	case len(enum.Members) == len(variants):
		return enum
	case len(enum.Members) > 1:
		variants = slices.Insert(slices.DeleteFunc(variants, isTextLiteral), 0, enum)
	}
	for i, v := range variants {
		if v.Kind == ir.Record || v.Kind == ir.Enum || v.Kind == ir.Union {
			variants[i] = d.declare(v, naming.Origin{Hint: hint})
		}
	}
	if i := slices.IndexFunc(variants, func(v *ir.Type) bool { return v.Kind == ir.Null }); i >= 0 {
		null := variants[i]
		variants = append(slices.Delete(variants, i, i+1), null)
	}
	return &ir.Type{Kind: ir.Union, Variants: variants}
}

func isTextLiteral(t *ir.Type) bool {
	return t.Kind == ir.Literal && t.Value.Kind() == jsonv.StringKind && t.Limits.Schema == ""
}

// distinct spreads inner unions, and drops the variants that repeat or have no values.
func (d *Document) distinct(types []*ir.Type) (variants []*ir.Type) {
	seen := map[string]bool{}
	var add func([]*ir.Type)
	add = func(types []*ir.Type) {
		for _, t := range types {
			if t.Kind == ir.Union && t.Limits.Schema == "" {
				add(t.Variants)
			} else if key := identity(t); !isNever(t) && !seen[key] {
				seen[key], variants = true, append(variants, t)
			}
		}
	}
	add(types)
	d.spend(len(variants) / 16)
	return variants
}

// identity is equal for types that are written alike and name the same declarations.
func identity(t *ir.Type) string {
	switch t.Kind {
	case ir.Literal:
		return string(t.Value + t.Limits.Schema)
	case ir.Record, ir.Enum, ir.Union:
		return fmt.Sprintf("%p", t)
	case ir.List, ir.Map:
		return fmt.Sprintf("%d %#v %s", t.Kind, t.Limits, identity(t.Elem))
	}
	if t.Limits == (ir.Limits{}) { // which are slow to print
		return fmt.Sprintf("%d %p", t.Kind, t.Decl)
	}
	return fmt.Sprintf("%d %p %#v", t.Kind, t.Decl, t.Limits)
}
