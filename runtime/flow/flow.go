// Package flow runs the flows of a compiled program: fixed graphs of calls to tools, agents and other flows.
//
// [New] returns a [Flow], which a generated package wraps with the flow's own types. Each node starts as soon as the
// nodes that it reads have ended, and each call gets the checks and the approval that it would get in a walk. Follow a
// run with [Flow.Stream] or [Flow.Start], and step into its calls with [Hooks]. To make a flow a tool of a walk or an
// agent, give that an [Executor].
//
// Inside, a machine decides what runs when and does nothing itself, and an executor makes calls and decides nothing.
// This package joins the two in memory. The engines of package durable drive the same two and store each step, so that
// a run can outlive its process.
package flow

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Flow is one flow with its handlers and options. It is safe for any number of goroutines.
type Flow[In, Out any] struct {
	executor *executor
	tool     runtime.Tool
	err      error // if the program has no such flow
}

// New returns a flow of a program. Generated packages wrap it. In and Out are the generated types, or
// json.RawMessage; handlers is as for runtime.Program.Start.
func New[In, Out any](program *runtime.Program, name string, handlers any, opts ...Option) *Flow[In, Out] {
	f := &Flow[In, Out]{executor: newExecutor(program, handlers, opts)}
	f.tool, f.err = engine.FindFlow(program, name)
	return f
}

// Run runs a flow with no generated code. Input is a json.RawMessage or a map[string]any.
func Run(ctx context.Context, program *runtime.Program, name string, input, handlers any, opts ...Option) (json.RawMessage, error) {
	return New[any, json.RawMessage](program, name, handlers, opts...).Run(ctx, input)
}

// Run runs the flow to its result. If a node fails, the error is an *Error.
func (f *Flow[In, Out]) Run(ctx context.Context, in In) (Out, error) { return f.run(ctx, in, nil) }

func (f *Flow[In, Out]) run(ctx context.Context, in In, emit func(Event)) (out Out, err error) {
	if f.err != nil {
		return out, f.err
	}
	m, err := f.executor.drive(ctx, f.tool, setup{ID: f.executor.id, Input: in, Emit: emit})
	if err != nil {
		if m == nil && emit != nil {
			emit(Event{Type: WorkflowError, At: f.executor.Now(), Error: err.Error()})
		}
		return out, err
	}
	return f.Decode(m.result), nil
}

// Decode gives a checked result, such as that of a WorkflowComplete event, its Go type.
func (f *Flow[In, Out]) Decode(result jsonv.Value) Out { return *toolcall.Decode[Out](f.tool, result) }

// Stream is Run that yields every event as it happens; the run waits for the loop. The last event is
// WorkflowComplete, or else WorkflowError with the error. Leaving the loop cancels the run.
func (f *Flow[In, Out]) Stream(ctx context.Context, in In) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		events := make(chan Event)
		var err error
		go func() {
			defer close(events)
			_, err = f.run(ctx, in, func(event Event) { events <- event })
		}()
		defer func() {
			cancel()
			for range events { //nolint:revive // the run ends only once its events are taken
			}
		}()
		last := Event{Type: WorkflowError}
		for event := range events {
			if event.Type == WorkflowError || event.Type == WorkflowComplete {
				last = event
			} else if !yield(event, nil) {
				return
			}
		}
		yield(last, err)
	}
}

// Running is a run in the background. Any number of readers can follow it through its Feed.
type Running[Out any] struct {
	*Feed
	done chan struct{}
	out  Out
	err  error
}

// Start begins a run and returns at once. Cancelling ctx cancels it.
func (f *Flow[In, Out]) Start(ctx context.Context, in In) *Running[Out] {
	r := &Running[Out]{Feed: NewFeed(DefaultFeedSize), done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer r.Close()
		r.out, r.err = f.run(ctx, in, r.Add)
	}()
	return r
}

// Wait returns what Run would.
func (r *Running[Out]) Wait() (Out, error) {
	<-r.done
	return r.out, r.err
}
