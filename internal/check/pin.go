package check

import (
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func pinOf(f *table.Field, pins []jsonv.Member) (jsonv.Value, bool) {
	for i := range pins {
		if pins[i].Key == f.Name {
			return pins[i].Value, true
		}
	}
	return "", false
}

// pinned checks a pin, and returns its value: the zero span if it holds the field absent.
func (c *checker) pinned(f *table.Field, pin jsonv.Value) (span, bool) {
	if pin == "" && omittable(f) {
		return span{}, true
	}
	if t := f.Type; t.Kind == table.String && t.Limits == nil && pin.Kind() == jsonv.StringKind {
		from := int32(len(c.text))
		c.text = append(c.text, pin...)
		return span{from: from, to: int32(len(c.text))}, true
	}
	// A pin often comes from a result, which may carry fields that arguments may not.
	outer, reported := c.mode, len(c.problems)
	c.repair, c.unknown = false, dropUnknown
	value, ok := c.pinValue(f, bytesOf(pin.String()))
	c.mode = outer
	for i := reported; i < len(c.problems); i++ {
		p := &c.problems[i]
		p.Rule, p.Message = "pin", "is set by the program at this step, and its value "+p.Message
	}
	return value, ok
}

func (c *checker) pinValue(f *table.Field, pin []byte) (span, bool) {
	n, mark := int32(len(c.nodes)), len(c.edits)
	if fault := c.parse(pin, c.member(c.outermost(), bytesOf(f.Name)), 1); fault != noFault {
		return span{}, c.reportFault(fault, pin, f.Name)
	}
	if c.meansAbsent(f, n) {
		return span{}, true
	}
	ok := c.value(f.Type, n)
	return c.save(n, mark), ok
}

// outermost returns the node of the arguments, which may have been sent as a string.
func (c *checker) outermost() int32 { return c.nodes[0].unquoted }

// agreesWithPin reports whether member m is the pin's value, or the null that stands for none.
func (c *checker) agreesWithPin(f *table.Field, m int32, pin jsonv.Value) bool {
	if c.json(m) == pin || c.nodes[m].kind == jsonv.NullKind && !c.admitsNull(f.Type, m) {
		return true
	}
	c.trying++
	value, ok := c.pinned(f, pin)
	c.trying--
	if !ok {
		return true // reported when it is filled in
	}
	want := f.Default
	if value != (span{}) {
		want = c.rendered(value, true)
	}
	if sent := c.attempt(f.Type, m); want != "" && sent.ok && jsonv.Equal(c.rendered(sent.value, true), want) {
		return true
	}
	// The pin is not quoted, since the model may not be meant to know it.
	return c.fail(m, "pin", func() string { return "is fixed (pinned) at this step and must be left out" })
}
