package flow

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// driver is the engine that keeps a run in memory.
//
// Whichever goroutine ends a step takes the next, starting with the caller's. Before it lets go of the machine, it
// sees that one more goroutine is on its way if steps are left. So a chain uses no goroutine, calls that block all
// run at once, and quick ones share a few.
type driver struct {
	*executor
	ctx    context.Context // ends with the run
	cancel context.CancelFunc
	gate   []runtime.Option // for the walk of each call under rules

	mu            sync.Mutex
	machine       *machine
	stops         map[*step]func()
	admissions    map[*step]*admission // by their GateStep
	helperPending bool                 // a helper has been started, and has not yet taken the lock
	helpers       sync.WaitGroup
}

// drive runs a flow to its end, and returns once its calls have. The machine is nil if the run never began.
func (x *executor) drive(ctx context.Context, tool runtime.Tool, setup setup) (*machine, error) {
	if setup.ID == "" {
		setup.ID = rand.Text()
	}
	setup.Emit = x.WithObservers(setup.Emit)
	if setup.Emit != nil {
		setup.At = x.Now()
	} else {
		setup.clock = x.Now
	}
	setup.ruled = x.isRuled(ctx, tool)
	if setup.ruled {
		if err := x.CheckFetches(tool); err != nil {
			return nil, fmt.Errorf("flow %s: %w", tool, err)
		}
	}
	m, err := newMachine(tool, setup)
	if err != nil {
		return nil, err
	}
	d := &driver{executor: x, machine: m}
	if setup.ruled {
		d.admissions = map[*step]*admission{}
		if x.session == nil && !sibling.Runtime.UnderRules(ctx) {
			d.gate = []runtime.Option{runtime.WithSession(runtime.NewSession())}
		}
	}
	d.ctx, d.cancel = context.WithCancel(ctx)
	defer d.cancel()

	d.mu.Lock()
	d.work()
	if !m.done {
		d.mu.Unlock()
		<-d.ctx.Done()
		d.mu.Lock()
		d.work()
	}
	d.mu.Unlock()
	d.helpers.Wait()
	x.Complete(ctx, m.result, m.err)
	return m, m.err
}

func (x *executor) WithObservers(emit func(Event)) func(Event) {
	if len(x.observers) == 0 {
		return emit
	}
	return func(event Event) {
		for _, observe := range x.observers {
			observe(event)
		}
		if emit != nil {
			emit(event)
		}
	}
}

// work takes steps until none is ready. The driver is locked on entry and on return.
func (d *driver) work() {
	m := d.machine
	for d.goesOn() {
		step := m.Next()
		switch {
		case step == nil:
			return
		case step.Kind.IsTimer():
			d.startTimer(step)
			continue
		case m.steps.len() > 0 && !d.helperPending:
			d.helperPending = true
			d.helpers.Go(d.help)
		}
		ctx := d.ctx
		if step.guarded {
			ctx = d.contextOf(step)
		}
		var admitted *admission
		if m.ruled {
			admitted = d.admissions[step.task.gate()]
			if admitted != nil {
				admitted.taken = true
			}
			if around := d.admissions[step.task.gateAround()]; around != nil {
				ctx = around.Context(ctx)
			}
		}
		d.mu.Unlock()
		result := d.do(ctx, step, admitted)
		d.mu.Lock()
		d.finish(step, result)
	}
}

// goesOn stops the steps that the machine has cancelled, and reports whether the run has more to do.
func (d *driver) goesOn() bool {
	m := d.machine
	if !m.done && d.ctx.Err() != nil {
		m.Abort(context.Cause(d.ctx))
	}
	for step := m.Cancelled(); step != nil; step = m.Cancelled() {
		d.stop(step)
	}
	if m.done {
		d.cancel()
	}
	for m.released.len() > 0 {
		released := m.released.pop()
		if admitted := d.admissions[released.gate]; admitted != nil {
			delete(d.admissions, released.gate)
			admitted.abandon(d.ctx, released.outcome)
		}
		d.stop(released.gate)
	}
	return !m.done
}

