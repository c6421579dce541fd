package jsonv

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/rawjson"
)

// Member is one key of an object, with its value.
type Member struct {
	Key   string
	Value Value
}

// Parse checks JSON text and removes its white space.
func Parse(text []byte) (Value, error) {
	if !utf8.Valid(text) {
		return "", errors.New("the JSON is not valid UTF-8")
	}
	borrowed := rawjson.Borrow(text)
	if !rawjson.Valid(borrowed) {
		return "", rawjson.SyntaxError(borrowed)
	}
	return Value(rawjson.Compact(borrowed)), nil
}

// Text returns a string as JSON. Bytes that are not UTF-8 become U+FFFD.
func Text(s string) Value {
	w := make(rawjson.Writer, 0, len(s)+len(`""`))
	w.Text(s)
	return Value(w.Take())
}

// Int returns an integer as JSON.
func Int(n int64) Value { return Value(strconv.FormatInt(n, 10)) }

// Float returns a number as JSON. It panics with an error if the number is not finite.
func Float(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		panic(fmt.Errorf("%v is not a finite number", f))
	}
	var w rawjson.Writer
	w.Float(f)
	return Value(w.Take())
}

// Bool returns true or false as JSON.
func Bool(b bool) Value { return Value(strconv.FormatBool(b)) }

// List returns a list of items. An empty item is written as null.
func List(items ...Value) Value {
	var w rawjson.Writer
	w.Open('[')
	for _, item := range items {
		w.Raw(item.String())
	}
	w.Close(']')
	return Value(w.Take())
}

// Object returns an object of members. One with an empty value is left out.
func Object(members ...Member) Value {
	size := len("{}")
	for _, m := range members {
		size += len(m.Key) + len(m.Value) + len(`"":,`)
	}
	w := make(rawjson.Writer, 0, size)
	w.Open('{')
	for _, m := range members {
		w.Member(m.Key, string(m.Value))
	}
	w.Close('}')
	return Value(w.Take())
}
