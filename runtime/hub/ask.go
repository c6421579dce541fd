package hub

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub/denden"
)

func (h *Hub) ask(ctx context.Context, c *caller, asked *denden.AskUserPayload) (*denden.DenDenResponse, error) {
	if !c.isOperator() && sibling.Agent(c.tool).Ask == nil {
		return nil, deny(agent.DenyTools, "%s may not ask the user, since it has no ask line", c.Agent)
	}
	if strings.TrimSpace(asked.GetQuestion()) == "" {
		return nil, invalid("the question is empty")
	}
	q := agent.Question{Agent: cmp.Or(c.Agent, c.Name), Text: asked.Question, Choices: asked.Choices, Default: asked.DefaultValue}
	if asked.Why != "" {
		q.Text += "\nWhy: " + asked.Why
	}
	answer, err := "", agent.ErrPause
	if h.config.Ask != nil {
		answer, err = h.config.Ask(ctx, q)
	}
	switch nobody := errors.Is(err, agent.ErrPause); {
	case nobody && q.Default == "":
		return nil, deny(agent.DenyHuman, "nobody is there to answer, and the question has no default")
	case err != nil && !nobody:
		return nil, err
	}
	answer = validText(cmp.Or(strings.TrimSpace(answer), q.Default))

	result := &denden.AskUserResult{Content: &denden.AskUserResult_Text{Text: answer}}
	if asked.ResponseFormat == denden.Format_JSON {
		object, err := asStruct(answer, true, nil)
		if err != nil {
			return nil, err
		}
		result.Content = &denden.AskUserResult_Json{Json: object}
	}
	return &denden.DenDenResponse{Result: &denden.DenDenResponse_AskUserResult{AskUserResult: result}}, nil
}

func (h *Hub) approve(ctx context.Context, call runtime.Approval) (bool, error) {
	if h.config.Approve == nil {
		return false, runtime.ErrNoApprover
	}
	approved, err := h.config.Approve(ctx, call)
	if err != nil && ctx.Err() == nil {
		err = deny(agent.DenyHuman, "%v", err)
	}
	return approved, err
}
