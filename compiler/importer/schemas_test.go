package importer_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler/bridge"
)

// example is a document, with excerpts of the source and of the notes that it must give.
type example struct {
	name, document string
	source, notes  []string
}

func (e example) check(t *testing.T, options importer.Options) {
	t.Run(e.name, func(t *testing.T) {
		result, program := compile(t, e.document, options)
		if mistakes := codegen.Check(bridge.Public(program)); len(mistakes) > 0 {
			t.Errorf("no Go can be generated: %v", mistakes)
		}
		for _, want := range e.source {
			absent, negated := strings.CutPrefix(want, "!")
			if strings.Contains(squeeze(string(result.Text)), squeeze(absent)) == negated {
				t.Errorf("want %s in:\n%s", want, result.Text)
			}
		}
		notes := strings.Join(result.Notes, "\n")
		for _, want := range e.notes {
			if !strings.Contains(notes, want) {
				t.Errorf("want the note %q in:\n%s", want, notes)
			}
		}
		if e.notes == nil && notes != "" {
			t.Errorf("unexpected notes:\n%s", notes)
		}
	})
}

func all(texts ...string) []string { return texts }

func schemaExamples() []example {
	argument := func(schema string) string { return toolOf(argumentOf(schema)) }
	return []example{
		{"draft 4 bounds", argument(`{"type":"number","minimum":1,"exclusiveMinimum":true,"maximum":5}`), all("float @above(1) @max(5)"), nil},
		{"fractional bounds on an integer", argument(`{"type":"integer","minimum":0.5,"exclusiveMaximum":9}`), all("int @min(1) @max(8)"), nil},
		{"rounded int64 bounds", argument(`{"type":"integer","minimum":-9223372036854776000,"maximum":9223372036854776000}`), all("v?: int)"), nil},
		{"beyond int64", argument(`{"type":"integer","maximum":18446744073709551615}`), all("json @schema({maximum: 18446744073709551615"), nil},
		{"every digit", argument(`{"type":"integer","default":4611686018427387905}`), all("= 4611686018427387905"), nil},
		{"draft 7 tuple", argument(`{"type":"array","items":[{"type":"string"}],"additionalItems":false}`), all("prefixItems", "items: false"), nil},
		{"nullable", argument(`{"type":"string","nullable":true}`), all("string | null"), nil},
		{"Python's optional", argument(`{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"title":"V"}`), all("tool t(v?: string | null)"), nil},
		{"Python's type names", argument(`{"type":"list","items":{"type":"STRING"}}`), all("[]string"), nil},
		{"unknown type", argument(`{"type":"colour"}`), all("v?: json"), all(`"colour" is not a type`)},
		{"invalid default", argument(`{"type":"integer","default":"many"}`), all(`/// The default is "many".`, "v?: int)"), all("does not fit")},
		{"required with a default", toolOf(`{"properties":{"n":{"type":"integer","default":1}},"required":["n"]}`), all("/// The default is 1. n: int)"), nil},
		{"lookahead", argument(`{"type":"string","pattern":"^(?!-)(a+)\\1$"}`), all("(?!-)"), nil},
		{"broken pattern", argument(`{"type":"string","pattern":"("}`), all("v?: string)"), all("is not checked")},
		{"documented enum", argument(`{"oneOf":[{"const":"a","description":"First."},{"const":"b-c"}]}`), all("/// First. a", `b_c @name("b-c")`, "!@schema"), nil},
		{"odd members", argument(`{"enum":["","+1","-1","a","A","红","2fa"]}`), all(`@name("")`, "plus_1", "minus_1", `A_2 @name("A")`, "红", "_2fa"), nil},
		{
			"tagged union",
			toolOf(`{"properties":{"shape":{"oneOf":[
				{"type":"object","properties":{"kind":{"const":"circle"},"r":{"type":"number"}},"required":["kind"]},
				{"type":"object","properties":{"kind":{"const":"square"}},"required":["kind"]}]}}}`),
			all("type Shape = CircleShape | SquareShape", "!@schema"), nil,
		},
		{"overlapping oneOf", argument(`{"oneOf":[{"type":"integer"},{"type":"number"}]}`), all("(int | float) @schema({oneOf"), nil},
		{
			"allOf",
			toolOf(`{"allOf":[{"$ref":"#/definitions/A"},{"properties":{"n":{"maximum":3}},"required":["n"]}],
				"definitions":{"A":{"properties":{"n":{"type":"integer"}}}}}`),
			all("tool t(n: int @max(3)) @open"), nil,
		},
		{
			"union at the root",
			toolOf(`{"oneOf":[{"properties":{"op":{"const":"get"},"id":{"type":"integer"}},"required":["op","id"],"additionalProperties":false},
				{"properties":{"op":{"const":"list"}},"required":["op"],"additionalProperties":false}]}`),
			all("tool t(op: Op, id?: int) @schema(", "enum Op { get, list }"), nil,
		},
		{"pointer into properties", toolOf(`{"properties":{"a/b":{"type":"boolean"},"c":{"$ref":"#/properties/a~1b"}}}`), all("c?: bool"), nil},
		{"draft 4 anchor", toolOf(`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"c":{"$ref":"#n"}},"definitions":{"x":{"id":"#n","type":"integer"}}}`), all("c?: int"), nil},
		{"draft 7 ignores what is beside $ref", toolOf(`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"c":{"$ref":"#/definitions/x","maximum":1}},"definitions":{"x":{"type":"integer"}}}`), all("c?: int)"), nil},
		{"recursion to the root", toolOf(`{"type":"object","title":"Node","properties":{"next":{"$ref":"#"}}}`), all("type Node { next?: Node }"), nil},
		{"reference to itself", argument(`{"$ref":"#/properties/v"}`), all("v?: json"), nil},
		{"its own alternative", argument(`{"anyOf":[{"$ref":"#/properties/v"},{"type":"string"}]}`), all("= json"), all("its own alternatives")},
		{"default without end", argument(`{"type":"object","properties":{"x":{"$ref":"#/properties/v","default":{}}}}`), all("The default is {}."), nil},
		{"remote reference", argument(`{"$ref":"https://u:secret@example.com/a.json"}`), all("v?: json"), all(`"https://example.com/a.json" leads to another document`)},
		{"file reference", argument(`{"$ref":"../a.json#/x"}`), all("v?: json"), all("not fetched")},
		{"dangling reference", argument(`{"$ref":"#/$defs/gone"}`), all("v?: json"), all("leads nowhere")},
		{"unknown keyword", argument(`{"type":"string","x-order":1}`), nil, all("x-order")},
		{
			"colliding fields",
			toolOf(`{"properties":{"user-id":{},"user_id":{},"userId":{},"type":{},"":{},"名前":{},"$":{},"_":{},"Extra":{}}}`),
			all(`@name("user-id") user_id?: json userId_`, "type?: json", "名前?: json", `field?: json @name("")`), nil,
		},
		{
			"colliding tools",
			`[{"name":"get-user"},{"name":"get_user"},{"name":"getUser"},{"name":"done"},{"name":"搜索"},{"name":"2fa"},{"name":"?"},{"name":"get_user"}]`,
			all("tool get_user()", `@name("get-user")`, `done_tool() @name("done")`, "tool 搜索()"), all("another tool has this name"),
		},
		{
			"text stays text",
			`[{"name":"a\"b\n","description":"x\r\ntool evil()\u0000\u001b[0m\rend */","inputSchema":{"properties":{"p":{"type":"string","default":"\"\"\"{{ x }}\n"}}}}]`,
			all("/// x /// tool evil() /// end */"), nil,
		},
		{
			"equal recursive types are shared",
			`[{"name":"a","inputSchema":` + outline + `},{"name":"b","inputSchema":` + outline + `}]`,
			all("tool a(o?: Section)", "tool b(o?: Section)", "!Section2"), nil,
		},
		{
			"unequal types of one name",
			`[{"name":"a","inputSchema":` + outline + `},{"name":"b","inputSchema":` + strings.Replace(outline, "parts", "kids", 1) + `}]`,
			all("tool a(o?: Section)", "tool b(o?: BSection)"), nil,
		},
		{
			"hints",
			`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","annotations":{"readOnlyHint":true,"destructiveHint":true}},
				{"name":"delete_all","annotations":{"idempotentHint":true}},{"name":"c","annotations":{"destructiveHint":true}}],"nextCursor":"2"}}`,
			all("tool a() { readonly annotations {destructiveHint: true} }", "tool delete_all() { idempotent destructive }", "tool c() { destructive }"), all("nextCursor"),
		},
		{"result", `[{"name":"a","outputSchema":{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"]}}]`, all("tool a() @loose -> { ok: bool }", "!@open"), nil},
		{
			"providers",
			`[{"type":"function","function":{"name":"chat","parameters":{"properties":{"a":{"type":"string"}}}}},
				{"type":"function","name":"responses","parameters":{"properties":{"b":{"type":"string"}}}},
				{"name":"anthropic","input_schema":{"properties":{"c":{"type":"string"}}}},{"type":"web_search"}]`,
			all("chat(a?", "responses(b?", "anthropic(c?"), all(`tool 4: not imported: a tool of type "web_search"`),
		},
		{
			"bad tools do not lose the others",
			`[{"name":"good"},7,{"description":"x"},{"name":"text","inputSchema":{"type":"string"}},{"name":"list","inputSchema":[]},
				{"name":"endless","inputSchema":{"properties":{"a":{"$ref":"#"}},"required":["a"],"type":"object"}},
				{"name":"odd_result","outputSchema":{"properties":{"a":{"$ref":"#"}},"required":["a"],"type":"object"}}]`,
			all("tool good()", "tool odd_result()", "!endless"),
			all("tool 2: not imported", "tool 3: not imported", "text: not imported", "list: not imported", "endless: not imported", "odd_result: its result is left as text"),
		},
	}
}

const outline = `{"additionalProperties":false,"properties":{"o":{"$ref":"#/$defs/Section"}},
	"$defs":{"Section":{"type":"object","properties":{"parts":{"type":"array","items":{"$ref":"#/$defs/Section"}}}}}}`

func TestSchemas(t *testing.T) {
	for _, e := range schemaExamples() {
		e.check(t, importer.Options{})
	}
}

func TestClosed(t *testing.T) {
	document := `[{"name":"a","inputSchema":{"type":"object"}},{"name":"b","inputSchema":{"additionalProperties":true}}]`
	example{"closed", document, all("tool a() tool b() @extensible"), nil}.check(t, importer.Options{Closed: true})
}
