package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/mcpblock"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const noteField = reservedPrefix + "next"

// Content is implemented by a handler's result, or its error, that has more to show than text.
type Content interface {
	// MCPContent returns a JSON list of MCP content blocks, such as images, or "" if the text says it all.
	MCPContent() jsonv.Value
}

// toolResult is the SDK's CallToolResult with its parts left as JSON text, so that every digit is kept.
type toolResult struct {
	sdk.ResultBase
	ResultType string      `json:"resultType,omitempty"`
	Content    jsonv.Value `json:"content"`
	Structured jsonv.Value `json:"structuredContent,omitempty"`
	IsError    bool        `json:"isError,omitempty"`
}

// reply gives the tool's own content, and then one block of what the gateway has to say.
func (c *call) reply(ctx context.Context) *toolResult {
	s := c.server
	reply := &toolResult{IsError: c.err != nil}
	if isSessionless(c.message.Params.Meta) {
		reply.ResultType = "complete"
	}
	blocks, shortened := c.content(), ""
	if s.config.MaxResult > 0 && !c.isMeta {
		blocks, shortened = s.shorten(ctx, c.owner(), blocks)
	}
	var handle string
	if c.handle != "" {
		handle = "Pass walk: " + jsonv.Text(c.handle).String() + " in your next call."
		reply.Meta = sdk.Meta{metaWalk: c.handle}
	}
	note := texts.Paragraphs(shortened, c.next.String(), handle)
	if note != "" {
		blocks = append(blocks, mcpblock.Text(note))
	}
	reply.Content = jsonv.List(blocks...)
	if c.err == nil && !s.config.TextOnly {
		reply.Structured = c.structured()
	}
	if reply.Structured != "" && (shortened != "" || note != "" && c.clientHidesText(ctx)) {
		reply.Structured = c.besideNote(ctx, reply.Structured, note)
	}
	return reply
}

// besideNote returns the structured result to send with a note. Some clients would show it in place of the note or of
// a shortened text, so it is left out unless an output schema promises it. If it must be sent to such a client, it
// gets the note as a field, where the schema allows one.
func (c *call) besideNote(ctx context.Context, structured jsonv.Value, note string) jsonv.Value {
	s := c.server
	tool, _ := s.program.Tool(c.request.Name)
	definition, _ := s.tree.View(tool, runtime.Schema)
	schema := jsonv.Value(definition).Field("outputSchema")
	if s.mode == runtime.Proxy || schema == "" {
		return ""
	}
	if !c.clientHidesText(ctx) || !takesAnyField(schema) || structured.Field(noteField) != "" {
		return structured
	}
	return withMember(structured, noteField, jsonv.Text(note))
}

func takesAnyField(schema jsonv.Value) bool {
	for keyword, value := range schema.Members() {
		switch keyword {
		case "type", "properties", "required", "description", "title", "$defs", "$schema":
		default:
			if keyword != "additionalProperties" || value != "true" {
				return false
			}
		}
	}
	return true
}

func (c *call) content() (blocks []jsonv.Value) {
	if c.err != nil {
		// The error's text holds that of the blocks.
		blocks = append(blocks, mcpblock.Text(c.err.Error()))
		var rich Content
		// The blocks may hold a hidden field in any form, and those that a rule's error wraps come from a fetch.
		if errors.As(c.err, &rich) && !c.server.hidesFields && !errors.As(c.err, new(*runtime.RuleError)) {
			for block := range blocksOf(rich).Items() {
				if _, isText := textOf(block); !isText {
					blocks = append(blocks, block)
				}
			}
		}
		return blocks
	}
	if rich, ok := c.result.Value.(Content); ok {
		blocks = slices.Collect(blocksOf(rich).Items())
		c.qualifyLinks(blocks)
	}
	if len(blocks) == 0 && (c.result.Text != "" || c.handle == "" && c.next.String() == "") {
		blocks = append(blocks, mcpblock.Text(c.result.Text))
	}
	return blocks
}

// screensOf returns a digest of a program's hides and ensures, or "" if it has none, and reports whether there is a hide.
// An agent or a flow can pass on any tool's result or error, so it does not matter whose they are.
func screensOf(program *runtime.Program) (digest string, hidesFields bool) {
	var addRule func(*table.Rule)
	addRule = func(rule *table.Rule) {
		for _, clause := range rule.Clauses {
			hidesFields = hidesFields || clause.Kind == table.ClauseHide
			if clause.Kind == table.ClauseHide || clause.Kind == table.ClauseEnsure {
				sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", digest, rule.Tools, clause.Source))
				digest = string(sum[:])
			} else if clause.Rule != nil {
				addRule(clause.Rule)
			}
		}
	}
	addRules := func(rules *table.Rules) {
		for i := 0; rules != nil && i < len(rules.List); i++ {
			addRule(&rules.List[i])
		}
	}
	addRules(program.Rules)
	for _, tree := range program.Trees {
		for i := range tree.Nodes {
			addRules(tree.Nodes[i].Rules)
		}
	}
	return digest, hidesFields
}

func blocksOf(rich Content) jsonv.Value {
	if blocks := rich.MCPContent(); blocks.Kind() == jsonv.ListKind {
		return blocks
	}
	return ""
}

// structured prefers the checked result, which is the one that is sure to fit the output schema.
func (c *call) structured() jsonv.Value {
	var value jsonv.Value
	if c.result.JSON {
		value = jsonv.Value(c.result.Text)
	}
	if output, ok := c.result.Value.(runtime.Output); ok && value.Kind() != jsonv.ObjectKind {
		var raw json.RawMessage
		_, raw = output.ToolOutput()
		if len(raw) == 0 {
			return ""
		}
		value, _ = jsonv.Parse(raw) // what is not JSON is left out
	}
	if value.Kind() != jsonv.ObjectKind && !isSessionless(c.message.Params.Meta) {
		return "" // older clients take only an object
	}
	return value
}

func textOf(block jsonv.Value) (string, bool) {
	if block.Kind() != jsonv.ObjectKind || block.Field("type") != `"text"` {
		return "", false
	}
	return block.Field("text").Plain(), true
}
