// Package enginetest is the one suite that every engine of flows must pass.
package enginetest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

// Backend is an engine under test. The zero Backend is the engine in memory.
type Backend struct {
	Open         func(ctx context.Context, location string, config durable.Config) (durable.Engine, error)
	Location     func(*testing.T) string // of storage that other tests may share
	NeedsWorker  bool                    // Run does no work itself
	MaxValueSize int
	Lease        time.Duration // for the tests that wait one out
}

// patience is long, since a test that passes never waits it out.
const patience = 3 * time.Minute

const toolbox = `
tool inc(n: int) -> int { readonly }
tool echo(value: json) -> json { readonly }
tool pay(n: int) -> int
tool refund(n: int) -> int { confirm }
tool hang() -> int { readonly }
tool flaky() -> int { idempotent }
tool broken() -> int
tool large(size: int) -> string
agent clerk(script: string) { model "test/model"; tools inc, pay, refund; ask }
`

// suite is some tests, by name.
type suite map[string]func(*testing.T, Backend)

func (s suite) run(t *testing.T, backend Backend) {
	for name, test := range s {
		t.Run(name, func(t *testing.T) { test(t, backend) })
	}
}

type handler func(ctx context.Context, args jsonv.Value) (any, error)

// fixture is one program on one engine. Its package has a name of its own, which is also the id of its run.
type fixture struct {
	*testing.T
	backend  Backend
	ctx      context.Context
	id       string
	location string
	program  *runtime.Program
	options  []flow.Option
	handlers map[string]handler // in place of those of RunTool

	mu    sync.Mutex
	calls []string
	keys  []string
}

func newFixture(t *testing.T, backend Backend, source string) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	f := &fixture{T: t, backend: backend, ctx: ctx, id: newName(), handlers: map[string]handler{}}
	if backend.Open != nil {
		f.location = backend.Location(t)
	}
	f.compile(source)
	f.options = []flow.Option{flow.WithAgents(agent.WithModel(modelFunc(f.followScript)))}
	return f
}

func newName() string { return "test" + strings.ToLower(rand.Text()[:10]) }

func (f *fixture) compile(source string) {
	f.Helper()
	program, err := compiler.Compile("package " + f.id + toolbox + source)
	f.check(err)
	f.program = program.Runtime()
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantError(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Fatalf("got the error %v, want %v", err, want)
	}
}

func (f *fixture) note(call, key string) (count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls, f.keys = append(f.calls, call), append(f.keys, strings.TrimPrefix(key, f.id))
	return len(f.calls)
}

// wantCalls ignores their order.
func (f *fixture) wantCalls(want string) {
	f.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if got := strings.Join(slices.Sorted(slices.Values(f.calls)), " "); got != want {
		f.Fatalf("the calls were [%s], want [%s]", got, want)
	}
}

func (f *fixture) RunTool(ctx context.Context, tool runtime.Tool, raw json.RawMessage) (any, error) {
	args, name := jsonv.Value(raw), tool.Name()
	count := f.note(name+string(args.Field("n")), runtime.Calling(ctx).ID())
	if h := f.handlers[name]; h != nil {
		return h(ctx, args)
	}
	switch {
	case name == "echo":
		return json.RawMessage(args.Field("value").String()), nil
	case name == "large":
		return strings.Repeat("x", int(args.Field("size").Int())), nil
	case name == "hang":
		<-ctx.Done()
		return nil, ctx.Err()
	case name == "broken", name == "flaky" && count < 3:
		return nil, errors.New("no disk")
	case name == "flaky":
		return count, nil
	}
	return args.Field("n").Int() + 1, nil
}

type modelFunc func([]model.Message) model.Message

func (modelFunc) Info() model.Info { return model.Info{Name: "model", Provider: runtime.OpenAI} }

func (m modelFunc) Generate(_ context.Context, request *model.Request, _ func(model.Delta)) (*model.Reply, error) {
	return &model.Reply{Message: m(request.Messages)}, nil
}

// followScript calls in turn the tools that the first message names, and then says what they gave.
func (f *fixture) followScript(messages []model.Message) model.Message {
	script, turn := strings.Fields(strings.SplitN(messages[0].Text, "\n", 2)[0]), len(messages)/2
	f.note(fmt.Sprint("model", turn), "")
	switch {
	case turn == len(script):
		return model.Message{Text: resultsIn(messages)}
	case script[turn] == "ask":
		return calling("ask_user", `{"question":"Which one?"}`)
	}
	return calling(script[turn], fmt.Sprintf(`{"n":%d}`, turn))
}

func calling(name, args string) model.Message {
	return model.Message{Calls: []model.Call{{ID: "call", Name: name, Args: args}}}
}

func resultsIn(messages []model.Message) string {
	var results []string
	for _, message := range messages {
		for _, result := range message.Results {
			results = append(results, strings.SplitN(result.Text, "\n", 2)[0])
		}
	}
	return strings.Join(results, ",")
}

// open stands for a new process, and stop for its orderly end.
func (f *fixture) open() (engine durable.Engine, stop func()) {
	f.Helper()
	return f.openWith(durable.Config{Program: f.program, Handlers: f, Options: f.options}, f.backend.NeedsWorker)
}

// manager stands for a process that has no program.
func (f *fixture) manager() durable.Engine {
	f.Helper()
	engine, _ := f.openWith(durable.Config{}, false)
	return engine
}

func (f *fixture) openWith(config durable.Config, work bool) (engine durable.Engine, stop func()) {
	f.Helper()
	engine, err := f.backend.Open(f.ctx, f.location, config)
	f.check(err)
	ctx, cancel := context.WithCancel(f.ctx)
	var working sync.WaitGroup
	if work {
		working.Go(func() {
			if err := engine.Work(ctx); err != nil {
				f.Error(err)
			}
		})
	}
	stop = sync.OnceFunc(func() {
		cancel()
		working.Wait()
		if err := engine.Close(); err != nil {
			f.Error(err)
		}
	})
	f.Cleanup(stop)
	return engine, stop
}

// run runs the flow f in a process of its own.
func (f *fixture) run(input string) (string, error) {
	f.Helper()
	if f.backend.Open == nil {
		result, err := flow.Run(f.ctx, f.program, "f", json.RawMessage(input), f, append(f.options, flow.WithID(f.id))...)
		return string(result), err
	}
	engine, stop := f.open()
	defer stop()
	result, err := engine.Run(f.ctx, f.id, "f", json.RawMessage(input))
	return string(result), err
}

func (f *fixture) wantResult(input, want string) {
	f.Helper()
	if got, err := f.run(input); got != want || err != nil {
		f.Fatalf("got %.200s and the error %v, want %.200s", got, err, want)
	}
}

func (f *fixture) wantPause(kind durable.WaitKind) durable.Wait {
	f.Helper()
	result, err := f.run(`{}`)
	paused, ok := errors.AsType[*durable.Paused](err)
	if !ok || len(paused.Waiting) != 1 || paused.Waiting[0].Kind != kind {
		f.Fatalf("got %s and the error %v, want a pause for one %s", result, err, kind)
	}
	return paused.Waiting[0]
}

func (f *fixture) decide(wait durable.Wait, decision durable.Decision) {
	f.Helper()
	f.check(f.manager().Decide(f.ctx, f.id, wait.ID, decision))
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.Helper()
	for !holds() {
		time.Sleep(50 * time.Millisecond)
		if f.ctx.Err() != nil {
			f.Fatal("timed out waiting until " + what)
		}
	}
}
