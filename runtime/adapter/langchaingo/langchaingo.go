// Package langchaingo converts tools to and from those of the langchaingo framework.
//
// Tools puts a walk's gate in front of an agent of that framework. In the other direction, Catalog describes the
// framework's tools for `dendronc import`, and Runner runs them.
package langchaingo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/adapter/internal/bridge"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Tools returns a guide's tools for a langchaingo agent. Their calls go through the walk.
// A call that is refused or fails answers the model in text, and does not end the run.
func Tools(guide runtime.Guide) []tools.Tool {
	return lists.Map(bridge.Tools(guide), func(tool bridge.Tool) tools.Tool { return gatedTool{tool} })
}

type gatedTool struct{ tool bridge.Tool }

func (g gatedTool) Name() string { return g.tool.Name }

// Description holds the schema, for which the interface has no other place.
func (g gatedTool) Description() string {
	return strings.TrimSpace(g.tool.Description + " Its input is a JSON object with this schema: " + string(g.tool.Schema))
}

// Call also takes bare text for a tool with one required parameter, as langchaingo's agents often send.
func (g gatedTool) Call(ctx context.Context, input string) (string, error) {
	if required := g.tool.Schema.Field("required"); required.Len() == 1 && !strings.HasPrefix(strings.TrimSpace(input), "{") {
		for name := range required.Items() {
			input = string(jsonv.Object(jsonv.Member{Key: name.Text(), Value: jsonv.Text(input)}))
		}
	}
	return g.tool.Call(ctx, input)
}

// Definitions returns a guide's tools for llms.WithTools. Answer the calls with guide.Answer.
func Definitions(guide runtime.Guide) (list []llms.Tool, err error) {
	for _, tool := range bridge.Tools(guide) {
		var params map[string]any // the only type that all of langchaingo's models take
		decoder := json.NewDecoder(strings.NewReader(string(tool.Schema)))
		decoder.UseNumber()
		if err := decoder.Decode(&params); err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", tool.Name, err)
		}
		function := &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: params}
		list = append(list, llms.Tool{Type: "function", Function: function})
	}
	return list, nil
}

// Catalog describes langchaingo's tools as JSON for `dendronc import`. Each has one parameter, the string input.
func Catalog(list ...tools.Tool) []byte { return bridge.Catalog(convert(list)) }

// Runner runs a program's tools through langchaingo's tools of the same names. A tool whose only argument is the
// string input is given that string, and any other its arguments as JSON.
func Runner(list ...tools.Tool) (runtime.Runner, error) { return bridge.Runner(convert(list)) }

func convert(list []tools.Tool) (bridged []bridge.Tool) {
	const schema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"],"additionalProperties":false}`
	for _, tool := range list {
		call := func(ctx context.Context, args string) (string, error) {
			if input := jsonv.Value(args).Field("input"); input.Kind() == jsonv.StringKind && jsonv.Value(args).Len() == 1 {
				args = input.Text()
			}
			return tool.Call(ctx, args)
		}
		bridged = append(bridged, bridge.Tool{Name: tool.Name(), Description: tool.Description(), Schema: schema, Call: call})
	}
	return bridged
}
