package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// role is where a type stands. An input may only come to admit more, and an output less.
type role uint8

const (
	input role = iota
	output
)

// effect is what a change does to the values of a type.
type effect uint8

const (
	narrows effect = 1 << iota // some old value is refused
	widens                     // some value is new
	rewords
	redefines // the same JSON means something else
)

func (e effect) class(r role) Class {
	switch {
	case e&redefines != 0, r == output && e&widens != 0, r != output && e&narrows != 0:
		return Breaking
	case e&rewords != 0:
		return Wording
	}
	return Safe
}

// typeComparison compares the top level of two types, and lists the parts below it that correspond.
type typeComparison struct {
	*types
	role   role
	deltas []delta
	parts  []part
}

// delta is one difference at the top level of two types.
type delta struct {
	effect
	field, text string
	span        grammar.Span
}

// part is a pair of corresponding fields, items or variants, which are still to be compared.
type part struct {
	a, b *ir.Type
	path string
	span grammar.Span
}

type typeVisit struct {
	a, b *ir.Type
	role role
}

// types compares types, and remembers which fit.
type types struct {
	shapes  shape.Cache
	fitting map[typeVisit]bool
	assumed []typeVisit
}

func newTypes() *types { return &types{fitting: map[typeVisit]bool{}} }

// fits reports whether b admits every value of a. A recursive type is assumed to fit until a part does not.
func (t *types) fits(a, b *ir.Type, r role) bool {
	key := typeVisit{bare(a), bare(b), r}
	if fits, ok := t.fitting[key]; ok {
		return fits
	}
	mark := len(t.assumed)
	t.fitting[key] = true
	t.assumed = append(t.assumed, key)
	l := t.compare(a, b, r)
	if !slices.ContainsFunc(l.deltas, func(d delta) bool { return d.effect&narrows != 0 }) &&
		!slices.ContainsFunc(l.parts, func(p part) bool { return !t.fits(p.a, p.b, r) }) {
		return true
	}
	for _, assumption := range t.assumed[mark:] {
		delete(t.fitting, assumption)
	}
	t.fitting[key], t.assumed = false, t.assumed[:mark]
	return false
}

// bare follows a type's name to its definition, unless the mention adds a @schema.
func bare(t *ir.Type) *ir.Type {
	for t.Kind == ir.Named && t.Limits.Schema == "" {
		t = t.Decl.Type
	}
	return t
}

type namedVisit struct {
	a, b      any
	role      role
	influence string
}

// identity is equal for the plain mentions of one named type.
func identity(t *ir.Type) any {
	if t.Kind == ir.Named && t.Limits.Schema == "" {
		return t.Decl
	}
	return t
}

// compareParams compares the parameters of a tool or a tree.
func (r reporter) compareParams(a, b *ir.Type) {
	r.withInfluence(r.values.declared(b).influence).compareType(a, b, input, "")
}

// compareType reports a named type's changes under the first subject that has it. It does so once for each role, and
// again where other parts of the type reach a tool that is not readonly.
func (r reporter) compareType(a, b *ir.Type, as role, path string) {
	if (a.Kind == ir.Named || b.Kind == ir.Named) && !r.firstTime(namedVisit{identity(a), identity(b), as, r.influence.key()}) {
		return
	}
	if b.Kind == ir.Named && a.Kind == ir.Named {
		r.user = cmp.Or(r.user, r.subject)
		r.subject, path = "type "+b.Decl.Name+", in "+r.user, ""
		r = r.at(b.Decl.Span)
		if a.Decl.Doc != b.Decl.Doc {
			r.report(Wording, "the description changed")
		}
		if a.Decl.Name != b.Decl.Name {
			r.report(Wording, "renamed from %s", a.Decl.Name)
		}
	}
	l := r.types.compare(a, b, as)
	for _, d := range l.deltas {
		if where := strings.TrimPrefix(path+d.field, "."); where != "" {
			d.text = brief(where) + ": " + d.text
		}
		if d.effect&widens != 0 {
			r.at(d.span).withInfluence(r.influence.at(d.field)).reportNewValues(d.class(as), "%s", d.text)
		} else {
			r.at(d.span).report(d.class(as), "%s", d.text)
		}
	}
	for _, p := range l.parts {
		r.at(p.span).withInfluence(r.influence.at(p.path)).compareType(p.a, p.b, as, path+p.path)
	}
}

