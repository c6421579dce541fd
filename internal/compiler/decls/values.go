package decls

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Literal returns a value as JSON, or reports why it is none. A bare name in it stands for a member of the enum that
// hint has in that place. Hint may be nil, and the value is not checked against it.
func (s *Scope) Literal(v *grammar.Value, hint *ir.Type) (value jsonv.Value, ok bool) {
	before := len(*s.diags)
	value = s.literal(v, variantsOf(hint))
	return value, value != "" && len(*s.diags) == before
}

// literal takes as hints every type, but names and unions, that the value may be meant for.
func (s *Scope) literal(v *grammar.Value, hints []*ir.Type) jsonv.Value {
	switch {
	case v.String != nil:
		s.noteMember(v.String, hints)
		return jsonv.Text(v.String.Text)
	case v.Number != "":
		if _, err := strconv.ParseFloat(v.Number, 64); err != nil {
			s.diags.Errorf(diag.BadLiteral, v.Span, "the number is too large")
		}
		return jsonv.Value(v.Number)
	case v.List != nil:
		hints = hintsInside(hints, ir.List, "")
		items := lists.Map(v.List.Items, func(item *grammar.Value) jsonv.Value { return s.literal(item, hints) })
		return jsonv.List(items...)
	case v.Object != nil:
		return s.object(v.Object.Members, hints)
	case v.Word == "true" || v.Word == "false" || v.Word == "null":
		return jsonv.Value(v.Word)
	}
	return s.member(v, hints)
}

func (s *Scope) object(syntax []*grammar.Member, hints []*ir.Type) jsonv.Value {
	members := make([]jsonv.Member, len(syntax))
	seen := map[string]grammar.Span{}
	for i, m := range syntax {
		key := outsideKey(hints, m.Key.Text)
		s.noteField(m.Key.Span, hints)
		if first, twice := seen[key]; twice {
			s.diags.Errorf(diag.BadLiteral, m.Key.Span, "the key %q is given twice", key).Notef(first, "first given here")
		}
		seen[key] = m.Key.Span
		members[i] = jsonv.Member{Key: key, Value: s.literal(m.Value, hintsInside(hints, ir.Map, key))}
	}
	return jsonv.Object(members...)
}

func (s *Scope) member(v *grammar.Value, hints []*ir.Type) jsonv.Value {
	var names []string
	for _, hint := range hints {
		if hint.Kind == ir.Invalid {
			return ""
		}
		for _, member := range hint.Members {
			if member.Name == v.Word {
				s.Package.Uses.Add(v.Span, member.Span, hint)
				return jsonv.Text(member.Outside)
			}
			names = append(names, member.Name)
		}
	}
	if len(names) > 0 {
		s.diags.Errorf(diag.BadLiteral, v.Span, "the enum has no member %s", v.Word).Suggest(v.Word, slices.Values(names))
		return ""
	}
	d := s.diags.Errorf(diag.BadLiteral, v.Span, "%s is not a value", v.Word).Helpf("a string needs quotes: %q", v.Word)
	if v.Word == "None" || v.Word == "nil" {
		d.Replace(v.Word, "null")
	}
	d.Suggest(v.Word, slices.Values([]string{"true", "false", "null"}))
	return ""
}

func variantsOf(t *ir.Type) (variants []*ir.Type) {
	if t == nil {
		return nil
	}
	t = t.Underlying()
	if t.Kind != ir.Union {
		return []*ir.Type{t}
	}
	return lists.FlatMap(t.Variants, variantsOf)
}

// hintsInside returns the hints for a list's items or, if container is ir.Map, for an object's member.
func hintsInside(hints []*ir.Type, container ir.Kind, key string) (inside []*ir.Type) {
	seen := map[*ir.Type]bool{}
	add := func(t *ir.Type) {
		for _, variant := range variantsOf(t) {
			if !seen[variant] {
				seen[variant] = true
				inside = append(inside, variant)
			}
		}
	}
	for _, hint := range hints {
		switch hint.Kind {
		case ir.Invalid:
			add(hint)
		case container:
			add(hint.Elem)
		}
	}
	for _, field := range fieldsOf(hints) {
		if container == ir.Map && field.Outside == key {
			add(field.Type)
		}
	}
	return inside
}

// outsideKey lets an object name a field as the source does. An outside name comes first.
func outsideKey(hints []*ir.Type, key string) string {
	outside := key
	for _, field := range fieldsOf(hints) {
		if field.Outside == key {
			return key
		}
		if field.Name == key {
			outside = field.Outside
		}
	}
	return outside
}

