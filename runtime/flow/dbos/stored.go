package dbos

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// sessionInput is the input of a session's workflow.
type sessionInput struct {
	Process string          `json:"process"`
	Header  json.RawMessage `json:"header,omitempty"` // in a run's first session
	Turn    json.RawMessage `json:"turn"`
}

// sessionOutput is the output of a session that has settled its run.
type sessionOutput struct {
	Status durable.Status  `json:"status"` // spares a list from reading the steps
	Turn   json.RawMessage `json:"turn"`
}

// storedSession is a session as DBOS has it.
type storedSession struct {
	transact.WorkflowStatus
	run    string
	number int
	input  sessionInput
	output sessionOutput
}

func sessionID(run string, number int) string { return "dendron/" + run + "/" + strconv.Itoa(number) }

func bytesOf(value any) []byte {
	text, _ := value.(string)
	return []byte(text)
}

func (e *engine) listSessions(ctx context.Context, filters ...transact.ListWorkflowsOption) ([]*storedSession, error) {
	own := []transact.ListWorkflowsOption{transact.WithFilterName(workflowName), transact.WithFilterLoadInput(true), transact.WithFilterLoadOutput(true)}
	workflows, err := transact.ListWorkflows(transact.From(e.dbos, ctx), append(own, filters...)...)
	sessions := make([]*storedSession, len(workflows))
	for i, workflow := range workflows {
		path := strings.TrimPrefix(workflow.ID, "dendron/")
		slash := strings.LastIndex(path, "/")
		s := &storedSession{WorkflowStatus: workflow, run: path[:max(slash, 0)]}
		s.number, _ = strconv.Atoi(path[slash+1:])
		// What is damaged stays empty, and so fails its own run when that is read.
		s.input, _ = journal.Decode[sessionInput](bytesOf(workflow.Input))
		s.output, _ = journal.Decode[sessionOutput](bytesOf(workflow.Output))
		sessions[i] = s
	}
	slices.SortStableFunc(sessions, func(a, b *storedSession) int { return cmp.Compare(a.number, b.number) })
	return sessions, err
}

// sessionsOf asks for exact ids, since a search by prefix reads every run and ignores case on SQLite.
// It gives ErrNotFound if there is none.
func (e *engine) sessionsOf(ctx context.Context, id string) ([]*storedSession, error) {
	if err := journal.CheckID(id); err != nil {
		return nil, err
	}
	// One query has them all, so that only the last can be under way.
	for size := 4; ; size *= 4 {
		ids := make([]string, size)
		for i := range ids {
			ids[i] = sessionID(id, i)
		}
		switch sessions, err := e.listSessions(ctx, transact.WithFilterWorkflowIDs(ids...)); {
		case err == nil && len(sessions) == 0:
			return nil, durable.ErrNotFound
		case err != nil || len(sessions) < size:
			return sessions, err
		}
	}
}

// snapshot is all that is stored of a run.
type snapshot struct {
	*journal.Record
	last    *storedSession
	pending map[string]journal.Entry // the decisions that were waiting for it
}

func (e *engine) read(ctx context.Context, id string) (run snapshot, err error) {
	// These first: one that is entered and removed meanwhile is then in the record.
	run.pending, err = e.decisions(ctx, id)
	if err != nil {
		return run, err
	}
	sessions, err := e.sessionsOf(ctx, id)
	if err != nil {
		return run, err
	}
	header, err := journal.DecodeHeader(sessions[0].input.Header)
	run.Record, run.last = journal.NewRecord(header), sessions[len(sessions)-1]
	for i := 0; i < len(sessions) && err == nil; i++ {
		err = e.readTurns(ctx, sessions[i], run.Record)
	}
	return run, err
}

func (e *engine) readTurns(ctx context.Context, s *storedSession, record *journal.Record) error {
	steps, err := transact.GetWorkflowSteps(transact.From(e.dbos, ctx), s.ID, transact.WithStepsLoadOutput(true))
	err = cmp.Or(err, record.Read(s.input.Turn))
	for i := 0; i < len(steps) && err == nil; i++ {
		err = record.Read(bytesOf(steps[i].Output))
	}
	if err == nil && s.Status == transact.WorkflowStatusSuccess {
		err = record.Read(s.output.Turn)
	}
	return err
}
