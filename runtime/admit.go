package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Request is a model's call of a tool.
type Request struct {
	ID   string // optional; a repeated id gets the recorded answer, and nothing runs
	Name string
	Args []byte
}

// Call takes a model's call through the gate, runs it and moves the walk. Its errors are written for the model.
func (w *Walk) Call(ctx context.Context, name string, args []byte) (Result, error) {
	return w.Do(ctx, Request{Name: name, Args: args})
}

// Do is Call for a request with an id. If another call is running, it waits its turn.
func (w *Walk) Do(ctx context.Context, request Request) (Result, error) {
	p, err := w.admit(ctx, request, true)
	if err == nil {
		return p.Run(ctx)
	}
	if repeated, ok := errors.AsType[*Repeated](err); ok {
		return repeated.Result, repeated.Err
	}
	return Result{}, err
}

// Admit takes a call through the gate and counts it as attempted, for a caller that runs it or saves the walk
// first. The walk refuses other calls until one of the Pending's methods has ended this one.
func (w *Walk) Admit(ctx context.Context, request Request) (*Pending, error) {
	return w.admit(ctx, request, false)
}

// Running returns the call that has been admitted and has not ended, or nil.
func (w *Walk) Running() *Pending {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.running
}

// verdict is what people and hooks have said of one call with its final arguments.
type verdict struct {
	node     *table.Node
	sent     jsonv.Value
	asked    bool   // the approver
	question string // that it was asked
	err      error  // nil if it may run
}

// pause is why a call that has passed the gate cannot start yet.
type pause uint8

const (
	noPause pause = iota
	forApproval
	forHooks
)

// maxQuestions bounds how often a person is asked about one call whose question keeps changing.
const maxQuestions = 3

func (w *Walk) admit(ctx context.Context, request Request, willRun bool) (*Pending, error) {
	w.catchUp()
	p := w.newPending(ctx, request)
	hooks := HooksOf(ctx)
	why, err := w.decide(p, request, willRun, hooks, nil)
	if why != noPause {
		p, err = w.consult(p, request, willRun, why, hooks)
	}
	if err != nil {
		if callErr, ok := err.(*CallError); ok { //nolint:errorlint // a wrapped one is a repeat, and was observed before
			p.observe(request.Name, callErr.Outcome, Result{}, "", err)
		}
		return nil, err
	}
	return p, nil
}

func (w *Walk) newPending(ctx context.Context, request Request) *Pending {
	p := &Pending{walk: w, id: request.ID, admitted: ctx, caller: cmp.Or(Calling(ctx), w.outer)}
	if p.caller != nil {
		p.around = surroundingsOf(p.caller)
	}
	return p
}

func (p *Pending) approval() Approval {
	return Approval{ID: p.id, Tool: p.tool, Args: p.Args(), Question: p.question()}
}

// consult puts a call to the approver and the hooks. The walk is unlocked while they think, so the call goes through
// the gate again afterwards. The Pending that it returns is never nil.
func (w *Walk) consult(asked *Pending, request Request, willRun bool, why pause, hooks *Hooks) (*Pending, error) {
	ctx := asked.admitted
	v := w.askIf(why, asked)
	p := w.newPending(ctx, request)
	p.digest = asked.digest
	if v.err == nil && hooks != nil {
		p.hooks, p.tool, p.sent = hooks, asked.tool, asked.sent
	}
	if p.hooks != nil && hooks.Before != nil {
		args, err := hooks.Before(ctx, asked.approval())
		v.err = err
		if err == nil && string(args) != string(asked.sent) {
			request.Args, p.amended = args, true
			why, err := w.decide(p, request, willRun, hooks, nil)
			if err != nil {
				return p, err
			}
			v = w.askIf(why, p)
		}
	}
	for questions := 1; ; questions++ {
		why, err := w.decide(p, request, willRun, hooks, v)
		if why == noPause {
			return p, err
		}
		if questions < maxQuestions {
			v = w.askIf(why, p)
		} else {
			v.err = errors.New("what it acts on kept changing while it waited for approval")
		}
	}
}

// askIf puts a call to the approver, if that is what it has paused for.
func (w *Walk) askIf(why pause, p *Pending) *verdict {
	v := &verdict{node: p.node, sent: p.sent, asked: why == forApproval, question: p.question()}
	if !v.asked {
		return v
	}
	granted, err := w.approver(p.admitted, p.approval())
	if err != nil {
		v.err = fmt.Errorf("approval could not be had: %w", err)
	} else if !granted {
		v.err = ErrDenied
	}
	return v
}

