package flow

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file takes a flow's calls through the gate, where there are rules.
//
// Each call gets a walk with one step, so that it is judged, approved and recorded exactly as a model's call is.
// A GateStep admits it. A CallStep then runs it or, if it calls a flow, a ResultStep gives it that flow's result.

// isRuled reports whether a run in memory is under rules.
func (x *executor) isRuled(ctx context.Context, flow runtime.Tool) bool {
	return x.session != nil || engine.HasRules(flow) || sibling.Runtime.UnderRules(ctx)
}

// CheckFetches fails if nothing runs a tool that a rule of the flow's program fetches.
func (x *executor) CheckFetches(flow runtime.Tool) error {
	var opts []runtime.Option
	if x.next != nil {
		opts = append(opts, runtime.WithRunner(x.next))
	}
	_, err := sibling.Runtime.WalkOf(flow, x.handlers, opts...)
	return err
}

// HasSession reports whether the options give the runs a session.
func (x *executor) HasSession() bool { return x.session != nil }

// admission is a call that has passed the gate.
type admission struct {
	*runtime.Pending
	executor *executor
	call     Call // with its final arguments
	agent    runtime.Runner
	taken    bool // by its CallStep, which then sees to the After hooks
}

// RunTool implements runtime.Runner, for the call and for the fetches of its rules.
func (a *admission) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if sibling.Agent(tool) != nil && runtime.Calling(ctx) == a.Pending {
		return a.agent.RunTool(ctx, tool, args)
	}
	return a.executor.RunTool(ctx, tool, args)
}

// pass takes a call through the gate, with the hooks that ctx has.
func (x *executor) pass(ctx context.Context, call Call, opts []runtime.Option) (*admission, Result) {
	a := &admission{executor: x, call: call}
	own := []runtime.Option{runtime.WithRunner(a), runtime.WithClock(x.Now)}
	walk, err := sibling.Runtime.WalkOf(call.Tool, x.handlers, slices.Concat(x.walks, own, opts)...)
	if err != nil {
		return nil, failure(runtime.Refused, err, x.Now())
	}
	a.Pending, err = walk.Admit(ctx, runtime.Request{ID: call.ID, Name: call.Tool.Name(), Args: []byte(call.Args)})
	if err != nil {
		return nil, resultOf(call.Tool, runtime.Result{}, err, x.Now())
	}
	a.call.Args, a.call.admission = jsonv.Value(a.Args()), a
	return a, Result{Value: a.call.Args, At: x.Now()}
}

// admit puts a call to the rules, the approver and the Before hooks. The admission is nil if it may not run.
func (x *executor) admit(ctx context.Context, call Call, opts []runtime.Option) (admitted *admission, result Result) {
	defer x.failOnPanic(&result)
	var hooks *runtime.Hooks
	reached := false
	if x.isHooked(call) {
		hooks = &runtime.Hooks{Before: func(ctx context.Context, _ runtime.Approval) (json.RawMessage, error) {
			reached = true
			return x.beforeInWalk(ctx, call)
		}}
	}
	admitted, result = x.pass(runtime.WithHooks(ctx, hooks), call, opts)
	if admitted == nil && reached {
		x.after(ctx, call, result)
	}
	return admitted, result
}

func (x *executor) isHooked(call Call) bool {
	return len(x.hooks) > 0 && sibling.Flow(call.Tool) == nil
}

func (a *admission) run(ctx context.Context, agent runtime.Runner) Result {
	a.agent = agent
	ended, err := a.Run(ctx)
	return a.resultOf(ended, err)
}

// record ends the call with a result that has come some other way.
func (a *admission) record(value jsonv.Value) Result {
	return a.resultOf(a.Record(json.RawMessage(value)))
}

func (a *admission) resultOf(ended runtime.Result, err error) Result {
	if err != nil && !errors.As(err, new(*runtime.CallError)) { // it was abandoned while it ran
		return failure(runtime.Unknown, errAbandoned, a.executor.Now())
	}
	return resultOf(a.Tool(), ended, err, a.executor.Now())
}

var errAbandoned = errors.New("its flow gave it up")

// abandon ends the call, unless it has ended.
func (a *admission) abandon(ctx context.Context, outcome runtime.Outcome) {
	x, cause := a.executor, errAbandoned
	if x.isHooked(a.call) && !a.taken {
		defer x.failOnPanic(new(Result)) // the call has ended, so a panic can only be logged
		defer x.after(ctx, a.call, failure(runtime.Failed, cause, x.Now()))
	}
	if outcome == runtime.Unknown {
		cause = errors.Join(cause, runtime.ErrUnknownOutcome)
	}
	_ = a.Fail(cause) // it only restates the cause
}

// Admit is a GateStep for a durable engine, whose options see to it that the verdict is stored.
func (x *executor) Admit(ctx context.Context, call Call, opts ...runtime.Option) Result {
	_, result := x.admit(ctx, call, opts)
	return result
}

// ExecuteAdmitted is Execute for a call whose stored verdict gate leads to. With a value, that is its result, and
// nothing runs.
func (x *executor) ExecuteAdmitted(ctx context.Context, call Call, gate runtime.Option, value jsonv.Value, emit func(Event), opts ...agent.Option) Result {
	admitted, result := x.pass(runtime.WithHooks(ctx, nil), call, []runtime.Option{gate})
	switch {
	case admitted == nil:
		return result
	case value != "":
		return admitted.record(value)
	}
	return x.Execute(ctx, admitted.call, emit, opts...)
}
