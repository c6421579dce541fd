package importer_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/runtime"
)

func TestTerminalCodesLeaveNothing(t *testing.T) {
	const described = `\u001b[1;32mLists\u001b(B\u001b[m \u001b]8;;https://example.com\u001b\\files\u001b]8;;\u0007 [32m]`
	_, program := compile(t, `[{"name":"ls","description":"`+described+`","inputSchema":{"type":"object"}}]`, importer.Options{})
	if got := program.Tools[0].Doc; got != "Lists files [32m]" {
		t.Errorf("got %q", got)
	}
}

func TestStrictModeLeavesInvitedKeysOpen(t *testing.T) {
	const named = `"type":"object","properties":{"a":{"type":"string"}}`
	for schema, strict := range map[string]bool{
		`{` + named + `}`: true,
		`{` + named + `,"additionalProperties":true}`:                                        false,
		`{"type":"object","properties":{"inner":{` + named + `,"additionalProperties":{}}}}`: false,
	} {
		_, program := compile(t, `[{"name":"t","inputSchema":`+schema+`}]`, importer.Options{})
		definition, err := json.Marshal(program.Runtime().Definitions(runtime.OpenAI))
		if err != nil || strings.Contains(string(definition), `"strict":true`) != strict {
			t.Errorf("%s: got %s, %v", schema, definition, err)
		}
	}
}
