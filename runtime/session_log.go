package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file takes the calls of a durable run through the gate, in whichever process makes them.
//
// A call is judged as any other, by a replica of the run's session. It starts only once the log has taken its
// verdict, which the log does only if the replica was up to date; otherwise the call is judged again. A call whose
// verdict is stored already is being replayed, and goes by that.

var (
	errStale     = errors.New("the session has changed while the call was judged")
	errTurnTaken = errors.New("another write has the turn")
)

// entry is one call's part in a log.
type entry struct {
	log     lent.SessionLog
	replica *replica
	call    string
	within  string
	once    bool // it is within work that is stored as a whole, so a replay does not reach it

	turn     string
	turnSeen storedTurn
	reveals  []string
	replayed bool // its result has passed ensure before
}

func (lender) InLog(place lent.Place) Option {
	return func(o *options) {
		o.place = &place
		WithSession(&Session{history: place.Replica.(*replica).history})(o)
	}
}

// newEntry returns nil for a call that is no part of a durable run under rules.
func (p *Pending) newEntry() *entry {
	if place := p.walk.place; place != nil {
		return &entry{log: place.Log, replica: place.Replica.(*replica), call: place.Call, within: place.Within}
	}
	if p.around == nil {
		return nil
	}
	for caller := p.caller; caller != nil; caller = caller.caller {
		outer := caller.entry
		if outer == nil || !caller.ruled {
			continue
		}
		e := &entry{log: outer.log, replica: outer.replica, call: lent.AgentCall(p.id, p.tool.Name()), within: outer.call}
		agent := caller.tool.row().Agent
		e.once = outer.once || caller != p.caller || agent == nil || agent.Command != nil || p.id == ""
		if e.once {
			e.call = fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
		}
		return e
	}
	return nil
}

// startInLog is start for a call that has an entry.
func (w *Walk) startInLog(p *Pending, raw []byte, willRun bool, hooks *Hooks, v *verdict) (pause, Outcome, error) {
	e := p.entry
	for {
		stored, err := e.catchUp()
		if err != nil {
			return noPause, Refused, err
		}
		if stored.verdict.Kind != "" {
			outcome, err := w.startAsStored(p, stored, hooks)
			return noPause, outcome, err
		}
		e.turn, e.reveals = "", nil
		why, outcome, err := w.start(p, raw, willRun, hooks, v)
		switch {
		case errors.Is(err, errStale):
		case errors.Is(err, errTurnTaken):
			w.whileReserved(p, func() { err = cmp.Or(p.admitted.Err(), e.log.Await(e.turn, !e.once)) })
			if err != nil {
				return noPause, Refused, err
			}
		case err != nil:
			return why, outcome, cmp.Or(p.storeRefusal(outcome, err), err)
		default:
			return why, outcome, nil
		}
	}
}

// catchUp returns what the log now says of the call, if anything.
func (e *entry) catchUp() (storedCall, error) {
	e.replica.mu.Lock()
	defer e.replica.mu.Unlock()
	err := e.replica.catchUp(e.log)
	return *cmp.Or(e.replica.calls[e.call], &storedCall{}), err
}

// append needs the replica's lock.
func (e *entry) append(change lent.Change) error {
	if err := e.log.Append(change); err != nil {
		return err
	}
	return e.replica.catchUp(e.log)
}

func (e *entry) store(change lent.Change) error {
	e.replica.mu.Lock()
	defer e.replica.mu.Unlock()
	return e.append(change)
}

// seeTurn checks that a write's turn is free. The write gets it along with its verdict.
func (e *entry) seeTurn() error {
	e.replica.mu.Lock()
	defer e.replica.mu.Unlock()
	e.turn = e.replica.turnWithin(e.within)
	e.turnSeen = e.replica.turns[e.turn]
	if e.turnSeen.held {
		return errTurnTaken
	}
	return nil
}

func (p *Pending) verdictOf(kind lent.ChangeKind) lent.Change {
	e := p.entry
	return lent.Change{Kind: kind, Call: e.call, Within: e.within, Once: e.once, Tool: p.tool.Name(), Args: p.Args()}
}

// storeAdmission needs the locks that judge has left.
func (p *Pending) storeAdmission() error {
	e := p.entry
	if e.turn != "" && e.replica.turns[e.turn] != e.turnSeen { // another write has run since its fetches
		return errStale
	}
	admitted := p.verdictOf(lent.Admitted)
	admitted.Turn, admitted.Bars, admitted.Seen = e.turn, p.barsIfUnknown(), e.replica.seen
	for _, refusal := range p.ruling.waived {
		admitted.Waived = append(admitted.Waived, lent.Waiver{Rule: refusal.Rule, Clause: refusal.Clause, Reason: refusal.Reason})
	}
	if err := e.append(admitted); err != nil {
		return err
	}
	if call := e.replica.calls[e.call]; call == nil || call.verdict.Kind != lent.Admitted {
		return errStale
	}
	return nil
}

