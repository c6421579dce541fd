package dbos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
	"github.com/dendronc/dendron/runtime/store"
)

// decisionPoll is how often a run that is still working looks for decisions on the branches that wait.
const decisionPoll = 200 * time.Millisecond

// session drives one run for as long as this process has it. While its workflow runs, only that uses the scheduler.
type session struct {
	*engine
	*journal.Scheduler
	ctx    context.Context // when it ends, the session drains
	tasks  context.Context // ends with the session
	cancel context.CancelFunc

	turn      journal.Turn // the latest
	inbox     chan message
	stops     map[int]func()
	acks      []func() // for once the next turn is stored
	entered   []string // the keys of decisions that the store need not keep after that
	working   sync.WaitGroup
	observing sync.Mutex
	replica   func() any // it dies with the session, whose last turn may never have been stored
}

// message is something for the session's goroutine to do.
type message func()

// runSession runs a session, and returns a settled record.
func (e *engine) runSession(ctx context.Context, record *journal.Record, number int, pending map[string]journal.Entry) (*journal.Record, error) {
	scheduler, err := e.worker.Schedule(record)
	if err != nil {
		return nil, err
	}
	s := &session{engine: e, Scheduler: scheduler, ctx: ctx, inbox: make(chan message, 256), stops: map[int]func(){}}
	s.replica = sync.OnceValue(e.worker.NewReplica)
	s.tasks, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	defer s.cancel()
	id := sessionID(record.ID, number)
	// Another goroutine may be about to start this session, or still be stopping a deleted one.
	for _, taken := e.sessions.LoadOrStore(id, s); taken; _, taken = e.sessions.LoadOrStore(id, s) {
		if err := sleep(ctx, 10*time.Millisecond); err != nil {
			return nil, err
		}
	}
	defer e.sessions.Delete(id)

	s.takeDecisions(pending)
	s.turn = s.Turn(e.worker.Now())
	input := sessionInput{Process: e.process, Turn: journal.Encode(s.turn.Entries)}
	if number == 0 {
		input.Header = journal.Encode(record.Header)
	}
	handle, err := transact.RunWorkflow(e.dbos, e.workflow, string(journal.Encode(input)),
		transact.WithWorkflowID(id), transact.WithWorkflowIDReusePolicy(transact.WorkflowIDReusePolicyReject))
	if errors.Is(err, transact.ErrWorkflowIDInUse) {
		return nil, errAgain
	} else if err != nil {
		return nil, err
	}
	if err := await(ctx, handle); err != nil {
		return nil, err
	}
	s.carryOutTurn()
	s.end()
	if record.Over() {
		e.worker.Complete(ctx, record)
	} else if pending, _ := e.decisions(ctx, record.ID); !record.Settled(pending) {
		return nil, errAgain // one came after the last poll
	}
	return record, nil
}

// await gives up some time after ctx ends, since DBOS waits for ever for a database that is down.
func await(ctx context.Context, handle transact.WorkflowHandle[string]) error {
	done := make(chan error, 1)
	go func() {
		_, err := handle.GetResult()
		done <- err
	}()
	select {
	case err := <-done:
		if errors.Is(err, transact.ErrWorkflowCancelled) || errors.Is(err, transact.ErrNonExistentWorkflow) {
			return errAgain
		}
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		if err == nil {
			return nil
		}
	case <-time.After(3 * journal.Grace):
	}
	return context.Cause(ctx)
}

func (e *engine) workflow(workflow transact.Context, _ string) (string, error) {
	id, err := transact.GetWorkflowID(workflow)
	found, _ := e.sessions.Load(id)
	s, ok := found.(*session)
	if !ok {
		return "", errors.Join(errors.New("only Dendron can resume a session"), err)
	}
	err = s.checkNotDeleted(id)
	if err == nil {
		err = s.drive(workflow)
	}
	if err != nil {
		s.end()
		return "", err
	}
	return string(journal.Encode(sessionOutput{Status: s.Status(nil), Turn: journal.Encode(s.turn.Entries)})), nil
}

// checkNotDeleted removes a session whose run was deleted after it was read, and before the session was stored.
func (s *session) checkNotDeleted(id string) error {
	first := sessionID(s.ID, 0)
	if id == first {
		return nil
	}
	found, err := s.listSessions(s.tasks, transact.WithFilterWorkflowIDs(first))
	if err == nil && len(found) == 0 {
		err = errors.Join(durable.ErrNotFound, transact.DeleteWorkflows(s.dbos, []string{id}))
	}
	return err
}

