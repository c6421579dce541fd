package enginetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var approve = durable.Decision{Action: durable.Approve}

var durableTests = suite{
	"Approval": testApproval, "DecidedWhileRunning": testDecidedWhileRunning, "OneDecision": testOneDecision,
	"AgentWaits": testAgentWaits, "TimeOutSleeps": testTimeOutSleeps, "Mismatch": testMismatch, "Changed": testChanged,
	"TwoAtOnce": testTwoAtOnce, "Stop": testStop, "ListAndDelete": testListAndDelete, "TooLarge": testTooLarge,
	"Interrupted": testInterrupted, "TakeOver": testTakeOver, "FlowNeedsApproval": testFlowNeedsApproval,
	"ReplayAsksNoHook": testReplayAsksNoHook, "ReplayKeepsBars": testReplayKeepsBars, "WithinRules": testWithinRules,
}

func testApproval(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); b = refund(n: a); return refund(n: b) on error -> -1 }`)
	first, manager := f.wantPause(durable.Approval), f.manager()
	if again := f.wantPause(durable.Approval); again.ID != first.ID || first.Tool != "refund" || string(first.Args) != `{"n":2}` {
		t.Fatalf("it waits for %+v, and then for %+v", first, again)
	}
	if err := manager.Decide(f.ctx, f.id, first.ID, durable.Decision{Action: durable.Repeat}); err == nil {
		t.Fatal("an approval was settled by repeating")
	}
	f.decide(first, approve)
	second := f.wantPause(durable.Approval)
	f.wantError(manager.Decide(f.ctx, f.id, first.ID, approve), durable.ErrNotWaiting)
	f.decide(second, durable.Decision{Action: durable.Deny})
	f.wantResult(`{}`, `-1`)
	f.wantCalls("pay1 refund2")
}

func testFlowNeedsApproval(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { return pay(n: 1) }; extend f { confirm }`)
	wait := f.wantPause(durable.Approval)
	f.wantCalls("")
	f.decide(wait, approve)
	f.wantResult(`{}`, `2`)
}

func testDecidedWhileRunning(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); b = refund(n: 2); return a + b }`)
	refunded, manager := make(chan struct{}), f.manager()
	f.handlers["refund"] = func(context.Context, jsonv.Value) (any, error) {
		close(refunded)
		return 1, nil
	}
	f.handlers["pay"] = func(ctx context.Context, _ jsonv.Value) (any, error) {
		for {
			run, err := manager.Inspect(ctx, f.id)
			if err == nil && len(run.Waiting) > 0 && run.Status == durable.Running {
				err = manager.Decide(ctx, f.id, run.Waiting[0].ID, approve)
				if err == nil {
					<-refunded
				}
				return 1, err
			} else if err != nil {
				return nil, err
			}
		}
	}
	f.wantResult(`{}`, `2`)
}

func testOneDecision(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { return refund(n: 1) on error -> -1 }`)
	wait, accepted := f.wantPause(durable.Approval), make(chan string, 4)
	var group sync.WaitGroup
	for range 2 {
		for action, result := range map[durable.Action]string{durable.Approve: "2", durable.Deny: "-1"} {
			manager := f.manager()
			group.Go(func() {
				if manager.Decide(f.ctx, f.id, wait.ID, durable.Decision{Action: action}) == nil {
					accepted <- result
				}
			})
		}
	}
	group.Wait()
	if len(accepted) != 1 {
		t.Fatalf("%d decisions were accepted", len(accepted))
	}
	f.wantResult(`{}`, <-accepted)
}

func testAgentWaits(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> string { return clerk(script: "pay refund ask refund") }`)
	f.decide(f.wantPause(durable.Approval), approve)
	f.decide(f.wantPause(durable.Question), durable.Decision{Action: durable.Answer, Text: "blue"})
	f.decide(f.wantPause(durable.Approval), durable.Decision{Action: durable.Deny})
	if got, err := f.run(`{}`); !strings.HasPrefix(got, `"1,2,blue,refund did not run`) {
		t.Fatalf("got %s and the error %v", got, err)
	}
	f.wantCalls("model0 model1 model2 model3 model4 pay0 refund1")
}

func testReplayAsksNoHook(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> string { return clerk(script: "pay pay ask") }`)
	firstOnly := func(_ context.Context, call runtime.Approval) (bool, error) {
		f.note("asked", "")
		return string(call.Args) == `{"n":0}`, nil
	}
	after := func(_ context.Context, call flow.Call, _ flow.Result) {
		if call.ByAgent {
			f.note("after", "")
		}
	}
	f.options = append(f.options, flow.WithHooks(flow.Approval(firstOnly, "pay"), flow.Hooks{After: after}))
	f.decide(f.wantPause(durable.Question), durable.Decision{Action: durable.Answer, Text: "blue"})
	f.wantResult(`{}`, `"1,pay did not run: approval was denied,blue"`)
	f.wantCalls("after after asked asked model0 model1 model2 model3 pay0")
}

// The flow that the agent calls succeeds, though it does not know what became of its payment.
func testReplayKeepsBars(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `
flow try(n: int) -> int { return pay(n: n) on error -> -1 }
agent buyer(script: string) { model "test/model"; tools try, pay; ask }
flow f() -> string { return buyer(script: "try ask pay") }`)
	f.handlers["pay"] = func(context.Context, jsonv.Value) (any, error) { return nil, runtime.ErrUnknownOutcome }
	f.decide(f.wantPause(durable.Question), durable.Decision{Action: durable.Answer, Text: "blue"})
	if got, err := f.run(`{}`); !strings.HasPrefix(got, `"-1,blue,pay was refused`) {
		t.Fatalf("got %s and the error %v", got, err)
	}
	f.wantCalls("model0 model1 model2 model3 pay0")
}

