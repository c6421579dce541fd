package dbos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
	"github.com/dendronc/dendron/runtime/store"
)

// Decisions wait in the store until the process that has their run enters them.
const decisionsPrefix = "flow-decision/"

func decisionsOf(id string) string { return decisionsPrefix + url.PathEscape(id) + "/" }

func (e *engine) decisions(ctx context.Context, id string) (map[string]journal.Entry, error) {
	pending := map[string]journal.Entry{}
	for kept, err := range e.store.List(ctx, decisionsOf(id)) {
		if err != nil {
			return nil, err
		}
		decided, err := journal.Decode[journal.Entry](kept.Value)
		if err != nil || decided.Decision == nil {
			return nil, cmp.Or(err, journal.ErrDamaged)
		}
		pending[decided.Key] = decided
	}
	return pending, nil
}

// status tells a run that is running from one that only could be.
func (e *engine) status(ctx context.Context, run snapshot) (durable.Status, error) {
	if status := run.Status(run.pending); status != durable.Running {
		return status, nil
	}
	if live, err := e.isLive(ctx, run.last); !live || err != nil {
		return durable.Stopped, err
	}
	return durable.Running, nil
}

func (e *engine) Inspect(ctx context.Context, id string) (*durable.Run, error) {
	run, err := e.read(ctx, id)
	if err != nil {
		return nil, journal.About(id, err)
	}
	inspected := run.Inspect(run.pending)
	inspected.Status, err = e.status(ctx, run)
	return inspected, journal.About(id, err)
}

func (e *engine) List(ctx context.Context) ([]durable.Run, error) {
	sessions, err := e.listSessions(ctx)
	if err != nil {
		return nil, err
	}
	byRun := lists.GroupBy(sessions, func(session *storedSession) string { return session.run })
	runs := make([]durable.Run, 0, len(byRun))
	for id, sessions := range byRun {
		if run, err := e.summary(ctx, id, sessions); err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, durable.ErrNotFound) {
			return nil, journal.About(id, err)
		}
	}
	slices.SortFunc(runs, func(a, b durable.Run) int { return cmp.Or(a.Began.Compare(b.Began), strings.Compare(a.ID, b.ID)) })
	return runs, nil
}

// summary reads a run's steps only if its last session does not say that the run is over.
func (e *engine) summary(ctx context.Context, id string, sessions []*storedSession) (durable.Run, error) {
	header, err := journal.DecodeHeader(sessions[0].input.Header)
	status := sessions[len(sessions)-1].output.Status
	if err != nil || status == durable.Succeeded || status == durable.Failed {
		return header.Summary(status), err
	}
	run, err := e.read(ctx, id)
	if err == nil {
		status, err = e.status(ctx, run)
	}
	return header.Summary(status), err
}

func (e *engine) Decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	return journal.About(id, e.decide(ctx, id, wait, decision))
}

func (e *engine) decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	run, err := e.read(ctx, id)
	if err != nil {
		return err
	}
	decided, err := e.worker.Decide(run.Record, run.pending, wait, decision)
	if err != nil {
		return err
	}
	key := decisionsOf(id) + wait
	version, err := e.store.Put(ctx, key, journal.Encode(decided), store.Absent, 0)
	if errors.Is(err, store.ErrConflict) {
		return durable.ErrNotWaiting
	} else if err != nil {
		return fmt.Errorf("storing the decision: %w", err)
	}
	// Another may have come, been entered and been removed since the record was read.
	run, err = e.read(ctx, id)
	if err == nil && !run.Stands(decided, run.pending) {
		_ = e.store.Delete(ctx, key, version) // left behind, it is ignored
		return durable.ErrNotWaiting
	}
	return err
}

// Delete need not wait: once its session is gone, a process that has the run can store nothing, and so starts nothing.
func (e *engine) Delete(ctx context.Context, id string) error {
	sessions, err := e.sessionsOf(ctx, id)
	if err != nil {
		return journal.About(id, err)
	}
	ids := make([]string, len(sessions)+1) // one more may have begun since
	for i := range ids {
		ids[i] = sessionID(id, i)
	}
	err = transact.DeleteWorkflows(transact.From(e.dbos, ctx), ids)
	for kept, listErr := range e.store.List(ctx, decisionsOf(id)) {
		err = cmp.Or(err, listErr)
		if err == nil {
			err = e.store.Delete(ctx, kept.Key, store.Any)
		}
	}
	return journal.About(id, err)
}
