package flow

import (
	"cmp"
	"context"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxBackoff is where the wait between attempts stops doubling.
const maxBackoff = time.Minute

func (t *task) tool() runtime.Tool {
	tool, _ := t.frame.machine.program.ToolByID(int(t.node.Tool))
	return tool
}

func (t *task) startCall() {
	m := t.frame.machine
	var call checkedCall
	pins, err := table.AppendPins(m.pins[:0], t.node.Args, t.scope())
	if err == nil {
		m.pins = pins
		call, err = checkCall(t.tool(), nil, pins, t.frame)
	}
	t.emitStart(call.Args)
	if err != nil {
		t.failWith(runtime.Refused, err)
		return
	}
	if t.node.Retries > 0 {
		t.needExtra().call = call
	}
	t.try(call)
}

// try begins an attempt. As in a walk, an approval is for one attempt.
func (t *task) try(call checkedCall) {
	if m := t.frame.machine; m.ruled && (t != m.top || !m.admitted) {
		t.step = m.issue(step{Kind: engine.GateStep, call: call, Repeatable: true, task: t})
		t.needExtra().gate = t.step
		return
	}
	if !call.Confirm {
		t.run(call)
		return
	}
	t.step = t.frame.machine.issue(step{Kind: engine.ApprovalStep, call: call, task: t})
	if m := t.frame.machine; m.emit != nil {
		m.emit(Event{Type: ApprovalRequired, At: m.now, Node: t.id(), Tool: call.Tool.Name(), Args: call.Args})
	}
}

// run makes a step of a call, or a frame if it calls a flow, so that each call in that is a step of this run.
func (t *task) run(call checkedCall) {
	m := t.frame.machine
	if flow := sibling.Flow(call.Tool); flow != nil {
		t.setTimeout(t.timeout())
		f := m.newFrame(t, flow.Body)
		f.inputs = call.Args
		for name, value := range call.Args.Members() {
			f.params = append(f.params, jsonv.Member{Key: name, Value: value})
		}
		t.enter(f)
		return
	}
	t.addEffects(1)
	t.setTimeout(t.node.Timeout)
	t.step = m.issue(step{Kind: engine.CallStep, call: call, Repeatable: t.node.Repeatable, task: t})
}

// gate returns the GateStep of the task's attempt, or nil.
func (t *task) gate() *step {
	if t.extra == nil {
		return nil
	}
	return t.extra.gate
}

// gateAround returns the GateStep of the flow whose node the task is, or nil.
func (t *task) gateAround() *step {
	f := t.frame
	for f.outer != nil {
		f = f.outer
	}
	if f.owner == nil {
		return nil
	}
	return f.owner.gate()
}

// leaveGate tells the engine that the task has done with its attempt.
func (t *task) leaveGate(outcome runtime.Outcome) {
	gate := t.gate()
	if gate == nil {
		return
	}
	if outcome != runtime.Succeeded && outcome != runtime.Unknown {
		outcome = runtime.Failed
	}
	t.extra.gate = nil
	t.frame.machine.released.push(release{gate, outcome})
}

// outcomeIfHalted is what the rules are to make of an attempt that stops here. A flow that fails after a call that
// must not be made twice is in doubt, so that `until succeeded` does not let it start again.
func (t *task) outcomeIfHalted() runtime.Outcome {
	if t.gate() == nil {
		return runtime.Failed
	}
	inDoubt := t.effects > 0
	if t.step.Kind == engine.CallStep {
		inDoubt = t.step.state == taken && (inDoubt || sibling.Agent(t.tool()) == nil)
	}
	if inDoubt {
		return runtime.Unknown
	}
	return runtime.Failed
}

// timeout is the node's, or a called flow's own if that is shorter. A tool's own is kept where the tool runs.
func (t *task) timeout() time.Duration {
	timeout := t.node.Timeout
	if t.node.Kind == table.FlowCall {
		if row := &t.frame.machine.program.Tools[t.node.Tool]; row.Flow != nil && row.Timeout > 0 {
			return min(cmp.Or(timeout, row.Timeout), row.Timeout)
		}
	}
	return timeout
}

func (t *task) timed() bool { return t.frame.timed || t.timeout() > 0 }

func (t *task) setTimeout(timeout time.Duration) {
	if timeout > 0 {
		t.needExtra().timeout = t.frame.machine.issue(step{Kind: engine.TimeoutStep, Delay: timeout, task: t})
	}
}

// addEffects counts a call in each task that holds it, as far out as one that is safe to repeat whatever it holds.
func (t *task) addEffects(count int32) {
	for own := true; t != nil; t, own = t.frame.owner, false {
		if t.node.Repeatable && (own || t.extra == nil || !t.extra.recovering) {
			return
		}
		t.effects += count
	}
}

func (t *task) stepEnded(step *step, result *Result) {
	switch {
	case step.Kind == engine.TimeoutStep:
		t.failWith(runtime.Unknown, timedOut(step.Delay))
	case step.Kind == engine.RetryStep:
		t.attempt++
		t.try(t.extra.call)
	case result.Outcome != runtime.Succeeded:
		if step.Kind == engine.CallStep && result.Outcome != runtime.Unknown {
			t.addEffects(-1)
		}
		t.leaveGate(result.Outcome)
		t.failWith(result.Outcome, result.err())
	case step.Kind == engine.GateStep:
		t.run(checkedCall{Tool: step.call.Tool, Args: result.Value})
	case step.Kind == engine.ApprovalStep:
		t.run(step.call)
	default:
		t.succeed(jsonv.Value(result.Value.String()))
	}
}

type timedOut time.Duration

func (d timedOut) Error() string { return "it timed out after " + time.Duration(d).String() }
func (timedOut) Unwrap() error   { return context.DeadlineExceeded }

func (t *task) failWith(outcome runtime.Outcome, cause error) {
	err := &Error{Node: t.id(), Outcome: outcome, Cause: cause}
	if t.node.Kind == table.FlowCall && t.frame.owner != nil && (t.extra == nil || !t.extra.recovering) {
		err.Tool = t.tool().Name()
	}
	t.fail(err)
}

// fail stops the task's work, and then retries it, falls back, or passes the failure outward.
func (t *task) fail(err *Error) {
	t.halt()
	node, recovering := t.node, t.extra != nil && t.extra.recovering
	switch {
	case t.frame.owner == nil:
		t.frame.machine.end("", err)
	case !recovering && t.mayRetry(err.Outcome):
		delay := node.Backoff
		for i := int32(1); i < t.attempt && delay < maxBackoff; i++ {
			delay = min(2*delay, maxBackoff)
		}
		t.step = t.frame.machine.issue(step{Kind: engine.RetryStep, Delay: delay, task: t})
		t.emit(Event{Type: NodeRetry, Error: err.Cause.Error(), Attempt: int(t.attempt), Duration: delay})
	case !recovering && node.OnError != nil:
		t.emit(Event{Type: NodeError, Error: err.Cause.Error()})
		t.needExtra().recovering = true
		f := t.inner(node.OnError)
		f.fallback, f.bound = true, jsonv.Text(err.Cause.Error())
		t.enter(f)
	default:
		t.frame.owner.fail(err)
	}
}

// mayRetry leaves out a refusal and a denial, which would only come again, and whatever may have taken effect.
func (t *task) mayRetry(outcome runtime.Outcome) bool {
	return t.attempt <= t.node.Retries && t.effects == 0 && (outcome == runtime.Failed || outcome == runtime.Unknown)
}
