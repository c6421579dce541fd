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
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func runRules(t *testing.T, backend Backend) {
	tests := suite{
		"Verdicts": testVerdicts, "OneOfMany": testOneOfMany, "Turns": testTurns, "Question": testQuestion, "Hooks": testRuledHooks,
		"Observe": testObserve, "RunsApart": testRunsApart, "Unfetchable": testUnfetchable, "OwnCall": testOwnCall,
	}
	if backend.Open != nil {
		tests["PendingQuestion"], tests["DenialStands"], tests["Killed"] = testPendingQuestion, testDenialStands, testRulesOutliveKill
		tests["Replay"], tests["Settled"], tests["Changed"] = testReplayJudgesNothing, testSettledIsScreened, testRulesChanged
		tests["TurnWaits"], tests["TwoWorkers"] = testTurnWaitsForPerson, testTwoWorkers
		tests["NotStuck"] = testReplayIsNotStuck
	}
	tests.run(t, backend)
}

const (
	oncePay = `rule pay { limit 1 else "Once." }` + "\n"
	cards   = `
tool card(n: int) -> { owner: int, number: string } { readonly }
tool issue(n: int) -> { owner: int, number: string }
rule card { ensure out.owner == 1 else "Not yours." }
rule card | issue { hide out.number }
`
)

// withHandlers adds the handlers of cards, and has a payment of 9 end in doubt.
func (f *fixture) withHandlers() *fixture {
	f.handlers["card"] = func(_ context.Context, args jsonv.Value) (any, error) {
		return map[string]any{"owner": args.Field("n").Int(), "number": "4242"}, nil
	}
	f.handlers["pay"] = func(_ context.Context, args jsonv.Value) (any, error) {
		if args.Field("n") == "9" {
			return nil, runtime.ErrUnknownOutcome
		}
		return args.Field("n").Int() + 1, nil
	}
	return f
}