func (d *driver) help() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.helperPending = false
	d.work()
}

// finish leaves out a result that comes after the run was cancelled, so that no `on error` takes that for a failure.
func (d *driver) finish(step *step, result Result) {
	if step.Kind != engine.GateStep { // its context is the call's until that is released
		d.stop(step)
	}
	if d.ctx.Err() == nil {
		d.machine.Finish(step, result)
	}
}

func (d *driver) onStop(s *step, stop func()) {
	if d.stops == nil {
		d.stops = map[*step]func(){}
	}
	d.stops[s] = stop
}

func (d *driver) stop(step *step) {
	if stop := d.stops[step]; stop != nil {
		stop()
		delete(d.stops, step)
	}
}

func (d *driver) contextOf(step *step) context.Context {
	ctx, cancel := context.WithCancel(d.ctx)
	d.onStop(step, cancel)
	return ctx
}

func (d *driver) startTimer(step *step) {
	d.helpers.Add(1)
	timer := time.AfterFunc(step.Delay, func() {
		defer d.helpers.Done()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.finish(step, Result{At: d.Now()})
		d.work()
	})
	d.onStop(step, func() {
		if timer.Stop() {
			d.helpers.Done()
		}
	})
}

// do walks away from a step under a time-out once it is cancelled, as a walk does, so that the time-out holds even
// if the handler pays it no heed.
func (d *driver) do(ctx context.Context, step *step, admitted *admission) Result {
	if !step.timed {
		return d.carryOut(ctx, step, admitted)
	}
	done := make(chan Result, 1)
	go func() { done <- d.carryOut(ctx, step, admitted) }()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return failure(runtime.Unknown, ctx.Err(), d.Now())
	}
}

func (d *driver) carryOut(ctx context.Context, step *step, admitted *admission) Result {
	switch isAgent := sibling.Agent(step.call.Tool) != nil; {
	case step.Kind == engine.ApprovalStep:
		return d.Approve(ctx, step.Call(), "")
	case step.Kind == engine.GateStep:
		return d.admitStep(ctx, step)
	case step.Kind == engine.ResultStep:
		return admitted.record(step.call.Args)
	case admitted != nil:
		return d.Execute(ctx, admitted.call, d.emitterOf(step))
	case isAgent && d.machine.emit != nil:
		return d.Execute(ctx, step.Call(), d.emitterOf(step))
	case len(d.hooks) > 0 || d.machine.emit != nil:
		return d.Execute(ctx, step.Call(), nil)
	}
	return d.execute(ctx, new(step.bareCall()), nil, nil)
}

// emitterOf returns nil if nobody listens. It drops the events of a step that has been cancelled.
func (d *driver) emitterOf(step *step) func(Event) {
	if d.machine.emit == nil {
		return nil
	}
	return func(event Event) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if step.state == taken {
			d.machine.emit(event)
		}
	}
}

func (d *driver) admitStep(ctx context.Context, step *step) Result {
	call, emit := step.Call(), d.emitterOf(step)
	approve := runtime.WithApprover(func(ctx context.Context, asked runtime.Approval) (bool, error) {
		if emit != nil {
			emit(Event{Type: ApprovalRequired, At: d.Now(), Node: call.Node, Tool: asked.Tool.Name(), Args: jsonv.Value(asked.Args), Text: asked.Question})
		}
		return d.approver(ctx, asked)
	})
	if d.approver == nil {
		approve = runtime.WithApprover(nil)
	}
	admitted, result := d.admit(ctx, call, append([]runtime.Option{approve}, d.gate...))
	if admitted == nil {
		return result
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if step.state == taken {
		d.admissions[step] = admitted
	} else {
		admitted.abandon(ctx, runtime.Failed)
	}
	return result
}
