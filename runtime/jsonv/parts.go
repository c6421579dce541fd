package jsonv

import (
	"iter"

	"github.com/dendronc/dendron/internal/rawjson"
)

// Field returns an object's field. It is empty if the field is absent or v is null.
func (v Value) Field(name string) Value {
	for key, value := range v.Members() {
		if key == name {
			return value
		}
	}
	return ""
}

// Members yields an object's keys and values in order, and nothing for null.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		members := v.open(ObjectKind, "an object")
		for members.More() {
			if !yield(members.Key(), Value(members.Value())) {
				return
			}
		}
	}
}

// Items yields a list's items in order, and nothing for null.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		items := v.open(ListKind, "a list")
		for items.More() {
			if !yield(Value(items.Value())) {
				return
			}
		}
	}
}

// Len returns the number of a list's items or an object's members.
func (v Value) Len() (n int) {
	if v.Kind() == ObjectKind {
		for range v.Members() {
			n++
		}
		return n
	}
	for range v.Items() {
		n++
	}
	return n
}

// open returns a cursor at the start of a list or an object. Null reads as one with nothing in it.
func (v Value) open(kind Kind, what string) rawjson.Cursor {
	if v.IsNull() {
		return rawjson.NewCursor("[]")
	}
	v.mustBe(kind, what)
	return rawjson.NewCursor(string(v))
}
