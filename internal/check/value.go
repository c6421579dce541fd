package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// value checks node n against t, and notes its edits and problems. Every step of the walk comes through here.
func (c *checker) value(t *table.Type, n int32) bool {
	kind := c.nodes[n].kind
	switch {
	case t.Limits == nil && (t.Kind == table.String && kind == jsonv.StringKind || t.Kind == table.JSON):
		return true
	case kind == jsonv.StringKind && c.repair && !takesString(t, c.json(n)):
		// Models often quote what should be bare: "7" for 7, or a whole object as a string.
		if inner := c.unquote(n); inner != none && Takes(t, c.nodes[inner].kind) {
			return c.unquotedValue(t, n, inner)
		}
		if !Takes(t, kind) {
			return c.refuseString(t, n)
		}
	case c.openAttempts > 0 && kind >= jsonv.ListKind:
		return c.adopt(n, c.attempt(t, n)) // remembers the verdict, in case another variant comes to the same node
	}
	return c.valueAndSchema(t, n)
}

// valueAndSchema checks n against t, and then against any @schema that t has.
func (c *checker) valueAndSchema(t *table.Type, n int32) bool {
	if t.Limits == nil || t.Limits.Schema == nil || c.skipSchemas {
		return c.byKind(t, n)
	}
	mark, longFloats, pins := len(c.edits), c.cost.longFloats, c.pins
	if !c.byKind(t, n) || c.overBudget() {
		return false
	}
	// A schema judges the repaired value, but not the defaults, which JSON Schema does not count as sent.
	repaired := c.takeEdits(n, mark)
	c.splice(n, repaired)
	v := c.render(repaired, false)
	if err := t.Limits.Schema.Check(v); err != nil {
		return c.refuse(n, "schema", func() string { return c.explainSchema(t.Limits.Schema, v, pins, err) })
	}
	if c.cost.longFloats == longFloats {
		return true
	}
	// Some float inside is changed by rounding, and the value must pass that way too.
	v = withRoundedFloats(v)
	err := t.Limits.Schema.Check(v)
	return err == nil || c.refuse(n, "schema", func() string {
		return "when rounded to 64-bit floats, " + c.explainSchema(t.Limits.Schema, v, pins, err)
	})
}

// byKind checks all that t demands, apart from its @schema.
func (c *checker) byKind(t *table.Type, n int32) bool {
	switch kind := c.nodes[n].kind; {
	case t.Kind == table.Record && kind == jsonv.ObjectKind:
		return c.recordWithDefaults(t, n)
	case t.Kind == table.Ref:
		return c.value(t.Ref.DendronType(), n) // one step only, so that no limits are passed over
	case t.Kind == table.Union:
		return c.union(t, n)
	case t.Kind == table.Enum:
		return c.enum(t, n)
	case !Takes(t, kind):
		return c.refuseType(t, n)
	}
	switch t.Kind {
	case table.String:
		return t.Limits == nil || c.stringLimits(t.Limits, n)
	case table.Int:
		return c.integer(t, n)
	case table.Float:
		return c.float(t, n)
	case table.List, table.Map:
		return c.elements(t, n)
	default:
		return true
	}
}

// elements checks the items of a list, or the values of a map.
func (c *checker) elements(t *table.Type, n int32) bool {
	ok, count := true, 0
	for element := range c.children(n) {
		count++
		if !c.value(t.Elem, element) {
			ok = false
			if c.shouldStop() {
				return false
			}
		}
		if c.defaultsTooLarge() {
			return false
		}
	}
	if t.Limits != nil && !c.length(t.Limits, n, count) {
		return false
	}
	return ok
}

func (c *checker) enum(t *table.Type, n int32) bool {
	sent := c.json(n)
	switch i := enumIndex(t, sent); {
	case i < 0:
		return c.refuseType(t, n)
	case t.Values[i] != sent:
		c.replace(n, t.Values[i]) // so that later comparisons of the text hold
	}
	return true
}

// enumIndex returns the index of the member that v equals, however v is spelled, or -1.
func enumIndex(enum *table.Type, v jsonv.Value) int {
	const maxCompared = 1 << 16 // a longer value would be unescaped once for each member
	i := slices.Index(enum.Values, v)
	if i >= 0 || v.Kind() >= jsonv.ListKind || len(v) > maxCompared {
		return i
	}
	return slices.IndexFunc(enum.Values, func(member jsonv.Value) bool { return jsonv.Equal(member, v) })
}

