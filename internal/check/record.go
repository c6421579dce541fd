package check

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// presence is what became of one field of a record.
type presence uint8

const (
	unsent       presence = iota
	sentAsAbsent          // as a null that stands for no value
	sentAsPinned          // with a value, where a pin will be filled in
	present
)

// record checks object n in two rounds: first the members that were sent, and then the fields that are left, each of
// which gets its pin or its default, or may be missing.
func (c *checker) record(t *table.Type, n int32) bool {
	var onStack [32]presence
	fields := onStack[:]
	if len(t.Fields) > len(onStack) {
		fields = make([]presence, len(t.Fields))
	}
	pins := c.pins
	if pins != nil {
		c.pins = nil // they are for the outermost record alone
	}
	ok, anyKept, expected := true, false, 0
	for m := range c.children(n) {
		i, aliased := c.fieldIndex(t, c.key(m), expected)
		var stays, passed bool
		switch {
		case i < 0:
			stays, passed = c.unknownField(t, m)
		case fields[i] != unsent:
			stays, passed = true, c.refuse(m, "duplicate", func() string {
				return "duplicate key, since " + t.Fields[i].Alias + " is another name for " + t.Fields[i].Name + "; send it once"
			})
		default:
			fields[i], passed = c.field(&t.Fields[i], m, aliased, pins)
			stays, expected = fields[i] == present, i+1
		}
		if stays {
			anyKept = true
		} else {
			c.drop(m, anyKept)
		}
		ok = ok && passed
		if !passed && c.shouldStop() {
			return false
		}
	}
	for i := range t.Fields {
		if f := &t.Fields[i]; fields[i] != present && !c.absentField(f, n, pins, fields[i]) {
			ok = false
			if c.shouldStop() {
				return false
			}
		}
	}
	return ok && (t.Limits == nil || c.length(t.Limits, n, c.repairedLen(t, n)))
}

// repairedLen counts an object's members, less the nulls that stand for absent fields.
func (c *checker) repairedLen(t *table.Type, n int32) (count int) {
	for m := range c.children(n) {
		if i, _ := c.fieldIndex(t, c.key(m), 0); i < 0 || !c.meansAbsent(&t.Fields[i], m) {
			count++
		}
	}
	return count
}

// fieldIndex is FieldIndex that also takes an alias, where repairs are allowed.
func (c *checker) fieldIndex(t *table.Type, key string, expected int) (i int, aliased bool) {
	if i := FieldIndex(t, key, expected); i >= 0 || !c.repair || key == "" {
		return i, false
	}
	for i := range t.Fields {
		if t.Fields[i].Alias == key {
			return i, true
		}
	}
	return -1, false
}

// FieldIndex returns the index of a record's field by its outside name, or -1. It starts at expected, since fields
// mostly come in the order of the schema.
func FieldIndex(t *table.Type, name string, expected int) int {
	for i := expected; i < len(t.Fields); i++ {
		if t.Fields[i].Name == name {
			return i
		}
	}
	for i := range t.Fields[:expected] {
		if t.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

// field checks member m, and says what becomes of it. Only one that is present stays in the object.
func (c *checker) field(f *table.Field, m int32, aliased bool, pins []jsonv.Member) (presence, bool) {
	// A pin is filled in later, along with the absent fields.
	if pin, pinned := pinOf(f, pins); pinned {
		if !c.namesPin(f, m) {
			return sentAsAbsent, true
		}
		return sentAsPinned, c.agreesWithPin(f, m, pin)
	}
	if c.meansAbsent(f, m) {
		c.cost.repairs++
		return sentAsAbsent, true
	}
	if aliased {
		c.cost.repairs++
		c.edits = append(c.edits, edit{from: c.nodes[m].key, to: c.nodes[m].start, field: f})
	}
	return present, c.value(f.Type, m)
}

// meansAbsent reports whether m is the null that strict modes make a model send for a field that it leaves out.
func (c *checker) meansAbsent(f *table.Field, m int32) bool {
	return c.nodes[m].kind == jsonv.NullKind && c.normalize && !f.Required() && !c.admitsNull(f.Type, m)
}

func (c *checker) admitsNull(t *table.Type, null int32) bool {
	return Takes(t, jsonv.NullKind) && c.attempt(t, null).ok
}

// unknownField judges a member that record t does not name, and says whether it stays in the object.
func (c *checker) unknownField(t *table.Type, m int32) (stays, ok bool) {
	if t.Open && c.repair {
		// A server that ignores case would take this for the field, and so get round its checks, pins and guards.
		if i := slices.IndexFunc(t.Fields, func(f table.Field) bool { return strings.EqualFold(f.Name, c.key(m)) }); i >= 0 {
			return true, c.shouldReport() && c.report(Problem{Path: c.path(m), Rule: "unknown", Message: "unknown field", Suggestion: c.shownName(&t.Fields[i])})
		}
	}
	if t.Open || c.unknown != refuseUnknown {
		c.cost.extras++
		return t.Open || c.unknown == keepUnknown, true
	}
	if !c.shouldReport() {
		return true, false
	}
	names := make([]string, len(t.Fields))
	for i := range t.Fields {
		names[i] = c.shownName(&t.Fields[i])
	}
	problem := Problem{Path: c.path(m), Rule: "unknown", Message: "unknown field", Suggestion: nearest(c.key(m), names)}
	switch {
	case len(names) == 0:
		problem.Message += ", where there are no fields"
	// The fields are listed once, however many members are unknown.
	case problem.Suggestion == "" && !slices.ContainsFunc(c.problems, func(p Problem) bool {
		return strings.HasSuffix(p.Message, listed(names, "and"))
	}):
		problem.Message += ", where the fields are " + listed(names, "and")
	}
	return true, c.report(problem)
}

// absentField fills in a pin or a default at the end of object n, or finds that the field is missing.
func (c *checker) absentField(f *table.Field, n int32, pins []jsonv.Member, sent presence) bool {
	end := c.nodes[n].end - 1
	if pin, pinned := pinOf(f, pins); pinned {
		value, ok := c.checkPin(f, pin)
		if !ok || sent != sentAsPinned && !c.mayLeaveOut(f, n, pin) {
			return false
		}
		if value != (span{}) {
			c.edits = append(c.edits, edit{from: end, to: end, field: f, span: value})
			return true
		}
	}
	switch {
	case f.Default != "":
		c.edits = append(c.edits, edit{from: end, to: end, field: f, text: f.Default, isDefault: true})
	case !f.Optional:
		return c.shouldReport() && c.report(Problem{
			Path: joinPath(c.path(n), c.shownName(f)), Rule: "required", Message: "is required and must be " + describe(f.Type),
		})
	}
	return true
}

// shownName returns the name by which the sender knows a field: a model is shown its alias.
func (c *checker) shownName(f *table.Field) string {
	if c.repair && f.Alias != "" {
		return f.Alias
	}
	return f.Name
}