func (l *typeComparison) note(e effect, format string, args ...any) {
	l.deltas = append(l.deltas, delta{effect: e, text: fmt.Sprintf(format, args...)})
}

func (t *types) compare(a, b *ir.Type, r role) *typeComparison {
	l := &typeComparison{types: t, role: r}
	l.compareRule("@schema", outerSchemas(a), outerSchemas(b))
	x, y := a.Underlying(), b.Underlying()
	if x.Kind == ir.Int && y.Kind == ir.Float {
		l.note(widens, "changed from int to float")
	} else if x.Kind != y.Kind || x.Kind == ir.Union || x.Values() != nil {
		l.compareVariants(x, y)
		return l
	}
	l.compareLimits(&x.Limits, &y.Limits)
	switch x.Kind {
	case ir.List, ir.Map:
		l.parts = append(l.parts, part{a: x.Elem, b: y.Elem, path: "[]"})
	case ir.Record:
		l.compareFields(x, y)
	}
	return l
}

// outerSchemas joins the @schema attributes on a type and on those that it names.
func outerSchemas(t *ir.Type) string {
	schemas := string(t.Limits.Schema)
	if t.Kind == ir.Named {
		schemas += outerSchemas(t.Decl.Type)
	}
	return schemas
}

// variants flattens a union, but not one within it that has a constraint of its own.
func variants(t *ir.Type) (all []*ir.Type) {
	if t.Kind != ir.Union {
		return []*ir.Type{t}
	}
	for _, v := range t.Variants {
		if inner := bare(v); inner.Kind == ir.Union && inner.Limits.Schema == "" {
			all = append(all, variants(inner)...)
		} else {
			all = append(all, v)
		}
	}
	return all
}

func (l *typeComparison) compareVariants(a, b *ir.Type) {
	before, after := variants(a), variants(b)
	counterparts := lists.GroupBy(after, variantKey)
	matched := map[*ir.Type]bool{}
	for _, v := range before {
		key := variantKey(v)
		if left := counterparts[key]; len(left) > 0 && key != "" && (v != a || left[0] != b) {
			l.parts = append(l.parts, part{a: v, b: left[0]})
			counterparts[key] = left[1:]
			matched[left[0]] = true
		} else {
			l.noteLost(v, b, narrows, "%s is no longer allowed")
		}
	}
	for _, v := range after {
		if !matched[v] {
			l.noteLost(v, a, widens, "%s is now allowed")
		}
	}
	l.compareMembers(members(before), members(after))
}

// variantKey is equal for variants that are likely two versions of one. It is empty for those with few values.
func variantKey(t *ir.Type) string {
	u := t.Underlying()
	if u.Values() != nil && outerSchemas(t) == "" {
		return ""
	}
	for _, f := range u.Fields {
		if tag := f.Type.Underlying(); tag.Kind == ir.Literal {
			return f.Outside + "=" + string(tag.Value)
		}
	}
	if t.Kind == ir.Named && u.Kind == ir.Record {
		return t.Decl.Name
	}
	return fmt.Sprint(u.Kind)
}

// noteLost notes the values of a variant that another type does not admit.
func (l *typeComparison) noteLost(variant, other *ir.Type, e effect, format string) {
	if values := variant.Values(); values != nil {
		listed := map[jsonv.Value]bool{}
		for _, v := range variants(other) {
			for _, value := range v.Values() {
				listed[value] = listed[value] || outerSchemas(v) == ""
			}
		}
		for _, value := range values {
			if !listed[value] && !l.admits(other, value) {
				l.note(e, format, brief(string(value)))
			}
		}
		return
	}
	from := variant.Underlying().Kind
	holds := func(v *ir.Type) bool {
		to := v.Underlying().Kind
		akin := from == to || from == ir.Int && to == ir.Float
		return to == ir.JSON && outerSchemas(v) == "" || akin && l.fits(variant, v, l.role)
	}
	others := variants(other)
	switch i := slices.IndexFunc(others, holds); {
	case i < 0:
		l.note(e, format, brief(variant.String()))
	case e == widens && from == ir.Record && l.fits(others[i], variant, l.role):
		// It is the same record under another name, but its defaults may differ.
		l.parts = append(l.parts, part{a: others[i], b: variant})
	}
}

