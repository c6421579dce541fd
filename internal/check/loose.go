package check

import (
	"slices"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Loose is Result for a value that may be off its type. It keeps the parts that fit, and puts table.Stray in the place
// of the others and of required fields that are missing. What is not JSON, or is past a limit, is one Stray.
func Loose(t *table.Type, raw []byte) jsonv.Value {
	c := newChecker(mode{maxSize: MaxResultSize, normalize: true, unknown: keepUnknown}, nil)
	defer c.release()
	if !c.read(rawjson.Borrow(raw)) {
		return table.Stray
	}
	var out rawjson.Writer
	c.salvage(&out, t, 0)
	if c.overBudget() {
		return table.Stray
	}
	return jsonv.Value(out.Take())
}

// salvage writes what fits of node n. Attempts are remembered, so going down through a value does not walk it again.
// A list or an object that breaks only a rule about itself as a whole, such as its length, is kept: its parts are
// what expressions read.
func (c *checker) salvage(out *rawjson.Writer, t *table.Type, n int32) {
	if v := c.attempt(t, n); v.ok {
		out.Raw(string(c.render(v.value, true)))
		return
	}
	switch t, kind := t.Resolved(), c.nodes[n].kind; {
	case kind < jsonv.ListKind || !Takes(t, kind):
		out.Raw(string(table.Stray))
	case t.Kind == table.Record:
		c.salvageRecord(out, t, n)
	case t.Kind == table.List:
		out.Open('[')
		for item := range c.children(n) {
			c.salvage(out, t.Elem, item)
		}
		out.Close(']')
	case t.Kind == table.Map:
		out.Open('{')
		for m := range c.children(n) {
			out.Key(c.key(m))
			c.salvage(out, t.Elem, m)
		}
		out.Close('}')
	default:
		if variant := c.closestVariant(t, n); variant != nil {
			c.salvage(out, variant, n)
		} else {
			out.Raw(string(table.Stray))
		}
	}
}

// salvageRecord also marks the members that t does not name. In an object that is not as described, one of those
// could hold anything, such as the record itself with a field that a rule hides.
func (c *checker) salvageRecord(out *rawjson.Writer, t *table.Type, n int32) {
	given := make([]bool, len(t.Fields))
	out.Open('{')
	for m := range c.children(n) {
		switch i := FieldIndex(t, c.key(m), 0); {
		case i < 0:
			out.Member(c.key(m), string(table.Stray))
		case !c.meansAbsent(&t.Fields[i], m):
			given[i] = true
			out.Key(c.key(m))
			c.salvage(out, t.Fields[i].Type, m)
		}
	}
	for i, f := range t.Fields {
		switch {
		case given[i]:
		case f.Default != "":
			out.Member(f.Name, string(f.Default))
		case !f.Optional:
			out.Member(f.Name, string(table.Stray))
		}
	}
	out.Close('}')
}

// closestVariant returns the variant of a union that n was most likely meant to be, or nil if it can be none.
func (c *checker) closestVariant(t *table.Type, n int32) *table.Type {
	kind := c.nodes[n].kind
	candidates := slices.DeleteFunc(slices.Clone(t.Variants), func(variant *table.Type) bool {
		return !Takes(variant, kind) || kind == jsonv.ObjectKind && c.hasOtherTag(variant, n)
	})
	switch {
	case len(candidates) == 0:
		return nil
	case kind == jsonv.ListKind:
		return candidates[0]
	}
	return slices.MaxFunc(candidates, func(a, b *table.Type) int { return c.fieldScore(a, n) - c.fieldScore(b, n) })
}
