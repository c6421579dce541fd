// Package bridge does the part of an adapter that is the same for every framework, so that an adapter only converts
// between its framework's tools and Tool.
package bridge

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Tool is a name, a schema and a function.
type Tool struct {
	Name, Description string
	Schema            jsonv.Value
	Call              func(ctx context.Context, args string) (string, error)
}

// Tools returns a guide's tools. A refusal or a failure is a call's text, since an error would end the framework's run.
func Tools(guide runtime.Guide) (tools []Tool) {
	// Anthropic's form has portable names, and optional fields that are really optional.
	for _, definition := range guide.Definitions(runtime.Anthropic) {
		fields := jsonv.Value(definition)
		tool := Tool{Name: fields.Field("name").Text(), Schema: fields.Field("input_schema")}
		if description := fields.Field("description"); description != "" {
			tool.Description = description.Text()
		}
		tool.Call = func(ctx context.Context, args string) (string, error) {
			reply, err := guide.Answer(ctx, runtime.Request{Name: tool.Name, Args: []byte(args)})
			return reply.Text(), err
		}
		tools = append(tools, tool)
	}
	return tools
}

// Runner runs a program's tools through those of the same names.
func Runner(tools []Tool) (runtime.Runner, error) {
	byName := make(runner, len(tools))
	for _, tool := range tools {
		if _, taken := byName[tool.Name]; taken {
			return nil, fmt.Errorf("two tools are named %q", tool.Name)
		}
		byName[tool.Name] = tool
	}
	return byName, nil
}

type runner map[string]Tool

func (r runner) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if r.LacksTool(tool) {
		return nil, fmt.Errorf("the runner was given no tool named %q", tool.Name())
	}
	return r[tool.Name()].Call(ctx, string(args))
}

// LacksTool lets a walk fail as it starts if a rule fetches the tool.
func (r runner) LacksTool(tool runtime.Tool) bool { return r[tool.Name()].Call == nil }

// Catalog returns the tools as MCP lists them, which dendronc can import.
func Catalog(tools []Tool) []byte {
	list := make([]jsonv.Value, len(tools))
	for i, tool := range tools {
		list[i] = rawjson.Object("name", jsonv.Text(tool.Name), "description", jsonv.Text(tool.Description), "inputSchema", tool.Schema)
	}
	return []byte(rawjson.Object("tools", jsonv.List(list...)))
}
