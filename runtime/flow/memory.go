package flow

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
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

	mu            sync.Mutex
	machine       *machine
	stops         map[*step]func()
	helperPending bool // a helper has been started, and has not yet taken the lock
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
	m, err := newMachine(tool, setup)
	if err != nil {
		return nil, err
	}
	d := &driver{executor: x, machine: m}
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
		d.mu.Unlock()
		result := d.do(ctx, step)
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
	d.stop(step)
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
func (d *driver) do(ctx context.Context, step *step) Result {
	if !step.timed {
		return d.carryOut(ctx, step)
	}
	done := make(chan Result, 1)
	go func() { done <- d.carryOut(ctx, step) }()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return failure(runtime.Unknown, ctx.Err(), d.Now())
	}
}

func (d *driver) carryOut(ctx context.Context, step *step) Result {
	switch isAgent := sibling.Agent(step.call.Tool) != nil; {
	case step.Kind == engine.ApprovalStep:
		return d.Approve(ctx, step.Call())
	case isAgent && d.machine.emit != nil:
		return d.Execute(ctx, step.Call(), func(event Event) {
			d.mu.Lock()
			defer d.mu.Unlock()
			if step.state == taken {
				d.machine.emit(event)
			}
		})
	case len(d.hooks) > 0 || d.machine.emit != nil:
		return d.Execute(ctx, step.Call(), nil)
	}
	return d.execute(ctx, new(step.bareCall()), nil, nil)
}
