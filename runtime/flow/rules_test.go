package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// The suite in package enginetest has what all engines do under rules. These are for runs in memory.

func TestRulesOfATreeBindEveryWayIn(t *testing.T) {
	program := compile(t, strings.Replace(payments, "-> done }", `-> done; rule pay { limit 1 else "Once." } }`, 1))
	ways := []string{"pay", "checkout", "forgiving", "outer", "through_agent", "shopper"}
	for _, first := range ways {
		for _, then := range ways {
			ts := &tools{}
			callSaved(t, program, callSaved(t, program, nil, ts, first), ts, then)
			if ts.count() != 1 {
				t.Errorf("%s and then %s paid %d times", first, then, ts.count())
			}
		}
	}
}

func TestFlowWithinATreeOfAnotherProgram(t *testing.T) {
	const pay = "tool pay(customer: string)\n"
	inner := compile(t, pay+`flow f(customer: string) { return pay(customer: customer) }`)
	outer := compile(t, pay+`tool work(customer: string)
tree desk(mine: string) { always *; -> done; rule pay { require args.customer == mine else "Not yours." } }`)
	ts := &tools{handlers: map[string]handler{}}
	ts.handlers["work"] = func(ctx context.Context, args jsonv.Value) (any, error) {
		return flow.Run(ctx, inner, "f", map[string]any{"customer": args.Field("customer").Text()}, ts)
	}
	walk, err := outer.Start("desk", map[string]any{"mine": "c1"}, ts)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := walk.Call(t.Context(), "work", []byte(`{"customer":"c1"}`)); err != nil {
		t.Error(err)
	}
	_, err = walk.Call(t.Context(), "work", []byte(`{"customer":"c2"}`))
	if refusal, ok := errors.AsType[*runtime.RuleError](err); !ok || refusal.Reason != "Not yours." {
		t.Errorf("got the error %v", err)
	}
}

func TestFlowThatAWalkCallsCountsOnce(t *testing.T) {
	program := compile(t, `tool pay(); flow f() { return pay() }; rule f { limit 2; confirm }; tree t { always f; -> done }`)
	asked := 0
	approve := func(context.Context, runtime.Approval) (bool, error) {
		asked++
		return true, nil
	}
	ts := &tools{}
	walk, err := program.Start("t", nil, flow.NewExecutor(program, ts, flow.WithApprover(approve)), runtime.WithApprover(approve))
	for i := 0; i < 3 && err == nil; i++ {
		_, err = walk.Call(t.Context(), "f", nil)
	}
	if !errors.As(err, new(*runtime.RuleError)) || asked != 2 || ts.count() != 2 {
		t.Errorf("got the error %v after %d questions and %d payments", err, asked, ts.count())
	}
}

func TestExecutorWithNoWalkJudgesTheFlow(t *testing.T) {
	program := compile(t, `tool pay(); flow f(n: int) { return pay() }; rule f { require args.n < 5 }`)
	f, _ := program.Tool("f")
	if _, err := flow.NewExecutor(program, &tools{}).RunTool(t.Context(), f, []byte(`{"n":7}`)); !errors.As(err, new(*runtime.RuleError)) {
		t.Errorf("got the error %v", err)
	}
}

func TestSessionBarsBetweenNodesAndRuns(t *testing.T) {
	program, session := compile(t, payments), runtime.NewSession()
	ts := &tools{handlers: map[string]handler{"pay": func(context.Context, jsonv.Value) (any, error) { return nil, runtime.ErrUnknownOutcome }}}
	pays := func(name string) int {
		model := flow.WithAgents(agent.WithModel(agenttest.Script(scripts[name]...)))
		_, _ = flow.Run(t.Context(), program, name, nil, ts, model, flow.WithWalkOptions(runtime.WithSession(session)))
		return ts.count()
	}
	if got := fmt.Sprint(pays("twice"), pays("through_agent"), session.Unsettled()); got != "1 1 [pay]" {
		t.Errorf("the payments and the bars are %s", got)
	}
	session.Settle("pay")
	if got := pays("checkout"); got != 2 {
		t.Errorf("once it was settled there were %d payments", got)
	}
}

// A run that ends early must leave the session's turn free, wherever its writes had got to.
func TestRunThatIsCutShortGivesUpItsTurn(t *testing.T) {
	program := compile(t, `tool look() -> int { readonly }; tool put(n: int) { idempotent }; tool fail()
flow g(n: int) { return put(n: n) }
rule put | g { fetch seen = look(); require seen == 1 }
flow f() { all = each n in [1, 2, 3, 4] -> { a = put(n: n); b = g(n: n) }; return fail() }`)
	one := func(context.Context, jsonv.Value) (any, error) { return 1, nil }
	inSession := flow.WithWalkOptions(runtime.WithSession(runtime.NewSession()))
	for i := range 200 {
		fail := func(context.Context, jsonv.Value) (any, error) {
			time.Sleep(time.Duration(i) * 2 * time.Microsecond)
			return nil, errors.New("no")
		}
		ts := &tools{handlers: map[string]handler{"look": one, "fail": fail}}
		if _, err := flow.Run(t.Context(), program, "f", nil, ts, inSession); err == nil {
			t.Fatal("the run did not fail")
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		_, err := flow.Run(ctx, program, "g", map[string]any{"n": 1}, ts, inSession)
		cancel()
		if err != nil {
			t.Fatalf("after run %d: %v", i, err)
		}
	}
}
