package durable

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/dendronc/dendron/runtime/agent"
)

// Status is how far a run has got.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Stopped   Status = "stopped" // it could go on, but no process has it
	Waiting   Status = "waiting" // nothing more can happen without a person
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
)

// Run is one stored run of a flow.
type Run struct {
	ID      string          `json:"id"`
	Package string          `json:"package"`
	Flow    string          `json:"flow"`
	Began   time.Time       `json:"began"`
	Status  Status          `json:"status"`
	Input   json.RawMessage `json:"input,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
	Waiting []Wait          `json:"waiting,omitempty"` // a run whose other branches are running may have some too
	Steps   []Step          `json:"steps,omitempty"`   // in the order in which they began
}

// Step is a call, an approval or a question, of the flow or of one of its agents.
type Step struct {
	Key    string          `json:"key"`
	Tool   string          `json:"tool,omitempty"`
	State  string          `json:"state"` // started, waiting, cancelled, or a runtime.Outcome
	Starts int             `json:"starts,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
	At     time.Time       `json:"at"` // when it came to its state
}

// WaitKind is why a person is needed.
type WaitKind string

// The kinds of Wait.
const (
	Approval    WaitKind = "approval"    // for Approve or Deny
	Question    WaitKind = "question"    // for Answer
	Interrupted WaitKind = "interrupted" // the call may have taken effect; for Repeat, Succeed or Fail
)

// Wait is something that only a person can settle.
type Wait struct {
	ID       string          `json:"id"` // used once, so that a late decision cannot land on anything else
	Kind     WaitKind        `json:"kind"`
	Node     string          `json:"node"`
	Call     string          `json:"call,omitempty"` // the idempotency key that the handler gets
	Tool     string          `json:"tool,omitempty"`
	Args     json.RawMessage `json:"args,omitempty"`
	Confirm  string          `json:"confirm,omitempty"` // what rules ask about the call: its runtime.Approval.Question
	Question *agent.Question `json:"question,omitempty"`
	Problem  string          `json:"problem,omitempty"` // why it comes to this, if there is more to say
}

func (w Wait) String() string {
	var text string
	switch {
	case w.Question != nil:
		text = fmt.Sprintf("%s asks: %s", w.Question.Agent, w.Question.Text)
	case w.Kind == Approval:
		text = fmt.Sprintf("%s needs approval, with the arguments %s", w.Tool, w.Args)
	default:
		text = fmt.Sprintf("%s was interrupted and may or may not have taken effect, with the arguments %s", w.Tool, w.Args)
	}
	if w.Confirm != "" {
		text += ": " + strings.ReplaceAll(w.Confirm, "\n", " ")
	}
	if w.Problem != "" {
		text += " (" + w.Problem + ")"
	}
	return text
}

// Action is what a person decides.
type Action string

// The actions of a Decision.
const (
	Approve Action = "approve"
	Deny    Action = "deny"
	Answer  Action = "answer"  // with Text
	Repeat  Action = "repeat"  // make the call again, with the same idempotency key
	Succeed Action = "succeed" // the call took effect, with Result
	Fail    Action = "fail"    // the call took no effect; Text may say why
)

// Settles returns the kind of Wait that the action is for. It is empty if there is no such action.
func (a Action) Settles() WaitKind {
	switch a {
	case Approve, Deny:
		return Approval
	case Answer:
		return Question
	case Repeat, Succeed, Fail:
		return Interrupted
	}
	return ""
}

// Decision settles a Wait.
type Decision struct {
	Action Action          `json:"action"`
	Text   string          `json:"text,omitempty"`
	Result json.RawMessage `json:"result,omitempty"` // if it does not fit the tool, the run asks again
}
