package journal

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
)

// This file keeps the session of a run under rules, as a list of changes among its entries.
//
// Workers judge calls, and the scheduler only puts their verdicts in order. It needs no rule for that, so a replay
// judges nothing. It takes an admission only from a worker that has seen every earlier change, so two calls cannot both
// pass a rule that allows one, wherever they are judged.

const (
	maxPageBytes = 512 << 10 // with one more change alone, of 2 MB in one of Temporal's payloads

	// turnPoll is how often a write that cannot be stopped and replayed looks whether its turn has come.
	turnPoll = 100 * time.Millisecond
)

// LogLink is the part of a Link that only a run under rules uses.
type LogLink interface {
	// Changes is Record.Page.
	Changes(ctx context.Context, from int) (Page, error)
	// Replica returns what Worker.NewReplica has made for the run in this process.
	Replica() any
}

// Page is some of a run's changes.
type Page struct {
	Changes []lent.Change `json:"changes"`
	More    bool          `json:"more,omitempty"`
}

// NewReplica returns an empty copy of a run's session.
func (w *Worker) NewReplica() any { return sibling.Runtime.NewReplica(w.Program) }

// sessionLog is what a run's Noted entries add up to.
type sessionLog struct {
	changes []lent.Change
	judged  map[string]bool
	running []lent.Change // their verdicts, in order
}

func (l *sessionLog) indexOf(call string) int {
	return slices.IndexFunc(l.running, func(verdict lent.Change) bool { return verdict.Call == call })
}

func (l *sessionLog) takes(change *lent.Change) bool {
	switch change.Kind {
	case lent.Admitted:
		return !l.judged[change.Call] && change.Seen == len(l.changes)
	case lent.Refused:
		return !l.judged[change.Call]
	case lent.Ended:
		return l.indexOf(change.Call) >= 0 && runtime.Outcome(change.Outcome) <= runtime.Unknown
	}
	return false
}

func (l *sessionLog) add(change lent.Change) {
	if l.judged == nil {
		l.judged = map[string]bool{}
	}
	l.changes, l.judged[change.Call] = append(l.changes, change), true
	switch change.Kind {
	case lent.Admitted:
		l.running = append(l.running, change)
	case lent.Ended:
		at := l.indexOf(change.Call)
		l.running = slices.Delete(l.running, at, at+1)
	case lent.Refused:
	}
}

// Page returns the changes from a position on, or as many as one message can hold.
func (r *Record) Page(from int) Page {
	changes := r.log.changes[min(max(from, 0), len(r.log.changes)):]
	size := 0
	for i, change := range changes {
		size += len(Encode(change))
		if size > maxPageBytes && i > 0 {
			return Page{Changes: changes[:i], More: true}
		}
	}
	return Page{Changes: changes}
}

// note enters a change, unless it comes too late. What is still running within a call that ends is left in doubt.
func (s *Scheduler) note(change lent.Change) {
	if !s.log.takes(&change) {
		return
	}
	if change.Kind == lent.Ended {
		for _, inner := range slices.Clone(s.log.running) {
			if inner.Within == change.Call {
				s.note(lent.Change{Kind: lent.Ended, Call: inner.Call, Outcome: uint8(runtime.Unknown)})
			}
		}
	}
	s.enter(Entry{Kind: Noted, Change: &change})
}

// noteDenial makes a person's no the call's verdict. Judged again, the call might no longer need anyone's approval.
func (s *Scheduler) noteDenial(waiting *step, decided *Entry) {
	if waiting.work == nil || waiting.work.last.Change == nil || decided.Decision.Action != durable.Deny {
		return
	}
	asked := waiting.work.last
	denial := *asked.Change
	denial.Args = asked.Wait.Args
	s.note(denial)
	s.enter(Entry{Kind: Ended, Key: asked.Key, Within: asked.Within, Value: json.RawMessage("false"), At: decided.At})
}

// denialOf returns nil unless the run is under rules.
func (r *recorder) denialOf(call runtime.Approval) *lent.Change {
	if r.task.Gate == "" {
		return nil
	}
	denial := &lent.Change{Kind: lent.Refused, Call: r.task.Gate, Tool: call.Tool.Name(), Outcome: uint8(runtime.Denied)}
	if r.task.Kind != engine.GateStep {
		denial.Call = lent.AgentCall(call.ID, denial.Tool)
	}
	return denial
}

// blockedStep has a write that waits for its turn.
type blockedStep struct {
	step *engine.Step
	turn string
}

// wake readies one step whose turn is free. Of several, all but one would only be blocked again.
func (s *Scheduler) wake() bool {
	if s.serials[s.woken] != 0 {
		return false
	}
	at := slices.IndexFunc(s.blocked, func(b blockedStep) bool {
		return !slices.ContainsFunc(s.log.running, func(verdict lent.Change) bool { return verdict.Turn == b.turn })
	})
	if at < 0 {
		return false
	}
	s.woken = s.blocked[at].step
	s.ready, s.blocked = append(s.ready, s.woken), slices.Delete(s.blocked, at, at+1)
	return true
}

func (r *recorder) inLog() runtime.Option {
	return sibling.Runtime.InLog(lent.Place{Log: r, Replica: r.link.Replica(), Call: r.task.Gate, Within: r.task.Within})
}

// Read implements lent.SessionLog.
func (r *recorder) Read(from int) (changes []lent.Change, err error) {
	for page := (Page{More: true}); page.More && err == nil; changes = append(changes, page.Changes...) {
		page, err = r.link.Changes(r.ctx, from+len(changes))
	}
	return changes, r.stopIf(err)
}

// Append implements lent.SessionLog.
func (r *recorder) Append(change lent.Change) error {
	switch {
	case len(change.Args) > r.limit && change.Kind == lent.Admitted:
		return r.tooLarge("its input", len(change.Args))
	case len(change.Args) > r.limit:
		change.Args = nil
	case len(change.Out) > r.limit:
		change.Out = nil
	}
	if err := r.ctx.Err(); err != nil { // the call has not ended; it is being stopped
		return err
	}
	change.Error = truncate(change.Error)
	_, err := r.report(Entry{Kind: Noted, Change: &change})
	return r.stopIf(err)
}

// Await implements lent.SessionLog. The holder of the turn may wait for a person, so a task stops if it can be replayed.
func (r *recorder) Await(turn string, replayable bool) error {
	if replayable {
		r.asked = &Entry{Kind: Blocked, Key: r.task.Key, Turn: turn, At: r.Now()}
		r.cancel()
	}
	select {
	case <-r.ctx.Done():
	case <-time.After(turnPoll):
	}
	return r.ctx.Err()
}

func (r *recorder) stopIf(err error) error {
	if err != nil {
		r.cancel()
	}
	return err
}