func fieldsOf(types []*ir.Type) []*ir.Field {
	return lists.FlatMap(types, func(t *ir.Type) []*ir.Field { return t.Fields })
}

type fieldDefault struct {
	field   *ir.Field
	syntax  *grammar.Value
	written jsonv.Value
}

// The limits on defaults that take on other defaults. One that contains itself ends at one of them.
const (
	maxDefaultLevels  = 32
	maxDefaultGrowth  = 1 << 20  // bytes added to one default
	maxDefaultsGrowth = 64 << 20 // and to all that are checked together
)

// checkDefaults checks the defaults met so far. One that holds a record takes on that record's own defaults, which
// may do likewise, so those are filled in again until none changes.
func (s *Scope) checkDefaults() {
	pending := slices.DeleteFunc(s.defaults, func(d *fieldDefault) bool {
		var ok bool
		d.written, ok = s.Literal(d.syntax, d.field.Type)
		if ok {
			d.field.Default = d.written
		} else {
			d.drop()
		}
		return !ok
	})
	s.defaults = nil

	for level := 1; len(pending) > 0; level++ {
		pending = s.fillDefaults(pending, level)
	}
}

// fillDefaults fills in one more level of each default. It returns those to go over again, or none once all are settled.
func (s *Scope) fillDefaults(defaults []*fieldDefault, level int) (nested []*fieldDefault) {
	// The tables are all made before any default changes, so that the order of declarations does not matter.
	var shapes shape.Cache
	types := lists.Map(defaults, func(d *fieldDefault) *table.Type { return shapes.Of(d.field.Type) })
	changed, totalGrowth := false, 0
	for i, d := range defaults {
		filled, err := check.Value(types[i], d.written)
		growth := len(filled) - len(d.written)
		if isTooLarge(err) {
			growth = check.MaxResultSize
		} else if err != nil {
			if level == 1 { // later, the cause is another default, which has been reported
				s.badDefault(d, err)
				changed = true
			}
			continue
		}
		totalGrowth += max(growth, 0)
		differs := filled != d.field.Default
		changed = changed || differs
		switch {
		case growth > maxDefaultGrowth:
			s.endlessDefault(d, fmt.Sprintf("adds more than %d MiB", maxDefaultGrowth>>20))
		case totalGrowth > maxDefaultsGrowth:
			s.endlessDefault(d, fmt.Sprintf("takes what the package's defaults add past %d MiB", maxDefaultsGrowth>>20))
		case differs && level > maxDefaultLevels:
			s.endlessDefault(d, fmt.Sprintf("takes more than %d levels", maxDefaultLevels))
		default:
			d.field.Default = filled
			if filled.Kind() == jsonv.ObjectKind || filled.Kind() == jsonv.ListKind && filled != "[]" {
				nested = append(nested, d)
			}
		}
		if totalGrowth > maxDefaultsGrowth {
			return nil
		}
	}
	if !changed {
		return nil
	}
	return nested
}

func isTooLarge(err error) bool {
	refusal, ok := errors.AsType[*check.Error](err)
	return ok && refusal.Problems[0].Rule == "size"
}

func (s *Scope) endlessDefault(d *fieldDefault, pastLimit string) {
	s.diags.Errorf(diag.BadDefault, d.syntax.Span, "filling in the default of %s never ends, or %s", d.field.Name, pastLimit).
		Helpf("it leaves out a field whose default leads back to it, or on to too many others; give that field a value")
	d.drop()
}

// drop leaves the field as one that need not be given, so that its users get no error of their own.
func (d *fieldDefault) drop() {
	d.field.Default, d.field.Optional, d.field.Type = "", true, invalid
}

func (s *Scope) badDefault(d *fieldDefault, err error) {
	report := s.diags.Errorf(diag.BadDefault, d.syntax.Span, "the default of %s does not fit its type: %v", d.field.Name, err)
	if d.written == jsonv.Null {
		report.Helpf(`for a field that may be left out, write "%s?:" and no default`, d.field.Name)
	} else if refusal, ok := errors.AsType[*check.Error](err); ok && d.syntax.String != nil && refusal.Problems[0].Suggestion != "" {
		report.Fix = &diag.Fix{Span: d.syntax.Span, Text: string(jsonv.Text(refusal.Problems[0].Suggestion))}
	}
	d.drop()
}
