package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/model"
)

// Step is one reply of the model, after its calls have run. It is valid only during the callback.
type Step struct {
	Agent  string // which may be a delegate
	Number int    // from 1 in each turn
	Text   string
	Calls  []Call
	Usage  model.Usage // of this reply

	loop *loop
}

// Call is a model's call with its answer.
type Call struct {
	Name string
	Args string // as the model wrote them
	// Result is what the model will be told, and a step callback may change it. The walk has already moved on the
	// real result, so conditions, pins and labels never see the change.
	Result string
	Failed bool
}

func (l *loop) runStepCallback(ctx context.Context) error {
	if l.shared.onStep == nil {
		return nil
	}
	reply, results := l.reply(), l.Next.Results
	calls := make([]Call, len(results))
	for i, result := range results {
		calls[i] = Call{Name: result.Name, Args: reply.Calls[i].Args, Result: result.Text, Failed: result.Failed}
	}
	step := &Step{Agent: l.Agent, Number: l.Steps, Text: reply.Text, Calls: calls, Usage: l.usage, loop: l}
	if err := l.shared.onStep(ctx, step); err != nil {
		return err
	}
	if len(step.Calls) != len(results) {
		return errors.New("the step callback changed the number of calls, and each needs its answer")
	}
	for i, call := range step.Calls {
		results[i].Text, results[i].Failed = call.Result, call.Failed
	}
	return nil
}

// Offered returns the tools that the model may call next.
func (s *Step) Offered() []runtime.Tool { return s.loop.walk.Offered() }

// Finished reports whether the agent has its result.
func (s *Step) Finished() bool { return s.loop.Result != "" }

// Tell adds text to the model's next message.
func (s *Step) Tell(text string) { s.loop.tell(text) }

// AddTool offers a tool that the tree has under discover, or one that RemoveTool took away. The tree still decides
// where: a tool that it does not have cannot be added, since no proof covers it.
func (s *Step) AddTool(name string) error { return s.change(name, s.loop.walk.Reveal) }

// RemoveTool stops offering a tool.
func (s *Step) RemoveTool(name string) error { return s.change(name, s.loop.walk.Withhold) }

func (s *Step) change(name string, change func(...runtime.Tool)) error {
	tool, _ := s.loop.shared.program.Tool(name)
	if !slices.Contains(slices.Collect(s.loop.tree.Tools()), tool) {
		return fmt.Errorf("%s has no tool %q; list it under discover to add it later", s.Agent, name)
	}
	change(tool)
	s.loop.lastErr = nil // what that said of the offer is out of date
	return nil
}

// Finish ends the agent with a result: a value of its generated type, or a json.RawMessage. It fails, and changes
// nothing, if the result has the wrong type or the walk may not finish here.
func (s *Step) Finish(result any) error {
	l := s.loop
	if !l.walk.MayFinish() {
		return fmt.Errorf("%s may not finish %s", s.Agent, l.place())
	}
	t := toolcall.ResultType(l.tool)
	text, isJSON := result.(json.RawMessage)
	var err error
	if !isJSON {
		text, err = bind.Encode(t, result)
	}
	if err != nil {
		return fmt.Errorf("the result of %s: %w", s.Agent, err)
	}
	checked, err := check.Result(t, text)
	if err != nil {
		return fmt.Errorf("the result of %s: %w", s.Agent, err)
	}
	l.Result = string(checked)
	return nil
}
