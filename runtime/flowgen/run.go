package flowgen

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// A flow's expressions run in the host's process, so those of one run are metered, and may use this much in all.
const (
	maxBytes       = 64 << 20
	maxTime        = 10 * time.Second
	evaluationCost = 256 // in bytes, for the node that holds it
)

// ErrLimit says that a run was stopped for doing too much. No `on error` can catch it.
var ErrLimit = errors.New("the generated flow passed a limit")

// ErrUnfinished says that a flow ended where its tree may not finish.
var ErrUnfinished = errors.New("the flow ended where its tree may not finish")

// Run runs the flow to its result. Every call goes through walk, which must be of the tree that the flow was checked
// against, so its gate, pins, approver and observers all apply. Input is a json.RawMessage, a map[string]any or nil.
func (f *Flow) Run(ctx context.Context, walk *runtime.Walk, input any) (json.RawMessage, error) {
	if walk.Tree() != f.tree || walk.Program().Name() != f.pkg {
		return nil, fmt.Errorf("flow %s needs a walk of tree %q in package %s", f.Name(), f.tree, f.pkg)
	}
	r := &run{walk: walk, maxCalls: cmp.Or(f.maxCalls, 1000), caller: runtime.Calling(ctx), denied: map[[2]string]error{}}
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)

	// Each run has tables of its own, since they hold its meter.
	layout := tables.Build(&ir.Package{Name: f.pkg, Tools: []*ir.Tool{f.tool}}, new(diag.List))
	layout.Attach(func() string { return "" })
	r.meterBlock(ctx, layout.Program.Tools[0].Flow.Body)
	// A tool under discover is offered only once a search has found it.
	walk.Find(runtime.Query{Limit: MaxTools, Filter: func(tool runtime.Tool) bool {
		return slices.ContainsFunc(f.tool.Calls, func(called *ir.Tool) bool { return called.Outside == tool.Name() })
	}})

	result, err := flow.Run(outsideCall{ctx}, (*runtime.Program)(layout.Program), f.tool.Outside, input, r)
	if failure, ok := errors.AsType[*flow.Error](err); ok {
		if call, ok := errors.AsType[*runtime.CallError](err); ok { // the walk knows best how the call ended
			failure.Outcome, failure.Cause = call.Outcome, call.Cause
		}
	}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, ErrLimit):
		return nil, cause
	case err == nil && !walk.MayFinish():
		return nil, ErrUnfinished
	}
	return result, err
}

// outsideCall hides from a flow the call that it runs within. Its calls all go through a walk, and the rules around
// would otherwise count each of them twice.
type outsideCall struct{ context.Context }

func (c outsideCall) Value(key any) any {
	value := c.Context.Value(key)
	if _, isCall := value.(*runtime.Pending); isCall {
		return nil
	}
	return value
}

// run hands the calls of one run to its walk, and meters its expressions.
type run struct {
	walk     *runtime.Walk
	caller   *runtime.Pending // the call that the run is within, or nil
	stop     context.CancelCauseFunc
	maxCalls int

	mu     sync.Mutex // a call that has timed out may still be running
	calls  int
	denied map[[2]string]error // so that retries do not ask a person the same thing again

	bytes int // the flow's machine evaluates one expression at a time
	spent time.Duration
}

func (r *run) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls++
	if r.calls > r.maxCalls {
		r.stop(fmt.Errorf("%w: it may make %d calls", ErrLimit, r.maxCalls))
		return nil, ErrLimit
	}
	key := [2]string{tool.Name(), string(args)}
	if err := r.denied[key]; err != nil {
		return nil, err
	}
	if r.caller != nil {
		ctx = r.caller.Context(ctx)
	}
	result, err := r.walk.Call(ctx, tool.Name(), args)
	if call, ok := errors.AsType[*runtime.CallError](err); ok && call.Outcome == runtime.Denied {
		r.denied[key] = err
	}
	if result.JSON {
		return json.RawMessage(result.Text), err
	}
	return json.RawMessage(jsonv.Text(result.Text)), err
}

func (r *run) meterBlock(ctx context.Context, block *table.FlowBlock) {
	if block == nil {
		return
	}
	for i := range block.Nodes {
		node := &block.Nodes[i]
		r.meter(ctx, node.When)
		r.meter(ctx, node.Value)
		for _, pin := range slices.Concat(node.With, node.Args) {
			r.meter(ctx, pin.Value)
		}
		for _, arm := range node.Arms {
			r.meter(ctx, arm.When)
			r.meterBlock(ctx, arm.Body)
		}
		r.meterBlock(ctx, node.Body)
		r.meterBlock(ctx, node.OnError)
	}
}

func (r *run) meter(ctx context.Context, e *table.Expr) {
	if e == nil {
		return
	}
	holds, value := e.Holds, e.Value
	e.Holds = func(scope *table.Scope) bool {
		defer r.charge(r.begin(ctx))
		return holds(scope)
	}
	e.Value = func(scope *table.Scope) jsonv.Value {
		defer r.charge(r.begin(ctx))
		v := value(scope)
		r.bytes += len(v)
		return v
	}
}

// begin panics, as an expression does to fail, once the run has been stopped.
func (r *run) begin(ctx context.Context) time.Time {
	if ctx.Err() != nil {
		panic(context.Cause(ctx))
	}
	return time.Now()
}

func (r *run) charge(began time.Time) {
	r.bytes, r.spent = r.bytes+evaluationCost, r.spent+time.Since(began)
	if r.bytes > maxBytes || r.spent > maxTime {
		r.stop(fmt.Errorf("%w: its expressions may give %d MiB and take %v in all", ErrLimit, maxBytes>>20, maxTime))
	}
}
