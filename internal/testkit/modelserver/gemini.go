package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/model"
)

type gemini struct{}

func (g gemini) parse(r *Request, body object) {
	body.only("systemInstruction contents tools toolConfig generationConfig safetySettings")
	require(r.version != "/v1" || !strings.HasSuffix(r.Model, "-latest"), "%s is not found for API version v1", r.Model)
	r.caches = true
	for _, part := range body.object("systemInstruction").list("parts") {
		r.System += part.text("text")
	}
	for _, tool := range body.list("tools") {
		for _, function := range tool.list("functionDeclarations") {
			r.declare(function.text("name"), function)
		}
	}
	calling := body.object("toolConfig").object("functionCallingConfig")
	require(calling == nil || len(r.InView) > 0, "a calling config needs declarations")
	names, _ := calling["allowedFunctionNames"].([]any)
	switch mode := calling.text("mode"); {
	case mode == "ANY" && len(names) == 1:
		r.Forced = fmt.Sprint(names[0])
	case mode == "ANY" || mode == "VALIDATED" || mode == "NONE" && names == nil:
		r.Allowed = []string{}
		for _, name := range names {
			r.Allowed = append(r.Allowed, fmt.Sprint(name))
		}
	default:
		require(names == nil, "allowed names need the mode ANY or VALIDATED")
	}
	for i, content := range body.list("contents") {
		role := [...]string{"user", "model"}[i%2]
		require(content["role"] == role && content.list("parts") != nil, "content %d is empty or out of place", i)
		for _, part := range content.list("parts") {
			g.parsePart(r, r.say(role == "model", part), part)
		}
	}
}

func (gemini) parsePart(r *Request, turn *Turn, part object) {
	part.only("text thought thoughtSignature functionCall functionResponse")
	signature := part.text("thoughtSignature")
	if signature != "skip_thought_signature_validator" {
		turn.signature = cmp.Or(turn.signature, signature)
	}
	call, response := part.object("functionCall"), part.object("functionResponse")
	switch {
	case call != nil:
		require(signature != "" || turn.Calls != nil || strings.HasPrefix(r.Model, "gemini-2"), "the first call of a step has no signature")
		turn.Calls = append(turn.Calls, model.Call{ID: call.text("id"), Name: call.text("name"), Args: encode(call["args"])})
	case response != nil:
		result := response.object("response")
		require(len(result) > 0 && !strings.Contains(encode(result), `"$ref":`), "a result is empty, or has a $ref")
		turn.addResult(model.Result{
			ID: response.text("id"), Name: response.text("name"), Text: result.text("output") + result.text("error"), Failed: result["error"] != nil,
		})
	case part["thought"] != true:
		require(part.text("text") != "" || signature != "", "a part is empty")
		turn.Text += part.text("text")
	}
}

// parts puts the signature on the first call, or else on an empty part at the end.
func (gemini) parts(reply *Reply, cut func(string) []string) (parts []object) {
	parts = lists.Map(cut(reply.Thinking), func(text string) object { return object{"text": text, "thought": true} })
	if reply.Stop == model.Refusal {
		return parts
	}
	for _, text := range cut(reply.Text) {
		parts = append(parts, object{"text": text})
	}
	signed := len(parts)
	for _, call := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": json.RawMessage(call.Args)}})
	}
	if reply.Calls == nil {
		parts = append(parts, object{"text": ""})
	}
	parts[signed]["thoughtSignature"] = reply.signature
	return parts
}

func (gemini) chunk(r *Request, ending *Reply, parts ...object) object {
	candidate := object{"content": object{"role": "model", "parts": parts}}
	chunk := object{"responseId": fmt.Sprint("reply_", r.number), "modelVersion": r.Model, "candidates": []object{candidate}}
	if ending == nil {
		return chunk
	}
	candidate["finishReason"] = map[model.Stop]string{model.Complete: "STOP", model.CutOff: "MAX_TOKENS", model.Refusal: "SAFETY"}[ending.Stop]
	if ending.Stop == model.Refusal {
		candidate["finishMessage"] = ending.Text
	}
	chunk["usageMetadata"] = object{
		"promptTokenCount": r.Usage.Input, "cachedContentTokenCount": r.Usage.CacheRead,
		"candidatesTokenCount": r.Usage.Output - r.Usage.Reasoning, "thoughtsTokenCount": r.Usage.Reasoning,
	}
	return chunk
}

func (g gemini) whole(r *Request, reply *Reply) object {
	return g.chunk(r, reply, g.parts(reply, func(text string) []string { return []string{text}[:min(len(text), 1)] })...)
}

func (g gemini) events(r *Request, reply *Reply) (events []object) {
	events = lists.Map(g.parts(reply, split), func(part object) object { return g.chunk(r, nil, part) })
	return append(events, g.chunk(r, reply, object{"text": ""}))
}

func (gemini) failure(status int, message string) object {
	word := "INVALID_ARGUMENT"
	if status >= http.StatusInternalServerError {
		word = "UNAVAILABLE"
	}
	return object{"error": object{"code": status, "message": message, "status": word}}
}
