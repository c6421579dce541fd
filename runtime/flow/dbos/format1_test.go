package dbos_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

// openStored gives an engine whose agents make these further moves. Release 7f72aac's format 1 wrote the database.
func openStored(t *testing.T, moves ...agenttest.Move) (durable.Engine, *storedtest.Handlers) {
	handlers := &storedtest.Handlers{Results: map[string]string{
		"lookup": `{"id":"A","total":100}`, "reserve": `"held"`, "refund": `"R-2"`, "notify": `"sent"`,
	}}
	engine := must(dbos.Open(t.Context(), storedtest.SQLiteFile(t, "testdata/format1.sql"), durable.Config{
		Program:  storedtest.Program(t, "../internal/journal/testdata/desk"),
		Handlers: handlers,
		Options:  []flow.Option{flow.WithAgents(agent.WithModel(agenttest.Script(moves...)))},
	}))
	t.Cleanup(func() { _ = engine.Close() })
	return engine, handlers
}

func TestFormat1Lists(t *testing.T) {
	engine, _ := openStored(t)
	got := map[string]durable.Status{}
	for _, run := range must(engine.List(t.Context())) {
		got[run.ID] = run.Status
	}
	want := map[string]durable.Status{
		"finished": durable.Succeeded, "agent-finished": durable.Succeeded,
		"failed": durable.Failed, "unknown": durable.Failed,
		"approval": durable.Waiting, "agent-approval": durable.Waiting, "agent-question": durable.Waiting,
		"decided": durable.Stopped, "reading": durable.Stopped, "interrupted": durable.Stopped, "agent-interrupted": durable.Stopped,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFormat1EndedRunsStayEnded(t *testing.T) {
	engine, handlers := openStored(t)
	if result, err := engine.Run(t.Context(), "finished", "give_back", map[string]any{"query": "first", "amount": 5}); string(result) != `"R-1"` {
		t.Errorf("the finished run gave %s, %v", result, err)
	}
	if result, err := engine.Resume(t.Context(), "agent-finished"); string(result) != `"Done."` {
		t.Errorf("the finished run with an agent gave %s, %v", result, err)
	}
	for id, cause := range map[string]string{"failed": "bank closed", "unknown": "refund"} {
		_, err := engine.Resume(t.Context(), id)
		if !errors.As(err, new(*flow.Error)) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave the error %v", id, err)
		}
	}
	handlers.Want(t)
}

func TestFormat1RunsGoOn(t *testing.T) {
	const (
		smallRefund = `refund {"amount":5,"id":"A"}`
		largeRefund = `refund {"amount":99,"id":"A"}`
		toldReceipt = `notify {"text":"R-2"}`
		toldDone    = `notify {"text":"Done."}`
	)
	var (
		approve   = durable.Decision{Action: durable.Approve}
		repeat    = durable.Decision{Action: durable.Repeat}
		succeeded = durable.Decision{Action: durable.Succeed, Result: []byte(`"R-1"`)}
	)
	for _, c := range []struct {
		run      string
		decision durable.Decision // on what the run waits for, if it does
		moves    []agenttest.Move // before the model's last words
		result   string
		calls    []string
	}{
		{"approval", approve, nil, `"R-2"`, []string{largeRefund, toldReceipt}},
		{"decided", durable.Decision{}, nil, `"R-2"`, []string{largeRefund, toldReceipt}},
		{"reading", durable.Decision{}, nil, `"R-2"`, []string{`lookup {"query":"first"}`, `reserve {"id":"A"}`, smallRefund, toldReceipt}},
		{"interrupted", succeeded, nil, `"R-1"`, []string{`notify {"text":"R-1"}`}},
		{"interrupted", repeat, nil, `"R-2"`, []string{smallRefund, toldReceipt}},
		{"agent-approval", approve, nil, `"Done."`, []string{largeRefund, toldDone}},
		{"agent-approval", durable.Decision{Action: durable.Deny}, nil, `"Done."`, []string{toldDone}},
		{"agent-interrupted", succeeded, nil, `"Done."`, []string{toldDone}},
		{"agent-interrupted", repeat, nil, `"Done."`, []string{smallRefund, toldDone}},
		{
			"agent-question", durable.Decision{Action: durable.Answer, Text: "Five."},
			[]agenttest.Move{agenttest.Call("refund", `{"amount":101}`), agenttest.Call("refund", `{"amount":5,"id":"A"}`)},
			`"Done."`, []string{smallRefund, toldDone},
		},
	} {
		t.Run(c.run+" "+string(c.decision.Action), func(t *testing.T) {
			engine, handlers := openStored(t, append(c.moves, agenttest.Say("Done."))...)
			if c.decision.Action != "" {
				_, err := engine.Resume(t.Context(), c.run)
				paused, ok := errors.AsType[*durable.Paused](err)
				if !ok || len(paused.Waiting) != 1 || paused.Waiting[0].Kind != c.decision.Action.Settles() {
					t.Fatalf("resuming gave the error %v", err)
				}
				handlers.Want(t)
				if err := engine.Decide(t.Context(), c.run, paused.Waiting[0].ID, c.decision); err != nil {
					t.Fatal(err)
				}
			}
			for range 2 {
				if result, err := engine.Resume(t.Context(), c.run); err != nil || string(result) != c.result {
					t.Fatalf("got %s, %v; want %s", result, err, c.result)
				}
			}
			handlers.Want(t, c.calls...)
		})
	}
}
