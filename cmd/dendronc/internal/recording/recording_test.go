package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// read describes each conversation of a text on a line.
func read(t *testing.T, text string) (string, error) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var lines []string
	err := Read(path, func(c *Conversation) error {
		var calls []string
		for _, call := range c.Calls {
			calls = append(calls, fmt.Sprintf("%s%s %s %s", call.Name, call.Args, call.Outcome, call.Result))
		}
		lines = append(lines, strings.Join(calls, "; "))
		return nil
	})
	return strings.Join(lines, "\n"), err
}

const (
	chatCall   = `{"role":"assistant","content":null,"tool_calls":[{"id":"1","type":"function","function":{"name":"a","arguments":"{\"n\":1}"}}]}`
	chatResult = `{"role":"tool","tool_call_id":"1","content":"é"}`
	chat       = `[{"role":"user","content":"hi"},` + chatCall + "," + chatResult + "]"
	itemCall   = `{"type":"function_call","id":"fc","call_id":"1","name":"a","arguments":"{\"n\":1}"}`
	itemResult = `{"type":"function_call_output","call_id":"1","output":"é"}`
	blockCall  = `{"role":"assistant","content":[{"type":"text","text":"x"},{"type":"tool_use","id":"1","name":"a","input":{"n":1}}]}`
	blockEnd   = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"é"}]}]}`
	auditCall  = `{"v":1,"kind":"call","tool":"a","outcome":"succeeded","args":{"n":1},"result":"é"}`
	once       = `a{"n":1} succeeded é`
	twice      = once + "\n" + once
)

func TestShapes(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(chat)
	if err != nil {
		t.Fatal(err)
	}
	result := func(content string) string {
		return chatCall + `{"role":"tool","tool_call_id":"1","content":` + content + "}"
	}
	for name, c := range map[string]struct{ text, want string }{
		"a list of messages":          {chat, once},
		"a message on each line":      {chatCall + "\n" + chatResult, once},
		"a request":                   {`{"model":"m","tools":[{"type":"function","function":{"name":"b"}}],"messages":` + chat + "}", once},
		"a conversation on each line": {chat + "\n" + `{"messages":` + chat + "}\n", twice},
		"a list of conversations":     {"[" + chat + `,{"messages":` + chat + "}]", twice},
		"conversations in an object":  {`{"conversations":[{"messages":` + chat + `},{"messages":` + chat + "}]}", twice},
		"lists in an object":          {`{"conversations":[` + chat + "," + chat + "]}", twice},
		"items in an object":          {`{"data":[{"items":` + chat + `},{"items":` + chat + "}]}", twice},
		"from Windows":                {"\uFEFF" + chat + "\r\n\r\n\uFEFF" + chat + "\r\n", twice},
		"UTF-16":                      {utf16, once},
		"indented, one after another": {strings.Repeat(strings.ReplaceAll(chat, ",", " ,\n\t")+"\n", 2), twice},
		"Responses items":             {"[" + itemCall + `,{"type":"reasoning"},` + itemResult + "]", once},
		"a response and its input":    {`{"output":[` + itemCall + `],"id":"r"}`, `a{"n":1} unknown `},
		"input before output":         {`{"output":[` + itemCall + `],"input":[` + itemCall + "," + itemResult + "]}", once + `; a{"n":1} unknown `},
		"a request and its answer":    {`{"choices":[{"message":` + chatCall + `}],"messages":` + chat + "}", once + `; a{"n":1} unknown `},
		"a hosted MCP call":           {`{"type":"mcp_call","id":"1","name":"a","arguments":"{}","output":null,"error":"no"}`, "a{} failed no"},
		"Anthropic":                   {"[" + blockCall + "," + blockEnd + "]", once},
		"wrapped messages":            {`{"message":` + blockCall + "}\n" + `{"type":"user","message":` + blockEnd + "}", once},
		"a marked failure":            {blockCall + strings.Replace(blockEnd, `"tool_use_id"`, `"is_error":true,"tool_use_id"`, 1), `a{"n":1} failed é`},
		"an id that is used again":    {chatCall + chatResult + chatCall + chatResult, once + "; " + once},
		"a result with no call":       {chatResult + chatCall + chatResult, once},
		"a list as a result":          {result(`[{"type":"shoe","text":"x"}]`), `a{"n":1} succeeded [{"type":"shoe","text":"x"}]`},
		"an empty list as a result":   {result(`[]`), `a{"n":1} succeeded []`},
		"half a surrogate pair":       {result(`"\ud83d!"`), "a{\"n\":1} succeeded \uFFFD!"},
		"results out of order": {
			chatCall + strings.ReplaceAll(chatCall+chatResult, `"1"`, `"2"`) + `{"role":"tool","tool_call_id":"1","content":"late"}`,
			`a{"n":1} succeeded late; ` + once,
		},
		"an audit log that was cut short": {"\uFEFF" + auditCall + "\r\n\r\n" + auditCall[:20], once},
		"an audit log as a list":          {"[\n" + auditCall + "\n]", once},
	} {
		if got, err := read(t, c.text); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		chat + "\n\n" + chat[:40]:             "f:3: this is not JSON: unexpected end",
		"[\n" + chatCall + ",\n]":             "f:3: this is not JSON: invalid character ']' looking for beginning of value, in the value that begins on line 1",
		"{'role': 'user'}":                    "f:1: this is not JSON",
		chat + "\n" + `{"traj":` + chat + "}": "f:2: this is neither a conversation",
		"[\n1]":                               "f:2: expected a conversation or a message",
		`[{"role":"model","parts":[]}]`:       "neither OpenAI's format nor Anthropic's",
		`{"type":"function_call"}`:            `has no "name"`,
		`{"now":"1/2/27","messages":[]}`:      `"1/2/27" is not a time`,
		`{"v":9,"kind":"call"}`:               "f:1: it is in version 9",
		"[\"\xff\"]":                          "not valid UTF-8",
		`{"messages":[{"role":"assistant","content":[{"type":"tool-call","toolName":"a"}]}]}`: "neither OpenAI's format nor Anthropic's",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
