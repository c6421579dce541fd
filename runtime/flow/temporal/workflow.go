package temporal

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// These keep a run inside Temporal's limits, past which it would be terminated or stuck with no word of why.
// A replay depends on them, so they change only with journal.Format.
const (
	maxEvents       = 45_000   // of 51,200 in a history
	maxHistoryBytes = 40 << 20 // of 50 MB
	maxSignals      = 9_000    // of 10,000
	maxActivities   = 200      // of 2,000 at a time
	maxMarkerBytes  = 1 << 20  // with one more entry alone, of 2 MB in a payload
	maxTaskBytes    = 2 << 20  // in the commands of one workflow task, of 4 MB in a message
)

// forever stands in for no time-out, which Temporal does not allow. Heartbeats find a dead worker.
const forever = 10 * 365 * 24 * time.Hour

// run is the state of one workflow.
type run struct {
	*engine
	*journal.Scheduler
	ctx workflow.Context

	inbox      []journal.Report
	stops      map[int]workflow.CancelFunc
	queued     []journal.Task // for which there is no room yet
	activities int
	signals    int
	stored     bool // whether all that the scheduler has taken is in the history

	spentAt, spent int // bytes of commands in the workflow task that began at this length of history
}

func (e *engine) workflow(ctx workflow.Context, input []byte) error {
	header, err := journal.DecodeHeader(input)
	if err != nil {
		return err
	}
	scheduler, err := e.worker.Schedule(journal.NewRecord(header))
	if err != nil {
		return err
	}
	r := &run{engine: e, Scheduler: scheduler, stops: map[int]workflow.CancelFunc{}}
	r.ctx, _ = workflow.NewDisconnectedContext(ctx) // so that a run that is cancelled can still say so
	if err := r.listen(); err != nil {
		return err
	}
	for r.turn(); !r.Over(); r.turn() {
		if workflow.Await(ctx, func() bool { return len(r.inbox) > 0 }) != nil {
			r.Abort(errors.New("it was cancelled in Temporal"))
		}
		r.stored = false
		for _, report := range r.inbox {
			r.Take(report)
		}
		r.inbox = nil
		if err := r.checkLimits(); err != nil {
			r.Abort(err)
		}
	}
	if _, err := r.Result(); err != nil {
		return temporal.NewNonRetryableApplicationError(err.Error(), "flow", nil)
	}
	return nil
}

func (r *run) listen() error {
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		for signals := workflow.GetSignalChannel(ctx, reportSignal); ; r.signals++ {
			var data []byte
			signals.Receive(ctx, &data)
			if report, ok := decodeSignal(data); ok {
				r.inbox = append(r.inbox, report)
			}
		}
	})
	return errors.Join(
		workflow.SetQueryHandler(r.ctx, progressQuery, func(key string) ([]byte, error) { return journal.Encode(r.Progress(key)), nil }),
		workflow.SetQueryHandler(r.ctx, changesQuery, func(from int) ([]byte, error) { return journal.Encode(r.Page(from)), nil }),
		workflow.SetQueryHandler(r.ctx, wantsQuery, func(serial int) (wanted, error) {
			return wanted{Known: r.stored && len(r.inbox) == 0, Wanted: r.Wants(serial)}, nil
		}),
	)
}

// wanted answers whether a task may go on.
type wanted struct{ Known, Wanted bool }

func decodeSignal(data []byte) (journal.Report, bool) {
	report, err := journal.Decode[journal.Report](data)
	return report, err == nil && report.Entry != nil && (report.Entry.Kind != journal.Noted || report.Entry.Change != nil) &&
		(report.Serial != 0 || report.Entry.Decision != nil)
}

func (r *run) checkLimits() error {
	info := workflow.GetInfo(r.ctx)
	if info.GetCurrentHistoryLength() > maxEvents || info.GetCurrentHistorySize() > maxHistoryBytes || r.signals > maxSignals {
		return fmt.Errorf("the run has outgrown Temporal's history (%d events, %d MiB or %d steps of agents and rules); split it into several runs",
			maxEvents, maxHistoryBytes>>20, maxSignals)
	}
	return nil
}

func (r *run) turn() {
	turn := r.Turn(workflow.Now(r.ctx))
	for _, serial := range turn.Stop {
		if stop := r.stops[serial]; stop != nil {
			stop()
		}
	}
	if r.Over() {
		// The hooks come first, so that whoever sees the run end finds them done. They cannot change its outcome.
		closing := journal.Encode(turn.Entries[len(turn.Entries)-1:])
		_ = r.execute(r.ctx, completeName, "hooks", closing).Get(r.ctx, nil)
	}
	r.store(turn.Entries)
	if !workflow.IsReplaying(r.ctx) {
		for _, event := range turn.Events {
			r.worker.Observe(event)
		}
	}
	for _, task := range turn.Start {
		if task.Kind.IsTimer() {
			r.startTimer(task)
		} else {
			r.queued = append(r.queued, task)
		}
	}
	for ; len(r.queued) > 0 && r.activities < maxActivities; r.queued = r.queued[1:] {
		if r.Wants(r.queued[0].Serial) {
			r.startActivity(r.queued[0])
		}
	}
}

func (r *run) store(entries []journal.Entry) {
	for len(entries) > 0 {
		count, size := 1, len(journal.Encode(entries[0]))
		for ; count < len(entries); count++ {
			size += len(journal.Encode(entries[count]))
			if size > maxMarkerBytes {
				break
			}
		}
		marker := journal.Encode(entries[:count])
		r.spend(len(marker))
		workflow.SideEffect(r.ctx, func(workflow.Context) any { return marker })
		entries = entries[count:]
	}
	r.stored = true
}

// spend moves on to a new workflow task if this one has no room for a command of some size.
func (r *run) spend(size int) {
	info := workflow.GetInfo(r.ctx)
	if r.spentAt == info.GetCurrentHistoryLength() && r.spent+size > maxTaskBytes {
		_ = workflow.Sleep(r.ctx, time.Millisecond) // nothing cancels r.ctx
	}
	if length := workflow.GetInfo(r.ctx).GetCurrentHistoryLength(); r.spentAt != length {
		r.spentAt, r.spent = length, 0
	}
	r.spent += size
}

func (r *run) startTimer(task journal.Task) {
	ctx := r.contextOf(task)
	timer := workflow.NewTimer(ctx, task.Delay)
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		_ = timer.Get(ctx, nil) // the scheduler ignores one that it has stopped
		r.finish(task.Fired(workflow.Now(ctx)))
	})
}

func (r *run) startActivity(task journal.Task) {
	future := r.execute(r.contextOf(task), taskName, task.Key, journal.Encode(task))
	r.activities++
	workflow.Go(r.ctx, func(ctx workflow.Context) {
		var output []byte
		_ = future.Get(ctx, &output) // an activity that fails has lost its worker, and so has no entry
		report, _ := journal.Decode[journal.Report](output)
		r.activities--
		r.finish(journal.Report{Serial: task.Serial, Entry: report.Entry})
	})
}

func (r *run) contextOf(task journal.Task) workflow.Context {
	ctx, cancel := workflow.WithCancel(r.ctx)
	r.stops[task.Serial] = cancel
	return ctx
}

func (r *run) finish(report journal.Report) {
	delete(r.stops, report.Serial)
	r.inbox = append(r.inbox, report)
}

func (r *run) execute(ctx workflow.Context, name, summary string, input []byte) workflow.Future {
	r.spend(len(input))
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: forever,
		HeartbeatTimeout:    r.worker.Lease,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
		Summary:             fmt.Sprintf("%.80s", summary),
	}), name, input)
}
