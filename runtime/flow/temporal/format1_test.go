package temporal

import (
	"bytes"
	"log/slog"
	"slices"
	"testing"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// storedEvents stands in for the server that would list a history.
type storedEvents []*historypb.HistoryEvent

func (s *storedEvents) HasNext() bool { return len(*s) > 0 }

func (s *storedEvents) Next() (*historypb.HistoryEvent, error) {
	event := (*s)[0]
	*s = (*s)[1:]
	return event, nil
}

// Release 7f72aac's format 1 wrote the histories, each of which stops at a call of refund.
// A worker takes a run over by replaying its history, which fails if the workflow would now do anything else.
func TestFormat1RunsAreTakenOver(t *testing.T) {
	program := storedtest.Program(t, "../internal/journal/testdata/desk")
	for _, c := range []struct {
		file   string
		status durable.Status
		refund string // the state of its step
	}{
		{"failed", durable.Failed, "failed"},
		{"approval", durable.Waiting, "waiting"},
		{"interrupted", durable.Running, "started"},
		{"agent-approval", durable.Waiting, "waiting"},
		{"agent-interrupted", durable.Running, "started"},
	} {
		t.Run(c.file, func(t *testing.T) {
			data := storedtest.Read(t, "testdata/format1/"+c.file+".json")
			stored, err := client.HistoryFromJSON(bytes.NewReader(data), client.HistoryJSONOptions{})
			if err != nil {
				t.Fatal(err)
			}
			h := &history{decisions: map[string]journal.Entry{}, events: new(storedEvents(stored.Events))}
			for h.events.HasNext() {
				if err := h.next(); err != nil {
					t.Fatal(err)
				}
			}
			run := h.Inspect(h.decisions)
			isRefund := func(step durable.Step) bool { return step.Tool == "refund" && step.State == c.refund }
			if run.Status != c.status || !slices.ContainsFunc(run.Steps, isRefund) {
				t.Errorf("the run is %+v", run)
			}

			e := &engine{worker: journal.NewWorker(durable.Config{Program: program}, MaxValueSize)}
			replayer := worker.NewWorkflowReplayer()
			replayer.RegisterWorkflowWithOptions(e.workflow, workflow.RegisterOptions{Name: workflowName})
			if err := replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), stored); err != nil {
				t.Error(err)
			}
		})
	}
}