// Takes reports whether some value of a kind has the type t.
func Takes(t *table.Type, kind jsonv.Kind) bool {
	switch t.Kind {
	case table.String:
		return kind == jsonv.StringKind
	case table.Int, table.Float:
		return kind == jsonv.NumberKind
	case table.Bool:
		return kind == jsonv.BoolKind
	case table.Null:
		return kind == jsonv.NullKind
	case table.List:
		return kind == jsonv.ListKind
	case table.Map, table.Record:
		return kind == jsonv.ObjectKind
	case table.Enum:
		return slices.ContainsFunc(t.Values, func(v jsonv.Value) bool { return v.Kind() == kind })
	case table.Union:
		return slices.ContainsFunc(t.Variants, func(v *table.Type) bool { return Takes(v, kind) })
	case table.Ref:
		return Takes(t.Resolved(), kind)
	default:
		return true
	}
}

// takesString reports whether s could be meant as the string that it is, even if a constraint then refuses it.
func takesString(t *table.Type, s jsonv.Value) bool {
	switch t.Kind {
	case table.String, table.JSON:
		return true
	case table.Enum:
		return enumIndex(t, s) >= 0
	case table.Union:
		return slices.ContainsFunc(t.Variants, func(v *table.Type) bool { return takesString(v, s) })
	case table.Ref:
		return takesString(t.Resolved(), s)
	default:
		return false
	}
}

// unquote returns the node of the JSON that string n holds, or none. A string in a string is not unwrapped again.
func (c *checker) unquote(n int32) int32 {
	if c.nodes[n].unquoted == 0 {
		inner, size := int32(len(c.nodes)), len(c.text)
		if c.parseQuoted(n) != noFault || c.nodes[inner].kind == jsonv.StringKind {
			c.rereadBytes += len(c.text) - size
			c.nodes, inner = c.nodes[:inner], none
		}
		c.nodes[n].unquoted = inner
	}
	return c.nodes[n].unquoted
}

// maxQuotings is the most layers of JSON in strings.
const maxQuotings = 4

// parseQuoted appends the JSON that string n holds to the outline.
func (c *checker) parseQuoted(n int32) fault {
	content, depth, quotings := c.json(n).Text(), 0, 0
	if strings.ContainsAny(content, "[{") {
		depth, quotings = c.enclosing(n)
	}
	if quotings >= maxQuotings {
		return badSyntax
	}
	return c.parse(content, node{parent: n}, depth)
}

// enclosing counts the lists and objects around n, and the strings that it was unquoted from.
func (c *checker) enclosing(n int32) (depth, quotings int) {
	for at := c.nodes[n].parent; at != none; at = c.nodes[at].parent {
		if c.nodes[at].kind == jsonv.StringKind {
			quotings++
		} else {
			depth++
		}
	}
	return depth, quotings
}

// unquotedValue checks inner, the JSON that string n holds, and puts it in the place of the string.
func (c *checker) unquotedValue(t *table.Type, n, inner int32) bool {
	mark := len(c.edits)
	if !c.value(t, inner) {
		return false
	}
	c.cost.repairs++
	c.splice(n, c.takeEdits(inner, mark))
	return true
}

// refuseString refuses a string where none can stand. If it holds broken JSON, the message says how that is broken.
func (c *checker) refuseString(t *table.Type, n int32) bool {
	if !c.shouldReport() {
		return false
	}
	content := strings.TrimSpace(c.json(n).Text())
	if strings.HasPrefix(content, "{") && Takes(t, jsonv.ObjectKind) || strings.HasPrefix(content, "[") && Takes(t, jsonv.ListKind) {
		if _, quotings := c.enclosing(n); quotings >= maxQuotings {
			return c.refuse(n, "depth", func() string {
				return "is past the limit of " + strconv.Itoa(maxQuotings) + " layers of JSON in strings, so send it without quotes"
			})
		}
		return c.reportFault(c.parseQuoted(n), content, c.path(n))
	}
	return c.refuseType(t, n)
}