func testVerdicts(t *testing.T, backend Backend) {
	const barred = `"it is not offered again: the outcome of an earlier call is unknown, and it is not safe to repeat"`
	for name, c := range map[string]struct{ source, want, calls string }{
		"a refusal is not retried": {
			`rule pay { fetch m = inc(n: args.n); require m > 5 else "Only {{ m }}." }
			flow f() -> json { return pay(n: 1) retries 3 backoff 1ms on error -> err }`, `"Only 2."`, "inc1",
		},
		"each attempt counts": {
			`rule broken { limit 2 else "Twice." }; flow f() -> json { return broken() retries 5 backoff 1ms on error -> err }`, `"Twice."`, "broken broken",
		},
		"needs": {
			`rule pay { needs inc per n else "Look first." }
			flow f() -> json { a = inc(n: 1); b = pay(n: 1) after a; c = pay(n: 2) after a on error -> -1; return [b, c] }`, `[2,-1]`, "inc1 pay1",
		},
		"earlier results": {
			`rule pay { require any(calls(inc), .out == args.n) }
			flow f() -> json { a = inc(n: 1); b = pay(n: a); c = pay(n: 7) after a on error -> -1; return [b, c] }`, `[3,-1]`, "inc1 pay2",
		},
		"inner flow": {
			oncePay + `flow g() -> int { return pay(n: 2) }; flow f() -> json { a = pay(n: 1); return g() after a on error -> err }`, `"Once."`, "pay1",
		},
		"an inner flow is a call": {
			`flow g(n: int) -> int { return inc(n: n) }; rule g { limit 1 else "Once." }; rule pay { needs g }
			flow f() -> json { a = g(n: 1); b = g(n: a) on error -> -1; c = pay(n: a); return [a, b, c] }`, `[2,-1,3]`, "inc1 pay2",
		},
		"a failed flow meets no need": {
			`flow g() -> int { return broken() }; rule pay { needs g }
			flow f() -> json { a = g() on error -> 0; return pay(n: a) on error -> -1 }`, `-1`, "broken",
		},
		"node, then agent": {
			oncePay + `flow f() -> json { a = pay(n: 1); return clerk(script: "pay") after a }`, `"pay was refused: Once."`, "model0 model1 pay1",
		},
		"agent, then node": {
			oncePay + `flow f() -> json { a = clerk(script: "pay"); return pay(n: 1) after a on error -> err }`, `"Once."`, "model0 model1 pay0",
		},
		"an agent's flow": {
			oncePay + `flow g(n: int) -> int { return pay(n: n) }; agent boss(script: string) { model "test/model"; tools g }
			flow f() -> json { a = boss(script: "g"); return pay(n: 1) after a on error -> err }`, `"Once."`, "model0 model1 pay0",
		},
		"an agent is a call": {
			`rule clerk { require args.script != "pay" else "No." }; flow f() -> json { return clerk(script: "pay") on error -> err }`, `"No."`, "",
		},
		"ensure and hide": {
			cards + `flow f() -> json { a = card(n: 1); b = card(n: 2) on error -> null; c = echo(value: a); return [c, b] }`,
			`[{"owner":1},null]`, "card1 card2 echo",
		},
		"a flow's result": {
			`flow g() -> { a: int, b?: int } { return {a: 1, b: 2} }; rule g { hide out.b }; flow f() -> json { return g() }`, `{"a":1}`, "",
		},
		"keyed bar": {
			`extend pay { key n }
			flow f() -> json { a = pay(n: 9) on error -> 0; b = pay(n: 1) after a; return pay(n: 9) after b on error -> err }`, barred, "pay1 pay9",
		},
		"a flow that fails halfway": {
			`flow g(n: int) -> int { a = pay(n: n); return broken() after a }; rule g { until succeeded g per n else "Perhaps done." }
			flow f() -> json { return each x in [1, 2, 1] limit 1 -> g(n: x) on error -> -len(err) }`, `[-7,-7,-13]`, "broken broken pay1 pay2",
		},
		"a time-out bars": {
			`tool stall(); rule inc { limit 9 }; flow f() -> json { a = stall() timeout 2s on error -> ""; return stall() after a on error -> err }`,
			barred, "stall",
		},
		"what a reason reveals": {
			`rule pay { fetch m = inc(n: 1); require m > 5 else "Only {{ m }}." }; rule echo { until inc else "It was seen." }
			flow f() -> json { a = pay(n: 1) on error -> 0; return echo(value: a) on error -> err }`, `"It was seen."`, "inc1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, c.source).withHandlers()
			f.handlers["stall"] = func(ctx context.Context, _ jsonv.Value) (any, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			f.wantResult(`{}`, c.want)
			f.wantCalls(c.calls)
		})
	}
}

