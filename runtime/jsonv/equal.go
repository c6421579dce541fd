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

// Canonical returns the one spelling that all the values Equal to v share, so that values can be keys of a map.
func Canonical(v Value) Value {
	switch v.Kind() {
	case NullKind:
		return Null
	case NumberKind:
		return canonicalNumber(v)
	case StringKind:
		if !strings.ContainsFunc(string(v), func(r rune) bool { return r == '\\' || r > '~' }) {
			return v
		}
		return Text(v.Text())
	case ListKind:
		var items []Value
		for item := range v.Items() {
			items = append(items, Canonical(item))
		}
		return List(items...)
	case ObjectKind:
		byKey := maps.Collect(v.Members())
		var members []Member
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			members = append(members, Member{Key: key, Value: Canonical(byKey[key])})
		}
		return Object(members...)
	}
	return v
}

// canonicalNumber writes a whole number of ordinary size in full, since ids are shown to people.
func canonicalNumber(v Value) Value {
	const maxPlainDigits = 40
	sign, point, digits := v.decimal()
	zeros := point - int64(len(digits))
	switch {
	case sign == 0:
		return "0"
	case sign < 0:
		digits = "-" + digits
	}
	if zeros >= 0 && point <= maxPlainDigits {
		return Value(digits + strings.Repeat("0", int(zeros)))
	}
	return Value(digits + "e" + strconv.FormatInt(zeros, 10))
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
