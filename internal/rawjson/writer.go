package rawjson

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// Writer is compact JSON in the making. It tells from its last byte whether a comma is due, so it has no other state,
// and its user may cut it short or append finished text to it. The zero Writer is empty.
type Writer []byte

// Separate writes the comma that is due before another element, if one is. Every method that starts an element calls it.
func (w *Writer) Separate() {
	if len(*w) == 0 {
		return
	}
	if last := (*w)[len(*w)-1]; last != ':' && last != ',' && last != '{' && last != '[' {
		*w = append(*w, ',')
	}
}

// Open starts a list or an object with its bracket.
func (w *Writer) Open(bracket byte) {
	w.Separate()
	*w = append(*w, bracket)
}

// Close ends a list or an object with its bracket.
func (w *Writer) Close(bracket byte) { *w = append(*w, bracket) }

// Reopen takes back the last Close, so that more can be added.
func (w *Writer) Reopen() { *w = (*w)[:len(*w)-1] }

// Key starts a member of an object.
func (w *Writer) Key(key string) {
	w.Text(key)
	*w = append(*w, ':')
}

// Member writes a key and a value that is JSON already. An empty value leaves the member out.
func (w *Writer) Member(key, value string) {
	if value != "" {
		w.Key(key)
		*w = append(*w, value...)
	}
}

// Raw writes a value that is JSON already.
func (w *Writer) Raw(value string) {
	w.Separate()
	*w = append(*w, value...)
}

// Text writes a string. Bytes that are not UTF-8 become U+FFFD.
func (w *Writer) Text(text string) {
	w.Separate()
	if isShortAndPlain(text) {
		*w = append(append(append(*w, '"'), text...), '"')
		return
	}
	if !utf8.ValidString(text) { // which is much faster than ToValidUTF8 at finding nothing to do
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	out := jx.Writer{Buf: *w}
	out.Str(text)
	*w = out.Buf
}

// isShortAndPlain holds for nearly every key. One look at such a string costs less than the calls that escape it.
func isShortAndPlain(text string) bool {
	const maxLength = 32
	if len(text) > maxLength {
		return false
	}
	for i := range len(text) {
		if b := text[i]; b < ' ' || b > '~' || b == '"' || b == '\\' {
			return false
		}
	}
	return true
}

// Int writes an integer.
func (w *Writer) Int(n int64) {
	w.Separate()
	*w = strconv.AppendInt(*w, n, 10)
}

// Float writes a finite number, as encoding/json does.
func (w *Writer) Float(f float64) {
	w.Separate()
	out := jx.Writer{Buf: *w}
	out.Float64(f)
	*w = out.Buf
}

// Take returns the text without copying it, and leaves the writer empty.
func (w *Writer) Take() string {
	text := Borrow(*w)
	*w = nil
	return text
}

// WriteObject writes an object, from keys and JSON values in turn. An empty value leaves its member out.
func WriteObject[T ~string](w *Writer, pairs ...T) {
	w.Open('{')
	for i := 0; i < len(pairs); i += 2 {
		w.Member(string(pairs[i]), string(pairs[i+1]))
	}
	w.Close('}')
}

// Object returns what WriteObject writes: Object("type", `"text"`, "text", jsonv.Text(text)).
func Object[T ~string](pairs ...T) T {
	size := len("{}")
	for _, part := range pairs {
		size += len(part) + len(`",`)
	}
	w := make(Writer, 0, size)
	WriteObject(&w, pairs...)
	return T(w.Take())
}

// Concat returns the elements of a and then those of b. Both are compact, and both are lists or both are objects.
func Concat[T ~string](a, b T) T {
	if len(a) == len("[]") || len(b) == len("[]") {
		return a[:len(a)-1] + b[1:]
	}
	return a[:len(a)-1] + "," + b[1:]
}
