package openaichat

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/openaisdk"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

func (a api) Encode(request *wire.Request) []byte {
	var head wire.Object
	head.Set("model", wire.Quote(a.Name))
	if request.Streamed {
		head.Set("stream", "true")
		head.Set("stream_options", `{"include_usage":true}`)
	}
	// OpenAI's newer models refuse the old name, and not every other server knows the new one.
	if openaisdk.IsHosted(a.Name) {
		head.SetSampling(request, "temperature", "max_completion_tokens")
	} else {
		head.SetSampling(request, "temperature", "max_tokens")
	}
	if request.Is(wire.NoReasoning) {
		head.Set("reasoning_effort", `"none"`)
	}
	head.Set("tool_choice", a.toolChoice(request))

	tools := wire.ToolList(request.Tools)
	for _, tool := range request.Tools {
		tools.Add(string(tool.Definition))
	}
	var system wire.List
	if request.System != "" {
		system.AddObject("role", `"system"`, "content", wire.Quote(request.System))
	}
	return request.Body(head, tools, "messages", a.History(request, system, func(messages *wire.List, turn wire.Turn) {
		if turn.Role == model.Assistant {
			a.encodeAssistant(messages, turn)
		} else {
			encodeUser(messages, turn)
		}
	}))
}

func (a api) toolChoice(request *wire.Request) string {
	function := func(name string) string {
		return rawjson.Object("type", `"function"`, "function", rawjson.Object("name", wire.Quote(name)))
	}
	switch forced := request.Force != "" && a.ForcedChoice; {
	case forced && len(request.Tools) == 1 && !openaisdk.IsHosted(a.Name):
		return `"required"` // llama.cpp obeys only this form
	case forced:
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
	return rawjson.Object("type", `"allowed_tools"`, "allowed_tools", rawjson.Object("mode", `"auto"`, "tools", allowed.String()))
}

func encodeUser(messages *wire.List, turn wire.Turn) {
	for i, result := range turn.Results {
		messages.AddObject("role", `"tool"`, "tool_call_id", wire.Quote(turn.IDs[i]), "content", wire.Quote(wire.ResultText(result)))
	}
	if text, ok := turn.UserText(); ok {
		messages.AddObject("role", `"user"`, "content", wire.Quote(text))
	}
}

// encodeAssistant echoes the native data, which is a list: fields to add to the message, then those of each call.
func (a api) encodeAssistant(messages *wire.List, turn wire.Turn) {
	var native []wire.Object
	if turn.Native != nil {
		native = slices.Collect(a.NativeItems(turn.Message))
	}
	echo := func(list *wire.List, i int) {
		if i < len(native) {
			for _, member := range native[i] {
				list.Extend(member.Key, string(member.Value))
			}
		}
	}
	var calls wire.List
	for i, call := range turn.Calls {
		function := rawjson.Object("name", wire.ToolName(call.Name), "arguments", wire.Quote(wire.Arguments(call.Args)))
		calls.AddObject("id", wire.Quote(turn.IDs[i]), "type", `"function"`, "function", function)
		echo(&calls, 1+i)
	}
	if calls == nil {
		messages.AddObject("role", `"assistant"`, "content", wire.Quote(cmp.Or(turn.Text, wire.Blank)))
	} else {
		messages.AddObject("role", `"assistant"`, "content", wire.Quote(turn.Text), "tool_calls", calls.String())
	}
	echo(messages, 0)
}
