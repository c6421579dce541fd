package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// run is what an agent shares with its delegates.
type run struct {
	*config
	watch func(update) // nil unless someone streams
	live  bool         // it has done new work, and so is past what a Recorder had kept

	// Only a conversation has these.
	conversation string
	save         func(context.Context) error
	waiting      *Waiting
	decision     *decision
}

func (r *run) mayPause() bool { return r.conversation != "" }

// runToEnd runs an agent from start to end. The state is nil if it never began.
func (r *run) runToEnd(ctx context.Context, tool runtime.Tool, args any) (*state, error) {
	if sibling.Agent(tool).Command != nil {
		return r.runCommandToEnd(ctx, tool, args)
	}
	if err := r.checkReplayable(ctx, tool); err != nil {
		return nil, err
	}
	s, err := r.begin(ctx, tool, args, r.id)
	if err != nil {
		return nil, err
	}
	return s, r.advance(ctx, tool, s, false)
}

func (r *run) begin(ctx context.Context, tool runtime.Tool, args any, id string) (*state, error) {
	brief, err := sibling.Runtime.Brief(tool, args, r.walkOptions...)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", tool, err)
	}
	if id == "" {
		id = rand.Text()
	}
	s := &state{ID: id, Agent: tool.Name(), Args: string(brief.Args), Told: &runtime.Told{}}
	tree, err := r.program.Tree(sibling.Agent(tool).Tree)
	if err == nil {
		s.walk, err = r.program.Start(tree.Name(), brief.TreeParams, r.handlers, r.optionsOfWalk(ctx, s)...)
	}
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", tool, err)
	}
	s.System = texts.Paragraphs(cmp.Or(brief.System, tool.Description()), tree.Instructions())
	s.Said = cmp.Or(brief.User, opening(jsonv.Value(brief.Shown)), "Begin.")
	return s, nil
}

// opening is the first message of an agent that has no user prompt.
func opening(args jsonv.Value) string {
	if args.Len() > 1 {
		return string(args)
	}
	for _, only := range args.Members() {
		if only.Kind() == jsonv.StringKind {
			return only.Text()
		}
		return string(args)
	}
	return ""
}

// optionsOfWalk places the walk within the call that ctx belongs to, if there is one.
func (r *run) optionsOfWalk(ctx context.Context, s *state) []runtime.Option {
	approve := func(ctx context.Context, call runtime.Approval) (bool, error) { return r.approve(ctx, s, call) }
	if r.approver == nil && !r.mayPause() {
		approve = nil
	}
	own := []runtime.Option{runtime.WithApprover(approve), runtime.Within(ctx), sibling.Runtime.KeepRunning(), sibling.Runtime.WithoutAnswers()}
	if r.runner != nil {
		own = append(own, runtime.WithRunner(r.runner))
	}
	return slices.Concat(r.walkOptions, own)
}

// advance runs an agent until its turn ends, it pauses or it fails.
func (r *run) advance(ctx context.Context, tool runtime.Tool, s *state, resumed bool) (err error) {
	ctx, budget, cancel, err := enterBudget(ctx, tool, s.Spent, resumed)
	if err != nil {
		return err
	}
	defer cancel()
	s.budget = budget
	ctx, end := r.trace(ctx, Activity{Kind: RunActivity, Agent: s.Agent, Args: s.Args})
	defer func() {
		s.Spent, s.budget = budget.total(), nil
		end(func(a *Activity) { a.Result, a.Usage, a.Err = s.Result, s.Spent.Usage, err })
	}()

	defer s.suspend()

	l, err := r.newLoop(ctx, tool, s)
	if err == nil {
		l.withholdUnsettled(ctx)
		err = l.run(ctx)
	}
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.As(err, new(fatalError)) {
		err = cause // whatever a provider made of it
	}
	if err != nil {
		return fmt.Errorf("agent %s: %w", s.Agent, err)
	}
	return nil
}

func (r *run) checkpoint(ctx context.Context) error {
	if r.save == nil {
		return nil
	}
	if err := r.save(ctx); err != nil {
		return fatalError{fmt.Errorf("saving the conversation: %w", err)}
	}
	return nil
}

// command runs an agent that is an outside command.
func (r *run) command(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if r.commands == nil {
		return nil, fmt.Errorf("agent %s is an outside command, and this program has nothing to run it with: it needs a hub", tool)
	}
	ctx, _, cancel, err := enterBudget(ctx, tool, spending{}, false)
	if err != nil {
		return nil, err
	}
	defer cancel()
	output, err := r.commands.RunTool(ctx, tool, args)
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return output, err
}

func (r *run) runCommandToEnd(ctx context.Context, tool runtime.Tool, args any) (*state, error) {
	brief, err := sibling.Runtime.Brief(tool, args, r.walkOptions...)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", tool, err)
	}
	output, err := r.command(ctx, tool, brief.Args)
	if err != nil {
		return nil, err
	}
	result, err := sibling.Runtime.CheckResult(tool, output)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", tool, err)
	}
	return &state{turn: turn{Result: string(result)}}, nil
}

// checkResult reads the arguments of a finish call.
func checkResult(agent *table.Agent, args string) (string, error) {
	result, err := check.Args(agent.Finish.Params, []byte(args), nil)
	if err == nil && agent.Wrapped {
		return result.Field("result").String(), nil
	}
	return string(result), err
}
