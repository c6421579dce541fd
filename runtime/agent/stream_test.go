package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/model"
)

type answer struct{ Text string }

// broken streams half of a result, and fails.
type broken struct{}

func (broken) Info() model.Info { return model.Info{} }

func (broken) Generate(_ context.Context, _ *model.Request, stream func(model.Delta)) (*model.Reply, error) {
	stream(model.Delta{Kind: model.CallDelta, Name: "finish", Text: `{"text":"lost`})
	return nil, errors.New("the stream broke")
}

func TestStream(t *testing.T) {
	m := agenttest.Script(call("clerk", string(input)), paid, done, agenttest.Finish(`{"text":"all done"}`))
	a := agent.New[json.RawMessage, answer](compile(t, shop), "boss", &tools{}, agent.WithModel(m, m))
	var got []string
	for event, err := range a.Stream(t.Context(), input) {
		switch {
		case err != nil:
			t.Fatal(err)
		case event.Kind == agent.Answered:
			got = append(got, event.Agent+"."+event.Call.Name)
		case event.Value != nil:
			got = append(got, event.Value.Text)
		}
	}
	if want := []string{"clerk.look", "clerk.finish", "boss.clerk", "all", "all don", "all done", "boss.finish", "all done"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFallbackRestartsTheStream(t *testing.T) {
	a := agent.New[json.RawMessage, answer](compile(t, shop), "boss", &tools{}, agent.WithModel(broken{}, agenttest.Script(done)))
	var got []string
	for event := range a.Stream(t.Context(), input) {
		if event.Kind == agent.Restart {
			got = append(got, "restart")
		}
		if event.Kind == agent.Partial {
			got = append(got, event.Value.Text)
		}
	}
	if strings.Join(got, " ") != "lost restart ok" {
		t.Errorf("got %q", got)
	}
}

func TestLeavingTheLoopStopsTheRun(t *testing.T) {
	h := &tools{}
	for range newAgent(t, "chat", h, agenttest.Script(paid, say("hi"))).Stream(t.Context(), input) {
		break
	}
	h.want(t)
}

func TestPartialText(t *testing.T) {
	var got []string
	for event := range agent.New[json.RawMessage, string](compile(t, shop), "chat", nil, agent.WithModel(agenttest.Script(say("Hello")))).Stream(t.Context(), input) {
		if event.Value != nil {
			got = append(got, *event.Value)
		}
	}
	if !slices.Equal(got, []string{"Hell", "Hello", "Hello"}) {
		t.Errorf("got %q", got)
	}
}
