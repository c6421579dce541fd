// Package jsonv holds the JSON values that walks keep and expressions read.
//
// A Value is its own JSON text. Parse makes one from text that comes from outside, and Text, Int, List, Object and
// the like make one from Go values. Its methods then trust the text, and scan it for the part that is asked for.
package jsonv

import (
	"fmt"
	"strconv"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/texts"
)

// Value is valid, compact JSON text. The empty Value stands for an absent one and reads as null.
//
// Keeping the text, and not a tree, keeps every digit and the order of keys, and makes a walk cheap to save.
// A method that meets a value of the wrong kind panics with an error, which fails the expression that called it.
type Value string

// Null is JSON's null.
const Null Value = "null"

// Kind is one of JSON's six kinds of value.
type Kind uint8

// The kinds of value.
const (
	NullKind Kind = iota
	BoolKind
	NumberKind
	StringKind
	ListKind
	ObjectKind
)

// Kind returns the kind of v.
func (v Value) Kind() Kind {
	if v == "" {
		return NullKind
	}
	switch v[0] {
	case 'n':
		return NullKind
	case 't', 'f':
		return BoolKind
	case '"':
		return StringKind
	case '[':
		return ListKind
	case '{':
		return ObjectKind
	}
	return NumberKind
}

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return v.Kind() == NullKind }

// Text returns the content of a string.
func (v Value) Text() string {
	v.mustBe(StringKind, "a string")
	return rawjson.Unquote(string(v))
}

// Plain returns the content of a string, and the JSON text of anything else.
func (v Value) Plain() string {
	if v.Kind() == StringKind {
		return v.Text()
	}
	return v.String()
}

// String returns the JSON text.
func (v Value) String() string {
	if v == "" {
		return string(Null)
	}
	return string(v)
}

// Int returns a number that is written as an integer.
func (v Value) Int() int64 {
	n, err := strconv.ParseInt(string(v), 10, 64)
	if err != nil {
		panic(v.isNot("a 64-bit integer"))
	}
	return n
}

// Float returns the float nearest to a number.
func (v Value) Float() float64 {
	// Past this length, strconv can lose the place of the point, so it is given the number in its plainest form.
	const maxPlainLength = 800
	text := string(v)
	if len(v) > maxPlainLength {
		sign, point, digits := v.decimal()
		text = "0." + digits + "e" + strconv.FormatInt(point, 10)
		if sign < 0 {
			text = "-" + text
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(v.isNot("a finite number"))
	}
	return f
}

// Bool returns the value of true or false.
func (v Value) Bool() bool {
	v.mustBe(BoolKind, "true or false")
	return v[0] == 't'
}

// Brief returns the JSON text, cut to a length that suits a message.
func (v Value) Brief() string {
	const maxLength = 80
	return texts.Truncate(v.String(), maxLength)
}

// MarshalJSON returns the JSON text.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON keeps the JSON text.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}

func (v Value) mustBe(kind Kind, what string) {
	if v.Kind() != kind {
		panic(v.isNot(what))
	}
}

func (v Value) isNot(what string) error { return fmt.Errorf("%s is not %s", v.Brief(), what) }
