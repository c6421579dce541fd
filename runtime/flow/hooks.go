package flow

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Hooks are called around each node that calls a tool or an agent, around each call that those agents and their
// delegates make, and at the end of a run. Any may be nil. Before and After may be called for several calls at once.
type Hooks struct {
	// Before may change the call's Args, which are then checked, and approved if need be, again. An error refuses the call.
	Before func(ctx context.Context, call *Call) error
	// After follows every attempt that reached the hooks, however it ended.
	After    func(ctx context.Context, call Call, result Result)
	Complete func(ctx context.Context, result jsonv.Value, err error)
}

func (x *executor) executeHooked(ctx context.Context, call Call, emit func(Event), opts []agent.Option) (result Result) {
	defer x.failOnPanic(&result)
	if call.admission == nil {
		result = x.before(ctx, &call, true)
	}
	if result.Outcome == runtime.Succeeded {
		result = x.execute(ctx, &call, emit, opts)
	}
	result.At = x.Now()
	x.after(ctx, call, result)
	return result
}

// before calls the Before hooks. With approve, it also has changed arguments approved, where no walk will.
func (x *executor) before(ctx context.Context, call *Call, approve bool) (result Result) {
	for _, hooks := range x.hooks {
		if hooks.Before == nil {
			continue
		}
		edited := *call
		if err := hooks.Before(ctx, &edited); errors.Is(err, runtime.ErrDenied) {
			return failure(runtime.Denied, runtime.ErrDenied, x.Now())
		} else if err != nil {
			return failure(runtime.Refused, err, x.Now())
		}
		if edited.Args == call.Args {
			continue
		}
		checked, err := checkCall(call.Tool, []byte(edited.Args), nil, clockOnly(x.Now()))
		if err != nil {
			return failure(runtime.Refused, err, x.Now())
		}
		call.Args = checked.Args
		if checked.Confirm && approve {
			if result := x.Approve(ctx, *call, ""); result.Outcome != runtime.Succeeded {
				return result
			}
		}
	}
	return Result{}
}

func (x *executor) after(ctx context.Context, call Call, result Result) {
	call.admission = nil // a hook may keep the call for long
	for _, hooks := range x.hooks {
		if hooks.After != nil {
			hooks.After(ctx, call, result)
		}
	}
}

// agentHooks puts the calls of a node's agent, which go through its walk, to the executor's hooks.
func (x *executor) agentHooks(node string) *runtime.Hooks {
	callOf := func(passed runtime.Approval) Call {
		return Call{ID: passed.ID, Node: node, Attempt: 1, Tool: passed.Tool, Args: jsonv.Value(passed.Args), ByAgent: true}
	}
	return &runtime.Hooks{
		Before: func(ctx context.Context, passed runtime.Approval) (json.RawMessage, error) {
			return x.beforeInWalk(ctx, callOf(passed))
		},
		After: func(ctx context.Context, passed runtime.Approval, ended runtime.Result, err error) {
			defer x.failOnPanic(new(Result)) // the walk has moved, so a panic can only be logged
			x.after(ctx, callOf(passed), resultOf(passed.Tool, ended, err, x.Now()))
		},
	}
}

// beforeInWalk is before for a call whose walk will take changed arguments through its gate again.
func (x *executor) beforeInWalk(ctx context.Context, call Call) (json.RawMessage, error) {
	var result Result
	func() {
		defer x.failOnPanic(&result)
		result = x.before(ctx, &call, false)
	}()
	if result.Outcome != runtime.Succeeded {
		return nil, result.err()
	}
	return json.RawMessage(call.Args), nil
}

// resultOf restates how a walk's call ended.
func resultOf(tool runtime.Tool, ended runtime.Result, err error, at time.Time) Result {
	value, failed := toolcall.Ended(ended, err)
	if failed != nil {
		return failure(failed.Outcome, failed.Cause, at)
	}
	if ended.Strays {
		value = check.Loose(toolcall.ResultType(tool), []byte(value)) // a model gets the reply as it came, but expressions must not
	}
	return Result{Value: value, At: at}
}

// clockOnly is the memory of a `confirm when`, which reads nothing but its arguments and now().
type clockOnly time.Time

func (clockOnly) Var(string) jsonv.Value { return "" }
func (c clockOnly) Now() time.Time       { return time.Time(c) }

// Complete calls the hooks for the end of a run. An engine calls it once for each.
func (x *executor) Complete(ctx context.Context, result jsonv.Value, err error) {
	for _, hooks := range x.hooks {
		if hooks.Complete != nil {
			hooks.Complete(ctx, result, err)
		}
	}
}

// Approval returns hooks that put to approve each call whose tool matches a pattern such as "delete_*", whether or
// not the source asks for it. Give them last, so that they see the final arguments.
func Approval(approve runtime.Approver, patterns ...string) Hooks {
	return Hooks{Before: func(ctx context.Context, call *Call) error {
		matches := func(pattern string) bool {
			matched, err := path.Match(pattern, call.Tool.Name())
			return matched || err != nil // a pattern with a mistake must not let calls through
		}
		if !slices.ContainsFunc(patterns, matches) {
			return nil
		}
		_, err := ask(ctx, approve, call, "")
		return err
	}}
}

// Trace keeps a span for each attempt at a call. Its zero value is ready.
type Trace struct {
	mu    sync.Mutex
	began map[string]time.Time
	spans []Span
}

// Span is one attempt at a call.
type Span struct {
	Call
	Result
	Duration time.Duration
}

// Hooks returns the hooks that fill the trace.
func (t *Trace) Hooks() Hooks { return Hooks{Before: t.before, After: t.after} }

// Spans returns the attempts so far, in the order in which they ended.
func (t *Trace) Spans() []Span {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.spans)
}

func (t *Trace) before(_ context.Context, call *Call) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.began == nil {
		t.began = map[string]time.Time{}
	}
	t.began[call.attemptID()] = time.Now()
	return nil
}

func (t *Trace) after(_ context.Context, call Call, result Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	span := Span{Call: call, Result: result}
	if began, ok := t.began[call.attemptID()]; ok {
		span.Duration = time.Since(began)
		delete(t.began, call.attemptID())
	}
	t.spans = append(t.spans, span)
}
