package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// These tests run on synctest's clock, which also fails a test that leaves a goroutine behind.

const timed = `
tool wait(seconds: int) { readonly }
tool pay(seconds: int = 0)
tool flaky(seconds: int = 0) { idempotent }
tool decline(seconds: int = 0)
tool deaf(seconds: int)
tool crash()
tool refund(amount: int) { confirm when args.amount > 50 }
`

func sleep(ctx context.Context, args jsonv.Value) (any, error) {
	select {
	case <-time.After(time.Duration(args.Field("seconds").Int()) * time.Second):
		return "ok", nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func timedHandlers() *tools {
	var flakes atomic.Int32
	return &tools{handlers: map[string]handler{
		"wait": sleep,
		"pay":  sleep,
		"flaky": func(context.Context, jsonv.Value) (any, error) {
			if flakes.Add(1) < 3 {
				return nil, runtime.ErrUnknownOutcome
			}
			return "ok", nil
		},
		"decline": func(ctx context.Context, args jsonv.Value) (any, error) {
			_, _ = sleep(ctx, args)
			return nil, errors.New("no")
		},
		"deaf":  func(_ context.Context, args jsonv.Value) (any, error) { return sleep(context.Background(), args) },
		"crash": func(context.Context, jsonv.Value) (any, error) { panic("oops") },
	}}
}

func TestTiming(t *testing.T) {
	const helpers = `
		flow spend() { a = pay(); decline() after a }
		flow browse() { a = wait(seconds: 1); decline() after a }
		flow slow() { wait(seconds: 9) }
		extend slow { timeout 2s }
	`
	for name, c := range map[string]struct {
		body    string
		seconds float64
		calls   int
		err     string
	}{
		"at once": {`wait(seconds: 3); wait(seconds: 3); wait(seconds: 2)`, 3, 3, ""},
		"after":   {`b = wait(seconds: 3) after a; a = wait(seconds: 2)`, 5, 2, ""},
		"an arm waits only for its own": {
			`a = wait(seconds: 4); r = route { when len(b) > 0 -> wait(seconds: 3); else -> a }; b = wait(seconds: 1)`, 4, 3, "",
		},
		"each is bounded":           {`e = each s in [1, 1, 1, 1, 1] limit 2 -> wait(seconds: s)`, 3, 5, ""},
		"each keeps its slots full": {`e = each s in [4, 1, 1, 1, 1] limit 2 -> wait(seconds: s)`, 4, 5, ""},
		"failure cancels":           {`a = wait(seconds: 9); decline(seconds: 1); pay() after a`, 1, 2, "decline failed: no"},
		"failure stops each":        {`e = each s in [1, 9, 9, 9] limit 2 -> decline(seconds: s)`, 1, 2, "node e[0]/decline: decline failed: no; decline (node e[1]/decline) may or may not have taken effect"},
		"on error cancels only inside": {
			`a = wait(seconds: 3); r = route { else -> { wait(seconds: 9); decline(seconds: 1) } } on error -> nil`, 3, 3, "",
		},
		"backoff doubles":             {`flaky() retries 5 backoff 1s`, 3, 3, ""},
		"retries run out":             {`decline() retries 2 backoff 1s`, 3, 3, "decline failed: no"},
		"time-out of a read":          {`wait(seconds: 9) timeout 2s retries 1 backoff 1s`, 5, 2, "wait may or may not have taken effect: it timed out after 2s"},
		"time-out of a write":         {`pay(seconds: 9) timeout 2s retries 3`, 2, 1, "pay may or may not have taken effect: it timed out after 2s"},
		"time-out that is not met":    {`wait(seconds: 1) timeout 1h`, 1, 1, ""},
		"time-out that is not heeded": {`deaf(seconds: 9) timeout 2s on error -> "late"`, 2, 1, ""},
		"time-out of an each":         {`e = each s in [1, 1, 1] limit 1 -> { deaf(seconds: s) } timeout 1500ms`, 1.5, 2, "node e: it timed out after 1.5s; deaf (node e[1]/deaf) may or may not have taken effect; deaf (node e[0]/deaf) took effect"},
		"a flow's own time-out":       {`slow()`, 2, 1, "slow may or may not have taken effect: it timed out after 2s"},
		"panic":                       {`crash() retries 3`, 0, 1, "crash may or may not have taken effect: it stopped with an internal error (a panic)"},
		"a flow that has paid":        {`spend() retries 3`, 0, 2, "node spend/decline: decline failed: no; pay (node spend/a) took effect"},
		"a flow that has only read":   {`browse() retries 1 backoff 1s`, 3, 4, "node browse/decline: decline failed: no"},
		"no approver":                 {`refund(amount: 60) retries 3`, 0, 0, "refund was refused: it needs approval, and there is no one to ask"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ts, start := timedHandlers(), time.Now()
				_, err := run(t, timed+helpers+"flow f() { "+c.body+" }", "", ts)
				if took := time.Since(start).Seconds(); took != c.seconds || ts.count() != c.calls {
					t.Errorf("took %vs for [%s], want %vs for %d calls", took, ts.log(), c.seconds, c.calls)
				}
				if got := strings.TrimPrefix(fmt.Sprint(err), "<nil>"); got != c.err {
					t.Errorf("got the error %q, want %q", got, c.err)
				}
				if strings.Contains(c.body, "deaf") {
					time.Sleep(time.Minute)
				}
			})
		})
	}
}

func TestEveryCallOfAFanOutRunsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := run(t, timed+`flow f(l: []int) { e = each s in l limit 5000 -> wait(seconds: s) }`, `{"l":[1`+strings.Repeat(",1", 4999)+`]}`, timedHandlers())
		if took := time.Since(start); err != nil || took != time.Second {
			t.Errorf("took %v: %v", took, err)
		}
	})
}

func TestCancellingIsNotAFailureOfANode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ts := timedHandlers()
		program := compile(t, timed+`flow f() { wait(seconds: 9) on error -> pay(); flaky() retries 9 backoff 1h }`)
		if _, err := flow.Run(ctx, program, "f", nil, ts); !errors.Is(err, context.DeadlineExceeded) || ts.count() != 2 {
			t.Errorf("got %v after [%s]", err, ts.log())
		}
		if _, err := flow.Run(ctx, program, "f", nil, ts); !errors.Is(err, context.DeadlineExceeded) || ts.count() != 2 {
			t.Errorf("a run that was cancelled before it began gave %v after [%s]", err, ts.log())
		}
	})
}

func TestIdempotencyKeys(t *testing.T) {
	ts := timedHandlers()
	_, err := run(t, timed+`
		flow g() { pay(); pay() }
		flow f() {
			a @name("shown") = flaky() retries 2 backoff 1ms
			e = each s in [0, 0] -> g()
			d = decline() on error -> pay()
		}`, "", ts, flow.WithID("run"))
	want := "run/a run/a run/a run/d run/d:error/pay run/e[0]/g/pay run/e[0]/g/pay~2 run/e[1]/g/pay run/e[1]/g/pay~2"
	if got := strings.Join(slices.Sorted(slices.Values(ts.ids)), " "); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestApproval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var asked []string
		approve := func(_ context.Context, call runtime.Approval) (bool, error) {
			time.Sleep(time.Hour) // which is not counted against the time-out
			mu.Lock()
			defer mu.Unlock()
			asked = append(asked, string(call.Args))
			return string(call.Args) == `{"amount":60}`, nil
		}
		ts := timedHandlers()
		got, err := run(t, timed+`flow f() -> json { return each n in [5, 60, 70] -> refund(amount: n) timeout 1s retries 2 on error -> err }`,
			"", ts, flow.WithApprover(approve))
		if want := `["{\"amount\":5}","{\"amount\":60}","approval was denied"]`; got != want || len(asked) != 2 || ts.count() != 2 {
			t.Errorf("got %s, %v after [%s], and asked %v", got, err, ts.log(), asked)
		}
	})
}

func TestHooks(t *testing.T) {
	setTo := func(args jsonv.Value) flow.Hooks {
		return flow.Hooks{Before: func(_ context.Context, call *flow.Call) error { call.Args = args; return nil }}
	}
	deny := func(context.Context, runtime.Approval) (bool, error) { return false, nil }
	for name, c := range map[string]struct {
		hooks       flow.Hooks
		calls, ends string
	}{
		"edit":               {setTo(`{"amount": 7}`), `refund{"amount":7}`, "succeeded"},
		"edit is checked":    {setTo(`{"amount":"lots"}`), "", "refused"},
		"edit needs consent": {setTo(`{"amount":700}`), "", "refused"},
		"approval":           {flow.Approval(deny, "ref*"), "", "denied"},
		"other tools":        {flow.Approval(deny, "pay"), `refund{"amount":1}`, "succeeded"},
		"bad pattern":        {flow.Approval(deny, "["), "", "denied"},
	} {
		t.Run(name, func(t *testing.T) {
			var trace flow.Trace
			var completed []error
			complete := flow.Hooks{Complete: func(_ context.Context, _ jsonv.Value, err error) { completed = append(completed, err) }}
			ts := timedHandlers()
			_, err := run(t, timed+`flow f() { refund(amount: 1) }`, "", ts, flow.WithHooks(trace.Hooks(), c.hooks, complete))
			spans := trace.Spans()
			if ts.log() != c.calls || len(spans) != 1 || spans[0].Outcome.String() != c.ends || len(completed) != 1 || !errors.Is(completed[0], err) {
				t.Errorf("got [%s], the spans %v and the ends %v", ts.log(), spans, completed)
			}
		})
	}
	crash := flow.Hooks{Before: func(context.Context, *flow.Call) error { panic("oops") }}
	if _, err := run(t, timed+`flow f() { pay(); pay() }`, "", timedHandlers(), flow.WithHooks(crash)); !errors.As(err, new(*runtime.PanicError)) {
		t.Errorf("a hook that panics gave %v", err)
	}
}

func TestFlowAsAStep(t *testing.T) {
	program := compile(t, timed+`
		flow spend() { a = pay(); decline() after a }
		flow look() -> []string { return each s in [0] -> wait(seconds: s) }
		tree desk { always spend, look }
	`)
	walk, err := program.Start("desk", nil, flow.NewExecutor(program, timedHandlers()))
	if err != nil {
		t.Fatal(err)
	}
	if result, err := walk.Call(t.Context(), "look", nil); err != nil || result.Text != `["ok"]` {
		t.Errorf("look gave %v, %v", result, err)
	}
	for _, want := range []runtime.Outcome{runtime.Unknown, runtime.Refused} {
		_, err := walk.Call(t.Context(), "spend", json.RawMessage(`{}`))
		if call, ok := errors.AsType[*runtime.CallError](err); !ok || call.Outcome != want {
			t.Errorf("a flow that fails after it has paid gave %v, want %v", err, want)
		}
	}
}
