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
	"github.com/dendronc/dendron/runtime/store"
)

// mostAdopted is how many runs Work has at a time.
const mostAdopted = 100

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

// run waits for any process that has the run, and then takes it as far as it goes. With no header it must exist.
func (e *engine) run(ctx context.Context, id string, header *journal.Header) (json.RawMessage, error) {
	record, err := e.look(ctx, id, header)
	for err == nil && record == nil {
		// A lease that merely runs out, as when the database was away, is no reason to stop calls. If another process
		// does take the run, this one can store nothing more, and waits for that one's result.
		err = store.Hold(ctx, e.store, leaseOf(id), e.worker.Lease, func(context.Context, store.Held) (err error) {
			record, err = e.takeOver(ctx, id, header)
			return err
		})
		if errors.Is(err, errLost) {
			header, err = nil, nil
		}
	}
	if err != nil {
		return nil, journal.About(id, cmp.Or(context.Cause(ctx), err))
	}
	return record.Result()
}

// look answers what needs no lease: it refuses a run that is not the one asked for, and returns one that is over.
func (e *engine) look(ctx context.Context, id string, header *journal.Header) (*journal.Record, error) {
	sessions, err := e.sessionsOf(ctx, id)
	if err != nil || len(sessions) == 0 && header != nil {
		return nil, err
	}
	record, err := e.recordOf(ctx, sessions)
	if err == nil {
		err = e.worker.MayResume(record, header)
	}
	if err != nil || !record.Over() {
		return nil, err
	}
	return record, nil
}

// takeOver returns a settled record, or nil if a process that had lost its lease got in first.
func (e *engine) takeOver(ctx context.Context, id string, header *journal.Header) (*journal.Record, error) {
	sessions, err := e.sessionsOf(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(sessions) == 0 && header != nil {
		return e.hold(ctx, journal.NewRecord(*header), 0, nil)
	}
	// Only once the last session can write no more is the record whole.
	if last := len(sessions) - 1; last >= 0 && sessions[last].Status != transact.WorkflowStatusSuccess {
		if err := transact.CancelWorkflow(transact.From(e.dbos, ctx), sessions[last].ID); err != nil {
			return nil, err
		}
	}
	record, err := e.recordOf(ctx, sessions)
	if err == nil {
		err = e.worker.MayResume(record, header)
	}
	if err != nil {
		return nil, err
	}
	pending, err := e.decisions(ctx, id)
	if err != nil || record.Settled(pending) {
		return record, err
	}
	return e.hold(ctx, record, len(sessions), pending)
}

// Work takes over the runs whose process has died or stopped, and those that have got a decision.
func (e *engine) Work(ctx context.Context) error {
	if e.worker.Program == nil {
		return journal.ErrNoProgram
	}
	a := &adopter{engine: e, slots: make(chan struct{}, mostAdopted), passed: map[string]bool{}}
	defer a.group.Wait()
	for {
		if err := a.search(ctx); err != nil && ctx.Err() == nil {
			e.worker.Warn("looking for runs: " + err.Error())
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(e.worker.Lease / 5):
		}
	}
}

type adopter struct {
	*engine
	group sync.WaitGroup
	slots chan struct{}

	mu     sync.Mutex
	passed map[string]bool // the leads that are being followed, or that have come to nothing
}

// search follows each lead: a session that did not end well, or a decision.
func (a *adopter) search(ctx context.Context) error {
	unfinished := transact.WithFilterStatus(transact.WorkflowStatusPending, transact.WorkflowStatusCancelled, transact.WorkflowStatusError)
	sessions, err := a.listSessions(ctx, unfinished, transact.WithFilterLoadInput(false))
	for _, session := range sessions {
		id, _ := runOf(session.ID)
		a.follow(ctx, session.ID+session.CreatedAt.String(), id)
	}
	for stored, err := range a.store.List(ctx, decisionsPrefix) {
		if err != nil {
			return err
		}
		escaped, _, _ := strings.Cut(strings.TrimPrefix(stored.Key, decisionsPrefix), "/")
		if id, err := url.PathUnescape(escaped); err == nil {
			a.follow(ctx, stored.Key, id)
		}
	}
	return err
}

func (a *adopter) follow(ctx context.Context, lead, id string) {
	if !a.pass(lead, true) {
		return
	}
	if held, err := store.IsHeld(ctx, a.store, leaseOf(id)); held || err != nil || len(a.slots) == cap(a.slots) {
		a.pass(lead, false)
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
			a.pass(lead, false)
		}
	})
}

// pass reports whether it changed anything.
func (a *adopter) pass(lead string, passed bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed := a.passed[lead] != passed
	if a.passed[lead] = true; !passed {
		delete(a.passed, lead)
	}
	return changed
}
