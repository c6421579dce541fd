package check

import (
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// edit replaces c.text[from:to] with the key of field, then text, then span; each may be empty. So one edit can
// rename a key, replace a value, drop a member or add one. Edits are noted in the order of the text.
type edit struct {
	from, to  int32
	field     *table.Field
	text      jsonv.Value
	span      span
	variant   int32 // one more than the index of the variant that a union took here, so that 0 means none
	isDefault bool
}

// span is a value together with its edits: c.text[from:to] and c.saved[first:last]. With it, a union passes on all
// the edits of a variant as one, and need not copy them at each level.
type span struct{ from, to, first, last int32 }

func (c *checker) replace(n int32, text jsonv.Value) {
	c.edits = append(c.edits, edit{from: c.nodes[n].start, to: c.nodes[n].end, text: text})
}

// takeEdits moves c.edits[mark:], which are all inside n, into a span of n. They have no effect until it is spliced in.
func (c *checker) takeEdits(n int32, mark int) span {
	first := len(c.saved)
	c.saved, c.edits = append(c.saved, c.edits[mark:]...), c.edits[:mark]
	return span{c.nodes[n].start, c.nodes[n].end, int32(first), int32(len(c.saved))}
}

// splice puts s in the place of n. That needs no edit if s is just n as it stands.
func (c *checker) splice(n int32, s span) {
	if at := &c.nodes[n]; s.from != at.start || s.first != s.last {
		c.edits = append(c.edits, edit{from: at.start, to: at.end, span: s})
	}
}

// drop removes a member, with the comma before it if an earlier member stays, or else with the one after it.
func (c *checker) drop(member int32, afterKept bool) {
	from, to := c.nodes[member].key, c.nodes[member].end
	if afterKept {
		from--
	} else if c.text[to] == ',' {
		to++
	}
	c.edits = append(c.edits, edit{from: from, to: to})
}

// edited returns a copy of text[from:to] with the edits made. Those that fill in defaults are made only if asked for.
func (c *checker) edited(from, to int32, edits []edit, withDefaults bool) jsonv.Value {
	if len(edits) == 0 {
		return jsonv.Value(c.text[from:to])
	}
	c.scratch = c.scratch[:0]
	c.writeEdited(&c.scratch, from, to, edits, withDefaults)
	return jsonv.Value(c.scratch)
}

func (c *checker) writeEdited(out *rawjson.Writer, from, to int32, edits []edit, withDefaults bool) {
	for i := range edits {
		e := &edits[i]
		if e.isDefault && (!withDefaults || c.forBackend && e.field.Optional) {
			continue
		}
		*out = append(*out, c.text[from:e.from]...)
		from = e.to
		if e.field != nil {
			out.Key(e.field.Name)
		}
		*out = append(*out, e.text...)
		if s := e.span; s.to > s.from {
			c.writeEdited(out, s.from, s.to, c.saved[s.first:s.last], withDefaults)
		}
	}
	*out = append(*out, c.text[from:to]...)
}

// render returns a span as a value of its own, which is good until the checker is released.
func (c *checker) render(s span, withDefaults bool) jsonv.Value {
	c.rereadBytes += int(s.to - s.from)
	if s.first == s.last {
		return jsonv.Value(c.slice(s.from, s.to))
	}
	return c.edited(s.from, s.to, c.saved[s.first:s.last], withDefaults)
}

// appendVariants collects what noteVariant left among the edits.
func (c *checker) appendVariants(variants []int, edits []edit) []int {
	for _, e := range edits {
		if e.variant > 0 {
			variants = append(variants, int(e.variant-1))
		}
		variants = c.appendVariants(variants, c.saved[e.span.first:e.span.last])
	}
	return variants
}
