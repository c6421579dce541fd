package typer

import (
	"errors"
	"slices"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// object gives a record, or a map where no key is named.
func (d *Document) object(parts []part, hint string) *ir.Type {
	names, _ := d.fieldNames(parts)
	if len(names) > 0 {
		return d.record(parts, nil)
	}
	var values []part
	var rest residue
	for _, p := range parts {
		if p.get("patternProperties").Len() > 0 {
			rest.take(p, "patternProperties", "additionalProperties")
		} else if extra := extraKeys(p); extra != nil {
			values = append(values, part{node: extra})
		}
		rest.takeKeyRules(p)
	}
	t := &ir.Type{Kind: ir.Map, Elem: d.convert(values, naming.Singular(hint))}
	if isNever(t.Elem) {
		return d.record(parts, nil)
	}
	if !d.lengths(&t.Limits, parts, "minProperties", "maxProperties") {
		return never()
	}
	return d.withResidue(t, rest)
}

// extraKeys returns the schema for the keys that a part does not name.
func extraKeys(p part) *document.Node {
	if extra := p.get("additionalProperties"); extra != nil || appliesInPlace(p) {
		return extra
	}
	return p.get("unevaluatedProperties")
}

// appliesInPlace reports whether other schemas share in deciding which keys count as evaluated.
func appliesInPlace(p part) bool {
	return reference(p.node) != nil || slices.ContainsFunc(
		[]string{"allOf", "anyOf", "oneOf", "if", "dependentSchemas", "dependencies", "patternProperties"},
		func(keyword string) bool { return p.node.Get(keyword) != nil })
}

func (d *Document) fieldNames(parts []part) (names []string, required map[string]bool) {
	required = map[string]bool{}
	note := func(name string, must bool) {
		was, seen := required[name]
		if !seen {
			names = append(names, name)
		}
		required[name] = was || must
	}
	for _, p := range parts {
		for name, schema := range p.get("properties").Members() {
			note(name, schema.Get("required").IsTrue()) // as in draft 3, which people still write
		}
	}
	for _, p := range parts {
		for _, name := range p.get("required").Items() {
			note(name.Text(), true)
		}
	}
	d.spend(len(names) * len(parts) / 16)
	return names, required
}

// record adds its own residue to rest.
func (d *Document) record(parts []part, rest residue) *ir.Type {
	t := &ir.Type{Kind: ir.Record, Open: true}
	silent := true
	for _, p := range parts {
		extra := extraKeys(p)
		patterned := p.get("patternProperties").Len() > 0
		silent = silent && extra == nil && !patterned
		switch {
		case patterned || extra.IsObject() && len(d.flatten([]part{{node: extra}}).parts) > 0:
			rest.takeExtraKeys(p, extra)
		case extra.IsFalse():
			t.Open = false
		case extra != nil:
			t.Extensible = true
		}
		rest.takeKeyRules(p)
		rest.take(p, "minProperties", "maxProperties")
	}
	t.Open = t.Open && (!silent || !d.Closed)
	t.Extensible = t.Extensible && t.Open

	// A default that is filled in could break a rule about which keys go together.
	fillDefaults := len(rest) == 0 && len(logicResidue(parts)) == 0
	names, required := d.fieldNames(parts)
	for _, name := range names {
		schemas, wanted := d.schemasOfField(parts, name, required[name])
		if !wanted {
			continue
		}
		field := d.field(name, "", schemas, required[name], fillDefaults)
		switch {
		case d.err != nil || isNever(field.Type) && !field.Optional:
			return never()
		case !isNever(field.Type) || t.Open:
			t.Fields = append(t.Fields, field)
		}
	}
	return d.withResidue(t, rest)
}

func schemasOfKey(parts []part, name string) (schemas []part) {
	for _, p := range parts {
		if own := p.get("properties").Get(name); own != nil {
			schemas = append(schemas, part{node: own})
		} else if extra := extraKeys(p); extra != nil && p.get("patternProperties").Len() == 0 {
			schemas = append(schemas, part{node: extra})
		}
	}
	return schemas
}

func (d *Document) field(name, doc string, schemas []part, required, fillDefault bool) *ir.Field {
	field := &ir.Field{Outside: name, Type: d.convert(schemas, name), Optional: !required}
	field.Doc = d.describe(doc, name, schemas, field.Type)
	readOnly := d.annotation(schemas, "readOnly").IsTrue()
	if d.OpenAPI && readOnly {
		// Requests and responses share the type, and a request leaves this out.
		field.Optional, fillDefault = true, false
	}
	if d.OpenAPI && d.annotation(schemas, "writeOnly").IsTrue() {
		d.WriteOnly[field], fillDefault = true, false
	}
	if isNever(field.Type) && field.Optional {
		d.noteImpossible(name, schemas)
	}
	if readOnly {
		field.Doc = sentence(field.Doc, "Set by the server.")
		d.ReadOnly[field] = true
	}
	// A default of null says no more than that the field is optional.
	if value := d.annotation(schemas, "default"); value.Given() {
		d.defaults = append(d.defaults, newDefault{field, canonical(value), fillDefault && !required})
	}
	return field
}

// params gives one record even for a choice among records, since providers take nothing else at the root.
func (d *Document) params(schema *document.Node) *ir.Type {
	parts := d.flatten([]part{{node: d.anyObject}, {node: schema}}).parts
	rest := logicResidue(parts)
	_, choice := nextChoice(parts)
	if choice != "" {
		for _, p := range parts {
			rest.take(p, "anyOf", "oneOf")
		}
	}
	for _, p := range parts {
		rest.take(p, "enum", "const")
	}
	t := d.record(parts, rest)
	if choice != "" && !isNever(t) {
		d.mergeArms(t, d.convert(parts, "arguments"))
	}
	if d.err == nil && (isNever(t) || kindsOf(parts)&objects == 0) {
		d.err = errors.New("no object meets its input schema")
	}
	return t
}

// mergeArms shows the fields that only the arms of a choice have. The record's residue holds the choice itself.
func (d *Document) mergeArms(t, choice *ir.Type) {
	arms := alternatives(choice, nil)
	if len(arms) == 0 || d.err != nil {
		return
	}
	shared := map[string]*ir.Field{}
	for _, field := range t.Fields {
		shared[field.Outside] = field
	}
	types, required, open := map[string][]*ir.Type{}, map[string]int{}, false
	for _, arm := range arms {
		open = open || arm.Kind != ir.Record || arm.Open
		for _, field := range arm.Fields {
			if shared[field.Outside] == nil && types[field.Outside] == nil {
				t.Fields = append(t.Fields, &ir.Field{Outside: field.Outside, Doc: field.Doc})
			}
			types[field.Outside] = append(types[field.Outside], field.Type)
			if !field.Optional {
				required[field.Outside]++
			}
		}
	}
	t.Open = open
	for _, field := range t.Fields {
		if field.Type == nil || isAny(field.Type) && required[field.Outside] == len(arms) {
			field.Type = d.complete(d.union(types[field.Outside], field.Outside), nil, naming.Origin{Hint: field.Outside}, nil)
			field.Optional = required[field.Outside] < len(arms)
		}
	}
}

// takeKeyRules keeps the rules about keys that neither a record nor a map can state.
func (r *residue) takeKeyRules(p part) {
	r.take(p, "dependencies", "dependentRequired", "dependentSchemas")
	names := part{node: p.get("propertyNames")}
	trivial := names.constraints() == 0 || names.constraints() == 1 && names.get("type").Text() == "string"
	if !trivial || reference(names.node) != nil || names.get("allOf") != nil {
		r.take(p, "propertyNames")
	}
}

// takeExtraKeys lists the named keys too, so that the rule for the others passes them over.
func (r *residue) takeExtraKeys(p part, extra *document.Node) {
	group := document.NewObject()
	if extra != nil && p.get("properties").Len() > 0 {
		named := document.NewObject()
		for name := range p.get("properties").Members() {
			named.Set(name, document.NewObject())
		}
		group.Set("properties", named)
	}
	if patterns := p.get("patternProperties"); patterns.IsObject() {
		group.Set("patternProperties", patterns)
	}
	if extra != nil {
		group.Set("additionalProperties", extra)
	}
	*r = append(*r, group)
}
