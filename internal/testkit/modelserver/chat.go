package modelserver

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
)

// chat plays OpenAI for models named "gpt-...", and a local server for others. It has no signatures, so one travels
// in the first call's extra_content, as it does when Gemini speaks this API. For a model named "vendor/name" it plays
// OpenRouter, which has the signature in reasoning_details.
type chat struct{ responses }

func (chat) parse(r *Request, body object) {
	const common = "model stream stream_options messages tools tool_choice temperature reasoning_effort "
	for _, tool := range body.list("tools") {
		r.declare(tool.object("function").text("name"), tool)
	}
	parseChoice(r, body["tool_choice"], object.object)
	if strings.HasPrefix(r.Model, "gpt-") {
		body.only(common + "max_completion_tokens")
	} else {
		body.only(common + "max_tokens")
		require(len(r.Allowed) == 0, "this server has no allowed_tools")
	}
	require(r.Streamed == (body.object("stream_options")["include_usage"] == true), "a stream, and only a stream, must ask for usage")
	checkReasoning(r, body, body.text("reasoning_effort"))
	r.caches = true
	for i, message := range body.list("messages") {
		switch role := message.text("role"); role {
		case "system":
			require(i == 0, "a system message must come first")
			r.System = message.text("content")
		case "user":
			r.say(false, message).Text += message.text("content")
		case "tool":
			r.say(false, message).addResult(model.Result{ID: message.text("tool_call_id"), Text: message.text("content")})
		case "assistant":
			turn := r.say(true, message)
			turn.Text = message.text("content")
			for _, call := range message.list("tool_calls") {
				function := call.object("function")
				turn.Calls = append(turn.Calls, model.Call{ID: call.text("id"), Name: function.text("name"), Args: function.text("arguments")})
				turn.signature = cmp.Or(turn.signature, call.object("extra_content").text("signature"))
			}
			for _, block := range message.list("reasoning_details") {
				require(block.text("text") == routedThinking, "message %d has a piece of a reasoning block", i)
				turn.signature = block.text("signature")
			}
			require(turn.Text != "" || turn.Calls != nil, "message %d has neither content nor calls", i)
			require((message["tool_calls"] == nil) == (turn.Calls == nil), "message %d has an empty list of calls", i)
		default:
			require(false, "unknown role %q", role)
		}
	}
}

const routedThinking = "Let me see."

func isRouted(r *Request) bool { return strings.Contains(r.Model, "/") }

func reasoningDetails(text, signature string) []object {
	return []object{{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}}
}

func chatCall(r *Request, reply *Reply, i int, args string) object {
	call := object{"index": i, "id": reply.Calls[i].ID, "type": "function", "function": object{"name": reply.Calls[i].Name, "arguments": args}}
	if i == 0 && !isRouted(r) {
		call["extra_content"] = object{"signature": reply.signature}
	}
	return call
}

func chatEnding(reply *Reply) (textKey, reason string) {
	switch {
	case reply.Stop == model.Refusal:
		return "refusal", "stop"
	case reply.Stop == model.CutOff:
		return "content", "length"
	case reply.Calls != nil:
		return "content", "tool_calls"
	}
	return "content", "stop"
}

func completion(r *Request, choices ...object) object {
	return object{"id": fmt.Sprint("reply_", r.number), "model": r.Model, "choices": append([]object{}, choices...)}
}

func withChatUsage(r *Request, o object) object {
	o["usage"] = object{
		"prompt_tokens": r.Usage.Input, "completion_tokens": r.Usage.Output,
		"prompt_tokens_details":     object{"cached_tokens": r.Usage.CacheRead, "cache_write_tokens": r.Usage.CacheWrite},
		"completion_tokens_details": object{"reasoning_tokens": r.Usage.Reasoning},
	}
	return o
}

func (chat) whole(r *Request, reply *Reply) object {
	key, reason := chatEnding(reply)
	message := object{"role": "assistant", "content": nil, "refusal": nil, "reasoning_content": reply.Thinking}
	if reply.Text != "" {
		message[key] = reply.Text
	}
	if isRouted(r) {
		message["reasoning_details"] = reasoningDetails(routedThinking, reply.signature)
	}
	var calls []object
	for i, call := range reply.Calls {
		calls = append(calls, chatCall(r, reply, i, call.Args))
		delete(calls[i], "index")
	}
	message["tool_calls"] = calls
	return withChatUsage(r, completion(r, object{"index": 0, "message": message, "finish_reason": reason}))
}

func (chat) events(r *Request, reply *Reply) (events []object) {
	add := func(delta object, reason any) {
		events = append(events, completion(r, object{"index": 0, "delta": delta, "finish_reason": reason}))
	}
	key, reason := chatEnding(reply)
	add(object{"role": "assistant"}, nil)
	for _, delta := range split(reply.Thinking) {
		add(object{"reasoning_content": delta}, nil)
	}
	if isRouted(r) {
		for _, delta := range split(routedThinking) {
			add(object{"reasoning_details": reasoningDetails(delta, "")}, nil)
		}
		add(object{"reasoning_details": reasoningDetails("", reply.signature)}, nil)
	}
	for _, delta := range split(reply.Text) {
		add(object{key: delta}, nil)
	}
	for i, call := range reply.Calls {
		add(object{"tool_calls": []object{chatCall(r, reply, i, "")}}, nil)
		for _, delta := range split(call.Args) {
			add(object{"tool_calls": []object{{"index": i, "function": object{"arguments": delta}}}}, nil)
		}
	}
	add(object{}, reason)
	return append(events, withChatUsage(r, completion(r)))
}
