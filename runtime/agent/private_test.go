package agent_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

func TestParameterThatFeedsPinsIsNotSent(t *testing.T) {
	program := compile(t, `
tool search(token: string, query: string) { readonly }
tree inner(key: string) { always search(token: key); -> done }
tree outer(key: string, tone: string) { system "Be {{ tone }}."; -> tree inner(key: "Bearer " + key) }

agent direct(token: string, question: string) { model "a/b"; tools search(token: token) }
agent walking(token: string, question: string, tone: string = "brief") { model "a/b"; use outer(key: token, tone: tone) }
agent boss(token: string, question: string) { model "a/b"; tools direct(token: token) }
`)
	search := call("search", `{"query":"q"}`)
	for name, c := range map[string]struct {
		moves []agenttest.Move
		first string
	}{
		"direct":  {[]agenttest.Move{search, say("ok")}, "Why?\n"},
		"walking": {[]agenttest.Move{search, say("ok")}, `{"question":"Why?","tone":"brief"}`},
		"boss":    {[]agenttest.Move{call("direct", `{"question":"How?"}`), search, say("ok"), say("ok")}, "Why?\n"},
	} {
		script, handler := agenttest.Script(c.moves...), &silentTool{}
		if _, err := agent.Run(t.Context(), program, name, json.RawMessage(`{"token":"s3cret","question":"Why?"}`), handler, agent.WithModel(script)); err != nil {
			t.Fatal(err)
		}
		sent, _ := json.Marshal(script.Requests())
		if first := script.Requests()[0].Messages[0].Text; !strings.HasPrefix(first, c.first) || strings.Contains(string(sent), "s3cret") {
			t.Errorf("%s sent: %s", name, sent)
		}
		if !strings.Contains(handler.args, "s3cret") {
			t.Errorf("%s searched with %s", name, handler.args)
		}
	}
}

// silentTool does not repeat its arguments to the model.
type silentTool struct{ args string }

func (s *silentTool) RunTool(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
	s.args = string(args)
	return "found", nil
}
