package modelserver

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
)

type responses struct{}

func (responses) parse(r *Request, body object) {
	body.only("model stream store include instructions input tools tool_choice temperature max_output_tokens reasoning text")
	r.System, r.caches, r.unsigned = body.text("instructions"), true, strings.HasPrefix(r.Model, "gpt-4")
	encrypted := fmt.Sprint(body["include"]) == "[reasoning.encrypted_content]"
	require(encrypted != r.unsigned, "encrypted content is for models that reason, and they need it")
	checkReasoning(r, body, body.object("reasoning").text("effort"))
	for _, tool := range body.list("tools") {
		require(tool["defer_loading"] != true, "a deferred tool needs tool_search")
		r.declare(tool.text("name"), tool)
	}
	parseChoice(r, body["tool_choice"], func(o object, _ string) object { return o })

	items := body.list("input")
	for i, item := range items {
		switch kind := cmp.Or(item.text("type"), "message"); kind {
		case "message":
			turn := r.say(item["role"] == "assistant", item)
			turn.Text += item.text("content")
			for _, part := range item.list("content") {
				turn.Text += part.text("text")
			}
		case "reasoning":
			require(item.text("encrypted_content") != "", "item %q is not stored", item.text("id"))
			require(i+1 < len(items) && items[i+1]["id"] != nil, "reasoning comes without the item that followed it")
			r.say(true, item).signature = item.text("encrypted_content")
		case "function_call":
			turn := r.say(true, item)
			require(item["id"] == nil || turn.signature != "", "a call comes without its reasoning")
			turn.Calls = append(turn.Calls, model.Call{ID: item.text("call_id"), Name: item.text("name"), Args: item.text("arguments")})
		case "function_call_output":
			item.only("type call_id output")
			r.say(false, item).addResult(model.Result{ID: item.text("call_id"), Text: item.text("output")})
		case "additional_tools":
			require(item["role"] == "developer", "additional tools come from the developer")
			r.say(false, item)
			for _, tool := range item.list("tools") {
				require(!slices.Contains(r.InView, tool.text("name")), "%q is declared twice", tool.text("name"))
				r.InView = append(r.InView, tool.text("name"))
			}
		default:
			require(false, "unknown item %q", kind)
		}
	}
}

// checkReasoning holds a request to what OpenAI's models refuse while they reason. The model "deployment" is one of
// the newest under a name that does not show it, as on Azure.
func checkReasoning(r *Request, body object, effort string) {
	isNewest := namesOneOf(r.Model, "gpt-5.6-sol gpt-6-sol gpt-6-astra deployment")
	if effort == "none" {
		require(r.Model != "gpt-6-astra", "Unsupported value: 'reasoning_effort' does not support 'none' with this model")
	} else if isNewest || namesOneOf(r.Model, "o3 gpt-5 gpt-5.5") {
		require(!isNewest || r.Provider == "openai" || body["tools"] == nil, "Function tools with reasoning_effort are not supported here; use /v1/responses")
		require(body["temperature"] == nil, "Unsupported parameter: 'temperature' is not supported with this model")
	}
}

// parseChoice reads tool_choice for both of OpenAI's APIs. Inner finds the fields that Chat nests under their type.
func parseChoice(r *Request, value any, inner func(o object, kind string) object) {
	require(value == nil || len(r.InView) > 0, "tool_choice needs tools")
	switch choice := asObject(value); {
	case value == nil || value == "auto":
	case value == "none":
		r.Allowed = []string{}
	case value == "required":
		r.Forced = r.InView[0]
	case choice["type"] == "function":
		r.Forced = inner(choice, "function").text("name")
		require(r.Forced != "", "tool_choice names no function")
	default:
		list := inner(choice, "allowed_tools")
		require(choice["type"] == "allowed_tools" && list["mode"] == "auto" && list.list("tools") != nil, "tool_choice is not valid")
		for _, tool := range list.list("tools") {
			r.Allowed = append(r.Allowed, inner(tool, "function").text("name"))
		}
	}
}

func (responses) output(r *Request, reply *Reply) []object {
	var items []object
	if !r.unsigned {
		items = append(items, object{
			"type": "reasoning", "id": "rs_1", "encrypted_content": reply.signature,
			"summary": []object{{"type": "summary_text", "text": reply.Thinking}},
		})
	}
	if part := (object{"type": "output_text", "text": reply.Text}); reply.Text != "" {
		if reply.Stop == model.Refusal {
			part = object{"type": "refusal", "refusal": reply.Text}
		}
		items = append(items, object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{part}})
	}
	for _, call := range reply.Calls {
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Args})
		if items[0]["type"] == "reasoning" {
			items[len(items)-1]["id"] = "fc_" + call.ID
		}
	}
	return items
}

func (d responses) whole(r *Request, reply *Reply) object {
	response := object{
		"id": fmt.Sprint("reply_", r.number), "object": "response", "model": r.Model, "status": "completed", "error": nil,
		"output": d.output(r, reply),
		"usage": object{
			"input_tokens": r.Usage.Input, "output_tokens": r.Usage.Output,
			"input_tokens_details":  object{"cached_tokens": r.Usage.CacheRead, "cache_write_tokens": r.Usage.CacheWrite},
			"output_tokens_details": object{"reasoning_tokens": r.Usage.Reasoning},
		},
	}
	if reply.Stop == model.CutOff {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	return response
}

// events gives the encrypted reasoning only in output_item.done, which is where clients are told to take it from.
func (d responses) events(r *Request, reply *Reply) []object {
	events := []object{{"type": "response.created", "response": object{"status": "in_progress", "error": nil}}}
	final := d.output(r, reply)
	for i, item := range d.output(r, reply) {
		begun, kind, text := maps.Clone(item), "output_text", reply.Text
		switch {
		case item["type"] == "reasoning":
			kind, text, begun["summary"] = "reasoning_summary_text", reply.Thinking, []object{}
			delete(begun, "encrypted_content")
			delete(final[i], "encrypted_content")
		case item["type"] == "function_call":
			kind, text, begun["arguments"] = "function_call_arguments", item.text("arguments"), ""
		case reply.Stop == model.Refusal:
			kind = "refusal"
		}
		delete(begun, "content")
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": begun})
		for _, delta := range split(text) {
			events = append(events, object{"type": "response." + kind + ".delta", "output_index": i, "delta": delta})
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	response := d.whole(r, reply)
	response["output"] = final
	return append(events, object{"type": "response." + response.text("status"), "response": response})
}

func (responses) failure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": nil}}
}
