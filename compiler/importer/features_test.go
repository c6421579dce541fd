package importer_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestTitlesAndAnnotationsReachTheMCPSchema(t *testing.T) {
	for _, hints := range []jsonv.Value{
		`{"readOnlyHint":true,"idempotentHint":true,"destructiveHint":false,"openWorldHint":false}`,
		`{"readOnlyHint":false,"idempotentHint":false,"destructiveHint":true,"openWorldHint":true,"title":"Old {{ style }}"}`,
		`{"destructiveHint":false,"x-cost":{"cents":9007199254740993}}`,
	} {
		_, program := compile(t, `[{"name":"t","title":"A \"title\"","inputSchema":{"type":"object"},"annotations":`+string(hints)+`}]`, importer.Options{})
		catalog, err := program.Runtime().Tree("")
		if err != nil {
			t.Fatal(err)
		}
		definition := jsonv.Value(catalog.Definitions(runtime.Fixed, runtime.MCP)[0])
		if !jsonv.Equal(definition.Field("annotations"), hints) || definition.Field("title").Plain() != `A "title"` {
			t.Errorf("%s came out as %s", hints, definition)
		}
	}
}

func TestAHandshakeGivesInstructionsAndToolsForResourcesAndPrompts(t *testing.T) {
	options := importer.Options{Name: "files", Server: importer.CommandServer("files", []string{"files-server"}, nil)}
	example{
		"both", `{"tools":[],"capabilities":{"resources":{},"prompts":{}},"instructions":"Read {{ this }} first."}`,
		[]string{
			`instructions "Read {{ this }} first."`,
			"tool read_files_resource(uri: string) { via files resources readonly }",
			"tool get_files_prompt(name: string, arguments?: map[string]string) { via files prompts readonly }",
		}, nil,
	}.check(t, options)
	example{"neither", `{"tools":[{"name":"a"}],"capabilities":{"tools":{}},"instructions":""}`, []string{"!instructions", "!resource", "!prompt"}, nil}.check(t, options)
}

func TestMistakesInWhatAnImportWritesAreReported(t *testing.T) {
	for source, want := range map[string]string{
		`tool r(path: string) { via s resources; readonly }`:       "exactly these parameters: { uri: string }",
		`tool r(uri: string) @open { via s resources; readonly }`:  "exactly these parameters",
		`tool r(uri: string) { via s resources }`:                  "must be readonly",
		`tool r(name: string) { via a prompts; readonly }`:         "only an MCP server has prompts",
		`tool r() { annotations {readOnlyHint: true} }`:            "the gate would not",
		`tool r() { annotations [1] }`:                             "annotations are an object",
		`api b { url "https://example.com"; instructions "Use." }`: "only an MCP server has instructions",
	} {
		_, err := compiler.Compile("package p\nserver s { command \"s\" }\napi a { url \"https://example.com\" }\n" + source)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", source, want, err)
		}
	}
}