func (p *Pending) storeRefusal(outcome Outcome, cause error) error {
	e := p.entry
	isReplayed := !e.once && p.walk.place == nil // a flow stores the refusal of its own call as the end of a step
	wasStopped := p.admitted.Err() != nil        // and not refused
	if !isReplayed && e.reveals == nil || wasStopped {
		return nil //nolint:nilerr // there is no verdict to store
	}
	refused := p.verdictOf(lent.Refused)
	refused.Outcome, refused.Error, refused.Reveals = uint8(outcome), cause.Error(), e.reveals
	return e.store(refused)
}

// startAsStored starts or refuses a call with no judgement. The histories of the walks around it were lost with their
// process, so it is recorded in those again.
func (w *Walk) startAsStored(p *Pending, stored storedCall, hooks *Hooks) (Outcome, error) {
	verdict := stored.verdict
	step, ok := w.position.Find(w.tree, p.tool.id)
	if !ok {
		return Refused, errNotAtThisStep
	}
	p.step, p.node = step, &w.tree.Nodes[step]
	p.ruling = w.newRuling(p)
	p.takeArgs(verdict)
	if verdict.Kind == lent.Refused {
		p.entry.replica.program.reenact(verdict, nil, p.ruling.histories)
		if Outcome(verdict.Outcome) == Denied {
			return Denied, ErrDenied
		}
		return Refused, errors.New(verdict.Error)
	}
	p.hooks = hooks
	p.ruling.lock()
	w.begin(p)
	p.ruling.unlock()
	for _, waiver := range verdict.Waived { // for its event; they were logged when it was judged
		p.ruling.waived = append(p.ruling.waived, &RuleError{Rule: waiver.Rule, Clause: waiver.Clause, Reason: waiver.Reason})
	}
	if err := p.reenactInner(stored.inner); err != nil {
		return Refused, fmt.Errorf("its earlier attempt could not be closed: %w", err)
	}
	return Succeeded, nil
}

// reenactInner records the calls that were made within one that is replayed. Any that has not ended never will.
func (p *Pending) reenactInner(changes []lent.Change) error {
	e, running := p.entry, map[string]*Pending{}
	reenact := func(change lent.Change) {
		running[change.Call] = e.replica.program.reenact(change, running[change.Call], p.ruling.histories)
	}
	for _, change := range changes {
		reenact(change)
	}
	for _, change := range changes {
		if running[change.Call] == nil {
			continue
		}
		end := lent.Change{Kind: lent.Ended, Call: change.Call, Outcome: uint8(Unknown)}
		reenact(end)
		if err := e.store(end); err != nil {
			return err
		}
	}
	return nil
}

// endAsStored gives a replayed call the end that ensure and hide saw. A replay knows only what they let through.
func (p *Pending) endAsStored(result *Result, out jsonv.Value, cause error) (jsonv.Value, error) {
	e := p.entry
	e.replica.mu.Lock()
	end := e.replica.calls[e.call].end
	e.replica.mu.Unlock()
	if end == nil || !p.ruling.screens || p.context.pending.Load() != nil {
		return out, cause
	}
	switch outcome := Outcome(end.Outcome); {
	case outcome == Succeeded && end.Out != nil:
		out, e.replayed = jsonv.Value(end.Out), true
		*result = Result{Text: out.Plain(), JSON: out.Kind() != jsonv.StringKind, Strays: p.tool.row().Loose && table.HasStray(out)}
		return out, nil
	case outcome == Succeeded:
		return out, cause
	}
	*result = Result{}
	e.replica.program.reenact(lent.Change{Kind: lent.Refused, Reveals: end.Reveals}, nil, p.ruling.histories)
	cause = cmp.Or(cause, errors.New(end.Error))
	if Outcome(end.Outcome) == Unknown {
		cause = once.InDoubt(cause)
	}
	return "", cause
}

// storeEnd leaves an error to the log, which stops the work. The engine then ends the call, or has it made again.
func (p *Pending) storeEnd(outcome Outcome, result *Result, out jsonv.Value, cause error) {
	e := p.entry
	end := lent.Change{Kind: lent.Ended, Call: e.call, Outcome: uint8(outcome), Reveals: e.reveals}
	if outcome == Succeeded && (p.tool.row().Keep != 0 || p.ruling.screens) {
		end.Out = []byte(resultValue(out, *result))
	}
	if outcome != Succeeded && p.ruling.screens {
		end.Error = cause.Error()
	}
	e.replica.mu.Lock()
	defer e.replica.mu.Unlock()
	if e.replica.calls[e.call].end == nil {
		_ = e.append(end)
	}
}
