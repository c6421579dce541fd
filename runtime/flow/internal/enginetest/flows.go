package enginetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Run runs the suite. The engine in memory is spared the tests in which a run outlives a process.
func Run(t *testing.T, backend Backend) {
	suite{
		"Results": testResults, "AtOnce": testAtOnce, "Keys": testKeys, "Approver": testApprover, "Hooks": testHooks,
		"HooksSeeAgents": testHooksSeeAgents, "Effects": testEffects, "Rules": runRules,
	}.run(t, backend)
	if backend.Open != nil {
		durableTests.run(t, backend)
	}
}

func testResults(t *testing.T, backend Backend) {
	const exact = `{"z":123456789012345678901234567890,"a":[9007199254740993,1.10,null],"s":"<é\u0000>&"}`
	for name, c := range map[string]struct{ source, input, want, calls, err string }{
		"chain":    {`flow f(n: int) -> int { a = pay(n: n); return inc(n: a) }`, `{"n":1}`, `3`, `inc2 pay1`, ""},
		"no steps": {`flow f() {}`, `{}`, `""`, ``, ""},
		"route": {
			`flow f(n: int) -> int { r = route { when n > 5 -> pay(n: n); else -> inc(n: n) }; return inc(n: r) }`,
			`{"n":1}`, `3`, `inc1 inc2`, "",
		},
		"each":     {`flow f() -> []int { return each x in [1, 2, 3] limit 2 -> pay(n: x) }`, `{}`, `[2,3,4]`, `pay1 pay2 pay3`, ""},
		"nested":   {`flow g(n: int) -> int { return pay(n: n) }; flow f() -> int { a = g(n: 1); return g(n: a) }`, `{}`, `3`, `pay1 pay2`, ""},
		"on error": {`flow f() -> json { return broken() on error -> len(err) }`, `{}`, `7`, `broken`, ""},
		"retries":  {`flow f() -> int { return flaky() retries 2 backoff 1ms }`, `{}`, `3`, `flaky flaky flaky`, ""},
		"time-out": {`flow f() -> int { return hang() timeout 2s on error -> 0 }`, `{}`, `0`, `hang`, ""},
		"in time":  {`flow f() -> int { return pay(n: 1) timeout 1h }`, `{}`, `2`, `pay1`, ""},
		"failure":  {`flow f() -> int { a = broken(); return inc(n: a) }`, `{}`, ``, `broken`, "node a: broken failed: no disk"},
		"integers": {`flow f(n: int) -> int { return inc(n: n) }`, `{"n":9007199254740994}`, `9007199254740995`, `inc9007199254740994`, ""},
		"any JSON": {`flow f(v: json) -> json { return echo(value: v) }`, `{"v":` + exact + `}`, exact, `echo`, ""},
		"null":     {`flow f(v: json) -> json { return echo(value: v) }`, `{"v":null}`, `null`, `echo`, ""},
		"agent":    {`flow f() -> string { return clerk(script: "inc pay") }`, `{}`, `"1,2"`, `inc0 model0 model1 model2 pay1`, ""},
		"megabytes": {
			`flow f() -> []int { return each x in [1, 2, 3, 4, 5, 6] -> { a = large(size: 900000); b = echo(value: a); yield len(b) } }`,
			`{}`, `[900000,900000,900000,900000,900000,900000]`, strings.Repeat("echo ", 6) + strings.TrimSpace(strings.Repeat("large ", 6)), "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, c.source)
			runs := 1
			if backend.Open != nil {
				runs = 2 // the second gives the stored outcome
			}
			for range runs {
				got, err := f.run(c.input)
				if failure, _ := errors.AsType[*flow.Error](err); got != c.want || (err != nil || c.err != "") && (failure == nil || err.Error() != c.err) {
					t.Fatalf("got %s and the error %v, want %s and %q", got, err, c.want, c.err)
				}
				f.wantCalls(c.calls)
			}
		})
	}
}

func testAtOnce(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); b = pay(n: 2); c = pay(n: 3); return a + b + c }`)
	var all sync.WaitGroup
	all.Add(3)
	f.handlers["pay"] = func(context.Context, jsonv.Value) (any, error) {
		all.Done()
		all.Wait()
		return 1, nil
	}
	f.wantResult(`{}`, `3`)
}

func testKeys(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> []int { a = flaky() retries 2 backoff 1ms; all = each x in [a] -> { b = pay(n: x); yield b }; return all }`)
	f.wantResult(`{}`, `[4]`)
	if want := []string{"/a", "/a", "/a", "/all[0]/b"}; !slices.Equal(f.keys, want) {
		t.Errorf("after the run's id, the idempotency keys are %q, want %q", f.keys, want)
	}
}

