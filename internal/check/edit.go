package check

import (
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// edit replaces text[from:to] with the key of field, then text, then span; each may be empty.
// Edits are noted in the order of the text.
type edit struct {
	from, to  int32
	field     *table.Field
	text      jsonv.Value
	span      span
	variant   int32 // one more than the variant that a union took here
	isDefault bool
}

// span is text[from:to] with the edits saved[first:last]. It lets any number of edits be passed on as one.
type span struct{ from, to, first, last int32 }

func (c *checker) replace(n int32, text jsonv.Value) {
	c.edits = append(c.edits, edit{from: c.nodes[n].start, to: c.nodes[n].end, text: text})
}

// save takes the edits since mark, which are all inside n, and returns n with them.
func (c *checker) save(n int32, mark int) span {
	first := len(c.saved)
	c.saved, c.edits = append(c.saved, c.edits[mark:]...), c.edits[:mark]
	return span{c.nodes[n].start, c.nodes[n].end, int32(first), int32(len(c.saved))}
}

// splice puts s in the place of n.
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
func (c *checker) edited(from, to int32, edits []edit, defaults bool) jsonv.Value {
	if len(edits) == 0 {
		return jsonv.Value(c.text[from:to])
	}
	c.scratch = c.scratch[:0]
	c.writeEdited(&c.scratch, from, to, edits, defaults)
	return jsonv.Value(c.scratch)
}

func (c *checker) writeEdited(out *rawjson.Writer, from, to int32, edits []edit, defaults bool) {
	for i := range edits {
		e := &edits[i]
		if e.isDefault && (!defaults || c.forBackend && e.field.Optional) {
			continue
		}
		*out = append(*out, c.text[from:e.from]...)
		from = e.to
		if e.field != nil {
			out.Key(e.field.Name)
		}
		*out = append(*out, e.text...)
		if s := e.span; s.to > s.from {
			c.writeEdited(out, s.from, s.to, c.saved[s.first:s.last], defaults)
		}
	}
	*out = append(*out, c.text[from:to]...)
}

// rendered returns a span as a value of its own.
func (c *checker) rendered(s span, defaults bool) jsonv.Value {
	c.effort += int(s.to - s.from)
	if s.first == s.last {
		return jsonv.Value(c.slice(s.from, s.to))
	}
	return c.edited(s.from, s.to, c.saved[s.first:s.last], defaults)
}

// exhausted reports whether whole values have been gone over so often, once for each level that has a @schema,
// that the time is no longer in proportion to the input.
func (c *checker) exhausted() bool { return c.effort > 4<<20+16*len(c.text) }

func (c *checker) appendVariants(variants []int, edits []edit) []int {
	for _, e := range edits {
		if e.variant > 0 {
			variants = append(variants, int(e.variant-1))
		}
		variants = c.appendVariants(variants, c.saved[e.span.first:e.span.last])
	}
	return variants
}
