package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/hub/internal/numbers"
	"github.com/dendronc/dendron/runtime/table"
)

func (h *Hub) delegate(ctx context.Context, c *caller, requestID string, payload *denden.DelegatePayload) (*denden.DenDenResponse, error) {
	name := payload.GetDelegateTo()
	if name == "" {
		return nil, invalid("the delegation has no delegate_to")
	}
	walk, err := c.nextWalk()
	if err != nil {
		return nil, err
	}
	request := runtime.Request{ID: c.calls + requestID, Name: name}
	tool, known := walk.Program().Tool(name)
	if known && c.mayEverCall(tool) { // for any other, the walk has the better answer
		request.Args, err = c.arguments(tool, payload.Task)
		if err != nil {
			return nil, err
		}
	}
	result, err := walk.Do(ctx, request)
	if known && !c.isOperator() {
		c.noteCall(tool, err, walk.Unsettled())
	}
	if err != nil {
		return nil, explain(ctx, walk.Program(), err)
	}
	return delegateResult(result.Text, result.JSON || resultOf(tool) == nil, resultOf(tool), payload.GetTask().GetReturnFormat())
}

// runDelegate runs a call that a caller's walk has let through.
func (h *Hub) runDelegate(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if a := sibling.Agent(tool); a != nil && a.Command == nil { // a command counts itself
		leave, err := h.countActive()
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	return h.config.Runner.RunTool(ctx, tool, args)
}

// explain gives the error of a walk's call its code.
func explain(ctx context.Context, program *runtime.Program, err error) error {
	call, ok := errors.AsType[*runtime.CallError](err)
	if !ok || call.Outcome == runtime.Succeeded {
		return err
	}
	// Only a name that is not offered needs the list of those that are.
	brief := fmt.Errorf("%s %s: %w", call.Name, call.Outcome.Verb(), call.Cause)
	if call.Outcome == runtime.Failed || call.Outcome == runtime.Unknown || ctx.Err() != nil || errors.As(err, new(*agent.Denial)) {
		return brief
	}
	if errors.As(err, new(*runtime.ArgsError)) {
		return invalid("%v", brief)
	}
	code, denied := agent.DenialOf(program, err)
	switch tool, known := program.Tool(call.Name); {
	case errors.Is(err, runtime.ErrNotOffered):
		return deny(code, "%v", err)
	case denied:
		return deny(code, "%v", brief)
	case known && sibling.Agent(tool) != nil: // as by a require line
		return deny(agent.DenyRole, "%v", brief)
	}
	return deny(agent.DenyTools, "%v", brief)
}

func (c *caller) mayEverCall(tool runtime.Tool) bool {
	if c.isOperator() {
		return true
	}
	_, found := slices.BinarySearch(c.tree.Tools, int32(tool.ID()))
	return found
}

// noteCall keeps what the end of the command, and its later calls, depend on.
func (c *caller) noteCall(tool runtime.Tool, err error, unsettled []string) {
	outcome := runtime.Succeeded
	if call, ok := errors.AsType[*runtime.CallError](err); ok {
		outcome = call.Outcome
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit = nil
	if denial, ok := errors.AsType[*agent.Denial](err); ok && (denial.Code == agent.DenyDepth || denial.Code == agent.DenyBudget) {
		c.limit = denial
	}
	for _, name := range unsettled {
		if barred, ok := tool.Program().Tool(name); ok && !slices.Contains(c.unsettled, barred) {
			c.unsettled = append(c.unsettled, barred)
		}
	}
	if !tool.Repeatable() && (outcome == runtime.Succeeded || outcome == runtime.Unknown) {
		c.effects = true
	}
}

const artifactsParameter = "artifact_refs"

// arguments turns a task into a tool's arguments. Extra gives any by name, and the text fills the first string
// parameter that is left. Artifacts have a parameter of their own name, or else follow the text, one to a line.
func (c *caller) arguments(tool runtime.Tool, task *denden.Task) ([]byte, error) {
	args, text, fields := task.GetExtra().AsMap(), task.GetText(), paramsOf(tool)
	if err := numbers.CheckReceived(args, sibling.Row(tool).Params); err != nil {
		return nil, invalid("%v", err)
	}
	if refs := task.GetArtifactRefs(); len(refs) > 0 {
		if slices.ContainsFunc(fields, func(f table.Field) bool { return f.Name == artifactsParameter }) {
			args[artifactsParameter] = refs
		} else {
			text = strings.TrimLeft(text+"\n\n", "\n") + strings.Join(refs, "\n")
		}
	}
	if text == "" {
		return json.Marshal(args)
	}
	for _, field := range fields {
		if _, given := args[field.Name]; !given && field.Type.Kind == table.String && !c.pins(tool, field.Name) {
			args[field.Name] = text
			return json.Marshal(args)
		}
	}
	return nil, invalid("%s has no string parameter left for the task's text; give its arguments by name in extra", tool)
}

func (c *caller) pins(tool runtime.Tool, parameter string) bool {
	return !c.isOperator() && slices.ContainsFunc(c.tree.Nodes, func(n table.Node) bool {
		return n.Kind == table.Step && int(n.Tool) == tool.ID() && slices.ContainsFunc(n.Pins, func(p table.Pin) bool { return p.Name == parameter })
	})
}

func paramsOf(tool runtime.Tool) []table.Field { return sibling.Row(tool).Params.Fields }

func resultOf(tool runtime.Tool) *table.Type { return sibling.Row(tool).Result }
