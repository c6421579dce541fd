package runtime

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dendronc/dendron/runtime/table"
)

// Option sets up a walk as it starts or resumes. Options are not saved with it.
type Option func(*options)

type options struct {
	approver    Approver
	runner      Runner
	clock       func() time.Time
	observers   []func(Event)
	trace       func(*table.Branch, bool)
	refresh     func(*Walk)
	suppressed  func(step string) bool
	inert       bool
	keepAll     bool
	keepRunning bool
	noAnswers   bool
}

// Approver decides on a call that needs approval. False denies it. An error refuses it, and changes nothing.
type Approver func(ctx context.Context, call Approval) (bool, error)

// Approval is a call that waits for a decision. Args are final: pinned, repaired and checked.
type Approval struct {
	ID   string
	Tool Tool
	Args json.RawMessage
}

// Event tells how one call ended. It holds no arguments or results, though Err may quote them.
type Event struct {
	ID        string
	Name      string // the tool's outside name, or the name as it was called if there is no such tool
	Step      string // empty if the call did not reach a step
	Suggested string // the step that the walk suggested when the call came
	Outcome   Outcome
	Labels    []string
	Err       error
}

// WithApprover has approve decide on calls that need approval. With no approver they are refused.
func WithApprover(approve Approver) Option { return func(o *options) { o.approver = approve } }

// WithRunner has runner run the tools that have no method in the generated interface. With nil, none of those runs.
func WithRunner(runner Runner) Option {
	return func(o *options) { o.runner, o.inert = runner, runner == nil }
}

// WithClock sets what now() returns.
func WithClock(now func() time.Time) Option { return func(o *options) { o.clock = now } }

// WithObserver has observe told of each call as it ends, refusals included. It can be given more than once.
func WithObserver(observe func(Event)) Option {
	return func(o *options) { o.observers = append(o.observers, observe) }
}
