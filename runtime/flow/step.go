package flow

import (
	"errors"
	"strconv"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// step is something that a machine needs an engine to do.
type step struct {
	Kind       engine.StepKind
	Repeatable bool // a call that may be made again if its outcome is unknown
	Delay      time.Duration

	task           *task
	call           checkedCall
	guarded, timed bool // as for a frame
	attempt        int32
	state          stepState
}

type stepState uint8

const (
	queued stepState = iota
	taken
	ended
)

// Key names the step in its run, as in "pages[3]/fetch#2:approval". It is the same in every replay.
func (s *step) Key() string {
	key := appendAttempt(s.task.appendPath(make([]byte, 0, 64), false), s.attempt)
	return string(append(key, [...]string{"", ":approval", ":retry", ":timeout", ":verdict", ":result"}[s.Kind]...))
}

// Writes reports whether the step is a call that can change something.
func (s *step) Writes() bool {
	if s.Kind != engine.CallStep {
		return false
	}
	tool := sibling.Row(s.call.Tool)
	// An agent is repeatable if all that it can call is.
	return !tool.ReadOnly && (tool.Agent == nil || !s.Repeatable)
}

// Call returns what a call or an approval is about.
func (s *step) Call() Call {
	call := s.bareCall()
	call.Node = s.task.id()
	return call
}

// bareCall leaves out the node, which only hooks and events read.
func (s *step) bareCall() Call {
	id := append(append(make([]byte, 0, 96), s.task.frame.machine.id...), '/')
	return Call{ID: string(s.task.appendPath(id, false)), Attempt: int(s.attempt), Tool: s.call.Tool, Args: s.call.Args}
}

func appendAttempt(path []byte, attempt int32) []byte {
	if attempt <= 1 {
		return path
	}
	return strconv.AppendInt(append(path, '#'), int64(attempt), 10)
}

// Result is how one attempt at a call ended.
type Result struct {
	Outcome runtime.Outcome `json:"outcome,omitempty"`
	Value   jsonv.Value     `json:"value,omitempty"`
	Error   string          `json:"error,omitempty"`
	At      time.Time       `json:"at"` // when it ended

	cause error // kept for errors.Is, but only in a run in memory
}

// failure returns the result of a step that ended in an error.
func failure(outcome runtime.Outcome, err error, at time.Time) Result {
	return Result{Outcome: outcome, Error: err.Error(), At: at, cause: err}
}

func (r *Result) err() error {
	if r.cause != nil {
		return r.cause
	}
	return errors.New(r.Error)
}

// checkedCall is a call whose arguments have passed the checks of a walk.
type checkedCall struct {
	Tool    runtime.Tool
	Args    jsonv.Value // as the tool gets them
	Confirm bool        // it may run only once it is approved
}

func checkCall(tool runtime.Tool, raw []byte, pins []jsonv.Member, memory table.Memory) (checkedCall, error) {
	args, confirm, err := sibling.Runtime.CheckCall(tool, raw, pins, memory)
	return checkedCall{tool, args, confirm}, err
}
