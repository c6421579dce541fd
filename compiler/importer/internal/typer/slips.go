package typer

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file forgives the slips in an API's schemas that would leave no valid value, or not the one that is meant. Few
// APIs check requests by their own description, so such slips go unnoticed for years. Each gets a note.
//
// A contradiction between two schemas is mostly how a choice rules an arm out, so only one within a schema is a slip.

func (d *Document) isLone(parts []part) bool { return d.OpenAPI && len(parts) == 1 }

// schemasOfField is schemasOfKey, except that additionalProperties: false gives way to a property that is declared
// beside it, in an allOf or an arm. It reports false for a name that is required but that no object could have.
func (d *Document) schemasOfField(parts []part, name string, required bool) (schemas []part, wanted bool) {
	schemas = schemasOfKey(parts, name)
	refuses := func(p part) bool { return p.node.IsFalse() }
	if !d.OpenAPI || !slices.ContainsFunc(schemas, refuses) {
		return schemas, true
	}
	i := slices.IndexFunc(parts, func(p part) bool { return p.get("properties").Get(name) != nil })
	switch {
	case i < 0:
		d.Note("the property %s is required, but is not declared where no others are allowed; it is left out", name)
		return nil, false
	case parts[i].get("properties").Get(name).IsFalse():
		return schemas, true
	case !required && parts[i].done&(anyOfDone|oneOfDone) != 0:
		return schemas, true // each arm picks from the properties of the whole
	}
	d.Note("the property %s is declared, but additionalProperties: false beside it would refuse it; it is accepted", name)
	return slices.DeleteFunc(schemas, refuses), true
}

// noteImpossible names a value that can never be given, unless the schema says just that.
func (d *Document) noteImpossible(what string, schemas []part) {
	if d.OpenAPI && d.err == nil && !slices.ContainsFunc(schemas, func(p part) bool { return p.node.IsFalse() }) {
		d.Note("%s cannot be given, since no value meets its schema", what)
	}
}

// forgivesRange reports whether to do without a pair of bounds that nothing lies between.
func (d *Document) forgivesRange(parts []part, least, most string) bool {
	if d.isLone(parts) {
		d.Note("no value lies between a %s and its %s; both are left out", least, most)
	}
	return d.isLone(parts)
}

// patternOf reads a pattern that was written as a JavaScript literal. With its slashes, an anchor could never match.
func (d *Document) patternOf(p part) string {
	source := p.get("pattern").Text()
	end := strings.LastIndex(source, "/")
	if !d.OpenAPI || end < 2 || source[0] != '/' || strings.Trim(source[end+1:], "gimsuy") != "" || source[1] != '^' && source[end-1] != '$' {
		return source
	}
	if strings.ContainsAny(source[end+1:], "ims") {
		d.Note("the pattern %s has slashes and flags; it is not checked", source)
		return ""
	}
	d.Note("the pattern %s is read without its slashes", source)
	return source[1:end]
}

// refusesExample reports whether a pattern is at odds with the example beside it. Many are written for another engine,
// or are never run, and a model follows the example.
func (d *Document) refusesExample(p part, source string) bool {
	example := p.get("example")
	if listed := p.get("examples").Items(); len(listed) > 0 {
		example = listed[0]
	}
	if !d.OpenAPI || !example.Is(jsonv.StringKind) {
		return false
	}
	t := &ir.Type{Kind: ir.String}
	if pattern.Valid(source) == nil {
		t.Limits.Pattern = source
	} else {
		var rest residue
		rest.add("pattern", document.NewText(source))
		t = d.withResidue(t, rest)
	}
	if d.accepts(t, example.JSON()) {
		return false
	}
	d.Note("the pattern %s refuses its own example %s; it is not checked", source, example.JSON().Brief())
	return true
}

// retyped spells each listed value as the type beside it, where "1" stands for 1 or the other way round.
func (d *Document) retyped(values []jsonv.Value, allowed kinds) []jsonv.Value {
	values = slices.Clone(values)
	for i, value := range values {
		if kindsOfValue(value)&(allowed|nulls) != 0 {
			continue
		}
		meant := jsonv.Text(string(value))
		if value.Kind() == jsonv.StringKind {
			meant, _ = jsonv.Parse([]byte(value.Text())) // other text stays as it is
		}
		if meant != "" && kindsOfValue(meant)&allowed&(texts|numbers|booleans) != 0 && literal(meant) != nil {
			d.Note("the listed value %s is not of its type; it is read as %s", value.Brief(), meant.Brief())
			values[i] = meant
		}
	}
	return values
}

func kindsOfValue(value jsonv.Value) kinds {
	return [...]kinds{
		jsonv.NullKind: nulls, jsonv.BoolKind: booleans, jsonv.NumberKind: numbers,
		jsonv.StringKind: texts, jsonv.ListKind: lists, jsonv.ObjectKind: objects,
	}[value.Kind()]
}

// withoutEnum is the type of a lone schema none of whose listed values meets the rest of it.
func (d *Document) withoutEnum(p part, values []jsonv.Value, hint string) *ir.Type {
	if p.kinds()&^nulls == lists && len(values) > 0 && p.get("enum") != nil {
		d.Note("the values that are listed for the array %s are read as those of its items", hint)
		items := document.ObjectOf("items", document.ObjectOf("enum", p.get("enum")))
		return d.ofKinds([]part{p, {node: items}}, hint)
	}
	var fitting []*ir.Type
	for _, value := range values {
		if kindsOfValue(value)&p.kinds() != 0 {
			fitting = append(fitting, literal(value))
		}
	}
	if len(fitting) > 0 {
		d.Note("no value that is listed for %s meets its other limits; those are left out", hint)
		return d.union(fitting, hint)
	}
	d.Note("no value that is listed for %s is of its type; the list is left out", hint)
	return d.ofKinds([]part{p}, hint)
}

// hasUselessArm reports whether the values of one arm of a oneOf would all, or nearly all, meet another too.
// No author means to forbid an arm that they wrote.
func hasUselessArm(arms []*ir.Type) bool {
	seen := map[string]bool{}
	var once, twice kinds // that one arm, or more than one, takes whatever they hold
	taken, held := make([]kinds, len(arms)), make([]kinds, len(arms))
	for i, arm := range arms {
		if seen[identity(arm)] {
			return true
		}
		seen[identity(arm)] = true
		for _, t := range alternatives(arm, nil) {
			held[i] |= kindsOfType(t)
			if takesAllOfItsKind(t) {
				taken[i] |= kindsOfType(t)
			}
		}
		once, twice = once|taken[i], twice|once&taken[i]
	}
	for i := range arms {
		if byOthers := twice | once&^taken[i]; held[i]&^byOthers == 0 {
			return true
		}
	}
	return false
}

// takesAllOfItsKind passes over a format, which @schema does not check, and the optional fields of an open record.
func takesAllOfItsKind(t *ir.Type) bool {
	if t.Limits != (ir.Limits{Format: t.Limits.Format, FormatIsHint: t.Limits.FormatIsHint}) {
		return false
	}
	switch t.Kind {
	case ir.Record:
		return t.Open && !slices.ContainsFunc(t.Fields, (*ir.Field).Required)
	case ir.List, ir.Map:
		return isAny(t.Elem)
	}
	return t.Kind == ir.JSON || t.Kind == ir.String || t.Kind == ir.Float || t.Kind == ir.Bool
}