// decide fills in p and starts it, or reports whom to consult first.
func (w *Walk) decide(p *Pending, request Request, willRun bool, hooks *Hooks, v *verdict) (pause, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := request.Name
	if err := w.awaitTurn(p, willRun); err != nil {
		return noPause, w.callError(name, Refused, err)
	}
	w.around = p.around
	tool, ok := w.program.Tool(name)
	if !ok {
		return noPause, w.callError(jsonv.Text(name).Brief(), Refused, fmt.Errorf("there is no such tool, so it is %w", ErrNotOffered))
	}
	p.tool = tool
	if request.ID != "" {
		if p.digest == 0 { // it stays that of the model's own arguments, whatever a hook makes of them
			p.digest = digest(tool, request.Args)
		}
		if err := w.recall(p); err != nil {
			return noPause, err
		}
	}
	var why pause
	var outcome Outcome
	var err error
	if engine := w.engineIn(p.around); engine != nil {
		why, outcome, err = engine.start(p, request.Args, willRun, hooks, v)
	} else {
		why, outcome, err = w.start(p, request.Args, willRun, hooks, v)
	}
	switch {
	case err == nil:
		return why, nil
	case outcome == Denied:
		return noPause, w.fail(p, Denied, err)
	}
	return noPause, w.callError(name, Refused, err)
}

// start counts a call as attempted, if it passes the gate and no one is left to consult. The outcome goes with an error.
func (w *Walk) start(p *Pending, raw []byte, willRun bool, hooks *Hooks, v *verdict) (pause, Outcome, error) {
	defer w.endJudgement(p)
	confirm, err := w.pass(p, raw, willRun)
	unasked := confirm && w.rehearsal == nil && (v == nil || !v.asked || v.question != p.question())
	switch {
	case err != nil:
		return noPause, Refused, err
	case v != nil && v.err != nil && !errors.Is(v.err, ErrDenied):
		return noPause, Refused, v.err
	case v != nil && (v.node != p.node || v.sent != p.sent):
		return noPause, Refused, errors.New("the walk moved on while the call waited for approval")
	case v != nil && v.err != nil:
		return noPause, Denied, v.err
	case unasked && w.approver == nil:
		return noPause, Refused, ErrNoApprover
	case unasked:
		return forApproval, Refused, nil
	case v == nil && hooks != nil:
		return forHooks, Refused, nil
	}
	if p.entry != nil {
		if err := p.ruling.engine.storeAdmission(p); err != nil {
			return noPause, Refused, err
		}
	}
	w.begin(p)
	return noPause, Succeeded, nil
}

// begin counts a call as attempted. Its ruling, if it has one, is locked.
func (w *Walk) begin(p *Pending) {
	p.history = w.attempt(p.step)
	if p.ruling != nil {
		p.ruled = true
		p.ruling.engine.recordAttempt(p)
	}
	p.enterCallers()
	w.running = p
	if w.sideBySide && p.mayRunBesideOthers() {
		w.setAside(p)
	}
}

// endJudgement lets go of what a call has held while rules judged it. It keeps its turn only if it runs.
func (w *Walk) endJudgement(p *Pending) {
	if p.ruling == nil {
		return
	}
	p.ruling.unlock()
	w.argIndex.Args = "" // they may be large
	if w.running != p {
		p.giveUpTurns()
	}
}

// whileReserved unlocks the walk for as long as a call waits, and keeps other calls from starting meanwhile.
func (w *Walk) whileReserved(p *Pending, wait func()) {
	if p.aside == nil {
		w.judging = p
	}
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		if w.judging == p {
			w.judging = nil
		}
		w.wakeWaiters()
	}()
	wait()
}

func (w *Walk) wakeWaiters() {
	if w.idle != nil {
		close(w.idle)
		w.idle = nil
	}
}

// busyWith returns the call that others have to wait for, or nil.
func (w *Walk) busyWith() *Pending { return cmp.Or(w.running, w.judging) }

// awaitTurn returns with no call running. The walk is locked on entry and on return.
func (w *Walk) awaitTurn(p *Pending, wait bool) error {
	ctx := p.admitted
	for w.busyWith() != nil && ctx.Err() == nil {
		// A handler that calls its own walk would wait for itself.
		if !wait || p.runsWithin(w.busyWith()) {
			return ErrBusy
		}
		if w.idle == nil {
			w.idle = make(chan struct{})
		}
		idle := w.idle
		w.mu.Unlock()
		select {
		case <-idle:
		case <-ctx.Done():
		}
		w.mu.Lock()
	}
	return ctx.Err()
}

func (p *Pending) runsWithin(call *Pending) bool {
	for caller := p.caller; caller != nil; caller = caller.caller {
		if caller == call {
			return true
		}
	}
	return false
}
