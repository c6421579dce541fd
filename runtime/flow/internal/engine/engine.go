// Package engine has the types through which a durable engine drives a run of a flow.
//
// The machine that decides what runs when is private to package flow. Package flow leaves a way to it in package lent,
// and package journal picks that up. This package lies below both, so that they can name the same types.
package engine

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Machine decides what runs when in one run. The same Run always gives the same steps and events.
// It is for one goroutine at a time.
type Machine interface {
	// Changes returns the steps to start, and the keys of earlier ones that are no longer wanted. It gives each once.
	Changes() (start []*Step, cancelled []string)
	// Released returns the calls that a GateStep may have admitted, and that the run has done with. It gives each once.
	Released() []Release
	// Finish records how a step ended. It ignores one that has ended or been cancelled.
	Finish(Ended)
	// Abort fails the run and cancels its steps. No `on error` sees the cause.
	Abort(cause error)
	// Done reports whether the run has ended.
	Done() bool
	// Result returns the checked result of a run that is done. Its error is a *flow.Error.
	Result() (jsonv.Value, error)
}

// Run is all that it takes to rebuild a Machine.
type Run struct {
	Flow  runtime.Tool
	ID    string // the ids of its calls begin with it
	Input json.RawMessage
	Began time.Time
	Ruled bool    // each call has a GateStep
	Ended []Ended // in the order in which they went to Finish
}

// StepKind says what an engine does for a step. Its numbers are stored.
type StepKind uint8

// The kinds of step.
const (
	CallStep     StepKind = iota // run a tool or an agent
	ApprovalStep                 // ask whether a call may run, for as long as that takes
	RetryStep                    // wait for Delay before another attempt
	TimeoutStep                  // wait for Delay; it is cancelled if the work ends first
	GateStep                     // put a call to the rules, the approver and the hooks; its value is the final arguments
	ResultStep                   // put the result of a flow, which it has as Args, to the rules
)

// IsTimer reports whether a step of this kind is only a wait.
func (k StepKind) IsTimer() bool { return k == RetryStep || k == TimeoutStep }

// Step is something that a Machine needs an engine to do. Its JSON is stored, as part of a journal.Task.
type Step struct {
	Key  string   `json:"key"` // names the step in its run, as in "pages[3]/fetch#2:approval"
	Kind StepKind `json:"kind,omitempty"`

	// What a call or an approval is about.
	Call    string          `json:"call"` // its idempotency key
	Node    string          `json:"node"`
	Attempt int             `json:"attempt"`
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args"`

	// Only under rules.
	Gate   string `json:"gate,omitempty"`   // the key of the call's GateStep
	Within string `json:"within,omitempty"` // that of the flow which makes the call

	Target     runtime.Tool  `json:"-"` // the tool that Tool names
	Repeatable bool          `json:"-"` // the call may be made again if its outcome is unknown
	Writes     bool          `json:"-"` // the call can change something
	Delay      time.Duration `json:"-"`
}

// Ended is how a step ended. A timer has only Key and At, and so has an approval that is given.
type Ended struct {
	Key     string
	Outcome runtime.Outcome
	Value   jsonv.Value
	Error   string
	At      time.Time // what now() gives from here on
}

// Release says how a call ends for the rules, unless they have seen it end.
type Release struct {
	Gate    string
	Outcome runtime.Outcome
}

// HasRules reports whether a flow's own program puts its runs under rules. Any rule of the package does, since a
// handler can make further calls within its own.
func HasRules(flow runtime.Tool) bool {
	rules := flow.Program().Rules
	return rules != nil && (len(rules.List) > 0 || sibling.Runtime.Binds(flow))
}

// FindFlow returns the flow that a program has under a name.
func FindFlow(program *runtime.Program, name string) (runtime.Tool, error) {
	tool, ok := program.Tool(name)
	if !ok || sibling.Flow(tool) == nil {
		return tool, fmt.Errorf("package %s has no flow %q", program.Name(), name)
	}
	return tool, nil
}
