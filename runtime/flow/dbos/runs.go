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

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
	"github.com/dendronc/dendron/runtime/store"
)

// Decisions wait in the store until the process that has their run enters them.
const decisionsPrefix = "flow-decision/"

func decisionsOf(id string) string { return decisionsPrefix + url.PathEscape(id) + "/" }
func leaseOf(id string) string     { return "flow-lease/" + url.PathEscape(id) }

func (e *engine) listSessions(ctx context.Context, filters ...transact.ListWorkflowsOption) ([]transact.WorkflowStatus, error) {
	own := []transact.ListWorkflowsOption{transact.WithFilterName(workflowName), transact.WithFilterLoadInput(true), transact.WithFilterLoadOutput(true)}
	sessions, err := transact.ListWorkflows(transact.From(e.dbos, ctx), append(own, filters...)...)
	slices.SortStableFunc(sessions, func(a, b transact.WorkflowStatus) int {
		_, first := runOf(a.ID)
		_, second := runOf(b.ID)
		return first - second
	})
	return sessions, err
}

// sessionsOf asks for exact ids, since a search by prefix reads every run and ignores case on SQLite.
func (e *engine) sessionsOf(ctx context.Context, id string) ([]transact.WorkflowStatus, error) {
	if err := journal.CheckID(id); err != nil {
		return nil, err
	}
	var sessions []transact.WorkflowStatus
	for size := 4; ; size = min(4*size, 512) {
		ids := make([]string, size)
		for i := range ids {
			ids[i] = sessionID(id, len(sessions)+i)
		}
		page, err := e.listSessions(ctx, transact.WithFilterWorkflowIDs(ids...))
		if sessions = append(sessions, page...); err != nil || len(page) < size {
			return sessions, err
		}
	}
}

// read returns the record of a run, and the decisions that were waiting for it.
func (e *engine) read(ctx context.Context, id string) (*journal.Record, map[string]journal.Entry, error) {
	// These first: one that is entered and removed meanwhile is then in the record.
	pending, err := e.decisions(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	sessions, err := e.sessionsOf(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	record, err := e.recordOf(ctx, sessions)
	return record, pending, err
}

func (e *engine) recordOf(ctx context.Context, sessions []transact.WorkflowStatus) (*journal.Record, error) {
	if len(sessions) == 0 {
		return nil, durable.ErrNotFound
	}
	header, err := journal.DecodeHeader(bytesOf(sessions[0].Input))
	if err != nil {
		return nil, err
	}
	record := journal.NewRecord(header)
	for _, session := range sessions {
		turns, err := transact.GetWorkflowSteps(transact.From(e.dbos, ctx), session.ID, transact.WithStepsLoadOutput(true))
		for i := 0; i < len(turns) && err == nil; i++ {
			err = record.Read(bytesOf(turns[i].Output))
		}
		if err != nil {
			return nil, err
		}
	}
	return record, nil
}

func (e *engine) decisions(ctx context.Context, id string) (map[string]journal.Entry, error) {
	pending := map[string]journal.Entry{}
	for stored, err := range e.store.List(ctx, decisionsOf(id)) {
		if err != nil {
			return nil, err
		}
		decided, err := journal.Decode[journal.Entry](stored.Value)
		if err != nil || decided.Decision == nil {
			return nil, cmp.Or(err, journal.ErrDamaged)
		}
		pending[decided.Key] = decided
	}
	return pending, nil
}

// unlessStopped turns Running into Stopped if no process holds the run's lease.
func (e *engine) unlessStopped(ctx context.Context, id string, status durable.Status) (durable.Status, error) {
	if status != durable.Running {
		return status, nil
	}
	held, err := store.IsHeld(ctx, e.store, leaseOf(id))
	if !held {
		status = durable.Stopped
	}
	return status, err
}

func (e *engine) Inspect(ctx context.Context, id string) (*durable.Run, error) {
	record, pending, err := e.read(ctx, id)
	if err != nil {
		return nil, journal.About(id, err)
	}
	run := record.Inspect(pending)
	run.Status, err = e.unlessStopped(ctx, id, run.Status)
	return run, journal.About(id, err)
}

func (e *engine) List(ctx context.Context) ([]durable.Run, error) {
	sessions, err := e.listSessions(ctx)
	if err != nil {
		return nil, err
	}
	byRun := map[string][]transact.WorkflowStatus{}
	for _, session := range sessions {
		id, _ := runOf(session.ID)
		byRun[id] = append(byRun[id], session)
	}
	runs := make([]durable.Run, 0, len(byRun))
	for id, sessions := range byRun {
		run, err := e.summary(ctx, id, sessions)
		if err != nil {
			return nil, journal.About(id, err)
		}
		runs = append(runs, run)
	}
	slices.SortFunc(runs, func(a, b durable.Run) int { return cmp.Or(a.Began.Compare(b.Began), strings.Compare(a.ID, b.ID)) })
	return runs, nil
}

// summary reads a run's steps only if its last session does not say that the run is over.
func (e *engine) summary(ctx context.Context, id string, sessions []transact.WorkflowStatus) (durable.Run, error) {
	header, err := journal.DecodeHeader(bytesOf(sessions[0].Input))
	status := durable.Status(bytesOf(sessions[len(sessions)-1].Output))
	if err != nil || status == durable.Succeeded || status == durable.Failed {
		return header.Summary(status), err
	}
	record, pending, err := e.read(ctx, id)
	if err == nil {
		status, err = e.unlessStopped(ctx, id, record.Status(pending))
	}
	return header.Summary(status), err
}

func (e *engine) Decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	return journal.About(id, e.decide(ctx, id, wait, decision))
}

func (e *engine) decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	record, pending, err := e.read(ctx, id)
	if err != nil {
		return err
	}
	decided, err := e.worker.Decide(record, pending, wait, decision)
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
	if record, pending, err = e.read(ctx, id); err == nil && !record.Stands(decided, pending) {
		_ = e.store.Delete(ctx, key, version) // left behind, it is ignored
		return durable.ErrNotWaiting
	}
	return err
}

// Delete needs no lease: once its session is gone, a process that has the run can store nothing, and so starts nothing.
func (e *engine) Delete(ctx context.Context, id string) error {
	sessions, err := e.sessionsOf(ctx, id)
	if err == nil && len(sessions) == 0 {
		err = durable.ErrNotFound
	}
	if err != nil {
		return journal.About(id, err)
	}
	ids := make([]string, len(sessions))
	for i, session := range sessions {
		ids[i] = session.ID
	}
	err = transact.DeleteWorkflows(transact.From(e.dbos, ctx), ids)
	for stored, listErr := range e.store.List(ctx, decisionsOf(id)) {
		if err = cmp.Or(err, listErr); err == nil {
			err = e.store.Delete(ctx, stored.Key, store.Any)
		}
	}
	return journal.About(id, err)
}
