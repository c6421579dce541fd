package otelagent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/agent/otelagent"
	"github.com/dendronc/dendron/runtime/model"
)

func TestSpans(t *testing.T) {
	p, err := compiler.Compile(`package p
tool look(id: string)
agent clerk(q: string) { model "a/b"; tools look }`)
	if err != nil {
		t.Fatal(err)
	}
	failing := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		return nil, errors.New("no secret-7 here")
	})
	for _, content := range []bool{false, true} {
		recorder := tracetest.NewSpanRecorder()
		script := agenttest.Script(agenttest.Call("look", `{"id":"secret-7"}`),
			agenttest.Reply(model.Reply{Message: model.Message{Text: "secret-7"}, Usage: model.Usage{Input: 41}}))
		trace := otelagent.Trace(otelagent.Config{Provider: sdk.NewTracerProvider(sdk.WithSpanProcessor(recorder)), Content: content})
		if _, err := agent.Run(t.Context(), p.Runtime(), "clerk", map[string]any{"q": "secret-7"}, failing, agent.WithModel(script), trace); err != nil {
			t.Fatal(err)
		}

		spans := recorder.Ended()
		var names []string
		var all strings.Builder
		for _, span := range spans {
			names = append(names, span.Name())
			fmt.Fprintln(&all, span.Status().Description)
			for _, a := range span.Attributes() {
				fmt.Fprintf(&all, "%s=%v\n", a.Key, a.Value.AsInterface())
			}
		}
		if want := []string{"chat scripted", "execute_tool look", "chat scripted", "invoke_agent clerk"}; !slices.Equal(names, want) {
			t.Fatalf("got the spans %q", names)
		}
		if spans[1].Parent().SpanID() != spans[3].SpanContext().SpanID() {
			t.Error("the tool's span is not inside the agent's")
		}
		for _, want := range []string{"gen_ai.provider.name=openai", "gen_ai.usage.input_tokens=41", "error.type=failed"} {
			if !strings.Contains(all.String(), want) {
				t.Errorf("no %s in:\n%s", want, &all)
			}
		}
		if strings.Contains(all.String(), "secret-7") != content {
			t.Errorf("with Content %v, the spans hold:\n%s", content, &all)
		}
	}
}
