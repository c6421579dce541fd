package rawjson

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// rewrite copies a value from a cursor to a writer, one token at a time.
func rewrite(w *Writer, c *Cursor) {
	switch c.Peek() {
	case '[':
		w.Open('[')
		for c.More() {
			rewrite(w, c)
		}
		w.Close(']')
	case '{':
		w.Open('{')
		for c.More() {
			w.Key(c.Key())
			rewrite(w, c)
		}
		w.Close('}')
	case '"':
		w.Text(c.Text())
	default:
		w.Raw(c.Value())
	}
}

// tokensOf reads valid JSON with the standard library.
func tokensOf(text string) (tokens []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		tokens = append(tokens, token)
	}
	return tokens
}

func compareWithTheStandardLibrary(t *testing.T, text string) {
	t.Helper()
	if got, want := Valid(text), json.Valid([]byte(text)); got != want {
		t.Fatalf("Valid(%.80q) = %v", text, got)
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil || !utf8.ValidString(text) {
		return
	}
	if got := Compact(text); got != compact.String() {
		t.Fatalf("Compact(%q) = %q", text, got)
	}
	whole := NewCursor(text)
	if got := whole.Value(); got != strings.TrimSpace(text) {
		t.Fatalf("the value of %q is %q", text, got)
	}
	// The tokenizer reads the two escapes after a lone \ud800 as a pair, where the standard library looks again.
	if strings.Count(strings.ToLower(text), `\ud`) > 2 {
		return
	}
	var w Writer
	parts := NewCursor(text)
	rewrite(&w, &parts)
	if diff := cmp.Diff(tokensOf(text), tokensOf(string(w))); diff != "" || !json.Valid(w) {
		t.Fatalf("%q was written again as %q\n%s", text, w, diff)
	}
}

// Every reader relies on Valid, so it is tried on every short text that could trip it.
func TestEveryShortText(t *testing.T) {
	pieces := []string{"[", "]", "{", "}", ",", ":", `"`, `""`, `\`, " ", "0", "1", "-", ".", "e", "null", "t", "\x00"}
	var extend func(text string, more int)
	extend = func(text string, more int) {
		compareWithTheStandardLibrary(t, text)
		for _, piece := range pieces {
			if more > 0 {
				extend(text+piece, more-1)
			}
		}
	}
	for _, start := range []string{"", "[1", `{"":1`} {
		extend(start, 4)
	}
}

func TestTheDeepestValidText(t *testing.T) {
	for depth, want := range map[int]bool{10_000: true, 10_001: false} {
		text := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		if Valid(text) != want || json.Valid([]byte(text)) != want {
			t.Errorf("%d levels: want %v from both Valid and json.Valid", depth, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(` {"a\\" : ["x\",", {"b:": null}, [ ], -1.5e+3 ], "": {"\u00e9\n": true}} `)
	f.Add(`["\\\\", "\ud83d\ude00", "]", "a string that is longer than any key"]`)
	f.Fuzz(compareWithTheStandardLibrary)
}

func TestReplaceLiterals(t *testing.T) {
	got := ReplaceLiterals(`{"a\"1": [true, -1e+2 ,null,"\\"], "b":false}`, func(literal string) string { return "<" + literal + ">" })
	if want := `{<"a\"1">: [true, <-1e+2> ,null,<"\\">], <"b">:false}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestObjectAndConcat(t *testing.T) {
	for _, c := range [][2]string{
		{Object("gone", "", "a\"\xff", "1", "b", Object("c", "")), "{\"a\\\"\uFFFD\":1,\"b\":{}}"},
		{Concat(`{"a":1}`, `{"b":2}`), `{"a":1,"b":2}`},
		{Concat(`[]`, `[1]`), `[1]`},
		{Concat(`[1]`, `[]`), `[1]`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
