package runtime

import (
	"context"
	"encoding/json"
	"log"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/table"
)

// Option sets up a walk as it starts or resumes. Options are not saved with it.
type Option func(*options)

type options struct {
	approver     Approver
	runner       Runner
	clock        func() time.Time
	observers    []func(Event)
	trace        func(*table.Branch, bool)
	rehearsal    func(asking table.BoundClause, question string)
	refresh      func(*Walk)
	suppressed   func(step string) bool
	journal      *journal   // only while the walk is resumed
	engine       ruleEngine // set wherever a walk gets a history or a session
	session      *Session
	outer        *Pending    // the call that the whole walk runs within
	place        *lent.Place // of its one call, in a durable run
	ofFlow       bool        // it is for one call that a flow makes
	observeRules bool
	inert        bool
	keepAll      bool
	keepRunning  bool
	noAnswers    bool
	sideBySide   bool
}

// Approver decides on a call that needs approval. False denies it. An error refuses it, and changes nothing.
type Approver func(ctx context.Context, call Approval) (bool, error)

// Approval is a call that waits for a decision. Args are final: pinned, repaired and checked.
type Approval struct {
	ID   string
	Tool Tool
	Args json.RawMessage
	// Question is what rules ask, one to a line, to be shown beside Args. It may be empty. It can hold fetched and
	// hidden values, so it is for the person and not for the model.
	Question string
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

	// Waived holds the refusals that did not stop the call, because rules are only observed.
	Waived []*RuleError
	// FetchedFor is set if this is no call of the model's, but one that the gate made to judge a call of that tool.
	// ID is then that call's.
	FetchedFor string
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

// ObserveRules is for trying rules before they are enforced. A call that a rule refuses runs all the same, and the
// refusal goes to the standard logger and to Event.Waived. Trees, approvals and hide still apply.
func ObserveRules() Option {
	log.Print("dendron: OBSERVE MODE IS ON: rules are not enforced, and calls that they refuse will run")
	return func(o *options) { o.observeRules = true }
}
