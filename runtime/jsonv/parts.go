package jsonv

import (
	"iter"
	"strings"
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
		for rest := v.inside(ObjectKind, "an object"); rest != ""; {
			var key, value Value
			key, rest = rest.cut()
			value, rest = rest.cut()
			if !yield(key.Text(), value) {
				return
			}
		}
	}
}

// Items yields a list's items in order, and nothing for null.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v.inside(ListKind, "a list"); rest != ""; {
			var item Value
			item, rest = rest.cut()
			if !yield(item) {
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

// inside returns what stands between the brackets.
func (v Value) inside(kind Kind, what string) Value {
	if v.IsNull() {
		return ""
	}
	v.mustBe(kind, what)
	return v[1 : len(v)-1]
}

// cut splits a run of values at its first comma or colon. The text is already valid, so brackets and quotes
// are all that it has to mind; a tokenizer would check every byte again.
func (v Value) cut() (first, rest Value) {
	depth := 0
	for i := 0; i < len(v); i++ {
		switch v[i] {
		case '"':
			i = v.closingQuote(i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',', ':':
			if depth == 0 {
				return v[:i], v[i+1:]
			}
		}
	}
	return v, ""
}

func (v Value) closingQuote(i int) int {
	for {
		i += 1 + strings.IndexByte(string(v[i+1:]), '"')
		escapes := 0
		for v[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}
