package openaichat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// An open model writes its calls as text in the notation that it was trained on. A server that does not know the
// notation passes them on as content.

// takeCallsFromText turns a reply that is nothing but calls into those calls. With any other word or a code fence
// around them, or if they repeat what the model was shown, they may be a quotation, and the reply stays text.
func (r *reader) takeCallsFromText() {
	if len(r.Request.Tools) == 0 {
		return
	}
	text := callText{rest: r.Text(), tools: r.Request.Tools}
	var thinking string
	if text.skip("<think>") {
		thinking, _ = text.until("</think>")
	}
	written := strings.TrimSpace(text.rest)
	if !text.readAll() || wasShown(written, r.Request.Messages) {
		return
	}
	r.DropText()
	r.AddThinking(r.thinking.String() + thinking)
	for _, call := range text.calls {
		r.AddCall("", call.Name, call.Args)
	}
}

// wasShown reports whether a user's message or a result holds a text, as it is or inside a JSON string.
// White space is left out of the comparison, since a model may lay a quotation out anew.
func wasShown(text string, messages []model.Message) bool {
	squeeze := strings.NewReplacer(" ", "", "\n", "", "\t", "", "\r", "", `\n`, "", `\t`, "", `\r`, "", `\u003c`, "<", `\u003e`, ">", `\`, "").Replace
	text = squeeze(text)
	holds := func(shown string) bool { return strings.Contains(squeeze(shown), text) }
	return slices.ContainsFunc(messages, func(m model.Message) bool {
		return m.Role == model.User && (holds(m.Text) || slices.ContainsFunc(m.Results, func(r model.Result) bool { return holds(r.Text) }))
	})
}

// callText reads calls from the start of a text. Each of its read methods reports whether it found what it reads.
type callText struct {
	rest  string
	tools []model.Tool
	calls []model.Call
}

func (t *callText) readAll() bool {
	for t.readOne() {
		t.skip(";")
		if t.rest == "" {
			return len(t.calls) > 0
		}
	}
	return false
}

func (t *callText) readOne() bool {
	switch {
	case t.skip("<tool_call>"): // Hermes and Qwen; a server may cut the closing tag off as a stop word
		return t.readBody(true) && (t.skip("</tool_call>") || t.rest == "")
	case t.skip("<|python_tag|>"): // Llama
		return t.readBody(true)
	case t.skip("[TOOL_CALLS]"): // Mistral
		if strings.HasPrefix(strings.TrimSpace(t.rest), "[") {
			return t.readBody(true)
		}
		name, found := t.until("[ARGS]")
		return found && t.add(name, t.value())
	}
	return t.readBody(false)
}

// readBody reads a function element, or JSON of one call or a list of them. JSON that no tag marks as a call could
// be an answer, so it must name a declared tool and hold nothing else.
func (t *callText) readBody(marked bool) bool {
	if t.skip("<function=") {
		return t.readFunction()
	}
	if !strings.HasPrefix(t.rest, "{") && !strings.HasPrefix(t.rest, "[") {
		return false
	}
	items := []jsonv.Value{t.value()}
	if items[0].Kind() == jsonv.ListKind {
		items = slices.Collect(items[0].Items())
	}
	for _, item := range items {
		call := wire.ObjectOf(item)
		name, args := call.Text("name"), cmp.Or(call.Get("arguments"), call.Get("parameters"))
		if !marked && (len(call) != 2 || args == "" || t.definition(name) == "") {
			return false
		}
		if args.Kind() == jsonv.StringKind {
			args, _ = jsonv.Parse([]byte(args.Text()))
		} else if args == "" && len(call) == 1 {
			args = "{}"
		}
		if !t.add(name, args) {
			return false
		}
	}
	return true
}

// readFunction reads the rest of a function element, which holds JSON (Llama) or parameter elements (Qwen's coders).
func (t *callText) readFunction() bool {
	name, _ := t.until(">")
	if strings.HasPrefix(t.rest, "{") {
		return t.add(name, t.value()) && t.skip("</function>")
	}
	var args wire.Object
	for t.skip("<parameter=") {
		key, _ := t.until(">")
		text, closed := t.until("</parameter>")
		if !closed {
			return false
		}
		text = strings.TrimSuffix(strings.TrimPrefix(text, "\n"), "\n")
		// The notation has no quotes, so only the schema can tell the string "1" from the number.
		kind := member(t.definition(name), "function", "parameters", "properties", key, "type")
		value, err := jsonv.Parse([]byte(text))
		isNull := text == "null" && strings.Contains(string(kind), `"null"`)
		if err != nil || strings.Contains(string(kind), `"string"`) && !isNull {
			value = jsonv.Text(text)
		}
		args.Set(key, string(value))
	}
	return t.skip("</function>") && t.add(name, jsonv.Value(args.String()))
}

func (t *callText) add(name string, args jsonv.Value) bool {
	name = strings.TrimSpace(name)
	t.calls = append(t.calls, model.Call{Name: name, Args: string(args)})
	return len(strings.Fields(name)) == 1 && args.Kind() == jsonv.ObjectKind
}

func (t *callText) definition(name string) jsonv.Value {
	for _, tool := range t.tools {
		if tool.Name == name {
			return jsonv.Value(tool.Definition)
		}
	}
	return ""
}

// member follows keys into nested objects, and returns "" if one is missing.
func member(value jsonv.Value, keys ...string) jsonv.Value {
	for _, key := range keys {
		value = wire.ObjectOf(value).Get(key)
	}
	return value
}

// skip passes white space, and then a token if it is next.
func (t *callText) skip(token string) (found bool) {
	t.rest, found = strings.CutPrefix(strings.TrimSpace(t.rest), token)
	return found
}

// until returns the text up to a token, and passes both.
func (t *callText) until(token string) (text string, found bool) {
	text, t.rest, found = strings.Cut(t.rest, token)
	return text, found
}

// value passes the JSON value that is next and returns it, or returns "".
func (t *callText) value() jsonv.Value {
	decoder := json.NewDecoder(strings.NewReader(t.rest))
	var value jsonv.Value
	if decoder.Decode(&value) != nil {
		return ""
	}
	t.rest = t.rest[decoder.InputOffset():]
	return value
}
