package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/check"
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
	node  *table.Node
	sent  jsonv.Value
	asked bool  // the approver
	err   error // nil if it may run
}

// pause is why a call that has passed the gate cannot start yet.
type pause uint8

const (
	noPause pause = iota
	forApproval
	forHooks
)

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
			p.observe(request.Name, callErr.Outcome, Result{}, err)
		}
		return nil, err
	}
	return p, nil
}

func (w *Walk) newPending(ctx context.Context, request Request) *Pending {
	return &Pending{walk: w, id: request.ID, admitted: ctx, caller: Calling(ctx)}
}

func (p *Pending) approval() Approval { return Approval{ID: p.id, Tool: p.tool, Args: p.Args()} }

// consult puts a call to the approver and the hooks. The walk is unlocked while they think, so the call goes through
// the gate again afterwards. The Pending that it returns is never nil.
func (w *Walk) consult(asked *Pending, request Request, willRun bool, why pause, hooks *Hooks) (*Pending, error) {
	ctx := asked.admitted
	v := &verdict{node: asked.node, sent: asked.sent, asked: why == forApproval}
	if v.asked {
		v.err = w.ask(asked)
	}
	p := w.newPending(ctx, request)
	p.digest = asked.digest
	if v.err == nil && hooks != nil {
		p.hooks, p.tool, p.sent = hooks, asked.tool, asked.sent
	}
	if p.hooks != nil && hooks.Before != nil {
		args, err := hooks.Before(ctx, asked.approval())
		v.err = err
		if err == nil && string(args) != string(asked.sent) {
			request.Args = args
			why, err := w.decide(p, request, willRun, hooks, nil)
			if err != nil {
				return p, err
			}
			v = &verdict{node: p.node, sent: p.sent, asked: why == forApproval}
			if v.asked {
				v.err = w.ask(p)
			}
		}
	}
	_, err := w.decide(p, request, willRun, hooks, v)
	return p, err
}

func (w *Walk) ask(p *Pending) error {
	granted, err := w.approver(p.admitted, p.approval())
	switch {
	case err != nil:
		return fmt.Errorf("approval could not be had: %w", err)
	case !granted:
		return ErrDenied
	}
	return nil
}

// decide fills in p and starts it, or reports whom to consult first.
func (w *Walk) decide(p *Pending, request Request, willRun bool, hooks *Hooks, v *verdict) (pause, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := request.Name
	if err := w.awaitTurn(p, willRun); err != nil {
		return noPause, w.callError(name, Refused, err)
	}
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
	confirm, err := w.pass(p, request.Args, willRun)
	switch {
	case err != nil:
	case v == nil && confirm && w.approver == nil:
		err = ErrNoApprover
	case v == nil && confirm:
		return forApproval, nil
	case v == nil && hooks != nil:
		return forHooks, nil
	case v == nil:
	case v.err != nil && !errors.Is(v.err, ErrDenied):
		err = v.err
	case v.node != p.node || v.sent != p.sent || confirm && !v.asked:
		err = errors.New("the walk moved on while the call waited for approval")
	case v.err != nil:
		return noPause, w.fail(p, Denied, v.err)
	}
	if err != nil {
		return noPause, w.callError(name, Refused, err)
	}
	p.history = w.attempt(p.step)
	p.enterCallers()
	w.running = p
	return noPause, nil
}

// awaitTurn returns with no call running. The walk is locked on entry and on return.
func (w *Walk) awaitTurn(p *Pending, wait bool) error {
	ctx := p.admitted
	for w.running != nil && ctx.Err() == nil {
		// A handler that calls its own walk would wait for itself.
		if !wait || p.runsWithin(w.running) {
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

// pass finds the call's step, pins and checks its arguments and puts them to require. It changes nothing in
// the walk, and reports whether the call needs approval.
func (w *Walk) pass(p *Pending, raw []byte, willRun bool) (confirm bool, err error) {
	if len(w.observers) > 0 {
		if step, ok := w.suggestion(); ok {
			p.suggested = w.tree.Nodes[step].Name
		}
	}
	if p.barredByCaller() {
		return false, errUnsettled
	}
	p.step, err = w.stepFor(p.tool)
	if err != nil {
		return false, err
	}
	p.node = &w.tree.Nodes[p.step]
	tool := p.tool.row()
	if willRun && !w.canRun(tool) {
		return false, errNothingRuns
	}

	w.world.begin(w.offerOf(p.step))
	scope := w.world.at(p.step)
	pins, err := evaluatePins(p.node.Pins, scope)
	if err != nil {
		return false, err
	}
	args, sent, err := check.Call(tool, raw, pins, (*pinPolicy)(p))
	if err != nil {
		return false, err
	}
	p.args, p.sent, scope.Args = args, sent, args
	if err := meetsRequires(p.node.Requires, tool.Params, pins, scope); err != nil {
		return false, err
	}
	confirm, err = needsApproval(cmp.Or(p.node.Confirm, &tool.Confirm), tool.Params, scope)
	if need := w.outdatedNeed(p.node); need != nil {
		return false, fmt.Errorf("it needs %s, which a later call has met than the one that it would act on", need.Source)
	}
	return confirm, err
}
