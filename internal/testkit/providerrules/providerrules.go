// Package providerrules plays the part of each provider's request validation, for tests and mock servers.
//
// It is written from the providers' published rules and reported errors, and shares nothing with internal/compiler/schema,
// whose output it judges. Where a rule is unconfirmed, it takes the stricter reading.
package providerrules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Check returns every rule that one request's tool definitions break. The provider is openai, openai-chat,
// anthropic, gemini or mcp. Tools that a provider runs itself are passed over.
func Check(provider string, definitions []json.RawMessage) []error {
	r := &request{names: map[string]bool{}, patterns: map[string]*regexp.Regexp{}}
	check, most := r.rulesOf(provider)
	if check == nil {
		return []error{fmt.Errorf("unknown provider %q", provider)}
	}
	for i, definition := range definitions {
		r.tool = fmt.Sprint("tool ", i)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(definition))
		if tool, ok := value.(object); ok && err == nil {
			check(tool)
		} else {
			r.failf("", "the definition is not a JSON object")
		}
	}
	r.tool = "the request"
	if most > 0 {
		r.atMost("", "tools", len(r.names), most)
	}
	r.atMost("", "strict tools", r.strictTools, 20)
	r.atMost("", "optional parameters in strict tools", r.optionals, 24)
	r.atMost("", "union-typed parameters in strict tools", r.unions, 16)
	return r.errors
}

func (r *request) rulesOf(provider string) (check func(object), maxTools int) {
	switch provider {
	case "openai":
		return r.responses, 0
	case "openai-chat":
		return r.chat, 128
	case "anthropic":
		return r.anthropic, 10_000
	case "gemini":
		return r.gemini, 512
	case "mcp":
		return r.mcp, 0
	default:
		return nil, 0
	}
}

type object = map[string]any

type request struct {
	tool     string
	names    map[string]bool
	patterns map[string]*regexp.Regexp
	errors   []error

	strictTools, optionals, unions int // Anthropic's budgets
}

func (r *request) failf(path, format string, args ...any) {
	r.errors = append(r.errors, fmt.Errorf("%s: %s", strings.TrimSpace(r.tool+" "+path), fmt.Sprintf(format, args...)))
}

func (r *request) atMost(path, what string, count, most int) {
	if count > most {
		r.failf(path, "%d %s, over the limit of %d", count, what, most)
	}
}

func (r *request) matches(pattern, text string) bool {
	if r.patterns[pattern] == nil {
		r.patterns[pattern] = regexp.MustCompile(pattern)
	}
	return r.patterns[pattern].MatchString(text)
}

// envelope checks a definition's name and keys.
func (r *request) envelope(tool object, namePattern, keys string) {
	name, _ := tool["name"].(string)
	r.tool = fmt.Sprintf("%q", name)
	if !r.matches(namePattern, name) {
		r.failf("", "the name does not match %s", namePattern)
	}
	if r.names[name] {
		r.failf("", "the name is used twice")
	}
	r.names[name] = true
	r.only("", tool, "name description "+keys)
}

// only refuses the keys that are not in a space-separated list.
func (r *request) only(path string, o object, allowed string) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !among(key, allowed) {
			r.failf(path, "%q is not permitted", key)
		}
	}
}

func (r *request) forbid(path string, o object, keys string) {
	for key := range strings.FieldsSeq(keys) {
		if has(o, key) {
			r.failf(path, "%q is not permitted", key)
		}
	}
}

func (r *request) propertyNames(path string, schema object, pattern string) {
	for name := range objectAt(schema, "properties") {
		if !r.matches(pattern, name) {
			r.failf(path, "the property name %q does not match %s", name, pattern)
		}
	}
}

// root returns a tool's schema, having checked that it is valid under draft 2020-12 and describes an object.
func (r *request) root(tool object, key string) object {
	schema := objectAt(tool, key)
	if schema["type"] != "object" {
		r.failf(key, `the root must have "type": "object"`)
		return object{}
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return new(regexp.Regexp), nil }) // never run
	err := compiler.AddResource("tool:///schema", schema)
	if err == nil {
		_, err = compiler.Compile("tool:///schema")
	}
	if err != nil {
		r.failf(key, "not a valid, self-contained JSON Schema 2020-12: %v", err)
	}
	return schema
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func has(o object, key string) bool {
	_, ok := o[key]
	return ok
}

func objectAt(o object, key string) object {
	inner, _ := o[key].(object)
	return inner
}

func listAt(o object, key string) []any {
	list, _ := o[key].([]any)
	return list
}

func isType(schema object, name string) bool {
	return schema["type"] == name || slices.Contains(listAt(schema, "type"), any(name))
}

func isRequired(schema object, name string) bool {
	return slices.Contains(listAt(schema, "required"), any(name))
}

func characters(v any) int {
	text, _ := v.(string)
	return utf8.RuneCountInString(text)
}