func (t *types) admits(of *ir.Type, value jsonv.Value) bool {
	_, err := check.Value(t.shapes.Of(of), value)
	return err == nil
}

func members(variants []*ir.Type) []*ir.Member {
	return lists.FlatMap(variants, func(v *ir.Type) []*ir.Member { return v.Underlying().Members })
}

func (l *typeComparison) compareMembers(before, after []*ir.Member) {
	name, ignore := func(m *ir.Member) string { return m.Outside }, func(*ir.Member) {}
	pairByKey(before, after, name, ignore, func(a, b *ir.Member) {
		if a.Doc != b.Doc {
			l.note(rewords, "the description of %q changed", b.Outside)
		}
	}, ignore)
	if reordered(before, after, name) {
		l.note(rewords, "the members are in another order")
	}
}

func (l *typeComparison) compareFields(a, b *ir.Type) {
	note := func(f *ir.Field, e effect, format string, args ...any) {
		l.deltas = append(l.deltas, delta{e, "." + f.Outside, fmt.Sprintf(format, args...), f.Span})
	}
	name := func(f *ir.Field) string { return f.Outside }
	gone := func(f *ir.Field) {
		switch {
		case l.role == output: // a result may have extra fields
			note(f, widens, "removed")
		case f.Optional && f.Default == "" && !b.Open:
			note(f, narrows, "removed")
		default: // a value that always came is now missing, or is no longer checked
			note(f, narrows|widens, "removed")
		}
	}
	added := func(f *ir.Field) {
		switch {
		case f.Required() && (l.role == output || a.Open):
			note(f, narrows, "added, and required")
		case f.Required():
			note(f, narrows|widens, "added, and required")
		case l.role == output:
			note(f, 0, "added")
		case a.Open && f.Default == "":
			note(f, narrows, "added, where any value could be sent under that name")
		case a.Open:
			note(f, narrows|widens, "added with a default, where any value could be sent under that name")
		default:
			note(f, widens, "added, and may be left out")
		}
	}
	pairByKey(a.Fields, b.Fields, name, gone, func(x, y *ir.Field) {
		l.parts = append(l.parts, part{x.Type, y.Type, "." + y.Outside, y.Span})
		switch {
		case !x.Required() && y.Required():
			note(y, narrows, "now required")
		case x.Required() && y.Default != "" && (!y.Optional || l.role == output):
			note(y, 0, "now has the default %s", brief(string(y.Default)))
		case x.Required() && y.Optional:
			note(y, widens, "now optional")
		case (x.Default == "") != (y.Default == "") || x.Default != "" && !jsonv.Equal(x.Default, y.Default):
			note(y, redefines|widens, "the default changed from %s to %s", briefOrNone(x.Default), briefOrNone(y.Default))
		case x.Optional != y.Optional && l.role != output:
			note(y, redefines|widens, "whether a back end is sent the default has changed")
		}
		if x.Doc != y.Doc {
			note(y, rewords, "the description changed")
		}
		if was, is := cmp.Or(x.Alias, x.Outside), cmp.Or(y.Alias, y.Outside); was != is {
			note(y, redefines, "a model now calls it %s, not %s", is, was)
		}
		if x.Name != y.Name {
			note(y, 0, "renamed from %s to %s in the source and in Go", x.Name, y.Name)
		}
	}, added)
	switch {
	case a.Open && !b.Open && l.role == output:
		l.note(redefines, "no longer open, so Go callers lose its other fields")
	case a.Open && !b.Open:
		l.note(narrows, "no longer open")
	case b.Open && !a.Open && l.role != output:
		l.note(widens|rewords, "now open")
	}
	if reordered(a.Fields, b.Fields, name) {
		l.note(rewords, "the fields are in another order")
	}
}

func briefOrNone[T ~string](value T) string { return cmp.Or(brief(string(value)), "none") }
