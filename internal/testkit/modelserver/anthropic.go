package modelserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
)

type anthropic struct{}

func namesOneOf(name, models string) bool {
	return slices.Contains(strings.Fields(models), strings.TrimPrefix(name, "claude-"))
}

func (a anthropic) parse(r *Request, body object) {
	body.only("model stream max_tokens system messages tools tool_choice cache_control thinking output_config")
	require(body["max_tokens"] != nil && r.Header.Get("Anthropic-Version") != "", "max_tokens and a version are required")
	marks := bytes.Count(r.Body, []byte(`"cache_control":`))
	require(marks <= 4, "%d cache marks, over the limit of 4", marks)
	r.caches = marks > 0
	r.System = body.text("system")
	for _, block := range body.list("system") {
		r.System += block.text("text")
	}
	for _, tool := range body.list("tools") {
		r.declare(tool.text("name"), tool)
	}
	require(len(r.InView) > 0 || len(r.definitions) == 0, "every tool is deferred")
	if choice := body.object("tool_choice"); choice["type"] == "tool" {
		r.Forced = choice.text("name")
		refuses := namesOneOf(r.Model, "sonnet-5-5 opus-5-5 fable-5-1 fable-5-2 mythos-5-1 mythos-5-2 mythos-preview")
		require(!refuses && body.object("thinking")["type"] != "enabled", "a forced tool choice is not supported here")
	}
	previous := "assistant"
	for i, message := range body.list("messages") {
		role, blocks := message.text("role"), message.list("content")
		if text := message.text("content"); text != "" {
			blocks = []object{{"type": "text", "text": text}}
		}
		inPlace := role == "user" && previous == "assistant" || role == "system" && previous == "user" ||
			role == "assistant" && previous != "assistant"
		require(inPlace && len(blocks) > 0, "message %d is empty or out of place", i)
		require(blocks[len(blocks)-1]["type"] != "thinking", "message %d ends with thinking", i)
		for _, block := range blocks {
			delete(block, "cache_control")
			if role == "system" {
				a.changeTool(r, block)
			} else {
				a.parseBlock(r.say(role == "assistant", block), block)
			}
		}
		previous = role
	}
}

func (anthropic) parseBlock(turn *Turn, block object) {
	switch kind := block.text("type"); kind {
	case "text":
		require(strings.TrimSpace(block.text("text")) != "", "a text block is blank")
		turn.Text += block.text("text")
	case "thinking":
		require(block["thinking"] != nil && block.text("signature") != "", "a thinking block is incomplete")
		require(turn.Text == "" && turn.Calls == nil, "a thinking block has moved")
		turn.signature += block.text("signature")
	case "redacted_thinking":
		turn.signature += block.text("data")
	case "tool_use":
		turn.Calls = append(turn.Calls, model.Call{ID: block.text("id"), Name: block.text("name"), Args: encode(block["input"])})
	case "tool_result":
		failed := block["is_error"] == true
		require(!failed || block.text("content") != "", "an error result is empty")
		turn.addResult(model.Result{ID: block.text("tool_use_id"), Text: block.text("content"), Failed: failed})
	default:
		require(false, "unknown block %q", kind)
	}
}

func (anthropic) changeTool(r *Request, block object) {
	require(strings.Contains(fmt.Sprint(r.Header.Values("Anthropic-Beta")), "mid-conversation-tool-changes-2026-07-01"), "tool changes need their beta")
	able := "opus-4-8 opus-5 opus-5-5 sonnet-5-5 haiku-5-5 fable-5 fable-5-1 fable-5-2 mythos-5 mythos-5-1 mythos-5-2"
	require(namesOneOf(r.Model, able), "%s has no tool changes", r.Model)
	name := block.object("tool").text("name")
	i := slices.IndexFunc(r.definitions, func(d definition) bool { return d.name == name })
	require(i >= 0 && block.object("tool")["type"] == "tool_reference", "the tool %q is not declared", name)
	r.InView = slices.DeleteFunc(r.InView, func(shown string) bool { return shown == name })
	if block["type"] == "tool_addition" {
		r.InView = append(r.InView, name)
		block["definition"] = json.RawMessage(r.definitions[i].text) // which is what the model reads here
	} else {
		require(block["type"] == "tool_removal", "unknown block %q", block["type"])
	}
	r.say(false, block)
}

// blocks splits the signature between two blocks, so that both must come back, and in order.
func (anthropic) blocks(reply *Reply) []object {
	half := len(reply.signature) / 2
	blocks := []object{
		{"type": "thinking", "thinking": reply.Thinking, "signature": reply.signature[:half]},
		{"type": "redacted_thinking", "data": reply.signature[half:]},
	}
	if reply.Text != "" && reply.Stop != model.Refusal {
		blocks = append(blocks, object{"type": "text", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		input := json.RawMessage(call.Args)
		if !json.Valid(input) {
			input = json.RawMessage("{}")
		}
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input})
	}
	return blocks
}

func (anthropic) ending(reply *Reply) object {
	switch {
	case reply.Stop == model.Refusal:
		return object{"stop_reason": "refusal", "stop_details": object{"type": "refusal", "explanation": reply.Text}}
	case reply.Stop == model.CutOff:
		return object{"stop_reason": "max_tokens"}
	case reply.Calls != nil:
		return object{"stop_reason": "tool_use"}
	}
	return object{"stop_reason": "end_turn", "stop_details": nil}
}

func (a anthropic) whole(r *Request, reply *Reply) object {
	message := object{
		"id": fmt.Sprint("reply_", r.number), "type": "message", "role": "assistant", "model": r.Model, "content": a.blocks(reply),
		"usage": object{
			"input_tokens": r.Usage.Input - r.Usage.CacheRead - r.Usage.CacheWrite, "output_tokens": r.Usage.Output,
			"cache_read_input_tokens": r.Usage.CacheRead, "cache_creation_input_tokens": r.Usage.CacheWrite,
			"output_tokens_details": object{"thinking_tokens": r.Usage.Reasoning},
		},
	}
	maps.Copy(message, a.ending(reply))
	return message
}

func (a anthropic) events(r *Request, reply *Reply) []object {
	start := a.whole(r, &Reply{})
	start["content"], start["stop_reason"], start["usage"].(object)["output_tokens"] = []object{}, nil, 1
	events := []object{{"type": "message_start", "message": start}, {"type": "ping"}}
	blocks := a.blocks(reply)
	for i, block := range blocks {
		begun := maps.Clone(block)
		events = append(events, object{"type": "content_block_start", "index": i, "content_block": begun})
		stream := func(kind, key string, deltas ...string) {
			for _, delta := range deltas {
				events = append(events, object{"type": "content_block_delta", "index": i, "delta": object{"type": kind + "_delta", key: delta}})
			}
		}
		switch block["type"] {
		case "thinking":
			begun["thinking"], begun["signature"] = "", ""
			stream("thinking", "thinking", split(reply.Thinking)...)
			stream("signature", "signature", block.text("signature"))
		case "text":
			begun["text"] = ""
			stream("text", "text", split(reply.Text)...)
		case "tool_use":
			begun["input"] = object{}
			stream("input_json", "partial_json", split(reply.Calls[len(reply.Calls)-len(blocks)+i].Args)...)
		}
		events = append(events, object{"type": "content_block_stop", "index": i})
	}
	usage := object{"output_tokens": r.Usage.Output, "input_tokens": nil}
	return append(events, object{"type": "message_delta", "delta": a.ending(reply), "usage": usage}, object{"type": "message_stop"})
}

func (anthropic) failure(status int, message string) object {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "overloaded_error"
	}
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}
