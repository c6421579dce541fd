package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const payments = `
tool pay()
tool note()
flow checkout() { return pay() }
flow forgiving() { return pay() on error -> "never mind" }
flow twice() { return pay() on error -> pay() }
flow outer() { return forgiving() }
flow through_agent() { return payer() }
flow impatient() { return pay() timeout 10ms on error -> pay() }
flow slow() { return pay() }
extend slow { timeout 10ms }
agent payer() { model "a/b"; tools pay }
agent boss() { model "a/b"; tools payer }
agent shopper() { model "a/b"; tools forgiving }
tree t { always *, checkout, forgiving, twice, outer, through_agent, impatient, slow, payer, boss, shopper; -> done }
`

// scripts has what the model does for each tool that runs an agent.
var scripts = map[string][]agenttest.Move{
	"payer":         {agenttest.Call("pay", `{}`), agenttest.Say("done")},
	"through_agent": {agenttest.Call("pay", `{}`), agenttest.Say("done")},
	"boss":          {agenttest.Call("payer", `{}`), agenttest.Call("pay", `{}`), agenttest.Say("done"), agenttest.Say("done")},
	"shopper":       {agenttest.Call("forgiving", `{}`), agenttest.Say("done")},
}

// callSaved makes one call in a saved walk, as a store would, and returns the walk as it is then saved.
func callSaved(t *testing.T, program *runtime.Program, saved []byte, ts *tools, name string) []byte {
	t.Helper()
	model := flow.WithAgents(agent.WithModel(agenttest.Script(scripts[name]...)))
	runner := runtime.WithRunner(flow.NewExecutor(program, nil, flow.WithRunner(ts), model))
	walk, err := program.Start("t", nil, nil, runner)
	if saved != nil {
		walk, err = program.Resume(saved, nil, runner)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, _ = walk.Call(t.Context(), name, nil) // the test counts the payments
	saved, err = walk.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestUnknownOutcomeBarsTheToolEverywhere(t *testing.T) {
	program := compile(t, payments)
	ways := []string{"pay", "checkout", "forgiving", "twice", "outer", "through_agent", "payer", "boss", "shopper"}
	for _, first := range ways {
		for _, then := range ways {
			ts := &tools{handlers: map[string]handler{"pay": func(context.Context, jsonv.Value) (any, error) { return nil, runtime.ErrUnknownOutcome }}}
			callSaved(t, program, callSaved(t, program, nil, ts, first), ts, then)
			if ts.count() != 1 {
				t.Errorf("%s and then %s paid %d times", first, then, ts.count())
			}
		}
	}
}

func TestKnownFailureBarsNothing(t *testing.T) {
	program := compile(t, payments)
	for _, first := range []string{"checkout", "forgiving", "payer", "shopper"} {
		ts := &tools{handlers: map[string]handler{"pay": func(context.Context, jsonv.Value) (any, error) { return nil, errors.New("declined") }}}
		callSaved(t, program, callSaved(t, program, nil, ts, first), ts, "pay")
		if ts.count() != 2 {
			t.Errorf("%s and then pay tried %d payments", first, ts.count())
		}
	}
}

// The handler pays no heed to its context, so nothing has ended when the time-out comes.
func TestCallThatWasGivenUpIsBarred(t *testing.T) {
	program := compile(t, strings.ReplaceAll(payments, "10ms", "200ms"))
	for _, first := range []string{"impatient", "slow"} {
		release := make(chan struct{})
		ts := &tools{handlers: map[string]handler{"pay": func(context.Context, jsonv.Value) (any, error) {
			select {
			case <-release:
			case <-time.After(5 * time.Second):
			}
			return "paid", nil
		}}}
		callSaved(t, program, callSaved(t, program, nil, ts, first), ts, "pay")
		close(release)
		if ts.count() != 1 {
			t.Errorf("%s and then pay paid %d times", first, ts.count())
		}
	}
}

func TestInterruptedFlowBarsAllThatItMayCall(t *testing.T) {
	program := compile(t, payments)
	for _, name := range []string{"outer", "boss"} {
		walk, _ := program.Start("t", nil, nil)
		if _, err := walk.Admit(t.Context(), runtime.Request{Name: name}); err != nil {
			t.Fatal(err)
		}
		saved, _ := walk.MarshalJSON()
		walk, err := program.Resume(saved, &tools{})
		if err != nil {
			t.Fatal(err)
		}
		if got := walk.Unsettled(); !slices.Equal(got, []string{name, "pay"}) {
			t.Errorf("after a crash in %s, the walk bars %v", name, got)
		}
		walk.Settle("pay")
		if _, err := walk.Call(t.Context(), "pay", nil); err != nil {
			t.Error(err)
		}
	}
}

func TestAgentIsNotOfferedABarredTool(t *testing.T) {
	program := compile(t, payments)
	script := agenttest.Script(agenttest.Say("done"))
	ts := &tools{handlers: map[string]handler{"pay": func(context.Context, jsonv.Value) (any, error) { return nil, runtime.ErrUnknownOutcome }}}
	walk, _ := program.Start("t", nil, flow.NewExecutor(program, nil, flow.WithRunner(ts), flow.WithAgents(agent.WithModel(script))))
	_, _ = walk.Call(t.Context(), "pay", nil)
	if _, err := walk.Call(t.Context(), "payer", nil); err != nil || !strings.Contains(script.Heard().Text, "No tool is offered") {
		t.Errorf("the agent gave %v, and heard: %s", err, script.Heard().Text)
	}
}

func TestRouteReadsTheClockOnce(t *testing.T) {
	seconds := int64(0)
	ticking := flow.WithClock(func() time.Time {
		seconds++
		return time.Unix(seconds, 0)
	})
	const source = `flow f() -> string { return route { when now().Unix() != now().Unix() -> "twice"; else -> "once" } }`
	if got, err := run(t, source, `{}`, &tools{}, ticking); got != `"once"` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestManyEffectsAreCounted(t *testing.T) {
	ts := &tools{handlers: map[string]handler{"check": func(context.Context, jsonv.Value) (any, error) { return nil, errors.New("no") }}}
	items, _ := json.Marshal(make([]int, flow.MaxEffects+5))
	_, err := run(t, `tool pay(); tool check() { readonly }
flow f(items: []int) { all = each n in items -> pay(); return check() after all }`, fmt.Sprintf(`{"items":%s}`, items), ts)
	failure, _ := errors.AsType[*flow.Error](err)
	if failure == nil || len(failure.Effects) != flow.MaxEffects || failure.MoreEffects != 5 || !strings.HasSuffix(err.Error(), "985 more calls took effect, or may have") {
		t.Errorf("got %v", err)
	}
}
