package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
)

func repeat(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

// chain returns a tool with definitions d0, d1 and so on. In each, NEXT refers to the one after it.
func chain(length int, definition string) string {
	defs := repeat(length, func(i int) string {
		return fmt.Sprintf(`"d%d":`, i) + strings.ReplaceAll(definition, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1))
	})
	return toolOf(fmt.Sprintf(`{"properties":{"v":{"$ref":"#/$defs/d0"}},"$defs":{%s,"d%d":{"type":"string"}}}`, defs, length))
}

func TestRefusalsNameTheirCause(t *testing.T) {
	choices := repeat(40, func(i int) string {
		return fmt.Sprintf(`{"anyOf":[{"properties":{"a%d":{"const":1}}},{"properties":{"b%d":{"const":1}}}]}`, i, i)
	})
	aliases := "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	for document, want := range map[string]string{
		" \n":                                  "is empty",
		"{\n\"tools\": [,]}":                   "invalid JSON on line 2",
		"a: [":                                 "invalid YAML",
		`{"hello": 1}`:                         "is not an MCP",
		"<html>":                               "is not an MCP",
		`{"swagger": "1.2"}`:                   "versions 2 (Swagger) and 3",
		`[{"description": "x"}]`:               "it has no name",
		"\xff\xfa":                             "not valid UTF-8",
		"a: &a [*a]":                           "limit of 512 levels",
		aliases:                                "limit of 1000000 values",
		`{"jsonrpc":"2.0","error":{"code":1}}`: "JSON-RPC error",
		strings.Repeat("[", 600) + strings.Repeat("]", 600):     "limit of 512 levels",
		strings.Repeat("[", 20000) + strings.Repeat("]", 20000): "limit of 512 levels",
		chain(3000, `{"type":"array","items":NEXT}`):            "limit of 2000 levels",
		toolOf(argumentOf(`{"allOf":[` + choices + `]}`)):       "limit of 300000 parts",
	} {
		if _, err := importer.Import([]byte(document), importer.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", document, err, want)
		}
	}
}

func TestSharedDefinitionsAreWrittenOnce(t *testing.T) {
	for _, definition := range []string{
		`{"type":"object","properties":{"a":NEXT,"b":NEXT}}`,
		`{"allOf":[NEXT,NEXT]}`,
		`{"anyOf":[NEXT,NEXT]}`,
		`{"anyOf":[{"type":"array","items":NEXT},{"type":"object","additionalProperties":NEXT}]}`,
		`{"oneOf":[NEXT,{"type":"array","items":NEXT}]}`,
	} {
		document := chain(60, definition)
		if result, _ := compile(t, document, importer.Options{}); len(result.Text) > 100*len(document) {
			t.Errorf("%s: %d bytes of source for %d of schema", definition, len(result.Text), len(document))
		}
	}
}

func TestDeepNesting(t *testing.T) {
	schema := strings.Repeat(`{"type":"object","properties":{"a":{"type":"array","items":`, 150) + "{}" + strings.Repeat("}}}", 150)
	compile(t, toolOf(schema), importer.Options{})
}

// manyTools all want the same names, which is the worst case for sharing and naming.
func manyTools(count int) []byte {
	return []byte("[" + repeat(count, func(i int) string {
		return fmt.Sprintf(`{"name":"tool-%d","description":"Does a thing.","inputSchema":{"type":"object","properties":{
			"mode":{"enum":["a","b%d"]},"filter":{"type":"object","properties":{"n":{"type":"integer","default":%d}}}}}}`, i, i, i%7)
	}) + "]")
}

func BenchmarkImport(b *testing.B) {
	for _, count := range []int{500, 5_000, 50_000} {
		document := manyTools(count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(importer.Import(document, importer.Options{}))
			}
		})
	}
}
