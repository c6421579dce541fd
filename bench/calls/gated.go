package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/dendronc/dendron/bench/calls/desk"
	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/runtime"
)

const toolName = "open_ticket"

// idle does no work, but fails unless the arguments were decoded.
type idle struct{ desk.Handlers }

func (idle) OpenTicket(_ context.Context, in desk.OpenTicketInput) (desk.OpenTicketResult, error) {
	if in.CustomerID != "C-1042" {
		return desk.OpenTicketResult{}, errors.New("the arguments were not decoded")
	}
	return desk.OpenTicketResult{Accepted: true}, nil
}

type size struct{ name, args string }

func sizes() []size {
	return []size{
		{"100 bytes", arguments("")},
		{"1 MB of text", arguments(`,"body":` + longText())},
		{"1 MB of records", arguments(`,"items":` + longList())},
	}
}

func gatedCalls(r *measure.Report) {
	for _, size := range sizes() {
		name := "gated call, " + size.name
		s := measure.Funcs(withDendron(size.args), withJSONSchema(size.args), withEino(size.args))
		r.Compare(name, s[0].Time, "jsonschema-go + encoding/json", s[1].Time, 8)
		r.Compare(name, s[0].Time, "Eino tools node", s[2].Time, 2)
		r.Note(name+", allocations", s[0].Allocs)
	}
}

func arguments(more string) string {
	return `{"customer_id":"C-1042","title":"Parcel came cracked","priority":"urgent","labels":["damage","gift"]` + more + `}`
}

func longText() string {
	const line = "The box was dented at one corner, and the \"fragile\" label had come off.\n"
	return string(measure.Must(json.Marshal(strings.Repeat(line, 1<<20/len(line)))))
}

func longList() string {
	var items []string
	for length := 0; length < 1<<20; length += len(items[len(items)-1]) + 1 {
		n := len(items)
		items = append(items, fmt.Sprintf(`{"sku":"SKU-%06d","count":%d,"price":%d.99}`, n, n%9+1, n%300))
	}
	return "[" + strings.Join(items, ",") + "]"
}

// withDendron gates, checks, decodes, runs, encodes and checks the result, routes, and lists the next tools.
func withDendron(args string) func() {
	ctx, raw := context.Background(), []byte(args)
	walk := measure.Must(desk.StartIntake(idle{}))
	return func() {
		measure.Must(walk.Call(ctx, toolName, raw))
		if len(walk.Tools(runtime.Anthropic)) != 2 {
			measure.Check(errors.New("the walk took the wrong branch"))
		}
	}
}

// withJSONSchema validates against the same schema, decodes and runs. It has no gate and encodes no result.
func withJSONSchema(args string) func() {
	ctx, raw := context.Background(), []byte(args)
	ticket, _ := desk.Program.Tool(toolName)
	var definition struct{ InputSchema *jsonschema.Schema }
	measure.Check(json.Unmarshal([]byte(ticket.Definition(runtime.MCP)), &definition))
	resolved := measure.Must(definition.InputSchema.Resolve(nil))
	return func() {
		var value any
		measure.Check(json.Unmarshal(raw, &value))
		measure.Check(resolved.Validate(value))
		var in desk.OpenTicketInput
		measure.Check(json.Unmarshal(raw, &in))
		measure.Must(idle{}.OpenTicket(ctx, in))
	}
}

// withEino decodes, runs and encodes the result. It has no gate and validates nothing.
func withEino(args string) func() {
	ctx := context.Background()
	ticket := measure.Must(utils.InferTool(toolName, "Opens a support ticket.", idle{}.OpenTicket))
	node := measure.Must(compose.NewToolNode(ctx, &compose.ToolsNodeConfig{Tools: []tool.BaseTool{ticket}}))
	reply := schema.AssistantMessage("", []schema.ToolCall{{ID: "1", Function: schema.FunctionCall{Name: toolName, Arguments: args}}})
	return func() { measure.Must(node.Invoke(ctx, reply)) }
}
