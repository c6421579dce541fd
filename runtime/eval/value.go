package eval

import (
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Member returns a field of a value that must be an object.
func Member(v jsonv.Value, name string) jsonv.Value {
	if v.IsNull() {
		fail("cannot read the field %s of nil", jsonv.Text(name).Brief())
	}
	return v.Field(name)
}

// List returns v, which must be a list.
func List(v jsonv.Value) jsonv.Value {
	if v.Kind() != jsonv.ListKind {
		fail("%s is not a list", v.Brief())
	}
	return v
}

// Object returns v, which must be an object.
func Object(v jsonv.Value) jsonv.Value {
	if v.Kind() != jsonv.ObjectKind {
		fail("%s is not an object", v.Brief())
	}
	return v
}

// Or returns v, or other if v is nil.
func Or(v, other jsonv.Value) jsonv.Value {
	if v.IsNull() {
		return other
	}
	return v
}

// Equal reports whether two values are the same. Values of different kinds are not.
func Equal(a, b jsonv.Value) bool {
	if a != b && a.Kind() == jsonv.NumberKind && b.Kind() == jsonv.NumberKind {
		return Compare(a, b) == 0
	}
	return jsonv.Equal(a, b)
}

// Compare orders two numbers or two strings.
func Compare(a, b jsonv.Value) int64 {
	switch {
	case a.Kind() == jsonv.StringKind:
		return int64(strings.Compare(a.Text(), b.Text()))
	case isInteger(a) && isInteger(b):
		return int64(jsonv.CompareNumbers(a, b))
	}
	return int64(cmp.Compare(Number(a), Number(b)))
}

// In reports whether a list has v as an item, or an object has it as a key. Nothing is in nil.
func In(v, collection jsonv.Value) bool {
	if collection.Kind() == jsonv.ObjectKind {
		return collection.Field(v.Text()) != ""
	}
	for item := range collection.Items() {
		if Equal(v, item) {
			return true
		}
	}
	return false
}

// Len counts a string's characters, a list's items or an object's fields.
func Len(v jsonv.Value) int64 {
	switch v.Kind() {
	case jsonv.StringKind:
		return Chars(v.Text())
	case jsonv.ListKind, jsonv.ObjectKind:
	default:
		fail("%s has no length", v.Brief())
	}
	return int64(v.Len())
}

// Chars counts the characters of s.
func Chars(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// TypeOf names the kind of v, in expr's words.
func TypeOf(v jsonv.Value) string {
	if isInteger(v) {
		return "int"
	}
	return [...]string{
		jsonv.NullKind: "nil", jsonv.BoolKind: "bool", jsonv.NumberKind: "float",
		jsonv.StringKind: "string", jsonv.ListKind: "array", jsonv.ObjectKind: "map",
	}[v.Kind()]
}

// Get returns a field by its name or an item by its index, and nil if there is none.
func Get(v, key jsonv.Value) jsonv.Value {
	if key.Kind() == jsonv.StringKind {
		return v.Field(key.Text())
	}
	return itemAt(v, key.Int())
}

// Index is Get, but it fails on nil and on an index out of range.
func Index(v, key jsonv.Value) jsonv.Value {
	if key.Kind() == jsonv.StringKind {
		return Member(v, key.Text())
	}
	return Item(v, key.Int())
}

// FromJSON parses JSON text.
func FromJSON(text string) jsonv.Value {
	v, err := jsonv.Parse([]byte(text))
	if err != nil {
		fail("%s is not JSON: %w", jsonv.Text(text).Brief(), err)
	}
	return v
}

// IndexOf returns how many characters precede the first part in s, or -1.
func IndexOf(s, part string) int64 { return charsBefore(s, strings.Index(s, part)) }

// LastIndexOf returns how many characters precede the last part in s, or -1.
func LastIndexOf(s, part string) int64 { return charsBefore(s, strings.LastIndex(s, part)) }

func charsBefore(s string, offset int) int64 {
	if offset < 0 {
		return -1
	}
	return Chars(s[:offset])
}

// CleanPath gives the shortest spelling of a path. A backslash counts as a slash, on every system, so that a rule
// cannot be passed with the other separator. It does not look at the disk, and so does not follow links.
func CleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