func testApprover(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> json { a = refund(n: 0); b = refund(n: 7) on error -> -1; c = clerk(script: "refund"); return [a, b, c] }`)
	f.options = append(f.options, flow.WithApprover(func(_ context.Context, call runtime.Approval) (bool, error) {
		return string(call.Args) == `{"n":0}`, nil
	}))
	f.wantResult(`{}`, `[1,-1,"1"]`)
	f.wantCalls("model0 model1 refund0 refund0")
}

func testHooks(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); return a }`)
	var trace flow.Trace
	var events, completed atomic.Value
	events.Store("")
	f.options = append(f.options,
		flow.WithObserver(func(e flow.Event) { events.Store(fmt.Sprint(events.Load(), e.Type, " ")) }),
		flow.WithHooks(trace.Hooks(), flow.Hooks{Complete: func(_ context.Context, result jsonv.Value, _ error) { completed.Store(result) }}))
	f.wantResult(`{}`, `2`)
	const want = "workflow_start execution_plan node_start node_complete workflow_complete "
	if events.Load() != want || completed.Load() != jsonv.Value("2") || len(trace.Spans()) != 1 {
		t.Errorf("got the events [%s], the completion %v and the spans %v", events.Load(), completed.Load(), trace.Spans())
	}
}

func testHooksSeeAgents(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `
agent boss(script: string) { model "test/model"; tools helper }
agent helper(n: int) { model "test/model"; user "inc pay pay"; tools inc, pay }
flow f() -> string { return boss(script: "helper") }`)
	var trace flow.Trace
	double := flow.Hooks{Before: func(_ context.Context, call *flow.Call) error {
		if call.Tool.Name() == "pay" {
			call.Args = jsonv.Value(fmt.Sprintf(`{"n":%d}`, 2*call.Args.Field("n").Int()))
		}
		return nil
	}}
	small := func(_ context.Context, call runtime.Approval) (bool, error) {
		return string(call.Args) == `{"n":2}`, nil
	}
	f.options = append(f.options, flow.WithHooks(trace.Hooks(), double, flow.Approval(small, "p*")))
	f.wantResult(`{}`, `"1,3,pay did not run: approval was denied"`)
	f.wantCalls("inc0 model0 model0 model1 model1 model2 model3 pay2")
	spans := lists.Map(trace.Spans(), func(span flow.Span) string { return fmt.Sprint(span.Tool, " ", span.Outcome, " ", span.ByAgent) })
	want := []string{"inc succeeded true", "pay succeeded true", "pay denied true", "helper succeeded true", "boss succeeded false"}
	if !slices.Equal(spans, want) {
		t.Errorf("the hooks saw %q, want %q", spans, want)
	}
}

func testEffects(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); b = pay(n: a); c = inc(n: a); d = broken() after c; return b }`)
	paying := make(chan struct{})
	f.handlers["pay"] = func(ctx context.Context, args jsonv.Value) (any, error) {
		if args.Field("n") == "1" {
			return 2, nil
		}
		close(paying)
		<-ctx.Done()
		return nil, ctx.Err()
	}
	f.handlers["broken"] = func(context.Context, jsonv.Value) (any, error) {
		<-paying
		return nil, errors.New("no disk")
	}
	_, err := f.run(`{}`)
	const want = "node d: broken failed: no disk; pay (node b) may or may not have taken effect; pay (node a) took effect"
	if failure, _ := errors.AsType[*flow.Error](err); failure == nil || err.Error() != want || len(failure.Effects) != 2 {
		t.Fatalf("got the error %v, want %s", err, want)
	}
	if backend.Open == nil {
		return
	}
	run, err := f.manager().Inspect(f.ctx, f.id)
	f.check(err)
	states := map[string]string{}
	for _, step := range run.Steps {
		states[step.Key] = step.State
	}
	if run.Error != want || states["a"] != "succeeded" || states["b"] != "unknown" {
		t.Errorf("the run shows the error %q and the states %v", run.Error, states)
	}
}