func testOwnCall(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow f(n: int) -> int { return pay(n: n) }; rule f { require args.n < 5 else "Too much." }`)
	_, err := f.run(`{"n":7}`)
	if failure, _ := errors.AsType[*flow.Error](err); failure == nil || failure.Outcome != runtime.Refused || err.Error() != "Too much." {
		t.Fatalf("got the error %v", err)
	}
	f.id += "b"
	f.wantResult(`{"n":1}`, `2`)
	f.wantCalls("pay1")
}

const manyAtOnce = oncePay + `flow f() -> json {
	own = each x in [1, 2, 3, 4, 5, 6, 7, 8] -> pay(n: 0) on error -> 0
	agents = each x in [1, 2, 3] -> clerk(script: "pay")
	return sum(own) + count(agents, # == "1")
}`

func testOneOfMany(t *testing.T, backend Backend) {
	f := newFixture(t, backend, manyAtOnce)
	f.wantResult(`{}`, `1`)
	f.wantCalls("model0 model0 model0 model1 model1 model1 pay0")
}

// testTwoWorkers has calls judged by different copies of the session, on an engine that spreads a run.
func testTwoWorkers(t *testing.T, backend Backend) {
	f := newFixture(t, backend, manyAtOnce)
	f.open()
	f.open()
	f.wantResult(`{}`, `1`)
	f.wantCalls("model0 model0 model0 model1 model1 model1 pay0")
}

// testTurns has every write look at a balance that has room for three. A flow that holds the turn lets its own through.
func testTurns(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `
flow g() -> int { return pay(n: 0) }
rule pay | g { fetch left = inc(n: 0); require left > 0 }
flow f() -> json {
	own = each x in [1, 2, 3] -> pay(n: 0) on error -> 0
	inner = each x in [1, 2] -> g() on error -> 0
	agents = each x in [1, 2] -> clerk(script: "pay")
	return sum(own) + sum(inner) + count(agents, # == "1")
}`)
	var paid atomic.Int32
	f.handlers["inc"] = func(context.Context, jsonv.Value) (any, error) { return 3 - paid.Load(), nil }
	f.handlers["pay"] = func(context.Context, jsonv.Value) (any, error) {
		time.Sleep(50 * time.Millisecond)
		paid.Add(1)
		return 1, nil
	}
	f.wantResult(`{}`, `3`)
}

const quoted = `rule refund { fetch price = inc(n: 0); confirm "Pay {{ price }}?" }` + "\n"

// withPrice has inc give what the test sets.
func (f *fixture) withPrice(first int32) *atomic.Int32 {
	var price atomic.Int32
	price.Store(first)
	f.handlers["inc"] = func(context.Context, jsonv.Value) (any, error) { return price.Load(), nil }
	return &price
}

func testQuestion(t *testing.T, backend Backend) {
	f := newFixture(t, backend, quoted+`flow f() -> int { return refund(n: 1) }`)
	price := f.withPrice(5)
	var mu sync.Mutex
	var asked, told []string
	f.options = append(f.options,
		flow.WithApprover(func(_ context.Context, call runtime.Approval) (bool, error) {
			mu.Lock()
			defer mu.Unlock()
			asked = append(asked, call.Question)
			price.Store(6)
			return true, nil
		}),
		flow.WithObserver(func(e flow.Event) {
			mu.Lock()
			defer mu.Unlock()
			if e.Type == flow.ApprovalRequired {
				told = append(told, e.Text)
			}
		}))
	f.wantResult(`{}`, `2`)
	f.wantCalls("inc0 inc0 inc0 refund1")
	if want := []string{"Pay 5?", "Pay 6?"}; !slices.Equal(asked, want) || !slices.Equal(told, want) {
		t.Errorf("the approver was asked %q and the events had %q, want %q", asked, told, want)
	}
}

func testPendingQuestion(t *testing.T, backend Backend) {
	for name, c := range map[string]struct{ work, want string }{"node": {`refund(n: 0)`, `1`}, "agent": {`clerk(script: "refund")`, `"1"`}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, quoted+`flow f() -> json { return `+c.work+` }`)
			price := f.withPrice(5)
			for _, want := range []string{"Pay 5?", "Pay 6?"} {
				wait := f.wantPause(durable.Approval)
				if wait.Confirm != want || !strings.HasSuffix(wait.String(), want) {
					t.Fatalf("it waits for %s, want the question %q", wait, want)
				}
				price.Store(6)
				f.decide(wait, approve)
			}
			f.wantResult(`{}`, c.want)
		})
	}
}

func testDenialStands(t *testing.T, backend Backend) {
	for name, c := range map[string]struct{ work, want string }{
		"node":  {`pay(n: 0) on error -> err`, `"approval was denied"`},
		"agent": {`clerk(script: "pay")`, `"pay did not run: approval was denied"`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, `rule pay { fetch price = inc(n: 0); confirm when price > 4 }; flow f() -> json { return `+c.work+` }`)
			price := f.withPrice(5)
			wait := f.wantPause(durable.Approval)
			price.Store(1)
			f.decide(wait, durable.Decision{Action: durable.Deny})
			f.wantResult(`{}`, c.want)
		})
	}
}

func testRuledHooks(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `rule pay { require args.n < 5 else "Too much." }
flow f() -> json { a = pay(n: 2); return pay(n: a - 2) on error -> string(a) + err }`)
	var trace flow.Trace
	f.options = append(f.options, flow.WithHooks(trace.Hooks(), flow.Hooks{Before: func(_ context.Context, call *flow.Call) error {
		call.Args = jsonv.Value(fmt.Sprintf(`{"n":%d}`, 2*call.Args.Field("n").Int()))
		return nil
	}}))
	f.wantResult(`{}`, `"5Too much."`)
	f.wantCalls("pay4")
	if spans := trace.Spans(); len(spans) != 2 || spans[0].Args != `{"n":4}` || spans[1].Outcome != runtime.Refused {
		t.Errorf("the hooks saw %v", spans)
	}
}

func testObserve(t *testing.T, backend Backend) {
	f := newFixture(t, backend, oncePay+`flow f() -> json { a = pay(n: 1); b = pay(n: a); return clerk(script: "pay") after b }`)
	f.options = append(f.options, flow.WithWalkOptions(runtime.ObserveRules(), runtime.WithObserver(func(e runtime.Event) {
		for _, refusal := range e.Waived {
			f.note(refusal.Reason, "")
		}
	})))
	f.wantResult(`{}`, `"1"`)
	f.wantCalls("Once. Once. model0 model1 pay0 pay1 pay2")
}

func testRunsApart(t *testing.T, backend Backend) {
	f := newFixture(t, backend, oncePay+`flow f() -> json { return pay(n: 1) on error -> err }`)
	f.wantResult(`{}`, `2`)
	f.id += "b"
	f.wantResult(`{}`, `2`)
	f.options = append(f.options, flow.WithWalkOptions(runtime.WithSession(runtime.NewSession())))
	if backend.Open == nil {
		f.wantResult(`{}`, `2`)
		f.wantResult(`{}`, `"Once."`)
	} else if err := f.startWorker(f); err == nil || !strings.Contains(err.Error(), "a session by itself") {
		t.Errorf("a durable engine with a session gave the error %v", err)
	}
}

// startWorker is for an engine that is not to start. It returns why it did not.
func (f *fixture) startWorker(handlers any) error {
	engine, err := f.backend.Open(f.ctx, f.location, durable.Config{Program: f.program, Handlers: handlers, Options: f.options})
	if err != nil {
		return err
	}
	return errors.Join(engine.Work(f.ctx), engine.Close())
}

func testUnfetchable(t *testing.T, backend Backend) {
	f := newFixture(t, backend, quoted+`flow f() -> int { return refund(n: 1) on error -> 0 }`)
	var err error
	if backend.Open == nil {
		_, err = flow.Run(f.ctx, f.program, "f", nil, nil)
	} else {
		err = f.startWorker(nil)
	}
	if err == nil || !strings.Contains(err.Error(), "a rule fetches inc") {
		t.Errorf("got the error %v", err)
	}
}

func testRulesOutliveKill(t *testing.T, backend Backend) {
	const source = `rule pay { limit 2 else "Twice." }; rule inc { limit 1 }
flow f() -> json { a = pay(n: 1); b = clerk(script: "pay inc") after a; return pay(n: 3) after b on error -> b + " " + err }`
	f := newFixture(t, backend, source)
	f.killDuring("inc", source)
	f.wantResult(`{}`, `"1,2 Twice."`)
	f.wantCalls("inc1 model2")
}

// testReplayJudgesNothing has an agent replayed once the world would give each of its calls the other verdict.
func testReplayJudgesNothing(t *testing.T, backend Backend) {
	f := newFixture(t, backend, cards+`
rule pay { fetch wanted = inc(n: 0); require args.n == wanted else "No." }
flow g(n: int) -> int { return flaky() }
tree desk { always pay, card, g; -> done; rule flaky { limit 1 else "Once." } }
agent teller(script: string) { model "test/model"; use desk; ask }
flow f() -> json { return teller(script: "pay card pay card g ask g") }`).withHandlers()
	wanted := f.withPrice(0)
	wait := f.wantPause(durable.Question)
	wanted.Store(2)
	f.decide(wait, durable.Decision{Action: durable.Answer, Text: "blue"})
	got, err := f.run(`{}`)
	const begins = `"1,{\"owner\":1},pay was refused: No.,card failed: Not yours.,`
	if !strings.HasPrefix(got, begins) || !strings.HasSuffix(got, `Once."`) {
		t.Errorf("got %s and the error %v", got, err)
	}
	f.wantCalls("card1 card3 flaky inc0 inc0 model0 model1 model2 model3 model4 model5 model6 model7 pay0")
}

// testReplayIsNotStuck replays an agent whose one way on has since been closed, by its own call.
func testReplayIsNotStuck(t *testing.T, backend Backend) {
	f := newFixture(t, backend, oncePay+`tree till { -> pay { -> done } }
agent cashier(script: string) { model "test/model"; use till; ask }
flow f() -> string { return cashier(script: "pay ask") }`)
	f.decide(f.wantPause(durable.Question), durable.Decision{Action: durable.Answer, Text: "blue"})
	f.wantResult(`{}`, `"1,blue"`)
}

// testSettledIsScreened has a person say what became of an interrupted call. The rules go by that.
func testSettledIsScreened(t *testing.T, backend Backend) {
	const source = cards + `rule pay { until succeeded issue else "Issued." }
flow f() -> json { a = issue(n: 1) on error -> null; b = pay(n: 1) after a on error -> -1; c = echo(value: a); return [c, b] }`
	for name, c := range map[string]struct {
		decision durable.Decision
		want     string
	}{
		"succeed": {durable.Decision{Action: durable.Succeed, Result: []byte(`{"owner":1,"number":"4242"}`)}, `[{"owner":1},-1]`},
		"fail":    {durable.Decision{Action: durable.Fail}, `[null,2]`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, source)
			f.killDuring("issue", source)
			f.decide(f.wantPause(durable.Interrupted), c.decision)
			f.wantResult(`{}`, c.want)
		})
	}
}

