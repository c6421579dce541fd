// Package eino converts tools to and from those of the Eino framework.
//
// Tools puts a walk's gate in front of an agent of that framework. In the other direction, Catalog describes the
// framework's tools for `dendronc import`, and Runner runs them.
package eino

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/adapter/internal/bridge"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Tools returns a guide's tools for an Eino agent. Each is a tool.InvokableTool whose calls go through the walk.
// A call that is refused or fails answers the model in text, and does not end the run.
func Tools(guide runtime.Guide) (tools []tool.BaseTool, err error) {
	for _, t := range bridge.Tools(guide) {
		var params jsonschema.Schema
		if err := json.Unmarshal([]byte(t.Schema), &params); err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", t.Name, err)
		}
		info := &schema.ToolInfo{Name: t.Name, Desc: t.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&params)}
		tools = append(tools, gatedTool{info, t})
	}
	return tools, nil
}

type gatedTool struct {
	info *schema.ToolInfo
	tool bridge.Tool
}

func (g gatedTool) Info(context.Context) (*schema.ToolInfo, error) { return g.info, nil }

func (g gatedTool) InvokableRun(ctx context.Context, args string, _ ...tool.Option) (string, error) {
	return g.tool.Call(ctx, args)
}

// Catalog describes Eino's tools as JSON for `dendronc import`.
func Catalog(ctx context.Context, tools ...tool.InvokableTool) ([]byte, error) {
	bridged, err := convert(ctx, tools)
	if err != nil {
		return nil, err
	}
	return bridge.Catalog(bridged), nil
}

// Runner runs a program's tools through Eino's tools of the same names.
func Runner(ctx context.Context, tools ...tool.InvokableTool) (runtime.Runner, error) {
	bridged, err := convert(ctx, tools)
	if err != nil {
		return nil, err
	}
	return bridge.Runner(bridged)
}

func convert(ctx context.Context, tools []tool.InvokableTool) (bridged []bridge.Tool, err error) {
	for _, t := range tools {
		info, err := t.Info(ctx)
		if err != nil {
			return nil, err
		}
		text := []byte(`{"type":"object","properties":{}}`)
		params, err := info.ToJSONSchema()
		if params != nil {
			text, err = json.Marshal(params)
		}
		if err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", info.Name, err)
		}
		call := func(ctx context.Context, args string) (string, error) { return t.InvokableRun(ctx, args) }
		bridged = append(bridged, bridge.Tool{Name: info.Name, Description: info.Desc, Schema: jsonv.Value(text), Call: call})
	}
	return bridged, nil
}
