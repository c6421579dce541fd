package via

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// Result is what a back end returned, as it was written, in MCP's form. It is a runtime.Output.
type Result struct {
	Content    jsonv.Value `json:"content"` // a list of text, image, audio and resource blocks
	Structured jsonv.Value `json:"structuredContent,omitempty"`
	Meta       jsonv.Value `json:"_meta,omitempty"`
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
		return nil, &failure{text: "the server's content is not a list", unknown: true}
	}
	hide := secrets.HideCredentials
	if failed {
		hide = secrets.Hide
	}
	for _, part := range [...]*jsonv.Value{&result.Content, &result.Structured, &result.Meta} {
		if hide(string(*part)) != string(*part) {
			*part = hideInside(*part, hide, part == &result.Content)
		}
	}
	if failed {
		return nil, &ToolError{result}
	}
	return result, nil
}

// hideInside masks one string or number at a time, so that the whole stays JSON. Blocks also keep their form.
func hideInside(value jsonv.Value, hide func(string) string, blocks bool) jsonv.Value {
	switch value.Kind() {
	case jsonv.ListKind:
		var items []jsonv.Value
		for item := range value.Items() {
			items = append(items, hideInside(item, hide, blocks))
		}
		return jsonv.List(items...)
	case jsonv.ObjectKind:
		var members []jsonv.Member
		for key, member := range value.Members() {
			if !blocks {
				key = hide(key)
			}
			if !blocks || !slices.Contains([]string{"type", "mimeType", "data", "blob"}, key) {
				member = hideInside(member, hide, blocks)
			}
			members = append(members, jsonv.Member{Key: key, Value: member})
		}
		return jsonv.Object(members...)
	case jsonv.StringKind, jsonv.NumberKind:
		if hidden := hide(value.Plain()); hidden != value.Plain() {
			return jsonv.Text(hidden)
		}
	}
	return value
}
