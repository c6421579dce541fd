package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/callname"
)

// ErrPause is for an Approver or an Asker that has no answer yet. It pauses a Conversation.
var ErrPause = errors.New("there is no answer yet")

// Question is an agent's question to its user.
type Question struct {
	Agent   string   `json:"agent,omitempty"`
	Text    string   `json:"question"`
	Choices []string `json:"choices,omitempty"`
	Default string   `json:"default,omitempty"`
}

// Asker answers a question. An empty answer stands for the default.
type Asker func(ctx context.Context, question Question) (string, error)

// Waiting is what a paused conversation needs: the approval of a call, or the answer to a question.
type Waiting struct {
	// ID stands for exactly this call with these arguments and this Confirm, so a late decision cannot land on another.
	ID       string    `json:"id"`
	Agent    string    `json:"agent"`
	Tool     string    `json:"tool,omitempty"`
	Args     string    `json:"args,omitempty"`    // final, as JSON
	Confirm  string    `json:"confirm,omitempty"` // the approval's runtime.Approval.Question, for the person and not the model
	Question *Question `json:"question,omitempty"`
}

// decision answers a Waiting.
type decision struct {
	id       string
	approved bool
	answer   string
}

// decisionOn returns the decision that the caller brought for an approval or a question. With none, it notes that
// the conversation would have to wait for one.
func (r *run) decisionOn(w Waiting, callID string) *decision {
	w.ID = callname.Asked(w.Confirm, []byte(w.Args), callID, w.Tool)[:24]
	if d := r.decision; d != nil && d.id == w.ID {
		return d
	}
	r.waiting = &w
	return nil
}

func (r *run) approve(ctx context.Context, s *state, call runtime.Approval) (bool, error) {
	if d := r.decisionOn(Waiting{Agent: s.Agent, Tool: call.Tool.Name(), Args: string(call.Args), Confirm: call.Question}, call.ID); d != nil {
		return d.approved, nil
	}
	if r.approver == nil {
		return false, ErrPause
	}
	name := call.ID
	if call.Question != "" {
		name += " " + callname.Asked(call.Question, nil)[:12]
	}
	return record(ctx, r.recorder, Work{Name: name + " approval", Repeatable: true}, func(ctx context.Context) (bool, error) {
		return r.approver(ctx, call)
	})
}

func (l *loop) question(ctx context.Context, request runtime.Request) (outcome, error) {
	args, err := check.Args(l.agent.Ask.Params, request.Args, nil)
	if err != nil {
		return refuse(request.Name, "%w", err), nil
	}
	q := Question{Agent: l.Agent}
	if err := json.Unmarshal([]byte(args), &q); err != nil || strings.TrimSpace(q.Text) == "" {
		return refuse(request.Name, "the question is empty"), nil //nolint:nilerr // checked arguments always fit
	}
	answer, err := l.shared.answerTo(ctx, q, request.ID)
	switch nobody := errors.Is(err, ErrPause); {
	case nobody && l.shared.mayPause():
		return outcome{}, ErrPause
	case nobody && q.Default != "":
		return outcome{text: "Nobody is there to answer, so the default stands: " + q.Default}, nil
	case nobody:
		return refuse(request.Name, "%w", &Denial{DenyHuman, "nobody is there to answer"}), nil
	case err != nil && ctx.Err() != nil:
		return outcome{}, err
	case err != nil:
		return outcome{err: fmt.Errorf("%s failed: %w", request.Name, err)}, nil
	}
	return outcome{text: cmp.Or(strings.TrimSpace(answer), q.Default, "The user gave no answer.")}, nil
}

func (r *run) answerTo(ctx context.Context, q Question, callID string) (string, error) {
	if d := r.decisionOn(Waiting{Agent: q.Agent, Question: &q}, callID); d != nil {
		return d.answer, nil
	}
	if r.asker == nil {
		return "", ErrPause
	}
	return record(ctx, r.recorder, Work{Name: callID + " question", Repeatable: true}, func(ctx context.Context) (string, error) {
		return r.asker(ctx, q)
	})
}
