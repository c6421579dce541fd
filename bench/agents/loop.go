package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	einoopenai "github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

const modelName = "gpt-4o-mini"

// loopOverhead times whole runs over Chat Completions. Every contender declares all the tools, and each figure
// includes the server's share of a step.
func loopOverhead(r *measure.Report) {
	for _, size := range []struct{ tools, steps int }{{10, 10}, {100, 10}, {10, 100}} {
		catalog := measure.NewCatalog(size.tools)
		server := httptest.NewServer(instantModel(catalog[0], size.steps))
		s := measure.Funcs(dendronRun(catalog, server.URL, size.steps), einoRun(catalog, server.URL, size.steps))
		name, ours := fmt.Sprintf("loop step, %d tools, %d steps", size.tools, size.steps), s[0].Time.Per(size.steps)
		r.Compare(name, ours, "Eino", s[1].Time.Per(size.steps), 1)
		r.Compare(name+", allocations", s[0].Allocs.Per(size.steps), "Eino", s[1].Allocs.Per(size.steps), 0)
		r.Compare(name, ours, "acorn", acornRun(catalog, server.URL, size.steps).Per(size.steps), 10)
		server.Close()
	}
}

// instantModel calls a tool until the last step, in which it finishes. It counts a step only if the tool really ran.
func instantModel(t measure.Tool, steps int) http.HandlerFunc {
	const reply = `{"id":"r","object":"chat.completion","created":1,"model":%q,"choices":[{"index":0,"message":{"role":"assistant",%s},` +
		`"finish_reason":%q}],"usage":{"prompt_tokens":9,"completion_tokens":9,"total_tokens":18}}`
	const call = `"content":null,"tool_calls":[{"id":"call_%d","type":"function","function":{"name":%q,"arguments":%q}}]`
	args := map[string]any{}
	for _, p := range t.Params {
		if !p.Optional {
			args[p.Name] = map[string]any{"string": "a", "int": 1, "float": 1.5, "bool": true, "[]string": []string{"a"}}[p.Type]
		}
	}
	argsText := string(measure.Must(json.Marshal(args)))
	return func(w http.ResponseWriter, r *http.Request) {
		body := make([]byte, r.ContentLength)
		_, _ = io.ReadFull(r.Body, body)
		ran := bytes.Count(body, []byte(resultID))
		message, reason := fmt.Sprintf(call, ran, t.Name, argsText), "tool_calls"
		if ran == steps-1 && bytes.Contains(body, []byte("__finish__")) {
			message = fmt.Sprintf(call, ran, "__finish__", `{"text":"done"}`) // acorn has no other way to end
		} else if ran == steps-1 {
			message, reason = `"content":"done"`, "stop"
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, reply, modelName, message, reason)
	}
}

const resultID = "RESULT-ID"

type result struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
	OK    bool   `json:"ok"`
}

func wantDone(text string) {
	if text != "done" {
		measure.Check(fmt.Errorf("a run ended with %q", text))
	}
}

func dendronRun(catalog measure.Catalog, url string, steps int) func() {
	source := catalog.Source("p") + fmt.Sprintf(`agent worker(message: string) { model "a/b"; system %q; tools *; max_steps %d }`, system, steps+1)
	m := measure.Must(openaichat.New(modelName, model.WithBaseURL(url), model.WithAPIKey("unused")))
	runner := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		return result{resultID, 1, true}, nil
	})
	worker := agent.New[json.RawMessage, string](measure.Must(compiler.Compile(source)).Runtime(), "worker", runner,
		agent.WithModel(m), agent.WithMode(runtime.Fixed))
	return func() { wantDone(measure.Must(worker.Run(ctx, json.RawMessage(`{"message":"Work."}`)))) }
}

func einoRun(catalog measure.Catalog, url string, steps int) func() {
	var tools []tool.BaseTool
	for _, t := range catalog {
		var params jsonschema.Schema
		measure.Check(json.Unmarshal(t.Schema(), &params))
		info := &schema.ToolInfo{Name: t.Name, Desc: t.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&params)}
		tools = append(tools, utils.NewTool(info, func(context.Context, map[string]any) (result, error) { return result{resultID, 1, true}, nil }))
	}
	m := measure.Must(einoopenai.NewChatModel(ctx, &einoopenai.ChatModelConfig{BaseURL: url, APIKey: "unused", Model: modelName}))
	worker := measure.Must(react.NewAgent(ctx, &react.AgentConfig{ToolCallingModel: m, ToolsConfig: compose.ToolsNodeConfig{Tools: tools}, MaxStep: 2*steps + 2}))
	return func() {
		wantDone(measure.Must(worker.Generate(ctx, []*schema.Message{schema.SystemMessage(system), schema.UserMessage("Work.")})).Content)
	}
}

func acornRun(catalog measure.Catalog, url string, steps int) measure.Quantity {
	path := filepath.Join(measure.TempDir(), "catalog.json")
	measure.WriteFile(path, string(measure.Must(json.Marshal(catalog))))
	cmd := measure.Command("", measure.Python("agents"), measure.Root("bench", "agents", "acorn_peer.py"), path, url, modelName, system, strconv.Itoa(steps))
	cmd.Env = append(os.Environ(), "LITELLM_LOCAL_MODEL_COST_MAP=True") // or it downloads prices as it starts
	return measure.Seconds(measure.Must(strconv.ParseFloat(strings.TrimSpace(string(measure.Output(cmd))), 64)))
}
