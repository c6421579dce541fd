package jsonv

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether two values mean the same, whatever their escapes, key order or spelling of numbers.
func Equal(a, b Value) bool {
	if a == b {
		return true
	}
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case NullKind:
		return true
	case NumberKind:
		return CompareNumbers(a, b) == 0
	case StringKind:
		return a.Text() == b.Text()
	case ListKind:
		return slices.EqualFunc(slices.Collect(a.Items()), slices.Collect(b.Items()), Equal)
	case ObjectKind:
		return maps.EqualFunc(maps.Collect(a.Members()), maps.Collect(b.Members()), Equal)
	}
	return false
}

// CompareNumbers orders two numbers exactly, however many digits they have.
func CompareNumbers(a, b Value) int {
	aSign, aPoint, aDigits := a.decimal()
	bSign, bPoint, bDigits := b.decimal()
	return cmp.Or(cmp.Compare(aSign, bSign), aSign*cmp.Compare(aPoint, bPoint), aSign*strings.Compare(aDigits, bDigits))
}

// decimal gives a number as sign × 0.digits × 10^point, with no zero at either end of digits.
func (v Value) decimal() (sign int, point int64, digits string) {
	v.mustBe(NumberKind, "a number")
	text, negative := strings.CutPrefix(string(v), "-")
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		point, _ = strconv.ParseInt(text[e+1:], 10, 62) // out of range, it gives the nearest value
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits = strings.TrimLeft(whole+fraction, "0")
	point += int64(len(digits) - len(fraction))
	digits = strings.TrimRight(digits, "0")
	switch {
	case digits == "":
		return 0, 0, ""
	case negative:
		return -1, point, digits
	}
	return 1, point, digits
}
