// Package agent runs the agents of a compiled program: typed functions that a model carries out.
//
// [New] returns an [Agent], which a generated package wraps with the agent's own types. [Agent.Run] runs it to its
// result, and [Agent.Stream] also yields what happens on the way. A [Conversation] keeps it in a store, so that it can
// talk with a user, pause for an approval and outlast a crash. Package agenttest has a scripted model for tests.
//
// A run is a loop: ask the model, take its calls through a walk of the agent's tree, and answer them. The walk is the
// only gate. All that the loop knows is in one state value, which it can stop at and go on from. A Conversation stores
// that value; a [Recorder] instead replays the loop from the answers that it got the first time.
package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Agent is one agent with its handlers and options. It is safe for any number of goroutines.
type Agent[In, Out any] struct {
	config *config
	name   string
}

// New returns an agent of a program. Generated packages wrap it. In and Out are the generated types, or
// json.RawMessage; handlers is as for Program.Start.
func New[In, Out any](program *runtime.Program, name string, handlers any, opts ...Option) *Agent[In, Out] {
	return &Agent[In, Out]{newConfig(program, handlers, opts), name}
}

// Run runs an agent with no generated code. Input is a json.RawMessage or a map[string]any.
func Run(ctx context.Context, program *runtime.Program, name string, input, handlers any, opts ...Option) (json.RawMessage, error) {
	return New[any, json.RawMessage](program, name, handlers, opts...).Run(ctx, input)
}

// Run runs the agent to its result.
func (a *Agent[In, Out]) Run(ctx context.Context, in In) (out Out, err error) {
	tool, err := a.tool()
	if err != nil {
		return out, err
	}
	s, err := (&run{config: a.config}).runToEnd(ctx, tool, in)
	if err != nil {
		return out, err
	}
	return *toolcall.Decode[Out](tool, jsonv.Value(s.Result)), nil
}

func (a *Agent[In, Out]) tool() (runtime.Tool, error) {
	tool, ok := a.config.program.Tool(a.name)
	if !ok || sibling.Agent(tool) == nil {
		return tool, fmt.Errorf("package %s has no agent %q", a.config.program.Name(), a.name)
	}
	return tool, nil
}

// NewRunner returns a Runner for a walk or a flow that has agents among its tools. It passes the other tools to
// the one from WithRunner. Limits of depth and budget reach it through the context.
func NewRunner(program *runtime.Program, handlers any, opts ...Option) runtime.Runner {
	c := newConfig(program, handlers, opts)
	return runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		if sibling.Agent(tool) == nil {
			if c.runner == nil {
				return nil, fmt.Errorf("this program was given no handler or back end for %s", tool)
			}
			return c.runner.RunTool(ctx, tool, args)
		}
		// The tool may be of a later version of the program, which a walk has been upgraded to.
		r := &run{config: c.forProgram(tool.Program())}
		if c.onEvent != nil {
			r.watch = newWatcher(tool, c.onEvent).pass
		}
		s, err := r.runToEnd(ctx, tool, args)
		if err != nil {
			return nil, s.doubtIfEffects(err)
		}
		return json.RawMessage(s.Result), nil
	})
}
