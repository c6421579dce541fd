package decls

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// constraint is an attribute that stands on a type.
type constraint attribute

func (s *Scope) constraints(attrs []*grammar.Attr) []constraint {
	return lists.Map(s.attributes(attrs), func(attr attribute) constraint { return constraint(attr) })
}

func (c constraint) appliesTo(kind ir.Kind) bool {
	switch c.Name.Text {
	case "min", "max", "above", "below":
		return kind == ir.Int || kind == ir.Float
	case "min_len", "max_len":
		return kind == ir.String || kind == ir.List || kind == ir.Map
	case "pattern", "format", "format_hint":
		return kind == ir.String
	case "open", "extensible":
		return kind == ir.Record
	}
	return false
}

// mustConstrain is constrain that reports what does not apply.
func (s *Scope) mustConstrain(t *ir.Type, constraints []constraint) *ir.Type {
	constrained, unused := s.constrain(t, constraints)
	for _, c := range unused {
		on := t.Kind.String()
		if t.Kind != ir.Record {
			on = t.String()
		}
		d := s.misplaced(attribute(c), on)
		name := c.Name.Text
		switch {
		case t.Kind == ir.List && c.appliesTo(t.Elem.Kind):
			d.Helpf("to constrain the items, write [](%s %s)", t.Elem, c.Span.Text())
		case t.Kind == ir.Map && c.appliesTo(t.Elem.Kind):
			d.Helpf("to constrain the values, write map[string](%s %s)", t.Elem, c.Span.Text())
		case (name == "min" || name == "max") && (t.Kind == ir.String || t.Kind == ir.List || t.Kind == ir.Map):
			d.Replace(name, name+"_len")
		}
	}
	return constrained
}

// constrain returns t with the constraints, and those that apply to no part of it.
func (s *Scope) constrain(t *ir.Type, constraints []constraint) (_ *ir.Type, unused []constraint) {
	for _, c := range constraints {
		if c.Name.Text == "schema" {
			t = withSchema(t, c.value)
		} else if constrained := s.pushDown(t, c); constrained != nil {
			t = constrained
		} else {
			unused = append(unused, c)
		}
	}
	return t, unused
}

// pushDown puts a constraint on each variant that it applies to, in copies of the named types on the way.
// It returns nil if there is none.
func (s *Scope) pushDown(t *ir.Type, c constraint) *ir.Type {
	switch t.Kind {
	case ir.Invalid:
		return t
	case ir.Named:
		if t.Decl.Type == nil {
			s.define(s.types.byName[t.Decl.Name].value)
		}
		if t.Decl.Type == nil {
			s.diags.Errorf(diag.MisplacedAttribute, c.Span, "@%s cannot constrain %s within its own definition", c.Name.Text, t.Decl.Name).
				Helpf("put it on the declaration of %s, or say it with @schema", t.Decl.Name)
			return t
		}
		if constrained := s.pushDown(t.Decl.Type, c); constrained != nil {
			return withSchema(constrained, t.Limits.Schema)
		}
	case ir.Union:
		variants, applied := slices.Clone(t.Variants), false
		for i, variant := range variants {
			if constrained := s.pushDown(variant, c); constrained != nil {
				variants[i], applied = constrained, true
			}
		}
		if applied {
			return withSchema(unionOf(variants), t.Limits.Schema)
		}
	default:
		if c.appliesTo(t.Kind) {
			return s.tighten(*t, c)
		}
	}
	return nil
}

// tighten adds a constraint to those that t already has.
func (s *Scope) tighten(t ir.Type, c constraint) *ir.Type {
	limits := &t.Limits
	bound := func(have *jsonv.Value, direction int) {
		if *have == "" || jsonv.CompareNumbers(c.value, *have) == direction {
			*have = c.value
		}
	}
	switch c.Name.Text {
	case "min":
		bound(&limits.Min, +1)
	case "above":
		bound(&limits.Above, +1)
	case "max":
		bound(&limits.Max, -1)
	case "below":
		bound(&limits.Below, -1)
	case "min_len":
		limits.MinLen = max(limits.MinLen, int(c.value.Int()))
	case "max_len":
		if length := int(c.value.Int()); !limits.HasMaxLen || length < limits.MaxLen {
			limits.MaxLen, limits.HasMaxLen = length, true
		}
	case "pattern":
		if limits.Pattern != "" && limits.Pattern != c.value.Text() {
			return withSchema(&t, rawjson.Object("pattern", c.value))
		}
		limits.Pattern = c.value.Text()
	case "format", "format_hint":
		if limits.Format != "" && limits.Format != c.value.Text() {
			s.diags.Errorf(diag.BadAttribute, c.Span, "the type already has the format %q", limits.Format)
		}
		limits.FormatIsHint = c.Name.Text == "format_hint" && (limits.Format == "" || limits.FormatIsHint)
		limits.Format = c.value.Text()
	case "open":
		t.Open = true
	case "extensible":
		t.Open, t.Extensible = true, true
	}
	if !satisfiable(&t) {
		s.diags.Errorf(diag.EmptyType, c.Span, "the bounds contradict each other, so no value fits %s", &t)
		return invalid
	}
	return &t
}

func satisfiable(t *ir.Type) bool {
	l := t.Limits
	if l.HasMaxLen && l.MinLen > l.MaxLen {
		return false
	}
	room := func(low, high jsonv.Value, lowOpen, highOpen bool) bool {
		if low == "" || high == "" {
			return true
		}
		if order := jsonv.CompareNumbers(low, high); order > 0 || order == 0 && (lowOpen || highOpen) {
			return false
		}
		from, to := low.Float(), high.Float()
		if t.Kind == ir.Float && from == to {
			return !lowOpen && !highOpen // every number between them rounds onto both
		}
		if t.Kind != ir.Int || max(math.Abs(from), math.Abs(to)) >= 1<<53 {
			return true
		}
		first := math.Ceil(from)
		if lowOpen && first == from {
			first++
		}
		return first < to || first == to && !highOpen
	}
	return room(l.Min, l.Max, false, false) && room(l.Min, l.Below, false, true) &&
		room(l.Above, l.Max, true, false) && room(l.Above, l.Below, true, true)
}

// withSchema returns a type whose values must meet schema as well, if there is one.
func withSchema(t *ir.Type, schema jsonv.Value) *ir.Type {
	if schema == "" || schema == t.Limits.Schema || t.Kind == ir.Invalid {
		return t
	}
	both := *t
	both.Limits.Schema = schema
	if t.Limits.Schema != "" {
		both.Limits.Schema = rawjson.Object("allOf", jsonv.List(embeddable(t.Limits.Schema), embeddable(schema)))
	}
	return &both
}

// embeddable gives a schema an $id if it needs one, so that inside another its references still start from itself.
func embeddable(schema jsonv.Value) jsonv.Value {
	if !strings.Contains(string(schema), `"$ref"`) || schema.Field("$id") != "" {
		return schema
	}
	sum := sha256.Sum256([]byte(schema))
	return rawjson.Concat(rawjson.Object("$id", jsonv.Text(fmt.Sprintf("urn:dendron:%x", sum[:8]))), schema)
}
