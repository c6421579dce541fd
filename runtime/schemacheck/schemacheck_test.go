package schemacheck

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestCheck(t *testing.T) {
	const either = `{"oneOf":[{"required":["a"]},{"required":["b"]}]}`
	const doubling = `{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`
	nested := func(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }
	for _, c := range []struct{ source, value, want string }{
		{either, `{"a":1}`, ""},
		{either, `{}`, "exactly one alternative must hold (missing property 'a', or missing property 'b')"},
		{`{"items":{"multipleOf":2}}`, `[2,9007199254740993]`, "at 1, multipleOf"},
		{`{"patternProperties":{"^x-":{"type":"string"}}}`, `{"x-a":1}`, "at x-a, got number"},
		{`{"multipleOf":2}`, `1e999999999`, "no number of more than 1000 digits"},
		{`{"pattern":"^(?!\\.)(\\w)\\1\\-$"}`, `"aa-"`, ""},
		{`{"pattern":"^(?!\\.).+$"}`, `".a"`, "does not match"},
		{`{"not":{"pattern":"^(?=a)(a|aa|(a))+\\2b$"}}`, `"` + strings.Repeat("a", 80) + `cb"`, "takes too long"},
		{doubling, nested(5), ""},
		{doubling, nested(60), "limit on following"},
		{`{"not":{"allOf":[{"items":{"$ref":"#/not"}},{"items":{"$ref":"#/not"}}]}}`, nested(60), "limit on following"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#",` + doubling[1:], nested(60), "limit on following"},
		{`{"anyOf":[{"type":"array","items":{"$ref":"#"}},{"type":"array","items":{"$ref":"#"}}]}`, nested(60), "limit on following"},
		{`{"items":{"$ref":"#"}}`, "[" + strings.Repeat("[],", 30_000) + nested(900) + "]", ""},
	} {
		err := (&Rule{Source: c.source}).Check(jsonv.Value(c.value))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.source, c.value, err, c.want)
		}
	}
}

func TestValid(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		`{"$ref":"file://` + filepath.ToSlash(file) + `"}`: "none is ever loaded",
		`{"$ref":"#/$defs/gone"}`:                          "not found",
		`{"minimum":"1"}`:                                  "at minimum, got string, want number",
		`{"pattern":"("}`:                                  "regex",
	} {
		if err := Valid(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
		if (&Rule{Source: source}).Check("1") == nil {
			t.Errorf("%s lets a value through", source)
		}
	}
}