// drive begins with a turn that is stored, and ends with one that settles the run and is not.
func (s *session) drive(workflow transact.Context) error {
	if s.Settled(nil) {
		s.turn.Entries = nil
		return nil
	}
	poll := time.NewTicker(decisionPoll)
	defer poll.Stop()
	stopping, deadline := s.ctx.Done(), (<-chan time.Time)(nil)
	for {
		s.carryOutTurn()
		if !s.Busy() {
			return context.Cause(s.ctx)
		}
		select {
		case do := <-s.inbox:
			// All that has come shares one commit.
			for do(); len(s.inbox) > 0; {
				(<-s.inbox)()
			}
		case <-poll.C:
			s.pollDecisions()
		case <-stopping:
		case <-deadline:
			return context.Cause(s.ctx)
		case <-workflow.Done():
			return errors.New("the engine was closed")
		}
		if stopping != nil && s.ctx.Err() != nil {
			s.Drain()
			stopping, deadline = nil, time.After(journal.Grace)
		}
		s.turn = s.Turn(s.worker.Now())
		if s.Settled(nil) {
			return nil
		}
		if err := s.checkpoint(workflow); err != nil {
			return fmt.Errorf("storing a checkpoint: %w", err)
		}
	}
}

func (s *session) checkpoint(workflow transact.Context) (err error) {
	if len(s.turn.Entries) > 0 {
		entries := string(journal.Encode(s.turn.Entries))
		_, err = transact.RunAsStep(workflow, func(context.Context) (string, error) { return entries, nil }, transact.WithStepName("turn"))
	}
	return err
}

// carryOutTurn does the rest of a turn that is stored.
func (s *session) carryOutTurn() {
	turn := s.turn
	for _, ack := range s.acks {
		ack()
	}
	for _, key := range s.entered {
		_ = s.store.Delete(s.tasks, key, store.Any) // left behind, it is ignored
	}
	s.acks, s.entered = nil, nil
	for _, event := range turn.Events {
		s.observe(s.tasks, event)
	}
	for _, serial := range turn.Stop {
		s.stop(serial)
	}
	for i := range turn.Start {
		s.start(&turn.Start[i])
	}
}

// observe drops the events of an agent that has been stopped.
func (s *session) observe(ctx context.Context, event flow.Event) {
	s.observing.Lock()
	defer s.observing.Unlock()
	if ctx.Err() == nil {
		s.worker.Observe(event)
	}
}

func (s *session) start(task *journal.Task) {
	if task.Kind.IsTimer() {
		timer := time.AfterFunc(task.Delay, func() { s.finish(task.Fired(s.worker.Now())) })
		s.stops[task.Serial] = func() { timer.Stop() }
		return
	}
	ctx, cancel := context.WithCancel(s.tasks)
	s.stops[task.Serial] = cancel
	var emit func(flow.Event)
	if s.worker.Observe != nil {
		emit = func(event flow.Event) { s.observe(ctx, event) }
	}
	s.working.Go(func() { s.finish(s.worker.Do(ctx, *task, link{s}, emit)) })
}

func (s *session) stop(serial int) {
	if stop := s.stops[serial]; stop != nil {
		stop()
		delete(s.stops, serial)
	}
}

func (s *session) finish(report journal.Report) {
	s.send(func() {
		s.stop(report.Serial)
		s.Take(report)
	})
}

func (s *session) send(do message) {
	select {
	case s.inbox <- do:
	case <-s.tasks.Done():
	}
}

// end stops what is left, and gives it a moment to return.
func (s *session) end() {
	s.cancel()
	for serial := range s.stops {
		s.stop(serial)
	}
	returned := make(chan struct{})
	go func() {
		s.working.Wait()
		close(returned)
	}()
	select {
	case <-returned:
	case <-time.After(time.Second):
	}
}

func (s *session) pollDecisions() {
	if s.HasWaits() {
		pending, _ := s.decisions(s.tasks, s.ID) // the next poll tries again
		s.takeDecisions(pending)
	}
}

func (s *session) takeDecisions(pending map[string]journal.Entry) {
	for _, wait := range slices.Sorted(maps.Keys(pending)) {
		s.Take(journal.Report{Entry: new(pending[wait])})
		s.entered = append(s.entered, decisionsOf(s.ID)+wait)
	}
}

// link is a journal.Link through the session's inbox.
type link struct{ s *session }

func (l link) Progress(ctx context.Context, key string) (journal.Progress, error) {
	answer := make(chan journal.Progress, 1)
	l.s.send(func() { answer <- l.s.Progress(key) })
	return receive(ctx, answer)
}

func (l link) Changes(ctx context.Context, from int) (journal.Page, error) {
	answer := make(chan journal.Page, 1)
	l.s.send(func() { answer <- l.s.Page(from) })
	return receive(ctx, answer)
}

func (l link) Replica() any { return l.s.replica() }

func (l link) Report(ctx context.Context, report journal.Report) error {
	answer := make(chan bool, 1)
	l.s.send(func() {
		wanted := l.s.Take(report)
		l.s.acks = append(l.s.acks, func() { answer <- wanted })
	})
	wanted, err := receive(ctx, answer)
	if err == nil && !wanted {
		return journal.ErrUnwanted
	}
	return err
}

func receive[T any](ctx context.Context, answer <-chan T) (value T, err error) {
	select {
	case value = <-answer:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
