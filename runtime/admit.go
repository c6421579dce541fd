package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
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

// verdict is an approver's answer for one call with its final arguments.
type verdict struct {
	on      *Pending
	granted bool
	err     error
}

func (w *Walk) admit(ctx context.Context, request Request, willRun bool) (*Pending, error) {
	w.catchUp()
	p := &Pending{walk: w, id: request.ID}
	ask, err := w.decide(ctx, p, request, willRun, nil)
	if ask {
		// The walk is unlocked while a person thinks, so the call goes through the gate again afterwards.
		v := verdict{on: p}
		v.granted, v.err = w.approver(ctx, Approval{ID: p.id, Tool: p.tool, Args: p.Args()})
		p = &Pending{walk: w, id: request.ID}
		_, err = w.decide(ctx, p, request, willRun, &v)
	}
	if err != nil {
		if callErr, ok := err.(*CallError); ok { //nolint:errorlint // a wrapped one is a repeat, and was observed before
			p.observe(request.Name, callErr.Outcome, nil, err)
		}
		return nil, err
	}
	return p, nil
}

// decide fills in p and starts it, or reports that the approver must be asked first.
func (w *Walk) decide(ctx context.Context, p *Pending, request Request, willRun bool, v *verdict) (ask bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := request.Name
	if err := w.awaitTurn(ctx, willRun); err != nil {
		return false, w.callError(name, Refused, err)
	}
	tool, ok := w.program.Tool(name)
	if !ok {
		return false, w.callError(jsonv.Text(name).Brief(), Refused, fmt.Errorf("there is no such tool, so it is %w", ErrNotOffered))
	}
	p.tool = tool
	if request.ID != "" {
		p.digest = digest(tool, request.Args)
		if err := w.recall(p); err != nil {
			return false, err
		}
	}
	confirm, err := w.pass(p, request.Args, willRun)
	switch {
	case err != nil:
	case v != nil && v.err != nil:
		err = fmt.Errorf("approval could not be had: %w", v.err)
	case v != nil && (v.on.node != p.node || v.on.sent != p.sent):
		err = errors.New("the walk moved on while the call waited for approval")
	case v != nil && !v.granted:
		return false, w.fail(p, Denied, errors.New("approval was denied"))
	case v == nil && confirm && w.approver == nil:
		err = ErrNoApprover
	case v == nil && confirm:
		return true, nil
	}
	if err != nil {
		return false, w.callError(name, Refused, err)
	}
	p.history = w.attempt(p.step)
	w.running = p
	return false, nil
}

// awaitTurn returns with no call running. The walk is locked on entry and on return.
func (w *Walk) awaitTurn(ctx context.Context, wait bool) error {
	for w.running != nil && ctx.Err() == nil {
		// A handler that calls its own walk would wait for itself.
		if !wait || Calling(ctx) == w.running {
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

// pass finds the call's step, pins and checks its arguments and puts them to require. It changes nothing in
// the walk, and reports whether the call needs approval.
func (w *Walk) pass(p *Pending, args []byte, willRun bool) (confirm bool, err error) {
	if len(w.observers) > 0 {
		if step, ok := w.suggestion(); ok {
			p.suggested = w.tree.Nodes[step].Name
		}
	}
	if p.step, err = w.stepFor(p.tool); err != nil {
		return false, err
	}
	p.node = &w.tree.Nodes[p.step]
	tool := p.tool.row()
	if willRun && !w.canRun(tool) {
		return false, errNothingRuns
	}

	w.world.about("", "", "")
	scope := w.world.at(p.step)
	pins, err := evaluatePins(p.node.Pins, scope)
	if err != nil {
		return false, err
	}
	if p.args, p.sent, err = check.Call(tool, args, pins); err != nil {
		return false, err
	}
	scope.Args = p.args
	for _, require := range p.node.Requires {
		holds, err := test(require.When, scope)
		if err != nil {
			return false, err
		}
		if !holds {
			return false, errors.New(reasonOf(require))
		}
	}
	rule := cmp.Or(p.node.Confirm, &tool.Confirm)
	if rule.Needed && rule.When != nil {
		return test(rule.When, scope)
	}
	return rule.Needed, nil
}
