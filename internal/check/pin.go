package check

import (
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// PinPolicy says what a model must do about each pinned argument, and what it may be told. Arguments are given by
// their outside names.
type PinPolicy interface {
	// MustName reports whether the call has to give the pin's value itself.
	MustName(argument string, value jsonv.Value) bool
	// MayName reports whether it may.
	MayName(argument string) bool
	// Shows reports whether a message may quote the value.
	Shows(argument string) bool
	// Advice words how to get another value.
	Advice(argument string) string
}

func pinOf(f *table.Field, pins []jsonv.Member) (jsonv.Value, bool) {
	for i := range pins {
		if pins[i].Key == f.Name {
			return pins[i].Value, true
		}
	}
	return "", false
}

// checkPin checks a pin against its field's type, and returns its value: the zero span if it holds the field absent.
func (c *checker) checkPin(f *table.Field, pin jsonv.Value) (span, bool) {
	if pin == "" && !f.Required() {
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
	value, ok := c.parsePin(f, pin.String())
	c.mode = outer
	for i := reported; i < len(c.problems); i++ {
		p := &c.problems[i]
		p.Rule, p.Message = "pin", "is set by the program at this step, and its value "+p.Message
		if c.policy != nil && !c.policy.Shows(f.Name) {
			// Even the path could hold a key of the value.
			*p = Problem{Path: c.shownName(f), Rule: "pin", Message: "is set by the program at this step, and its value does not fit"}
		}
	}
	return value, ok
}

// parsePin adds a pin to the outline as if it were a member of the arguments, and checks it there.
func (c *checker) parsePin(f *table.Field, pin string) (span, bool) {
	n, mark := int32(len(c.nodes)), len(c.edits)
	if fault := c.parse(pin, c.appendKey(c.outermost(), f.Name), 1); fault != noFault {
		return span{}, c.reportFault(fault, pin, f.Name)
	}
	if c.meansAbsent(f, n) {
		return span{}, true
	}
	ok := c.value(f.Type, n)
	return c.takeEdits(n, mark), ok
}

// outermost returns the node of the arguments: node 0, or the JSON inside it if they were sent as a string.
func (c *checker) outermost() int32 { return c.nodes[0].unquoted }

// namesPin reports whether member m gives a value, and is not the null that stands for none.
func (c *checker) namesPin(f *table.Field, m int32) bool {
	return c.nodes[m].kind != jsonv.NullKind || c.admitsNull(f.Type, m)
}

// agreesWithPin reports whether member m is the pin's value.
func (c *checker) agreesWithPin(f *table.Field, m int32, pin jsonv.Value) bool {
	if c.policy != nil && !c.policy.MayName(f.Name) {
		return c.refuse(m, "pin", func() string { return "is fixed (pinned) at this step" + c.hiddenAdvice(f, pin) })
	}
	if c.json(m) == pin {
		return true
	}
	c.openAttempts++
	value, ok := c.checkPin(f, pin)
	c.openAttempts--
	if !ok {
		return true // reported when it is filled in
	}
	want := f.Default
	if value != (span{}) {
		want = c.render(value, true)
	}
	if sent := c.attempt(f.Type, m); want != "" && sent.ok && jsonv.Equal(c.render(sent.value, true), want) {
		return true
	}
	return c.refuse(m, "pin", func() string {
		if !c.showsPin(f) {
			return "is fixed (pinned) at this step" + c.hiddenAdvice(f, pin)
		}
		return "is pinned to " + quotePin(pin) + " at this step (" + c.policy.Advice(f.Name) + ")"
	})
}

// mayLeaveOut reports whether a call may say nothing of a pinned field of object n.
func (c *checker) mayLeaveOut(f *table.Field, n int32, pin jsonv.Value) bool {
	if !c.mustName(f, pin) {
		return true
	}
	message := "must be given, since more than one has come up"
	if c.showsPin(f) {
		message += "; it is pinned to " + quotePin(pin) + " at this step (" + c.policy.Advice(f.Name) + ")"
	}
	return c.shouldReport() && c.report(Problem{Path: joinPath(c.path(n), c.shownName(f)), Rule: "pin", Message: message})
}

func (c *checker) mustName(f *table.Field, pin jsonv.Value) bool {
	return c.policy != nil && !pin.IsNull() && c.policy.MustName(f.Name, pin)
}

func (c *checker) showsPin(f *table.Field) bool { return c.policy != nil && c.policy.Shows(f.Name) }

// hiddenAdvice ends the message about a pin whose value the model may not be told.
func (c *checker) hiddenAdvice(f *table.Field, pin jsonv.Value) string {
	if c.mustName(f, pin) {
		return " to another value (" + c.policy.Advice(f.Name) + ")"
	}
	return " and must be left out"
}

// explainSchema words why a value with some pins breaks a schema. The schema's own words can quote any member, so they
// are given only if they are the same without the pins that a message may not show.
func (c *checker) explainSchema(schema table.Constraint, v jsonv.Value, pins []jsonv.Member, broken error) string {
	isSecret := func(pin jsonv.Member) bool { return c.policy != nil && !c.policy.Shows(pin.Key) }
	if !slices.ContainsFunc(pins, isSecret) {
		return broken.Error()
	}
	var shown []jsonv.Member
	for key, value := range v.Members() {
		if !slices.ContainsFunc(pins, func(pin jsonv.Member) bool { return pin.Key == key && isSecret(pin) }) {
			shown = append(shown, jsonv.Member{Key: key, Value: value})
		}
	}
	if err := schema.Check(jsonv.Object(shown...)); err != nil && err.Error() == broken.Error() {
		return broken.Error()
	}
	return "must meet its schema, together with the arguments that the program sets at this step"
}

// maxQuotedPin is in bytes. The model may have to send the value back, so it gets more than other messages quote.
const maxQuotedPin = 2000

func quotePin(pin jsonv.Value) string {
	if len(pin) > maxQuotedPin {
		return pin.Brief()
	}
	return pin.String()
}
