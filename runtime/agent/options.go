package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
)

// Option sets up an agent, and those that it delegates to.
type Option func(*config)

type config struct {
	program  *runtime.Program
	handlers any

	models      []model.Model
	sources     []model.Source
	mode        string
	runner      runtime.Runner
	commands    runtime.Runner
	approver    runtime.Approver
	asker       Asker
	onStep      func(context.Context, *Step) error
	onEvent     func(Event[json.RawMessage]) // for the agents that NewRunner runs
	tracer      Tracer
	recorder    Recorder
	embed       runtime.Embedder
	walkOptions []runtime.Option
	id          string
	lease       time.Duration
}

func newConfig(program *runtime.Program, handlers any, opts []Option) *config {
	c := &config{program: program, handlers: handlers}
	c.runner, _ = handlers.(runtime.Runner)
	for _, opt := range opts {
		opt(c)
	}
	if c.runner == nil {
		c.runner, _ = program.Backends.(runtime.Runner)
	}
	return c
}

func init() {
	lent.WatchAgents = func(onEvent func(Event[json.RawMessage])) Option {
		return func(c *config) { c.onEvent = onEvent }
	}
}

// forProgram returns a copy for another version of the program.
func (c config) forProgram(program *runtime.Program) *config {
	c.program = program
	return &c
}

// WithSources gives the providers that can open the models named in the source.
func WithSources(sources ...model.Source) Option {
	return func(c *config) { c.sources = append(c.sources, sources...) }
}

// WithModel uses a model and its fallbacks in place of those named in the source.
func WithModel(first model.Model, fallbacks ...model.Model) Option {
	return func(c *config) { c.models = append([]model.Model{first}, fallbacks...) }
}

// WithMode sets how tools are shown to the model, in place of the source's mode or the default.
func WithMode(mode runtime.Mode) Option { return func(c *config) { c.mode = mode.String() } }

// WithRunner has runner run the tools that have no Go method, in place of the program's own back ends.
func WithRunner(runner runtime.Runner) Option { return func(c *config) { c.runner = runner } }

// WithCommands has runner run the agents that are outside commands. Their depth, budget and time are counted
// in the context that it is given, so it must pass that on to whatever they delegate.
func WithCommands(runner runtime.Runner) Option { return func(c *config) { c.commands = runner } }

// WithApprover has approve decide on calls that need approval. With none, a Conversation pauses and a plain run
// refuses the call.
func WithApprover(approve runtime.Approver) Option { return func(c *config) { c.approver = approve } }

// WithAsker has ask answer the questions of agents that may ask. With none, a Conversation pauses, and a plain run
// takes the question's default or tells the model that nobody is there.
func WithAsker(ask Asker) Option { return func(c *config) { c.asker = ask } }

// WithStep has onStep called after each reply's calls have run, before the model hears of them. An error ends the run.
func WithStep(onStep func(context.Context, *Step) error) Option {
	return func(c *config) { c.onStep = onStep }
}

// WithTracer has tracer told of each run, model call and tool call.
func WithTracer(tracer Tracer) Option { return func(c *config) { c.tracer = tracer } }

// WithRecorder takes each model call, tool call, approval and question through recorder. Give WithID too.
func WithRecorder(recorder Recorder) Option { return func(c *config) { c.recorder = recorder } }

// WithID names a run, in place of a random name. The ids of its calls, which handlers may use as idempotency keys,
// begin with it, so no two runs may share one.
func WithID(id string) Option { return func(c *config) { c.id = id } }

// WithEmbedder has find_tools search by meaning as well as by words.
func WithEmbedder(embed runtime.Embedder) Option { return func(c *config) { c.embed = embed } }

// WithWalkOptions passes options such as runtime.WithClock and runtime.WithObserver to each walk.
func WithWalkOptions(opts ...runtime.Option) Option {
	return func(c *config) { c.walkOptions = append(c.walkOptions, opts...) }
}

// WithLease sets how long a Conversation waits for a process that died while it held it. The default is 30 seconds.
func WithLease(lease time.Duration) Option { return func(c *config) { c.lease = lease } }
