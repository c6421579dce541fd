package journal

import (
	"context"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// executor is package flow's own, which carries out steps in the same way for every engine.
type executor interface {
	// Execute makes a call, between its hooks. An agent gets opts, and tells emit what it does; emit may be nil.
	Execute(ctx context.Context, call flow.Call, emit func(flow.Event), opts ...agent.Option) flow.Result
	// Approve asks the approver about a call. If it says no, the outcome is Denied; if it cannot say, Refused.
	Approve(ctx context.Context, call flow.Call, question string) flow.Result
	// Admit puts a call to the rules, the approver of opts and the Before hooks. Its value is the final arguments.
	Admit(ctx context.Context, call flow.Call, opts ...runtime.Option) flow.Result
	// ExecuteAdmitted is Execute for a call whose stored verdict gate leads to. With a value, that is its result, and
	// nothing runs.
	ExecuteAdmitted(ctx context.Context, call flow.Call, gate runtime.Option, value jsonv.Value, emit func(flow.Event), opts ...agent.Option) flow.Result
	// CheckFetches fails if nothing runs a tool that a rule of the flow's program fetches.
	CheckFetches(flow runtime.Tool) error
	// HasSession reports whether the options give the runs a session.
	HasSession() bool
	// Complete calls the hooks for the end of a run.
	Complete(ctx context.Context, result jsonv.Value, err error)
	// WithObservers returns a function that gives an event to the observers and then to emit, or nil if there are none.
	WithObservers(emit func(flow.Event)) func(flow.Event)
	Now() time.Time
}

var (
	newExecutor = lent.NewFlowExecutor.(func(program *runtime.Program, handlers any, opts []flow.Option) any)

	// replay rebuilds a run's machine, and gives its events so far to emit, which may be nil. The machine's first
	// changes are the steps that had started and not ended.
	replay = lent.ReplayFlow.(func(run engine.Run, emit func(flow.Event)) (engine.Machine, error))
)
