package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxTries keeps a repeatable call that kills its process from killing every worker in turn for ever.
const maxTries = 20

// Task is one start of a step. An engine keeps the timers itself, and gives the rest to a Worker.
type Task struct {
	Serial int `json:"serial"`
	engine.Step
	Began   time.Time `json:"began"` // when the step first started
	Resumed bool      `json:"resumed,omitempty"`
	// Given is the result that a person says an interrupted call had. The rules have yet to see it.
	Given json.RawMessage `json:"given,omitempty"`
}

// Fired returns the report of a timer.
func (t *Task) Fired(now time.Time) Report {
	return Report{Serial: t.Serial, Entry: &Entry{Kind: Ended, Key: t.Key, At: now}}
}

// next decides, for a call or an approval that has not ended, whether it now starts, ends, or needs a person.
func (t *Task) next(p Progress, now time.Time) Entry {
	start := Entry{Kind: Started, Key: t.Key, Tool: t.Tool, Writes: t.Writes, At: now}
	switch {
	case p.Decision != nil:
		return t.applyDecision(p.Decision, start)
	case p.Tries == 0 || t.Kind == engine.ApprovalStep:
		return start
	case t.Kind != engine.CallStep && p.Tries >= maxTries:
		return endedEntry(t.Key, failure(runtime.Refused, fmt.Errorf("its rules were interrupted %d times in a row", p.Tries), now))
	case t.Kind != engine.CallStep:
		return start
	case !t.Repeatable:
		return t.ask(durable.Interrupted, "", now)
	case p.Tries >= maxTries:
		return t.ask(durable.Interrupted, fmt.Sprintf("it was interrupted %d times in a row", p.Tries), now)
	}
	return start
}

func (t *Task) applyDecision(decided *Entry, start Entry) Entry {
	switch d := decided.Decision; d.Action {
	case durable.Approve:
		return endedEntry(t.Key, flow.Result{At: decided.At})
	case durable.Deny:
		return endedEntry(t.Key, failure(runtime.Denied, runtime.ErrDenied, decided.At))
	case durable.Fail:
		reason := errors.New(cmp.Or(d.Text, "it was interrupted, and took no effect"))
		return endedEntry(t.Key, failure(runtime.Failed, reason, decided.At))
	case durable.Succeed:
		result, err := sibling.Runtime.CheckResult(t.Target, d.Result)
		if err != nil {
			return t.ask(durable.Interrupted, "the result that was given does not fit: "+truncate(err.Error()), start.At)
		}
		if t.Gate != "" {
			t.Given = result
			return start
		}
		return endedEntry(t.Key, flow.Result{Value: jsonv.Value(result), At: decided.At})
	default:
		return start
	}
}

func (t *Task) ask(kind durable.WaitKind, problem string, now time.Time) Entry {
	wait := &durable.Wait{Kind: kind, Node: t.Node, Call: t.Call, Tool: t.Tool, Args: t.Args, Problem: problem}
	return Entry{Kind: Asked, Key: t.Key, Tool: t.Tool, Wait: wait, At: now}
}

// truncate bounds the text of an error, which may quote a whole response.
func truncate(text string) string { return validText(fmt.Sprintf("%.16384s", text)) }
