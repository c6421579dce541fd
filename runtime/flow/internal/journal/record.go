package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

// Record is what a run's entries add up to.
type Record struct {
	Header

	steps   map[string]*step
	order   []*step
	ended   []*step          // of the flow itself, in the order in which they ended
	waits   map[string]*step // by the id of their wait
	decided map[string]Entry // by the id of their wait
	asked   int
	parked  bool
	closed  *Entry
	log     sessionLog
}

// Progress is how far one piece of work has got.
type Progress struct {
	Tries    int    `json:"tries,omitempty"` // starts since it last got anywhere
	Ended    *Entry `json:"ended,omitempty"`
	Decision *Entry `json:"decision,omitempty"` // that has not been acted on
}

type step struct {
	Progress
	first, last Entry
	starts      int
	wait        *durable.Wait // its own or, for an agent, that of its work
	work        *step         // the agent's latest
}

// NewRecord returns the record of a run that has no entries.
func NewRecord(header Header) *Record {
	return &Record{Header: header, steps: map[string]*step{}, waits: map[string]*step{}, decided: map[string]Entry{}}
}

// Read adds stored entries: the encoding of a []Entry.
func (r *Record) Read(data []byte) error {
	entries, err := Decode[[]Entry](data)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if !r.fits(&e) {
			return fmt.Errorf("%w: it has a stray %q entry", ErrDamaged, e.Kind)
		}
		r.add(e)
	}
	return nil
}

func (r *Record) fits(e *Entry) bool {
	switch e.Kind {
	case Decided:
		return e.Decision != nil && r.waits[e.Key] != nil
	case Asked:
		return e.Wait != nil
	case Noted:
		return e.Change != nil && r.log.takes(e.Change)
	case Blocked:
		return r.steps[e.Key] != nil
	case Started, Ended, Dropped, Parked, Closed:
		return e.Outcome <= runtime.Unknown
	}
	return false
}

func (r *Record) add(e Entry) {
	r.parked = e.Kind == Parked
	switch e.Kind {
	case Parked:
	case Noted:
		r.log.add(*e.Change)
	case Blocked:
		r.steps[e.Key].Tries = 0
	case Closed:
		r.closed = &e
		clear(r.waits)
	case Decided:
		s := r.waits[e.Key]
		r.endWait(s)
		r.decided[e.Key] = e
		cmp.Or(s.work, s).Decision, s.Tries = &e, 0
	default:
		r.addToStep(e)
	}
}

func (r *Record) addToStep(e Entry) {
	s := r.steps[e.Key]
	if s == nil {
		s = &step{first: e}
		r.steps[e.Key], r.order = s, append(r.order, s)
	}
	s.last, s.Decision = e, nil
	owner := cmp.Or(r.steps[e.Within], s)
	owner.work = nil
	if owner != s {
		owner.work, owner.Tries = s, 0
	}
	r.endWait(owner)
	switch e.Kind {
	case Started:
		s.Tries++
		s.starts++
	case Asked:
		r.asked++
		owner.wait, r.waits[e.Wait.ID] = e.Wait, owner
	case Ended:
		s.Ended = &s.last
		if e.Within == "" {
			r.ended = append(r.ended, s)
		}
	default:
	}
}

func (r *Record) endWait(s *step) {
	if s.wait != nil {
		delete(r.waits, s.wait.ID)
		s.wait = nil
	}
}

// Progress returns how far the work with a key has got.
func (r *Record) Progress(key string) Progress {
	if s := r.steps[key]; s != nil {
		return s.Progress
	}
	return Progress{}
}

// HasWaits reports whether a decision could have any effect.
func (r *Record) HasWaits() bool { return len(r.waits) > 0 }

// Status is Running for a run that could go on, whether or not a process has it. Pending holds the decisions, by
// wait, that the engine has accepted and perhaps not yet entered.
func (r *Record) Status(pending map[string]Entry) durable.Status {
	switch {
	case r.closed != nil && r.closed.Outcome == runtime.Succeeded:
		return durable.Succeeded
	case r.closed != nil:
		return durable.Failed
	case r.parked && !slices.ContainsFunc(slices.Collect(maps.Keys(pending)), func(id string) bool { return r.waits[id] != nil }):
		return durable.Waiting
	}
	return durable.Running
}

// Over reports whether the run has its result, or has failed.
func (r *Record) Over() bool { return r.closed != nil }

// Settled reports whether the run can go no further by itself.
func (r *Record) Settled(pending map[string]Entry) bool { return r.Status(pending) != durable.Running }

// Result returns what Engine.Run does for a run that is closed or parked.
func (r *Record) Result() (json.RawMessage, error) {
	switch e := r.closed; {
	case e == nil:
		return nil, &durable.Paused{ID: r.ID, Waiting: r.waiting(nil)}
	case e.Outcome != runtime.Succeeded:
		return nil, &flow.Error{Node: e.Node, Tool: e.Tool, Outcome: e.Outcome, Cause: errors.New(e.Error), Effects: e.Effects, MoreEffects: e.More}
	}
	return r.closed.Value, nil
}

func (r *Record) waiting(pending map[string]Entry) (waits []durable.Wait) {
	for _, s := range r.order {
		if s.wait != nil && r.waits[s.wait.ID] != nil && pending[s.wait.ID].Decision == nil {
			waits = append(waits, *s.wait)
		}
	}
	return waits
}

// Inspect returns what Engine.Inspect does. Pending is as for Status.
func (r *Record) Inspect(pending map[string]Entry) *durable.Run {
	run := r.Summary(r.Status(pending))
	run.Input, run.Waiting = r.Input, r.waiting(pending)
	if r.closed != nil {
		var err error
		run.Result, err = r.Result()
		if err != nil {
			run.Error = err.Error()
		}
	}
	for _, s := range r.order {
		e := &s.last
		shown := durable.Step{Key: e.Key, Tool: s.first.Tool, Starts: s.starts, Result: e.Value, Error: e.Error, At: e.At}
		switch owner := cmp.Or(r.steps[e.Within], s); {
		case e.Kind == Ended:
			shown.State = e.Outcome.String()
		case owner.last.Kind == Dropped || r.closed != nil:
			shown.State = "cancelled"
			if s.first.Writes {
				shown.State = runtime.Unknown.String()
			}
		case owner.wait != nil:
			shown.State = "waiting"
		default:
			shown.State = "started"
		}
		run.Steps = append(run.Steps, shown)
	}
	return &run
}

// Abandon closes, in a reader's copy, a run that its engine has ended with no word from the scheduler.
func (r *Record) Abandon(reason string) {
	if r.closed == nil {
		r.add(Entry{Kind: Closed, Outcome: runtime.Unknown, Error: reason})
	}
}
