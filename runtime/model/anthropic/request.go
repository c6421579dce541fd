package anthropic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/internal/mcpblock"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

const (
	defaultMaxTokens    = 16_000 // the API demands a limit
	maxUnstreamedTokens = 21_000 // the SDK expects a longer reply to outlast a connection
	maxLookBack         = 20     // how many blocks before a cache mark the API searches for an earlier entry
)

const (
	defaultCacheMark = `{"type":"ephemeral"}`
	strictEnding     = `,"strict":true}` // of a definition in strict mode
)

// cacheMark returns the mark as the user's fields leave it, or "" if they turn caching off.
func cacheMark(request *wire.Request) string {
	return string(request.Field(wire.Object{{Key: "cache_control", Value: defaultCacheMark}}, "cache_control"))
}

// Encode leaves out the temperature, which this version of the API does not have.
//
// One cache mark follows the tools and the system prompt, which other conversations share. The one at the top level
// stands for the end of the messages.
func (a api) Encode(request *wire.Request) []byte {
	var head wire.Object
	head.Set("model", wire.Quote(a.Name))
	head.Set("max_tokens", strconv.Itoa(cmp.Or(request.MaxTokens, defaultMaxTokens)))
	if request.Streamed {
		head.Set("stream", "true")
	}
	if request.Force != "" && a.ForcedChoice && request.Field(nil, "thinking") == "" {
		head.Set("tool_choice", rawjson.Object("type", `"tool"`, "name", wire.Quote(request.Force)))
	}
	head.Set("cache_control", defaultCacheMark)
	mark := func(list *wire.List) { list.Extend("cache_control", cacheMark(request)) }
	lastShown := -1
	if strings.TrimSpace(request.System) != "" {
		var system wire.List
		system.Add(mcpblock.Text(request.System).String())
		mark(&system)
		head.Set("system", system.String())
	} else {
		for i, tool := range request.Tools {
			if !tool.Deferred || !a.changesTools {
				lastShown = i
			}
		}
	}
	tools := wire.ToolList(request.Tools)
	for i, tool := range request.Tools {
		definition := string(tool.Definition)
		if start, isStrict := strings.CutSuffix(definition, strictEnding); isStrict && request.Is(wire.NotStrict) {
			definition = start + "}"
		}
		tools.Add(definition)
		if tool.Deferred && a.changesTools {
			tools.Extend("defer_loading", "true")
		} else if i == lastShown {
			mark(&tools)
		}
	}
	return request.Body(head, tools, "messages", a.History(request, nil, func(messages *wire.List, turn wire.Turn) {
		if turn.Role == model.Assistant {
			messages.AddObject("role", `"assistant"`, "content", a.assistantBlocks(turn).String())
			return
		}
		blocks, changes := userBlocks(turn), a.changeBlocks(request, turn)
		after := request.Messages[turn.Index+1:]
		if !turn.Interim && (len(after) == 2 && needsOwnMark(after) || len(after) == 0 && request.Is(wire.MarksInBlocks)) {
			if changes != nil {
				mark(&changes)
			} else {
				mark(&blocks)
			}
		}
		messages.AddObject("role", `"user"`, "content", blocks.String())
		if changes != nil {
			messages.AddObject("role", `"system"`, "content", changes.String())
		}
	}))
}

// needsOwnMark reports whether a reply and its results have so many blocks that the final cache mark may not find the
// previous request's entry. The message before them is then marked too.
func needsOwnMark(step []model.Message) bool {
	const others = 4 // thinking and text
	return 2*len(step[0].Calls)+len(step[1].Added)+len(step[1].Removed)+others >= maxLookBack
}

func changesTools(request *model.Request) bool {
	return slices.ContainsFunc(request.Tools, func(tool model.Tool) bool { return tool.Deferred }) ||
		slices.ContainsFunc(request.Messages, func(m model.Message) bool { return len(m.Added)+len(m.Removed) > 0 })
}

func userBlocks(turn wire.Turn) (blocks wire.List) {
	for i, result := range turn.Results {
		blocks.AddObject("type", `"tool_result"`, "tool_use_id", wire.Quote(turn.IDs[i]), "content", wire.Quote(cmp.Or(result.Text, wire.Blank)))
		if result.Failed {
			blocks.Extend("is_error", "true")
		}
	}
	if text, ok := turn.UserText(); ok {
		blocks.Add(mcpblock.Text(text).String())
	}
	return blocks
}

// changeBlocks names only declared tools, since any other would fail this request and all later ones.
func (a api) changeBlocks(request *wire.Request, turn wire.Turn) (blocks wire.List) {
	if !a.changesTools || len(turn.Added)+len(turn.Removed) == 0 {
		return nil
	}
	kinds := make(map[string]string, len(turn.Added)+len(turn.Removed))
	for _, name := range turn.Removed {
		kinds[name] = "tool_removal"
	}
	for _, name := range turn.Added {
		kinds[name] = "tool_addition"
	}
	for _, tool := range request.Tools {
		if kind := kinds[tool.Name]; kind != "" {
			blocks.AddObject("type", wire.Quote(kind), "tool", rawjson.Object("type", `"tool_reference"`, "name", wire.Quote(tool.Name)))
		}
	}
	return blocks
}

func (a api) assistantBlocks(turn wire.Turn) (blocks wire.List) {
	calls, hasText := 0, false
	addCall := func(block wire.Object) {
		call := turn.Calls[calls]
		block.Set("type", `"tool_use"`)
		block.Set("id", wire.Quote(turn.IDs[calls]))
		block.Set("name", wire.ToolName(call.Name))
		block.Set("input", wire.Arguments(call.Args))
		blocks.Add(block.String())
		calls++
	}
	for block := range a.NativeItems(turn.Message) {
		switch kind := block.Text("type"); {
		case kind == "tool_use":
			if calls < len(turn.Calls) {
				addCall(block)
			}
		case kind == "text" && strings.TrimSpace(block.Text("text")) == "":
		case kind == "thinking" && block.Text("signature") == "": // it was cut off
		default:
			blocks.Add(block.String())
			hasText = hasText || kind == "text"
		}
	}
	if !hasText && calls == 0 {
		if strings.TrimSpace(turn.Text) != "" {
			blocks.Add(mcpblock.Text(turn.Text).String())
		} else if len(turn.Calls) == 0 {
			blocks.Add(mcpblock.Text(wire.Blank).String())
		}
	}
	for calls < len(turn.Calls) {
		addCall(nil)
	}
	return blocks
}
