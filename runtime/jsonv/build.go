package jsonv

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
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
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return "", err
	}
	return Value(compact.String()), nil
}

// Text returns a string as JSON. Bytes that are not UTF-8 become U+FFFD.
func Text(s string) Value {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	w := jx.Writer{Buf: make([]byte, 0, len(s)+2)}
	w.Str(s)
	return Value(w.Buf)
}

// Int returns an integer as JSON.
func Int(n int64) Value { return Value(strconv.FormatInt(n, 10)) }

// Float returns a number as JSON. It panics with an error if the number is not finite.
func Float(f float64) Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		panic(fmt.Errorf("%v is not a finite number", f))
	}
	var w jx.Writer
	w.Float64(f)
	return Value(w.Buf)
}

// Bool returns true or false as JSON.
func Bool(b bool) Value { return Value(strconv.FormatBool(b)) }

// List returns a list of items. An empty item is written as null.
func List(items ...Value) Value {
	var b strings.Builder
	b.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(item.String())
	}
	b.WriteByte(']')
	return Value(b.String())
}

// Object returns an object of members. One with an empty value is left out.
func Object(members ...Member) Value {
	size := 2
	for _, m := range members {
		size += len(m.Key) + len(m.Value) + 4
	}
	w := jx.Writer{Buf: make([]byte, 0, size)}
	w.ObjStart()
	for _, m := range members {
		if m.Value == "" {
			continue
		}
		if len(w.Buf) > 1 {
			w.Comma()
		}
		w.FieldStart(strings.ToValidUTF8(m.Key, "\uFFFD"))
		w.RawStr(string(m.Value))
	}
	w.ObjEnd()
	return Value(w.Buf)
}
