package flow

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/runtime"
)

// ErrChanged means that a stored run does not fit the flow as it now is.
var ErrChanged = errors.New("the flow has changed since the run began")

// Error is why a flow failed.
type Error struct {
	Node    string // as events call it; empty if the flow failed as a whole
	Tool    string // empty if the node is not a call
	Outcome runtime.Outcome
	Cause   error

	// Effects holds the calls that took effect or may have, so that someone can check or undo them. It has the
	// first MaxEffects of each kind, those whose outcome is unknown first, and MoreEffects counts the others.
	Effects     []Effect
	MoreEffects int
}

// Effect is a call of something that is not readonly. It succeeded, or its outcome is unknown.
type Effect struct {
	Node    string          `json:"node"`
	Tool    string          `json:"tool"`
	Outcome runtime.Outcome `json:"outcome,omitempty"`
}

// MaxEffects bounds what an Error lists of each outcome.
const MaxEffects = 1000

// maxWordedEffects keeps an error's text short enough for a model.
const maxWordedEffects = 20

func (e *Error) Error() string {
	var text strings.Builder
	if e.Node != "" && e.Node != e.Tool {
		text.WriteString("node " + e.Node + ": ")
	}
	if e.Tool != "" {
		text.WriteString(e.Tool + " " + e.Outcome.Verb() + ": ")
	}
	text.WriteString(e.Cause.Error())
	worded, more := 0, e.MoreEffects
	for _, effect := range e.Effects {
		switch {
		case effect == Effect{e.Node, e.Tool, e.Outcome}: // the text begins with it
		case worded == maxWordedEffects:
			more++
		default:
			worded++
			text.WriteString("; " + effect.String())
		}
	}
	if more > 0 {
		fmt.Fprintf(&text, "; %d more calls took effect, or may have", more)
	}
	return text.String()
}

func (e Effect) String() string {
	call := e.Tool
	if e.Node != "" && e.Node != e.Tool {
		call += " (node " + e.Node + ")"
	}
	if e.Outcome == runtime.Succeeded {
		return call + " took effect"
	}
	return call + " " + e.Outcome.Verb()
}

func (e *Error) Unwrap() error { return e.Cause }

// Is reports an unknown outcome even where the cause has been stored as text.
func (e *Error) Is(target error) bool {
	return target == runtime.ErrUnknownOutcome && e.Outcome == runtime.Unknown
}

// effectLog gathers a run's effects as its calls end or are cancelled.
type effectLog struct {
	unknown, succeeded []Effect
	more               int
}

func (l *effectLog) add(step *step, outcome runtime.Outcome) {
	if !step.Writes() || outcome != runtime.Succeeded && outcome != runtime.Unknown {
		return
	}
	list := &l.succeeded
	if outcome == runtime.Unknown {
		list = &l.unknown
	}
	if len(*list) == MaxEffects {
		l.more++
		return
	}
	*list = append(*list, Effect{step.task.id(), step.call.Tool.Name(), outcome})
}
