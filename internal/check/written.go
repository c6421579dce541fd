package check

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// AsWritten returns checked arguments as a guard must read them to judge their digits, or "" if reading them as
// float64s already does that. Each float that rounding changes becomes the next float64 on the side of its digits,
// so that 100.00000000000000001 is above 100. Pinned arguments stay, since the model did not choose them.
func AsWritten(params *table.Type, args jsonv.Value, pins []jsonv.Member) jsonv.Value {
	if !hasLongNumber(args) {
		return ""
	}
	var members []jsonv.Member
	changed := false
	for key, value := range args.Members() {
		written := value
		if !slices.ContainsFunc(pins, func(pin jsonv.Member) bool { return pin.Key == key }) {
			i := FieldIndex(params, key, 0)
			written = towardDigits(value, i >= 0 && holdsOnlyFloats(params.Fields[i].Type))
		}
		changed = changed || written != value
		members = append(members, jsonv.Member{Key: key, Value: written})
	}
	if !changed {
		return ""
	}
	return jsonv.Object(members...)
}

// holdsOnlyFloats reports whether t is a float, or a union whose only numbers are floats.
func holdsOnlyFloats(t *table.Type) bool {
	t = t.Resolved()
	holdsOther := func(v *table.Type) bool {
		return Takes(v, jsonv.NumberKind) && !holdsOnlyFloats(v) || Takes(v, jsonv.ListKind) || Takes(v, jsonv.ObjectKind)
	}
	return t.Kind == table.Float || t.Kind == table.Union && !slices.ContainsFunc(t.Variants, holdsOther)
}

func isLongNumber(token string) bool {
	return (token[0] == '-' || token[0]-'0' <= 9) && !isShortDecimal(jsonv.Value(token))
}

func hasLongNumber(v jsonv.Value) bool {
	for rest := string(v); rest != ""; {
		length := tokenLength(rest)
		if isLongNumber(rest[:length]) {
			return true
		}
		rest = rest[length:]
	}
	return false
}

// towardDigits moves the floats in v. Unless v is known to be a float, a number that is spelled as an int is taken to be one.
func towardDigits(v jsonv.Value, isFloat bool) jsonv.Value {
	var out strings.Builder
	for rest := string(v); rest != ""; {
		token := rest[:tokenLength(rest)]
		rest = rest[len(token):]
		if isLongNumber(token) && (isFloat || strings.ContainsAny(token, ".eE")) {
			token = nextFloatToward(token)
		}
		out.WriteString(token)
	}
	return jsonv.Value(out.String())
}

func nextFloatToward(digits string) string {
	f, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return digits // an expression that reads it fails
	}
	side := jsonv.CompareNumbers(jsonv.Value(digits), jsonv.Float(f))
	if side == 0 {
		return digits
	}
	return string(jsonv.Float(math.Nextafter(f, float64(side)*math.MaxFloat64)))
}
