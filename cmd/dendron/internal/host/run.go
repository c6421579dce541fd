package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// lease is how long a run waits after the process that had it was killed.
const lease = 10 * time.Second

// Job is one run of a tool, an agent or a flow.
type Job struct {
	Name  string
	Input json.RawMessage
	ID    string // names the run in the host's store

	NoInput bool // Input is only a default, and a stored run of a flow keeps its own

	// At most one of these is set. For a paused run, For is the id of what it settles, so that a repeated command
	// cannot approve the next call unseen.
	Approved *bool
	Answer   *string
	For      string
}

// decides reports whether the job brings an approval, a denial or an answer.
func (j Job) decides() bool { return j.Approved != nil || j.Answer != nil }

var errMissingFor = errors.New("say what the decision is for with --for, and the id that was printed when the run paused")

// Paused is the error of a stored run that needs a person.
type Paused struct{ *agent.Waiting }

func (p Paused) Error() string {
	what, how := approvalText(p.Tool, p.Args, p.Confirm), "--approve or --deny"
	if p.Question != nil {
		what, how = questionText(*p.Question), "--answer TEXT"
	}
	return "paused: " + what + "\nTo go on, run it again with the same --store and --id, " + how + ", and --for " + p.ID
}

// Run runs a job, and returns its result as JSON.
func (h *Host) Run(ctx context.Context, job Job) (json.RawMessage, error) {
	tool, err := h.find(job.Name)
	if err != nil {
		return nil, err
	}
	// A paused agent has its input already, and so may a stored run of a flow.
	hasInput := sibling.Agent(tool) != nil && job.decides() || sibling.Flow(tool) != nil && job.NoInput && h.config.runs != ""
	if _, err := h.Program.Runtime().CheckArgs(job.Name, job.Input); err != nil && !hasInput {
		return nil, fmt.Errorf("the input does not fit %s: %w", tool, err)
	}
	source := h.Program.Tools[tool.ID()]
	if needsGo(source) {
		return nil, fmt.Errorf("%s has no via line, so only a Go program can run it", tool)
	}
	h.WarnOfGoTools(source.Within())
	if sibling.Flow(tool) != nil {
		return h.runFlow(ctx, job)
	}
	if h.Store == nil && h.KeepsRuns() {
		return nil, fmt.Errorf("only flows run on Temporal, and %s is not one; call it from a flow", tool)
	}
	if a := sibling.Agent(tool); a != nil && a.Command == nil {
		return h.runAgent(ctx, job)
	}
	return h.runTool(ctx, tool, job)
}

// needsGo reports whether only a Go handler could carry a tool out.
func needsGo(tool *ir.Tool) bool { return tool.Via == nil && !tool.Composite() }

// WarnOfGoTools names those of the tools that a host cannot run.
func (h *Host) WarnOfGoTools(tools []*ir.Tool) {
	const maxNamed = 10
	var names []string
	for _, tool := range tools {
		if needsGo(tool) {
			names = append(names, tool.Outside)
		}
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	if len(names) > 0 {
		h.config.Warn("these tools have no via line, so their calls will fail: " + strings.Join(names, ", "))
	}
}

func (h *Host) find(name string) (runtime.Tool, error) {
	program := h.Program.Runtime()
	if tool, ok := program.Tool(name); ok {
		return tool, nil
	}
	err := fmt.Errorf("package %s has no tool, agent or flow %q", program.Name(), name)
	if near, ok := nearmiss.Nearest(name, h.Program.Scope.ToolNames()); ok {
		err = fmt.Errorf("%w; did you mean %s?", err, near)
	}
	return runtime.Tool{}, err
}

func (h *Host) runAgent(ctx context.Context, job Job) (json.RawMessage, error) {
	options := append([]agent.Option{agent.WithRunner(h.Runner())}, h.agentOptions()...)
	a := agent.New[json.RawMessage, json.RawMessage](h.Program.Runtime(), job.Name, nil, options...)
	if h.Store == nil && job.decides() {
		return nil, errors.New("only a stored run of an agent can be waiting for a decision")
	} else if h.Store == nil {
		return a.Run(ctx, job.Input)
	}

	conversation := a.Conversation(h.Store, job.ID)
	var turn agent.Turn[json.RawMessage]
	var err error
	switch {
	case !job.decides():
		turn, err = conversation.Run(ctx, job.Input)
	case job.For == "":
		err = errMissingFor
	case job.Answer != nil:
		turn, err = conversation.Answer(ctx, job.For, *job.Answer)
	default:
		turn, err = conversation.Approve(ctx, job.For, *job.Approved)
	}
	switch {
	case err != nil:
		return nil, err
	case turn.Waiting != nil:
		return nil, Paused{turn.Waiting}
	case turn.Result == nil: // a Go program began it as a conversation
		return json.RawMessage(jsonv.Text(turn.Text)), nil
	}
	return *turn.Result, nil
}

// runTool takes one call through the gate. In a store, its id makes a second run return the first one's answer.
func (h *Host) runTool(ctx context.Context, tool runtime.Tool, job Job) (json.RawMessage, error) {
	approver := h.config.Approver
	switch {
	case job.Answer != nil:
		return nil, agent.ErrNotWaiting
	case job.Approved != nil || approver == nil:
		approver = h.decidedAhead(job.Approved)
	}
	kept, id := h.Store, "run/"+job.ID
	if kept == nil {
		kept = store.NewMemory()
	}
	walks := store.NewWalks(kept, h.Program.Runtime(), h.Runner(), store.WalksConfig{Lease: lease, Options: []runtime.Option{runtime.WithApprover(approver)}})
	if err := walks.Create(ctx, id, "", nil); err != nil && !errors.Is(err, store.ErrConflict) {
		return nil, err
	}
	result, err := walks.Do(ctx, id, runtime.Request{ID: job.ID, Name: tool.Name(), Args: job.Input})
	if call, ok := errors.AsType[*runtime.CallError](err); ok {
		// Its own text is for a model, and lists the other tools.
		return nil, fmt.Errorf("%s: %s: %w", tool, outcomeText(call.Outcome), call.Cause)
	}
	switch {
	case err != nil:
		return nil, err
	case result.JSON:
		return json.RawMessage(result.Text), nil
	}
	return json.RawMessage(jsonv.Text(result.Text)), nil
}

// decidedAhead returns the approver of a plain tool that nobody is there to decide on. It still shows what rules ask.
func (h *Host) decidedAhead(approved *bool) runtime.Approver {
	return func(_ context.Context, call runtime.Approval) (bool, error) {
		if call.Question != "" {
			h.config.Warn(approvalText(call.Tool.Name(), string(call.Args), call.Question))
		}
		if approved == nil {
			return false, runtime.ErrNoApprover
		}
		return *approved, nil
	}
}

func outcomeText(outcome runtime.Outcome) string {
	if outcome == runtime.Unknown {
		return "it may or may not have taken effect"
	}
	return outcome.String()
}
