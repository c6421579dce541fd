package check

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func (c *checker) integer(t *table.Type, n int32) bool {
	v := c.json(n)
	if !isShortInteger(v) {
		digits, problem := wholeNumber(v)
		if problem == "" && digits != v && !c.normalize {
			problem = "must be an integer, with no point or exponent"
		}
		if problem != "" {
			return c.refuse(n, "type", func() string { return problem })
		}
		if digits != v {
			c.cost.repairs++
			c.replace(n, digits)
		}
	}
	return t.Limits == nil || c.bounds(t.Limits, n)
}

// isShortInteger reports whether number v is only digits, and too few of them to overflow.
func isShortInteger(v jsonv.Value) bool {
	if len(v) > 18 {
		return false
	}
	for i := 1; i < len(v); i++ {
		if v[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// wholeNumber spells v as an int64, or says why it is none.
func wholeNumber(v jsonv.Value) (digits jsonv.Value, problem string) {
	if jsonv.CompareNumbers(v, "9223372036854775807") > 0 || jsonv.CompareNumbers(v, "-9223372036854775808") < 0 {
		return "", "must be an integer that fits in 64 bits"
	}
	mantissa, _, hasExponent := strings.Cut(strings.ToLower(string(v)), "e")
	significant := strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
	if significant == "" {
		return "0", ""
	}
	// Zeros are added to the significant digits until they equal v, which keeps the arithmetic exact.
	sign := mantissa[:strings.Count(mantissa, "-")]
	for whole := significant; len(whole) <= 19; whole += "0" {
		digits = jsonv.Value(sign + whole)
		if jsonv.CompareNumbers(digits, v) != 0 {
			continue
		}
		// 4.611686018427388e18 is how a float64 prints an integer that it has already rounded.
		if hasExponent && len(significant) >= 15 && whole != significant && math.Abs(digits.Float()) > 1<<53 {
			return "", "must be an integer written with all of its digits"
		}
		return digits, ""
	}
	return "", "must be an integer"
}

func (c *checker) bounds(l *table.Limits, n int32) bool {
	v := c.json(n)
	var rule string
	switch {
	case l.Min != "" && compare(v, l.Min) < 0:
		rule = "min"
	case l.Max != "" && compare(v, l.Max) > 0:
		rule = "max"
	case l.Above != "" && compare(v, l.Above) <= 0:
		rule = "above"
	case l.Below != "" && compare(v, l.Below) >= 0:
		rule = "below"
	default:
		return true
	}
	return c.refuse(n, rule, func() string { return "must be " + describeBounds(l) })
}

// compare orders two numbers exactly. Most bounds are settled by a sign, or are between plain integers.
func compare(v, bound jsonv.Value) int {
	switch {
	case v[0] == '-' || bound[0] == '-' || !isShortInteger(bound):
	case isShortInteger(v):
		return cmp.Or(cmp.Compare(len(v), len(bound)), cmp.Compare(v, bound))
	case bound == "0" && v[0] != '0':
		return 1
	}
	return jsonv.CompareNumbers(v, bound)
}

func (c *checker) stringLimits(l *table.Limits, n int32) bool {
	v := c.json(n)
	// The size of the text often settles the length, and then the characters need not be counted.
	const maxRuneSize = len(`\ud83d\ude00`)
	size := len(v) - len(`""`)
	surelyFits := (size+maxRuneSize-1)/maxRuneSize >= l.MinLen && (!l.HasMaxLen || size <= l.MaxLen)
	if !surelyFits && !c.length(l, n, utf8.RuneCountInString(v.Text())) {
		return false
	}
	if l.Format != "" {
		if valid, example := format(l.Format); valid != nil && !valid(v.Text()) {
			return c.refuse(n, "format", func() string { return "must have the format " + l.Format + ", such as " + example })
		}
	}
	if l.Pattern != nil {
		if err := l.Pattern.Check(v); err != nil {
			return c.refuse(n, "pattern", err.Error)
		}
	}
	return true
}

// length checks the number of characters, items or keys that n has.
func (c *checker) length(l *table.Limits, n int32, length int) bool {
	rule := "min_len"
	if length >= l.MinLen {
		rule = "max_len"
		if !l.HasMaxLen || length <= l.MaxLen {
			return true
		}
	}
	return c.refuse(n, rule, func() string {
		return "must have " + describeLength(l, c.nodes[n].kind) + ", not " + strconv.Itoa(length)
	})
}
