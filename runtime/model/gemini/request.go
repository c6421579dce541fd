package gemini

import (
	"cmp"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// foreignSignature is the signature that Google sets aside for calls that another model made.
const foreignSignature = `"skip_thought_signature_validator"`

func (a api) Encode(request *wire.Request) []byte {
	var head, generation wire.Object
	if request.System != "" {
		head.Set("systemInstruction", rawjson.Object("parts", wire.List(textPart(request.System)).String()))
	}
	generation.SetSampling(request, "temperature", "maxOutputTokens")
	if generation != nil {
		head.Set("generationConfig", generation.String())
	}
	var tools wire.List
	if len(request.Tools) > 0 {
		declarations := wire.ToolList(request.Tools)
		for _, tool := range request.Tools {
			declarations.Add(string(tool.Definition))
		}
		tools.AddObject("functionDeclarations", declarations.String())
		if calling := a.callingConfig(request); calling != "" {
			head.Set("toolConfig", rawjson.Object("functionCallingConfig", calling))
		}
	}
	return request.Body(head, tools, "contents", a.History(request, nil, func(contents *wire.List, turn wire.Turn) {
		if turn.Role == model.Assistant {
			contents.AddObject("role", `"model"`, "parts", a.modelParts(turn).String())
		} else {
			contents.AddObject("role", `"user"`, "parts", a.userParts(request, turn).String())
		}
	}))
}

func (a api) callingConfig(request *wire.Request) string {
	mode, names := "VALIDATED", request.Allowed
	switch {
	case request.Force != "" && a.ForcedChoice:
		mode, names = "ANY", []string{request.Force}
	case names == nil || !a.AllowList:
		return ""
	case len(names) == 0:
		return `{"mode":"NONE"}`
	}
	var allowed wire.List
	for _, name := range names {
		allowed.Add(wire.Quote(name))
	}
	return rawjson.Object("mode", wire.Quote(mode), "allowedFunctionNames", allowed.String())
}

func textPart(text string) string { return rawjson.Object("text", wire.Quote(text)) }

// userParts answers calls by their order, and by id only where Gemini gave one. A result is always sent as text,
// because the API takes a "$ref" key in a structured one for its own.
func (a api) userParts(request *wire.Request, turn wire.Turn) (parts wire.List) {
	for i, result := range turn.Results {
		asked := &request.Messages[turn.Index-1]
		call, key := asked.Calls[i], "output"
		var response wire.Object
		response.Set("name", wire.ToolName(call.Name))
		if a.Native(asked) != nil {
			response.Set("name", wire.Quote(call.Name))
			if call.ID != "" {
				response.Set("id", wire.Quote(call.ID))
			}
		}
		if result.Failed {
			key = "error"
		}
		response.Set("response", rawjson.Object(key, wire.Quote(result.Text)))
		parts.AddObject("functionResponse", response.String())
	}
	if text, ok := turn.UserText(); ok {
		parts.Add(textPart(text))
	}
	return parts
}

func (a api) modelParts(turn wire.Turn) (parts wire.List) {
	calls := 0
	for part := range a.NativeItems(turn.Message) {
		if part.Get("functionCall") != "" {
			if calls == len(turn.Calls) {
				continue
			}
			calls++
		}
		parts.Add(part.String())
	}
	if parts == nil && (turn.Text != "" || len(turn.Calls) == 0) {
		parts.Add(textPart(cmp.Or(turn.Text, wire.Blank)))
	}
	for ; calls < len(turn.Calls); calls++ {
		call := turn.Calls[calls]
		parts.AddObject("functionCall", rawjson.Object("name", wire.ToolName(call.Name), "args", wire.Arguments(call.Args)))
		if version := wire.Version(a.Name, "gemini-"); calls == 0 && (version == 0 || version >= 300) {
			parts.Extend("thoughtSignature", foreignSignature)
		}
	}
	return parts
}
