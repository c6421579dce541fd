package flow

import (
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
)

// Option sets up a flow, and the flows and agents that it calls.
type Option func(*config)

type config struct {
	runner    runtime.Runner
	approver  runtime.Approver
	agents    []agent.Option
	walks     []runtime.Option
	hooks     []Hooks
	observers []func(Event)
	clock     func() time.Time
	id        string
}

// WithRunner has runner run the tools that have no Go method, in place of the program's own back ends.
func WithRunner(runner runtime.Runner) Option { return func(c *config) { c.runner = runner } }

// WithApprover has approve decide on calls that need approval, those of agents included. With none they are
// refused. It may be asked about several calls at once.
func WithApprover(approve runtime.Approver) Option { return func(c *config) { c.approver = approve } }

// WithAgents passes options such as agent.WithModel to the agents that the flow calls.
func WithAgents(opts ...agent.Option) Option {
	return func(c *config) { c.agents = append(c.agents, opts...) }
}

// WithWalkOptions passes options such as runtime.WithSession, runtime.ObserveRules and runtime.WithObserver to the gate
// that judges the flow's calls under rules, and to the walks of its agents.
func WithWalkOptions(opts ...runtime.Option) Option {
	return func(c *config) { c.walks = append(c.walks, opts...) }
}

// WithHooks adds hooks. They run in the order in which they are given.
func WithHooks(hooks ...Hooks) Option { return func(c *config) { c.hooks = append(c.hooks, hooks...) } }

// WithObserver has observe told of each event, one at a time for each run. The run waits for it.
func WithObserver(observe func(Event)) Option {
	return func(c *config) { c.observers = append(c.observers, observe) }
}

// WithClock sets what now() returns, and the times of events.
func WithClock(now func() time.Time) Option { return func(c *config) { c.clock = now } }

// WithID names a run, in place of a random name. The ids of its calls begin with it, so two runs that share one
// share their idempotency keys.
func WithID(id string) Option { return func(c *config) { c.id = id } }
