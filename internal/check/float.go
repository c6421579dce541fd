package check

import (
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// A back end gets a float's digits, and a Go handler gets the nearest float64. So a float must pass as both.

// maxFloatLength keeps to the numbers that strconv reads right. It drops digits past this many, and cuts a long
// exponent short, so a longer number could be read as one of quite another size.
const maxFloatLength = 800

func (c *checker) float(t *table.Type, n int32) bool {
	v, l := c.json(n), t.Limits
	if !isShortDecimal(v) {
		if len(v) > maxFloatLength {
			return c.refuse(n, "type", func() string { return "must be a number of at most " + strconv.Itoa(maxFloatLength) + " characters" })
		}
		if _, err := strconv.ParseFloat(string(v), 64); err != nil {
			return c.refuse(n, "type", func() string { return "must be a number that fits in a 64-bit float" })
		}
		c.cost.longFloats++
	}
	if l == nil {
		return true
	}
	if !c.bounds(l, n) {
		return false
	}
	// Rounding keeps order, so it can take a number onto a bound but not past it.
	var rule string
	switch {
	case roundsOnto(v, l.Above):
		rule = "above"
	case roundsOnto(v, l.Below):
		rule = "below"
	default:
		return true
	}
	return c.refuse(n, rule, func() string { return "must be " + describeBounds(l) + " when rounded to a 64-bit float" })
}

// isShortDecimal reports whether v has no exponent, and so few digits that no other such number has its float64.
func isShortDecimal(v jsonv.Value) bool {
	const exactDigits = 15
	return len(v) <= exactDigits && strings.IndexByte(string(v), 'e') < 0 && strings.IndexByte(string(v), 'E') < 0
}

// roundsOnto reports whether v, which differs from the bound, is the same float64. An empty bound is absent.
func roundsOnto(v, bound jsonv.Value) bool {
	return bound != "" && (!isShortDecimal(v) || !isShortDecimal(bound)) && v.Float() == bound.Float()
}

// withRoundedFloats returns a value that holds floats, with each as a Go handler gets it. Inside a list or an object,
// a number that is spelled as an int is taken to be one.
func withRoundedFloats(v jsonv.Value) jsonv.Value {
	isFloat := v.Kind() == jsonv.NumberKind
	return jsonv.Value(rawjson.ReplaceLiterals(string(v), func(literal string) string {
		_, notInt := strconv.ParseInt(literal, 10, 64)
		if f, err := strconv.ParseFloat(literal, 64); err == nil && (isFloat || notInt != nil) {
			return string(jsonv.Float(f))
		}
		return literal
	}))
}
