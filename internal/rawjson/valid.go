// Package rawjson reads and writes JSON as text, with no tree in between, so that every digit and the order of keys
// are kept.
//
// Reading has two steps. Text from outside goes through Valid once. After that, Cursor and the other readers need
// only mind brackets and quotes, which is several times faster than checking each byte again. Writer is the other
// direction, and Object is its short form.
package rawjson

import (
	"encoding/json"
	"errors"
	"io"
	"unsafe"

	"github.com/go-faster/jx"
)

// Valid reports whether text is one JSON value. It takes what json.Valid takes, in less time. Like json.Valid, it
// does not check that strings are UTF-8.
func Valid(text string) bool {
	// A decoder from jx's pool would keep the text as its buffer, and the pool's next user could write over it.
	d := jx.DecodeBytes(borrowBytes(text))
	// jx.Valid is not enough, since it takes a token that is cut off after the value for the end of the text.
	return d.Skip() == nil && d.Next() == jx.Invalid && d.Skip() == io.EOF //nolint:errorlint // a wrapped one would mean a broken token
}

// ValidPrefix returns the length of the JSON value that text begins with, or false if it begins with none.
func ValidPrefix(text string) (length int, ok bool) {
	raw, err := jx.DecodeBytes(borrowBytes(text)).Raw()
	return len(raw), err == nil
}

// SyntaxError says why Valid refused text. The error is a *json.SyntaxError, which has the offset of the mistake and
// better words for it than the tokenizer has.
func SyntaxError(text string) error {
	if err := json.Unmarshal(borrowBytes(text), new(json.RawMessage)); err != nil {
		return err
	}
	return errors.New("the text is not valid JSON")
}

// Borrow returns text as a string without copying it. The string is good only until text changes.
func Borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// borrowBytes is for a library that takes bytes and only reads them.
func borrowBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