func testTimeOutSleeps(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow g() -> int { a = refund(n: 1); return hang() after a }; flow f() -> int { return g() timeout 4s on error -> -1 }`)
	f.decide(f.wantPause(durable.Approval), approve)
	f.wantResult(`{}`, `-1`)
	f.wantCalls("hang refund1")
}

func testMismatch(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f(n: int, m: int = 5) -> int { return pay(n: n) }; flow g() {}`)
	f.wantResult(`{"n":9007199254740992}`, `9007199254740993`)
	f.wantResult(`{"m": 5, "n": 9007199254740992}`, `9007199254740993`)
	engine, _ := f.open()
	_, err := engine.Run(f.ctx, f.id, "f", json.RawMessage(`{"n":9007199254740993}`))
	f.wantError(err, durable.ErrMismatch)
	_, err = engine.Run(f.ctx, f.id, "g", nil)
	f.wantError(err, durable.ErrMismatch)
	_, err = engine.Resume(f.ctx, strings.ToUpper(f.id))
	f.wantError(err, durable.ErrNotFound)
	for _, bad := range []string{"", "a\x00b", "\xff", strings.Repeat("x", 201)} {
		if _, err := engine.Run(f.ctx, bad, "g", nil); err == nil || !strings.Contains(err.Error(), "the id of a run") {
			t.Errorf("the id %q gave the error %v", bad, err)
		}
	}
	f.wantCalls("pay9007199254740992")
}

func testChanged(t *testing.T, backend Backend) {
	const source = `flow f() -> int { return refund(n: %d) }`
	f := newFixture(t, backend, fmt.Sprintf(source, 1))
	f.decide(f.wantPause(durable.Approval), approve)
	f.compile(fmt.Sprintf(source, 1000))
	_, err := f.run(`{}`)
	f.wantError(err, flow.ErrChanged)
	f.compile("/// Other words.\n" + fmt.Sprintf(source, 1))
	f.wantResult(`{}`, `2`)
	f.compile(fmt.Sprintf(source, 1000))
	f.wantResult(`{}`, `2`)
	f.wantCalls("refund1")
}

func testTwoAtOnce(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> []int { return each x in [1, 2, 3] limit 1 -> pay(n: x) }`)
	var group sync.WaitGroup
	for _, engine := range []durable.Engine{first(f.open()), first(f.open()), first(f.open())} {
		group.Go(func() {
			if got, err := engine.Run(f.ctx, f.id, "f", nil); string(got) != `[2,3,4]` {
				t.Errorf("got %s and the error %v", got, err)
			}
		})
	}
	group.Wait()
	f.wantCalls("pay1 pay2 pay3")
}

func first[A, B any](a A, _ B) A { return a }

// testStop ends a process in good order during a call, which must get to finish.
func testStop(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); return inc(n: a) }`)
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	f.handlers["pay"] = func(call context.Context, _ jsonv.Value) (any, error) {
		cancel()
		select {
		case <-call.Done():
			return nil, call.Err()
		case <-time.After(300 * time.Millisecond):
			return 5, nil
		}
	}
	engine, stop := f.open()
	_, err := engine.Run(ctx, f.id, "f", nil)
	f.wantError(err, context.Canceled)
	stop()
	f.wantResult(`{}`, `6`)
	f.wantCalls("inc5 pay1")
}

