package check

import (
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// cost says how far a value that passes is from an exact match, so that a union can choose between variants.
type cost struct {
	repairs int32
	extras  int32 // members that their record does not name

	// These do not bear on the choice. They are here because they too must count only for the variant that is taken.
	longFloats int32 // floats that a float64 may not hold exactly
	added      int   // bytes of defaults
}

// better prefers a match with no repair, and then the one that names more of the fields.
func (a cost) better(b cost) bool {
	if (a.repairs == 0) != (b.repairs == 0) {
		return a.repairs == 0
	}
	return a.extras < b.extras
}

// verdict is the outcome of checking one node against one type.
type verdict struct {
	t       *table.Type
	earlier int32 // one more than the index of the verdict before it on the same node, so that 0 means none
	ok      bool
	cost    cost
	value   span
}

// attempt checks n without reporting or editing anything. No list or object is walked twice for one type.
func (c *checker) attempt(t *table.Type, n int32) verdict {
	for i := c.nodes[n].verdicts; i > 0; i = c.verdicts[i-1].earlier {
		if c.verdicts[i-1].t == t {
			return c.verdicts[i-1]
		}
	}
	outer, mark, nested := c.cost, len(c.edits), c.nodes[n].kind >= jsonv.ListKind
	v := verdict{t: t}
	c.cost = cost{}
	c.openAttempts++
	if nested {
		v.ok = c.valueAndSchema(t, n)
	} else {
		v.ok = c.value(t, n)
	}
	c.openAttempts--
	if !v.ok {
		c.edits = c.edits[:mark]
	}
	v.cost, v.value, c.cost = c.cost, c.takeEdits(n, mark), outer
	if nested {
		v.earlier = c.nodes[n].verdicts
		c.verdicts = append(c.verdicts, v)
		c.nodes[n].verdicts = int32(len(c.verdicts))
	}
	return v
}

// adopt takes over the edits and the cost of an attempt, if it passed.
func (c *checker) adopt(n int32, v verdict) bool {
	if v.ok {
		c.cost.repairs += v.cost.repairs
		c.cost.extras += v.cost.extras
		c.cost.longFloats += v.cost.longFloats
		c.cost.added += v.cost.added
		c.splice(n, v.value)
	}
	return v.ok
}

// union narrows the variants down by the kind of the value, and then by their tags. If one is left, the value is
// checked against it directly. If there are more, each is attempted.
func (c *checker) union(t *table.Type, n int32) bool {
	var onStack [8]int
	candidates := onStack[:0]
	for i, variant := range t.Variants {
		if Takes(variant, c.nodes[n].kind) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return c.refuseType(t, n)
	}
	if len(candidates) > 1 && c.nodes[n].kind == jsonv.ObjectKind {
		candidates = slices.DeleteFunc(candidates, func(i int) bool { return c.hasOtherTag(t.Variants[i], n) })
		if len(candidates) == 0 {
			return c.refuseUnion(t, n, nil)
		}
	}
	if len(candidates) > 1 {
		return c.bestVariant(t, n, candidates)
	}
	only := t.Variants[candidates[0]]
	if only.Kind == table.Enum && enumIndex(only, c.json(n)) < 0 {
		return c.refuseType(t, n) // which names the other variants too
	}
	c.noteVariant(n, candidates[0])
	return c.value(only, n)
}

// tagOf returns the first field of a record that must be one given string, or nil.
func tagOf(t *table.Type) *table.Field {
	t = t.Resolved()
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Type.Kind == table.Enum && len(f.Type.Values) == 1 && f.Type.Values[0].Kind() == jsonv.StringKind {
			return f
		}
	}
	return nil
}

// memberFor returns the node of an object's member for a field, or none.
func (c *checker) memberFor(f *table.Field, object int32) int32 {
	for m := range c.children(object) {
		if key := c.key(m); key == f.Name || c.repair && key == f.Alias && key != "" {
			return m
		}
	}
	return none
}

// hasOtherTag rules a variant out by its tag alone.
func (c *checker) hasOtherTag(variant *table.Type, n int32) bool {
	tag := tagOf(variant)
	if tag == nil {
		return false
	}
	m := c.memberFor(tag, n)
	if m == none || c.nodes[m].kind == jsonv.NullKind {
		return tag.Required()
	}
	return !jsonv.Equal(c.json(m), tag.Type.Values[0])
}

