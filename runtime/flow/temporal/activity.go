package temporal

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/dendronc/dendron/runtime/flow/internal/journal"
	"github.com/dendronc/dendron/runtime/internal/lease"
)

func (e *engine) doTask(ctx context.Context, input []byte) ([]byte, error) {
	task, err := journal.Decode[journal.Task](input)
	if err != nil {
		return nil, err
	}
	defer e.heartbeat(ctx)()
	return journal.Encode(e.worker.Do(ctx, task, link{e, activity.GetInfo(ctx).WorkflowExecution}, e.worker.Observe)), nil
}

func (e *engine) complete(ctx context.Context, closing []byte) error {
	record := journal.NewRecord(journal.Header{})
	if err := record.Read(closing); err != nil {
		return err
	}
	defer e.heartbeat(ctx)()
	e.worker.Complete(ctx, record)
	return nil
}

// heartbeat tells Temporal that the worker is alive, and so also learns when the activity is cancelled.
func (e *engine) heartbeat(ctx context.Context) (stop func()) {
	return lease.Keep(min(e.worker.Lease, activity.GetInfo(ctx).HeartbeatTimeout), func() bool {
		activity.RecordHeartbeat(ctx)
		return ctx.Err() == nil
	})
}

// link is a journal.Link from an agent's activity to its workflow. It signals and then queries, where an update would
// do both, because a workflow may have five times as many signals as updates.
type link struct {
	*engine
	execution workflow.Execution
}

func (l link) Progress(ctx context.Context, key string) (journal.Progress, error) {
	var data []byte
	if err := l.query(ctx, progressQuery, key, &data); err != nil {
		return journal.Progress{}, err
	}
	return journal.Decode[journal.Progress](data)
}

func (l link) Changes(ctx context.Context, from int) (journal.Page, error) {
	var data []byte
	if err := l.query(ctx, changesQuery, from, &data); err != nil {
		return journal.Page{}, err
	}
	return journal.Decode[journal.Page](data)
}

// servedRun is what the activities of one run share in a worker.
type servedRun struct {
	replica  func() any
	querying chan struct{} // holds a value while a query is under way
}

// maxServedRuns bounds the runs that a worker keeps. It never learns that a run has ended, and the session of one that
// it has let go of is only read again.
const maxServedRuns = 256

func (l link) served() *servedRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	run := l.execution.RunID
	if l.servedRuns[run] == nil {
		if l.servedRuns == nil || len(l.servedRuns) == maxServedRuns {
			l.servedRuns = map[string]*servedRun{}
		}
		l.servedRuns[run] = &servedRun{replica: sync.OnceValue(func() any { return l.worker.NewReplica() }), querying: make(chan struct{}, 1)}
	}
	return l.servedRuns[run]
}

func (l link) Replica() any { return l.served().replica() }

// Report may rely on a query, since one sees every signal that was sent before it, and a task that is wanted now
// was wanted then.
func (l link) Report(ctx context.Context, report journal.Report) error {
	if report.Entry.Kind == journal.Started && stopping(ctx) {
		return journal.ErrUnwanted
	}
	err := l.client.SignalWorkflow(ctx, l.execution.ID, l.execution.RunID, reportSignal, journal.Encode(report))
	var answer wanted
	for pause := time.Duration(0); err == nil && !answer.Known; pause = 100 * time.Millisecond {
		time.Sleep(pause)
		err = l.query(ctx, wantsQuery, report.Serial, &answer)
	}
	// A call that is stored as started is made even now, or a person would be asked about it for nothing.
	if err == nil && (!answer.Wanted || report.Entry.Kind != journal.Started && stopping(ctx)) {
		return journal.ErrUnwanted
	}
	return err
}

func stopping(ctx context.Context) bool {
	select {
	case <-activity.GetWorkerStopChannel(ctx):
		return true
	default:
		return false
	}
}

// query waits for this worker's other queries of the run, since Temporal buffers one for a workflow and refuses the
// rest. Other workers may still fill that place, so a refusal is tried again.
func (l link) query(ctx context.Context, name string, arg, into any) error {
	querying := l.served().querying
	select {
	case querying <- struct{}{}:
		defer func() { <-querying }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return retry(ctx, maxQueryAttempts, isBusy, func() error {
		value, err := l.client.QueryWorkflow(ctx, l.execution.ID, l.execution.RunID, name, arg)
		if err != nil {
			return err
		}
		return value.Get(into)
	})
}
