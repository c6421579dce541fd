package via

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// Result is what a back end returned, as it was written, in MCP's form. It is a runtime.Output.
type Result struct {
	Content    jsonv.Value `json:"content"` // a list of text, image, audio and resource blocks
	Structured jsonv.Value `json:"structuredContent,omitempty"`
	Meta       jsonv.Value `json:"_meta,omitempty"`
	// Masked says that a credential was replaced by its mask, so this is not a copy to store.
	Masked bool `json:"-"`
}

// ToolOutput returns the text blocks, a line each, and the structured result. With neither, it names the other blocks.
func (r *Result) ToolOutput() (text string, structured json.RawMessage) {
	var texts, others []string
	for block := range r.Content.Items() {
		inner := block
		if resource := backend.Field(block, "resource"); resource != "" {
			inner = resource
		}
		if text := backend.Field(inner, "text"); text != "" {
			texts = append(texts, text.Plain())
			continue
		}
		about := []string{backend.Field(block, "type").Plain()}
		for _, key := range [...]string{"mimeType", "uri"} {
			if value := backend.Field(inner, key); value != "" {
				about = append(about, value.Plain())
			}
		}
		others = append(others, "["+strings.Join(about, " ")+"]")
	}
	if !r.Structured.IsNull() {
		structured = json.RawMessage(r.Structured)
	} else if texts == nil {
		texts = others
	}
	return strings.Join(texts, "\n"), structured
}

// MCPContent returns Content.
func (r *Result) MCPContent() jsonv.Value { return r.Content }

// ToolError is a result that an MCP server marked as an error.
type ToolError struct{ Result *Result }

func (e *ToolError) Error() string {
	text, structured := e.Result.ToolOutput()
	return cmp.Or(text, string(structured), "the server gave no reason")
}

// MCPContent returns the result's Content.
func (e *ToolError) MCPContent() jsonv.Value { return e.Result.Content }

func readResult(whole jsonv.Value, secrets setting.Secrets) (any, error) {
	result, failed := &Result{Content: "[]"}, false
	for key, value := range whole.Members() {
		switch key {
		case "content":
			if !value.IsNull() {
				result.Content = value
			}
		case "structuredContent":
			result.Structured = value
		case "_meta":
			result.Meta = value
		case "isError":
			failed = value == "true"
		}
	}
	if result.Content.Kind() != jsonv.ListKind {
		return nil, once.InDoubt(errors.New("the server's content is not a list"))
	}
	hide := secrets.HideCredentials
	if failed {
		hide = secrets.Hide
	}
	written := *result
	result.Content = hideInBlocks(result.Content, hide)
	result.Structured, result.Meta = hideInValue(result.Structured, hide), hideInValue(result.Meta, hide)
	result.Masked = *result != written
	if failed {
		return nil, &ToolError{result}
	}
	return result, nil
}

// hideInValue puts the value in a list, since hide would take a bare number for text.
func hideInValue(value jsonv.Value, hide func(string) string) jsonv.Value {
	hidden := hide("[" + string(value) + "]")
	return jsonv.Value(hidden[1 : len(hidden)-1])
}

// hideInBlocks leaves alone what gives content blocks their form, and the base64 of their bytes.
func hideInBlocks(blocks jsonv.Value, hide func(string) string) jsonv.Value {
	if hideInValue(blocks, hide) == blocks {
		return blocks
	}
	var items []jsonv.Value
	for block := range blocks.Items() {
		items = append(items, hideInBlock(block, hide, true))
	}
	return jsonv.List(items...)
}

func hideInBlock(block jsonv.Value, hide func(string) string, outer bool) jsonv.Value {
	if block.Kind() != jsonv.ObjectKind {
		return hideInValue(block, hide)
	}
	var members []jsonv.Member
	for key, member := range block.Members() {
		if key == "resource" && outer {
			member = hideInBlock(member, hide, false)
		} else if !slices.Contains([]string{"type", "mimeType", "data", "blob"}, key) {
			member = hideInValue(member, hide)
		}
		members = append(members, jsonv.Member{Key: key, Value: member})
	}
	return jsonv.Object(members...)
}