// bestVariant attempts each candidate, and takes the first of those with the lowest cost. If two of those need
// repairs and repair the value differently, it is refused, since a repair must not be a guess.
func (c *checker) bestVariant(t *table.Type, n int32, candidates []int) bool {
	var best verdict
	taken, ambiguous := 0, false
	for _, i := range candidates {
		switch v := c.attempt(t.Variants[i], n); {
		case !v.ok:
			continue
		case !best.ok || v.cost.better(best.cost):
			best, taken, ambiguous = v, i, false
		case c.repair && v.cost.repairs > 0 && !best.cost.better(v.cost):
			ambiguous = ambiguous || !c.repairedAlike(best.value, v.value)
		}
		if best.cost.repairs == 0 && best.cost.extras == 0 {
			break
		}
	}
	switch {
	case !best.ok:
		return c.refuseUnion(t, n, candidates)
	case ambiguous:
		return c.refuse(n, "ambiguous", func() string {
			return "can be read in more than one way, so send numbers, booleans and JSON without quotes"
		})
	}
	c.noteVariant(n, taken)
	return c.adopt(n, best)
}

// repairedAlike reports whether two attempts came to the same value.
func (c *checker) repairedAlike(a, b span) bool {
	sameEdits := a.from == b.from && slices.Equal(c.saved[a.first:a.last], c.saved[b.first:b.last])
	return sameEdits || !c.overBudget() && jsonv.Equal(c.render(a, false), c.render(b, false))
}

// noteVariant leaves an edit that changes no text, for Variants to find. As an edit, it is lost with a failed attempt.
func (c *checker) noteVariant(n int32, variant int) {
	if at := &c.nodes[n]; c.noteVariants && at.kind != jsonv.NullKind {
		c.edits = append(c.edits, edit{from: at.start, to: at.start, variant: int32(variant + 1)})
	}
}

// refuseUnion reports what is wrong with n as the variant that it was most likely meant to be.
func (c *checker) refuseUnion(t *table.Type, n int32, candidates []int) bool {
	switch {
	case !c.shouldReport():
		return false
	case len(candidates) == 0:
		return c.refuseTag(t, n)
	case c.nodes[n].kind < jsonv.ListKind:
		for _, i := range candidates {
			if variant := t.Variants[i]; variant.Limits != nil && variant.Limits.Schema != nil {
				return c.value(variant, n) // only the schema can say what it wants
			}
		}
		return c.refuseType(t, n)
	}
	closest, tied := t.Variants[candidates[0]], false
	for _, i := range candidates[1:] {
		if gain := c.fieldScore(t.Variants[i], n) - c.fieldScore(closest, n); gain > 0 {
			closest, tied = t.Variants[i], false
		} else if gain == 0 {
			tied = true
		}
	}
	if tied && !slices.ContainsFunc(c.problems, func(p Problem) bool { return p.Rule == "union" }) {
		c.refuse(n, "union", func() string {
			if wanted := describe(t); wanted != "an object" {
				return "must be " + wanted
			}
			return "must have the fields of just one of its variants"
		})
		if c.nodes[n].kind == jsonv.ObjectKind && c.fieldScore(closest, n) <= 0 {
			return false
		}
	}
	c.value(closest, n)
	return false
}

// fieldScore says how much n looks like a t: each field that it has counts for it, and each required one that it
// lacks counts against it.
func (c *checker) fieldScore(t *table.Type, n int32) (score int) {
	t = t.Resolved()
	for i := range t.Fields {
		if f := &t.Fields[i]; c.memberFor(f, n) != none {
			score += 2
		} else if f.Required() {
			score--
		}
	}
	return score
}

// refuseTag reports an object whose tag rules out every variant, as if the tags were the members of one enum.
func (c *checker) refuseTag(t *table.Type, n int32) bool {
	var merged *table.Field
	for _, variant := range t.Variants {
		switch tag := tagOf(variant); {
		case tag == nil:
		case merged == nil:
			merged = &table.Field{Name: tag.Name, Alias: tag.Alias, Type: &table.Type{Kind: table.Enum, Values: slices.Clone(tag.Type.Values)}}
		case tag.Name != merged.Name:
			return c.refuse(n, "union", func() string { return "must be " + describe(t) })
		case !slices.Contains(merged.Type.Values, tag.Type.Values[0]):
			merged.Type.Values = append(merged.Type.Values, tag.Type.Values[0])
		}
	}
	if m := c.memberFor(merged, n); m != none {
		return c.refuseType(merged.Type, m)
	}
	return c.absentField(merged, n, nil, unsent)
}