func testListAndDelete(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { a = pay(n: 1); return refund(n: a) }; flow g() {}; flow h() { broken() }`)
	f.wantPause(durable.Approval)
	engine, _ := f.open()
	_, err := engine.Run(f.ctx, f.id+"/0", "g", nil)
	f.check(err)
	_, err = engine.Run(f.ctx, f.id+" é%_'", "h", nil)
	if !errors.As(err, new(*flow.Error)) {
		t.Fatal(err)
	}
	manager := f.manager()
	listed := func(want ...string) func() bool {
		return func() bool {
			runs, err := manager.List(f.ctx)
			f.check(err)
			var got []string
			for _, run := range runs {
				if run.Package == f.id {
					got = append(got, fmt.Sprint(strings.TrimPrefix(run.ID, f.id), ":", run.Flow, ":", run.Status))
				}
			}
			return slices.Equal(got, want)
		}
	}
	f.eventually("three runs are listed", listed(":f:waiting", "/0:g:succeeded", " é%_':h:failed"))
	run, err := manager.Inspect(f.ctx, f.id)
	f.check(err)
	if s := run.Steps; len(s) != 2 || s[0].State != "succeeded" || string(s[0].Result) != "2" || s[1].State != "waiting" || len(run.Waiting) != 1 {
		t.Fatalf("got %+v", run)
	}
	f.check(manager.Delete(f.ctx, f.id))
	f.wantError(manager.Delete(f.ctx, f.id), durable.ErrNotFound)
	f.eventually("two runs are listed", listed("/0:g:succeeded", " é%_':h:failed"))
	f.wantPause(durable.Approval)
	f.wantCalls("broken pay1 pay1")
}

func testTooLarge(t *testing.T, backend Backend) {
	if backend.MaxValueSize > 1<<20 && testing.Short() {
		t.Skip("the limit is large")
	}
	f := newFixture(t, backend, `flow f(size: int) -> int { a = large(size: size) retries 1; return len(a) }`)
	if _, err := f.run(fmt.Sprintf(`{"size":%d}`, backend.MaxValueSize)); err == nil || !strings.Contains(err.Error(), "stores values of up to") {
		t.Fatalf("got the error %v", err)
	}
	f.wantCalls("large")
}

// testInterrupted kills a process during a call that is not safe to repeat, and settles the call in each way.
func testInterrupted(t *testing.T, backend Backend) {
	const direct, agent = `flow f() -> json { return pay(n: 0) on error -> err }`, `flow f() -> json { return clerk(script: "pay") }`
	succeed := durable.Decision{Action: durable.Succeed, Result: json.RawMessage(`41`)}
	fail := durable.Decision{Action: durable.Fail, Text: "declined"}
	for name, c := range map[string]struct {
		source      string
		decision    durable.Decision
		want, calls string
	}{
		"repeat":          {direct, durable.Decision{Action: durable.Repeat}, `1`, "pay0"},
		"succeed":         {direct, succeed, `41`, ""},
		"fail":            {direct, fail, `"declined"`, ""},
		"agent's repeat":  {agent, durable.Decision{Action: durable.Repeat}, `"1"`, "model1 pay0"},
		"agent's succeed": {agent, succeed, `"41"`, "model1"},
		"agent's fail":    {agent, fail, `"pay failed: declined"`, "model1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, c.source)
			f.killDuring("pay", c.source)
			wait := f.wantPause(durable.Interrupted)
			if wait.Tool != "pay" || string(wait.Args) != `{"n":0}` || !strings.HasPrefix(wait.Call, f.id+"/") {
				t.Fatalf("it waits for %+v", wait)
			}
			if c.decision.Action == durable.Succeed {
				f.decide(wait, durable.Decision{Action: durable.Succeed, Result: json.RawMessage(`[]`)})
				wait = f.wantPause(durable.Interrupted)
			}
			f.decide(wait, c.decision)
			f.wantResult(`{}`, c.want)
			f.wantCalls(c.calls)
			if c.decision.Action == durable.Repeat && !slices.Contains(f.keys, strings.TrimPrefix(wait.Call, f.id)) {
				t.Errorf("the call %s was repeated with one of the keys %q", wait.Call, f.keys)
			}
		})
	}
}

// testTakeOver has a worker finish, unasked, the run of one that was killed, and then act on a decision.
func testTakeOver(t *testing.T, backend Backend) {
	const source = `flow f() -> int { a = pay(n: 1); b = inc(n: a); return refund(n: b) }`
	f := newFixture(t, backend, source)
	f.killDuring("inc", source)
	worker, _ := f.openWith(durable.Config{Program: f.program, Handlers: f, Lease: 4 * backend.Lease}, true)
	var run *durable.Run
	reaches := func(status durable.Status) func() bool {
		return func() bool {
			var err error
			run, err = worker.Inspect(f.ctx, f.id)
			f.check(err)
			return run.Status == status
		}
	}
	f.eventually("it waits", reaches(durable.Waiting))
	f.decide(run.Waiting[0], approve)
	f.eventually("it has succeeded", reaches(durable.Succeeded))
	f.wantCalls("inc2 refund3")
}

// testWithinRules starts a run from a handler of another package's walk, whose rules no worker could know of.
func testWithinRules(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f() -> int { return pay(n: 1) }`)
	engine, _ := f.open()
	f.compile(`tree desk { always *; -> done; rule pay { require args.n > 1 } }`)
	f.handlers["inc"] = func(ctx context.Context, _ jsonv.Value) (any, error) { return engine.Run(ctx, f.id, "f", nil) }
	f.handlers["flaky"] = func(ctx context.Context, _ jsonv.Value) (any, error) { return engine.Resume(ctx, f.id) }
	walk, err := f.program.Start("desk", nil, f)
	f.check(err)
	_, err = walk.Call(f.ctx, "inc", []byte(`{"n":0}`))
	f.wantError(err, durable.ErrUnderRules)
	_, err = walk.Call(f.ctx, "flaky", nil)
	f.wantError(err, durable.ErrUnderRules)
	_, err = engine.Inspect(f.ctx, f.id)
	f.wantError(err, durable.ErrNotFound)
	f.wantCalls("flaky inc0")
}
