package flow

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Executor is the runtime.Runner for a walk or an agent that has flows among its tools. It runs those in memory,
// runs agents, and passes other tools on. It is safe for any number of goroutines.
type Executor struct{ inner *executor }

// NewExecutor returns an executor. Handlers is as for runtime.Program.Start.
func NewExecutor(program *runtime.Program, handlers any, opts ...Option) *Executor {
	return &Executor{newExecutor(program, handlers, opts)}
}

// RunTool implements runtime.Runner.
func (x *Executor) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	return x.inner.RunTool(ctx, tool, args)
}

// executor carries out calls and approvals for any engine. Its exported methods are for the durable ones.
type executor struct {
	config
	handlers any
	direct   sibling.Direct
	next     runtime.Runner   // for the tools that have no method; it may be nil
	session  *runtime.Session // that the options give every run, or nil
}

func newExecutor(program *runtime.Program, handlers any, opts []Option) *executor {
	x := &executor{handlers: handlers}
	for _, opt := range opts {
		opt(&x.config)
	}
	x.direct, x.next = sibling.Runtime.Direct(program, handlers, x.runner)
	if len(x.walks) > 0 {
		x.session = sibling.Runtime.SessionOf(x.walks)
	}
	return x
}

// Call is one attempt at a call of a tool or an agent.
type Call struct {
	ID      string // its idempotency key: the run's id and the way to the node, the same for every attempt
	Node    string // as events call it
	Attempt int    // from 1
	Tool    runtime.Tool
	Args    jsonv.Value // checked
	ByAgent bool        // the node's agent, or a delegate of that, makes the call

	admission *admission // under rules
}

func (c *Call) attemptID() string { return string(appendAttempt([]byte(c.ID), int32(c.Attempt))) }

// Execute makes a call, between its hooks. An agent gets opts, and tells emit what it does; emit may be nil.
func (x *executor) Execute(ctx context.Context, call Call, emit func(Event), opts ...agent.Option) Result {
	if len(x.hooks) > 0 {
		return x.executeHooked(ctx, call, emit, opts)
	}
	result := x.execute(ctx, &call, emit, opts)
	result.At = x.Now()
	return result
}

// execute leaves the time out of its result.
func (x *executor) execute(ctx context.Context, call *Call, emit func(Event), opts []agent.Option) Result {
	if call.admission != nil {
		return call.admission.run(ctx, x.agentRunner(*call, emit, opts))
	}
	direct := x.direct
	if sibling.Agent(call.Tool) != nil {
		direct, _ = sibling.Runtime.Direct(call.Tool.Program(), nil, x.agentRunner(*call, emit, opts))
	}
	value, outcome, err := direct(ctx, call.ID, call.Tool, call.Args)
	if err != nil {
		return failure(outcome, err, time.Time{})
	}
	return Result{Value: value}
}

// Approve asks the approver about a call.
func (x *executor) Approve(ctx context.Context, call Call, question string) (result Result) {
	if x.approver == nil {
		return failure(runtime.Refused, runtime.ErrNoApprover, x.Now())
	}
	defer x.failOnPanic(&result)
	outcome, err := ask(ctx, x.approver, &call, question)
	if err != nil {
		return failure(outcome, err, x.Now())
	}
	return Result{At: x.Now()}
}

func ask(ctx context.Context, approve runtime.Approver, call *Call, question string) (runtime.Outcome, error) {
	switch granted, err := approve(ctx, runtime.Approval{ID: call.ID, Tool: call.Tool, Args: json.RawMessage(call.Args), Question: question}); {
	case err != nil:
		return runtime.Refused, fmt.Errorf("approval could not be had: %w", err)
	case !granted:
		return runtime.Denied, runtime.ErrDenied
	}
	return runtime.Succeeded, nil
}

// failOnPanic is deferred to fail a step whose hook or approver panics. The user cannot recover on an engine's goroutine.
func (x *executor) failOnPanic(result *Result) {
	if value := recover(); value != nil {
		*result = failure(runtime.Unknown, sibling.Runtime.Panicked("a hook or an approver", value), x.Now())
	}
}

func (x *executor) Now() time.Time {
	if x.clock != nil {
		return x.clock()
	}
	return time.Now()
}

var watchAgents = lent.WatchAgents.(func(func(agent.Event[json.RawMessage])) agent.Option)

func (x *executor) agentRunner(call Call, emit func(Event), opts []agent.Option) runtime.RunnerFunc {
	// A flow that the agent calls is a run of its own, whose events would pass for this one's.
	unobserved := *x
	unobserved.observers = nil
	own := []agent.Option{agent.WithRunner(&unobserved)}
	if len(x.walks) > 0 {
		own = append(own, agent.WithWalkOptions(x.walks...))
	}
	if call.ID != "" {
		own = append(own, agent.WithID(call.attemptID()))
	}
	if x.approver != nil {
		own = append(own, agent.WithApprover(x.approver))
	}
	if emit != nil {
		own = append(own, watchAgents(func(e agent.Event[json.RawMessage]) { x.relay(call.Node, &e, emit) }))
	}
	return func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		if len(x.hooks) > 0 {
			ctx = runtime.WithHooks(ctx, x.agentHooks(call.Node))
		}
		return agent.NewRunner(tool.Program(), x.handlers, slices.Concat(x.agents, own, opts)...).RunTool(ctx, tool, args)
	}
}

// relay emits an agent's event as one of its node's.
func (x *executor) relay(node string, e *agent.Event[json.RawMessage], emit func(Event)) {
	event := Event{At: x.Now(), Node: node}
	switch e.Kind {
	case agent.Text:
		event.Type, event.Text = StreamChunk, e.Text
	case agent.Restart:
		event.Type = StreamRestart
	case agent.Answered:
		args, err := jsonv.Parse([]byte(e.Call.Args))
		if err != nil {
			args = jsonv.Text(e.Call.Args)
		}
		emit(Event{Type: AgentToolCall, At: event.At, Node: node, Tool: e.Call.Name, Args: args})
		event.Type, event.Tool, event.Text = AgentToolResult, e.Call.Name, e.Call.Result
		if e.Call.Failed {
			event.Text, event.Error = "", e.Call.Result
		}
	default:
		return
	}
	emit(event)
}

// RunTool implements runtime.Runner.
func (x *executor) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	var id string
	pending := runtime.Calling(ctx)
	if pending != nil {
		id = pending.ID()
	}
	switch {
	case sibling.Flow(tool) != nil:
		// Whoever calls this sees to approval, but only a walk can have put the flow to the rules.
		admitted := pending != nil && pending.Tool().Name() == tool.Name() || !x.isRuled(ctx, tool)
		m, err := x.drive(ctx, tool, setup{ID: id, Input: args, admitted: admitted})
		if err != nil && m != nil && m.Effects() {
			return nil, once.InDoubt(err) // so that a walk does not let the model start it again
		}
		if err != nil {
			return nil, err
		}
		return json.RawMessage(m.result), nil
	case sibling.Agent(tool) != nil:
		return x.agentRunner(Call{}, nil, nil)(ctx, tool, args)
	case x.next != nil:
		return x.next.RunTool(ctx, tool, args)
	}
	return nil, fmt.Errorf("this program was given no handler or back end for %s", tool)
}
