package journal_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// link is the whole of an engine that stores nothing.
type link struct {
	*journal.Scheduler
	journal.LogLink // a run with no rules has none
}

func (l link) Progress(_ context.Context, key string) (journal.Progress, error) {
	return l.Scheduler.Progress(key), nil
}

func (l link) Report(_ context.Context, report journal.Report) error {
	l.Take(report)
	return nil
}

// The fixture is a header and a run's turns. It never changes: if this test fails, say because a flow's fingerprint or
// the names of an agent's work are made in a new way, then users' stored runs are stranded too.
func TestFormat1(t *testing.T) {
	program, err := compiler.Load("testdata/shop", compiler.Options{})
	data, readErr := os.ReadFile("testdata/format1.jsonl")
	if err = errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	// Each is the calls that are made when the run is resumed after so many turns.
	for turns, want := range map[int]string{
		1: "total ? refund notify", 5: "? refund notify", 6: "? refund notify", 7: "notify", 8: "notify", 9: "? notify", 10: "", 11: "",
	} {
		header, err := journal.DecodeHeader([]byte(lines[0]))
		record := journal.NewRecord(header)
		for _, line := range lines[1 : turns+1] {
			err = errors.Join(err, record.Read([]byte(line)))
		}
		if err != nil {
			t.Fatal(err)
		}
		moves := []agenttest.Move{agenttest.Call("notify", `{"text":"Paid."}`), agenttest.Say("Told.")}
		if turns >= 8 {
			moves = moves[1:]
		}
		calls := finish(t, program.Runtime(), record, moves)
		if result, err := record.Result(); string(result) != `["<R-1>","Told."]` || calls != want {
			t.Errorf("after %d turns: got %s, %v and the calls [%s], want [%s]", turns, result, err, calls, want)
		}
	}
}

// finish says yes to all that the run asks, which it lists among the calls as "?".
func finish(t *testing.T, program *runtime.Program, record *journal.Record, moves []agenttest.Move) string {
	t.Helper()
	var calls []string
	handlers := runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
		calls = append(calls, tool.Name())
		return map[string]any{"total": 1, "refund": "<R-1>", "notify": "sent"}[tool.Name()], nil
	})
	options := []flow.Option{flow.WithAgents(agent.WithModel(agenttest.Script(moves...)))}
	w := journal.NewWorker(durable.Config{Program: program, Handlers: handlers, Options: options}, 1<<20)
	s, err := w.Schedule(record)
	if err != nil {
		t.Fatal(err)
	}
	for turn := s.Turn(w.Now()); !s.Over(); turn = s.Turn(w.Now()) {
		for _, wait := range s.Inspect(nil).Waiting {
			action := map[durable.WaitKind]durable.Action{durable.Approval: durable.Approve, durable.Interrupted: durable.Repeat}[wait.Kind]
			decided, err := w.Decide(record, nil, wait.ID, durable.Decision{Action: action})
			if err != nil {
				t.Fatal(err)
			}
			s.Take(journal.Report{Entry: &decided})
			calls = append(calls, "?")
		}
		for _, task := range turn.Start {
			if !task.Kind.IsTimer() {
				s.Take(w.Do(t.Context(), task, link{Scheduler: s}, nil))
			}
		}
	}
	return strings.Join(calls, " ")
}

func TestUnreadable(t *testing.T) {
	if _, err := journal.DecodeHeader([]byte(`{"format":3,"at":7}`)); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a later format gave the error %v", err)
	}
	for _, turn := range []string{``, `{}`, `[{"kind":"new"}]`, `[{"kind":"asked"}]`, `[{"kind":"decided","decision":{}}]`, `[{"kind":"ended","outcome":9}]`} {
		if err := journal.NewRecord(journal.Header{}).Read([]byte(turn)); !errors.Is(err, journal.ErrDamaged) {
			t.Errorf("%s gave the error %v", turn, err)
		}
	}
}

func TestCallThatKeepsKillingItsProcessIsGivenUp(t *testing.T) {
	program, err := compiler.Load("testdata/shop", compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := journal.NewWorker(durable.Config{Program: program.Runtime()}, 1<<20)
	header, err := w.Begin("one", "give_back", map[string]any{"order": "ORD-1"})
	if err != nil {
		t.Fatal(err)
	}
	s, err := w.Schedule(journal.NewRecord(*header))
	for starts := 0; err == nil && starts < 100 && !s.Settled(nil); starts++ {
		for _, task := range s.Turn(w.Now()).Start {
			s.Take(journal.Report{Serial: task.Serial})
		}
	}
	if err == nil {
		_, err = s.Result()
	}
	if !strings.Contains(err.Error(), "interrupted 20 times") {
		t.Errorf("got the error %v", err)
	}
}