// testTurnWaitsForPerson has two flows, each of which holds the turn while a call in it waits for approval.
func testTurnWaitsForPerson(t *testing.T, backend Backend) {
	f := newFixture(t, backend, `flow g(n: int) -> int { return refund(n: n) }; rule g { fetch m = inc(n: 0); require m > 0 }
flow f() -> []int { return each x in [1, 2] -> g(n: x) }`)
	f.decide(f.wantPause(durable.Approval), approve)
	f.decide(f.wantPause(durable.Approval), approve)
	f.wantResult(`{}`, `[2,3]`)
}

func testRulesChanged(t *testing.T, backend Backend) {
	const source = `flow f() -> json { a = pay(n: 1); b = refund(n: a); return pay(n: b) on error -> err }` + "\n"
	for name, c := range map[string]struct{ before, after, want string }{
		"added":     {``, oncePay, ``},
		"removed":   {oncePay, ``, ``},
		"elsewhere": {``, `rule broken { limit 1 }`, `4`},
		"tightened": {`rule pay { limit 5 }`, oncePay, `"Once."`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, backend, source+c.before)
			f.decide(f.wantPause(durable.Approval), approve)
			f.compile(source + c.after)
			if c.want != "" {
				f.wantResult(`{}`, c.want)
				return
			}
			_, err := f.run(`{}`)
			f.wantError(err, flow.ErrChanged)
			f.wantCalls("pay1")
		})
	}
}
