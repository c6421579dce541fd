package providerrules

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// define wraps the schema of one required property in a provider's envelope.
func define(provider, name, property string, strict bool) json.RawMessage {
	schema := `{"type":"object","properties":{"p":` + property + `},"required":["p"],"additionalProperties":false}`
	return fmt.Appendf(nil, map[string]string{
		"openai":      `{"type":"function","name":%[1]q,"parameters":%[2]s,"strict":%[3]t}`,
		"openai-chat": `{"type":"function","function":{"name":%[1]q,"parameters":%[2]s,"strict":%[3]t}}`,
		"anthropic":   `{"name":%[1]q,"input_schema":%[2]s,"strict":%[3]t}`,
		"gemini":      `{"name":%[1]q,"parametersJsonSchema":%[2]s,"description":"%[3]t"}`,
		"mcp":         `{"name":%[1]q,"inputSchema":%[2]s,"description":"%[3]t"}`,
	}[provider], name, schema, strict)
}

func expect(t *testing.T, provider, want string, definitions ...json.RawMessage) {
	t.Helper()
	err := errors.Join(Check(provider, definitions)...)
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s %.200s: got %v, want %q", provider, definitions[0], err, want)
	}
}

func TestSchemaRules(t *testing.T) {
	const optional = `{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":false}`
	for _, c := range []struct {
		provider       string
		strict         bool
		property, want string
	}{
		{"openai", true, `{"type":["string","null"],"format":"date"}`, ""},
		{"openai", false, `{"type":"array"}`, `lacks "items"`},
		{"openai", true, `{"type":"string","format":"uri"}`, "format"},
		{"openai", true, `{"type":"string","minLength":1}`, "minLength"},
		{"openai", true, `{"type":"string","pattern":"(?!a)"}`, "pattern"},
		{"openai", true, `{"$ref":"#","description":"x"}`, "description"},
		{"openai", true, strings.Repeat(`{"type":"array","items":`, 10) + `{"type":"string"}` + strings.Repeat("}", 10), "levels"},
		{"openai-chat", true, optional, "must be required"},
		{"openai-chat", true, `{"type":"object"}`, "additionalProperties"},
		{"openai-chat", true, `{}`, `lacks "type"`},
		{"anthropic", true, optional, ""},
		{"anthropic", true, `{"type":"integer","minimum":1}`, "minimum"},
		{"anthropic", true, `{"$ref":"#"}`, "recursive"},
		{"anthropic", true, `{"type":"array","items":{"type":"null"},"minItems":2}`, "0 or 1"},
		{"anthropic", false, `{"properties":{"a[b]":{}}}`, "property name"},
		{"anthropic", false, `{"exclusiveMinimum":true}`, "not a valid"},
		{"gemini", false, `{"const":1}`, "const"},
		{"gemini", false, `{"enum":[true]}`, "strings and numbers"},
		{"mcp", false, `{"$ref":"https://example.com/s"}`, "self-contained"},
		{"mcp", false, `{"not":{"const":1}}`, ""},
	} {
		expect(t, c.provider, c.want, define(c.provider, "t", c.property, c.strict))
	}
}

func TestEnvelopeRules(t *testing.T) {
	expect(t, "openai", "name does not match", define("openai", "a.b", "{}", false))
	expect(t, "gemini", "name does not match", define("gemini", "1a", "{}", false))
	expect(t, "mcp", "used twice", define("mcp", "a", "{}", false), define("mcp", "a", "{}", false))
	expect(t, "openai", "must both be sent", []byte(`{"type":"function","name":"a","parameters":{"type":"object","properties":{}}}`))
	expect(t, "anthropic", "oneOf", []byte(`{"name":"a","input_schema":{"type":"object","oneOf":[{}]}}`))
	expect(t, "mcp", "outputSchema", []byte(`{"name":"a","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`))
	expect(t, "gemini", "$schema", []byte(`{"functionDeclarations":[{"name":"a","parameters":{"$schema":"x"}}]}`))
	expect(t, "gemini", "recursion", []byte(`{"name":"a","parametersJsonSchema":{"type":"object",
		"$defs":{"A":{"properties":{"a":{"$ref":"#/$defs/A"}},"required":["a"]}}}}`))
}

func TestRequestBudgets(t *testing.T) {
	many := func(provider, property string, count int) (tools []json.RawMessage) {
		for i := range count {
			tools = append(tools, define(provider, fmt.Sprint("t", i), property, true))
		}
		return tools
	}
	expect(t, "anthropic", "", many("anthropic", `{"type":"string"}`, 20)...)
	expect(t, "anthropic", "21 strict tools", many("anthropic", `{"type":"string"}`, 21)...)
	expect(t, "anthropic", "17 union-typed", many("anthropic", `{"type":["string","null"]}`, 17)...)
	expect(t, "anthropic", "26 optional", many("anthropic",
		`{"type":"object","properties":{"a":{"type":"null"},"b":{"type":"null"}},"additionalProperties":false}`, 13)...)
	expect(t, "openai-chat", "129 tools", many("openai-chat", `{"type":"string"}`, 129)...)
}
