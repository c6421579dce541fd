package openai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

func (a api) Encode(request *wire.Request) []byte {
	var head wire.Object
	head.Set("model", wire.Quote(a.Name))
	head.Set("store", "false")
	if version := wire.Version(a.Name, "gpt-"); (version == 0 || version >= 500) && !strings.Contains(a.Name, "-chat") {
		head.Set("include", `["reasoning.encrypted_content"]`) // models that do not reason refuse it
	}
	if request.System != "" {
		head.Set("instructions", wire.Quote(request.System))
	}
	if request.Streamed {
		head.Set("stream", "true")
	}
	head.SetSampling(request, "temperature", "max_output_tokens")
	head.Set("tool_choice", a.toolChoice(request))

	// The API's own defer_loading leaves it to the model to search, so a hidden tool is simply not declared.
	tools := wire.ToolList(request.Tools)
	for _, tool := range request.Tools {
		if !tool.Deferred || !a.AddsTools {
			tools.Add(string(tool.Definition))
		}
	}
	return request.Body(head, tools, "input", a.History(request, nil, func(items *wire.List, turn wire.Turn) {
		if turn.Role == model.Assistant {
			a.encodeAssistant(items, turn)
		} else {
			encodeUser(items, turn)
			a.encodeAdded(items, request, turn)
		}
	}))
}

func (a api) toolChoice(request *wire.Request) string {
	function := func(name string) string { return rawjson.Object("type", `"function"`, "name", wire.Quote(name)) }
	switch {
	case request.Force != "" && a.ForcedChoice:
		return function(request.Force)
	case request.Allowed == nil || !a.AllowList || len(request.Tools) == 0:
		return ""
	case len(request.Allowed) == 0:
		return `"none"`
	}
	var allowed wire.List
	for _, name := range request.Allowed {
		allowed.Add(function(name))
	}
	return rawjson.Object("type", `"allowed_tools"`, "mode", `"auto"`, "tools", allowed.String())
}

func encodeUser(items *wire.List, turn wire.Turn) {
	for i, result := range turn.Results {
		items.AddObject("type", `"function_call_output"`, "call_id", wire.Quote(turn.IDs[i]), "output", wire.Quote(wire.ResultText(result)))
	}
	if text, ok := turn.UserText(); ok {
		items.AddObject("role", `"user"`, "content", wire.Quote(text))
	}
}

// encodeAdded declares the tools that come into view for the first time. None ever leaves it.
func (a api) encodeAdded(items *wire.List, request *wire.Request, turn wire.Turn) {
	if !a.AddsTools || len(turn.Added) == 0 {
		return
	}
	fresh := make(map[string]bool, len(turn.Added))
	for _, name := range turn.Added {
		fresh[name] = !slices.ContainsFunc(request.Messages[:turn.Index], func(m model.Message) bool {
			return slices.Contains(m.Added, name)
		})
	}
	var added wire.List
	for _, tool := range request.Tools {
		if tool.Deferred && fresh[tool.Name] {
			added.Add(string(tool.Definition))
		}
	}
	if added != nil {
		items.AddObject("type", `"additional_tools"`, "role", `"developer"`, "tools", added.String())
	}
}

func (a api) encodeAssistant(items *wire.List, turn wire.Turn) {
	calls, echoed := 0, false
	addCall := func(item wire.Object) {
		call := turn.Calls[calls]
		item.Set("type", `"function_call"`)
		item.Set("call_id", wire.Quote(turn.IDs[calls]))
		item.Set("name", wire.ToolName(call.Name))
		item.Set("arguments", wire.Quote(wire.Arguments(call.Args)))
		items.Add(item.String())
		calls++
	}
	for item := range a.NativeItems(turn.Message) {
		echoed = true
		if item.Text("type") != "function_call" {
			items.Add(item.String())
		} else if calls < len(turn.Calls) {
			addCall(item)
		}
	}
	if !echoed && (turn.Text != "" || len(turn.Calls) == 0) {
		items.AddObject("role", `"assistant"`, "content", wire.Quote(cmp.Or(turn.Text, wire.Blank)))
	}
	for calls < len(turn.Calls) {
		addCall(nil)
	}
}
