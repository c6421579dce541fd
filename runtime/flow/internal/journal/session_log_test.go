package journal_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// farLink is the link of a worker that shares no replica with another. Before its first report, it calls overtake.
type farLink struct {
	link
	worker   *journal.Worker
	overtake func()
}

func (l *farLink) Changes(_ context.Context, from int) (journal.Page, error) {
	return l.Page(from), nil
}

func (l *farLink) Replica() any { return l.worker.NewReplica() }

func (l *farLink) Report(ctx context.Context, report journal.Report) error {
	if overtake := l.overtake; overtake != nil {
		l.overtake = nil
		overtake()
	}
	return l.link.Report(ctx, report)
}

// Both workers find that the limit has room. The one whose verdict arrives second has to judge again.
func TestVerdictThatIsOvertakenIsVoid(t *testing.T) {
	program, err := compiler.Compile(`package shop
tool pay(n: int) -> int
rule pay { limit 1 }
flow f() -> []int { return each n in [1, 2] -> pay(n: n) on error -> 0 }`)
	if err != nil {
		t.Fatal(err)
	}
	pay := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return 7, nil })
	w := journal.NewWorker(durable.Config{Program: program.Runtime(), Handlers: pay}, 1<<20)
	header, err := w.Begin("one", "f", nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := w.Schedule(journal.NewRecord(*header))
	if err != nil {
		t.Fatal(err)
	}
	var do func(tasks []journal.Task)
	do = func(tasks []journal.Task) {
		if len(tasks) > 0 {
			s.Take(w.Do(t.Context(), tasks[0], &farLink{link{Scheduler: s}, w, func() { do(tasks[1:]) }}, nil))
		}
	}
	for !s.Settled(nil) {
		do(s.Turn(w.Now()).Start)
	}
	if result, err := s.Result(); string(result) != `[0,7]` {
		t.Errorf("got %s and the error %v", result, err)
	}
}
