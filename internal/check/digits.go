package check

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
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

func isLongNumber(literal string) bool {
	return literal[0] != '"' && !isShortDecimal(jsonv.Value(literal))
}

func hasLongNumber(v jsonv.Value) bool {
	for _, literal := range rawjson.Literals(string(v)) {
		if isLongNumber(literal) {
			return true
		}
	}
	return false
}

// towardDigits moves the floats in v. Unless v is known to be a float, a number that is spelled as an int is taken
// to be one.
func towardDigits(v jsonv.Value, isFloat bool) jsonv.Value {
	return jsonv.Value(rawjson.ReplaceLiterals(string(v), func(literal string) string {
		if isLongNumber(literal) && (isFloat || strings.ContainsAny(literal, ".eE")) {
			return nextFloatToward(literal)
		}
		return literal
	}))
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
