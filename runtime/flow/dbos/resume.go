package dbos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// maxAdopted is how many runs Work has at a time.
const maxAdopted = 100

func (e *engine) Run(ctx context.Context, id, name string, input any) (json.RawMessage, error) {
	header, err := e.worker.Begin(id, name, input)
	if err != nil {
		return nil, err
	}
	return e.run(ctx, id, header)
}

func (e *engine) Resume(ctx context.Context, id string) (json.RawMessage, error) {
	return e.run(ctx, id, nil)
}

// run takes a run as far as it goes, unless another process does. With no header it must exist.
func (e *engine) run(ctx context.Context, id string, header *journal.Header) (json.RawMessage, error) {
	if err := journal.CheckCaller(ctx); err != nil {
		return nil, journal.About(id, err)
	}
	for mayCreate := header != nil; ; mayCreate = false {
		record, err := e.attempt(ctx, id, header, mayCreate)
		if err == nil {
			return record.Result()
		}
		if !errors.Is(err, errAgain) || ctx.Err() != nil {
			return nil, journal.About(id, cmp.Or(context.Cause(ctx), err))
		}
	}
}

// errAgain means that the stored run has changed, or has to be read again.
var errAgain = errors.New("another process has had the run")

// attempt returns a settled record.
func (e *engine) attempt(ctx context.Context, id string, header *journal.Header, mayCreate bool) (*journal.Record, error) {
	run, err := e.read(ctx, id)
	if errors.Is(err, durable.ErrNotFound) && mayCreate {
		return e.runSession(ctx, journal.NewRecord(*header), 0, nil)
	} else if err != nil {
		return nil, err
	}
	switch err := e.worker.MayResume(run.Record, header); {
	case err != nil || run.Settled(run.pending):
		return run.Record, err
	case run.last.Status == transact.WorkflowStatusPending:
		return nil, cmp.Or(e.awaitSessionEnd(ctx, run.last), errAgain)
	}
	return e.runSession(ctx, run.Record, run.last.number+1, run.pending)
}

// awaitSessionEnd waits until a session has ended, and ends it if its process dies. Only then is the record whole.
func (e *engine) awaitSessionEnd(ctx context.Context, s *storedSession) error {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, decisionPoll) {
		live, err := e.isLive(ctx, s)
		switch {
		case err != nil || s.Status != transact.WorkflowStatusPending:
			return err
		case !live:
			return transact.CancelWorkflow(transact.From(e.dbos, ctx), s.ID)
		}
		_ = sleep(ctx, pause) // the query reports it
		now, err := e.listSessions(ctx, transact.WithFilterWorkflowIDs(s.ID))
		if err != nil || len(now) == 0 {
			return err
		}
		s = now[0]
	}
}

// Work takes over the runs whose process has died or stopped, and those that have got a decision.
func (e *engine) Work(ctx context.Context) error {
	if e.worker.Program == nil {
		return journal.ErrNoProgram
	}
	a := &adopter{engine: e, slots: make(chan struct{}, maxAdopted), skipped: map[string]bool{}}
	defer a.group.Wait()
	for ctx.Err() == nil {
		if err := a.search(ctx); err != nil && ctx.Err() == nil {
			e.worker.Warn("looking for runs: " + err.Error())
		}
		_ = sleep(ctx, e.worker.Lease/5) // the loop's condition sees why it ended
	}
	return nil
}

// adopter resumes the runs that no process has.
type adopter struct {
	*engine
	group sync.WaitGroup
	slots chan struct{}

	mu      sync.Mutex
	skipped map[string]bool // the leads that are being followed, or that have come to nothing
}

// search follows each lead: a session that did not end well, or a decision.
func (a *adopter) search(ctx context.Context) error {
	unfinished := transact.WithFilterStatus(transact.WorkflowStatusPending, transact.WorkflowStatusCancelled, transact.WorkflowStatusError)
	sessions, err := a.listSessions(ctx, unfinished)
	for _, session := range sessions {
		if live, _ := a.isLive(ctx, session); !live {
			a.follow(ctx, session.ID+session.CreatedAt.String(), session.run)
		}
	}
	for kept, err := range a.store.List(ctx, decisionsPrefix) {
		if err != nil {
			return err
		}
		escaped, _, _ := strings.Cut(strings.TrimPrefix(kept.Key, decisionsPrefix), "/")
		if id, err := url.PathUnescape(escaped); err == nil {
			a.follow(ctx, kept.Key, id)
		}
	}
	return err
}

func (a *adopter) follow(ctx context.Context, lead, id string) {
	if len(a.slots) == cap(a.slots) || !a.setSkipped(lead, true) {
		return
	}
	a.slots <- struct{}{}
	a.group.Go(func() {
		defer func() { <-a.slots }()
		_, err := a.Resume(ctx, id)
		switch {
		case journal.IsOutcome(err), ctx.Err() != nil, errors.Is(err, journal.ErrForeign), errors.Is(err, durable.ErrNotFound):
		case errors.Is(err, flow.ErrChanged), errors.Is(err, journal.ErrDamaged):
			a.worker.Warn(err.Error())
		default:
			a.worker.Warn(err.Error())
			a.setSkipped(lead, false)
		}
	})
}

// setSkipped notes whether a lead is to be skipped from now on, and reports whether that is a change.
func (a *adopter) setSkipped(lead string, skipped bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := a.skipped[lead] != skipped
	a.skipped[lead] = true
	if !skipped {
		delete(a.skipped, lead)
	}
	return changed
}
