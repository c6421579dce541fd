package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/model"
)

const team = `
tool note(text: string)
agent deep(text: string) { model "a/b"; tools deep; max_depth 2 }
agent wide(text: string) { model "a/b"; tools leaf; max_delegations 1; token_budget 100 }
agent leaf(text: string) { model "a/b"; tools note }
agent script(text: string) -> { n: int } { command "./script.sh"; tools script; max_depth 3 }
agent caller(text: string) { model "a/b"; tools script }
`

func wantDenial(t *testing.T, p *runtime.Program, err error, want agent.DenialCode) {
	t.Helper()
	if code, _ := agent.DenialOf(p, err); code != want {
		t.Fatalf("got %q from %v, want %s", code, err, want)
	}
}

func TestDelegationLoopStopsAtTheDepthLimit(t *testing.T) {
	again := call("deep", string(input))
	m := agenttest.Script(again, again, again, say("3"), say("2"), say("1"))
	if got, err := agent.Run(t.Context(), compile(t, team), "deep", input, nil, agent.WithModel(m)); err != nil || string(got) != `"1"` {
		t.Fatal(string(got), err)
	}
	wantHeard(t, m, 3, string(agent.DenyDepth))
	wantHeard(t, m, 5, "2")
}

func TestBudgetIsShared(t *testing.T) {
	p, delegate := compile(t, team), call("leaf", string(input))
	m := agenttest.Script(delegate, say("one"), delegate, say("end"))
	if _, err := agent.Run(t.Context(), p, "wide", input, nil, agent.WithModel(m)); err != nil {
		t.Fatal(err)
	}
	wantHeard(t, m, 3, string(agent.DenyBudget))

	costly := agenttest.Reply(model.Reply{Message: model.Message{Text: "one"}, Usage: model.Usage{Input: 90, Output: 10}})
	_, err := agent.Run(t.Context(), p, "wide", input, nil, agent.WithModel(agenttest.Script(delegate, costly, say("end"))))
	wantDenial(t, p, err, agent.DenyBudget)
}

func TestFailedDelegateIsRetriedOnlyIfItDidNothing(t *testing.T) {
	h, delegate, outage := &tools{}, call("clerk", string(input)), agenttest.Fail(errors.New("outage"))
	m := agenttest.Script(delegate, paid, outage, delegate, call("note", `{"text":""}`), outage, delegate, done)
	mustRun(t, newAgent(t, "boss", h, m), `{"text":"ok"}`)
	h.want(t, "look", "note")
	wantHeard(t, m, 3, "clerk failed", "outage")
	wantHeard(t, m, 6, "may or may not have taken effect")
	wantHeard(t, m, 7, "not safe to repeat")
}

func TestCommandAgents(t *testing.T) {
	p := compile(t, team)
	_, err := agent.Run(t.Context(), p, "script", input, nil)
	wantError(t, err, nil, "outside command")

	// The command delegates to itself, as one would through a hub.
	var runner runtime.Runner
	runs := 0
	commands := agent.WithCommands(runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		runs++
		walk, err := p.Start(sibling.Agent(tool).Tree, args, runner)
		if err != nil {
			return nil, err
		}
		_, err = walk.Call(ctx, "leaf", args)
		wantDenial(t, p, err, agent.DenyRole)
		_, err = walk.Call(ctx, "note", args)
		wantDenial(t, p, err, agent.DenyTools)
		_, err = walk.Call(ctx, "script", args)
		if err != nil {
			wantDenial(t, p, err, agent.DenyDepth)
		}
		return `{"n": 7}`, nil
	}))
	runner = agent.NewRunner(p, nil, commands)
	m := agenttest.Script(call("script", string(input)), say("end"))
	if _, err := agent.Run(t.Context(), p, "caller", input, nil, agent.WithModel(m), commands); err != nil || runs != 4 {
		t.Fatal(runs, err)
	}
	wantHeard(t, m, 1, `{"n":7}`)
}

func TestAgentAsAStepOfAWalk(t *testing.T) {
	p, h := compile(t, shop), &tools{}
	walk, err := p.Start("", nil, agent.NewRunner(p, h, agent.WithModel(agenttest.Script(paid, done))))
	if err != nil {
		t.Fatal(err)
	}
	if result, err := walk.Call(t.Context(), "clerk", input); err != nil || result.Text != `{"text":"ok"}` {
		t.Fatal(result, err)
	}
	h.want(t, "look")
}

// A run that is cut short at any piece of work goes on from its records, and does nothing twice.
func TestRecorder(t *testing.T) {
	errCrash := errors.New("crash")
	for crashAt := range 13 {
		kept, asked := map[string][]byte{}, 0
		h := &tools{hook: func(_ context.Context, name string) error {
			if name == "note" {
				return errors.New("full")
			}
			return nil
		}}
		m := agenttest.Script(call("note", `{"text":""}`), call("clerk", string(input)),
			unpaid, call("ask_user", `{"question":"Sure?"}`), call("pay", `{"amount":99}`), done, done)
		a := newAgent(t, "boss", h, m, agent.WithID("run"),
			agent.WithApprover(func(context.Context, runtime.Approval) (bool, error) { asked++; return true, nil }),
			agent.WithAsker(func(context.Context, agent.Question) (string, error) { asked++; return "yes", nil }),
			agent.WithRecorder(func(ctx context.Context, work agent.Work, do func(context.Context) ([]byte, error)) (data []byte, err error) {
				data = kept[work.Name]
				if data == nil && len(kept) == crashAt {
					return nil, errCrash
				} else if data == nil {
					data, err = do(ctx)
					kept[work.Name] = data
				}
				return data, err
			}))
		if _, err := a.Run(t.Context(), input); errors.Is(err, errCrash) != (crashAt < 12) {
			t.Fatalf("crashing at %d: %v", crashAt, err)
		}
		crashAt = -1
		mustRun(t, a, `{"text":"ok"}`)
		h.want(t, "note", "look", "pay")
		wantHeard(t, m, 1, "note failed: full")
		if requests := m.Requests(); asked != 2 || len(requests) != 7 {
			t.Fatalf("asked %d times, with %d requests", asked, len(requests))
		} else {
			wantWellFormed(t, slices.Concat(requests[:2], requests[6:]), true)
			wantWellFormed(t, requests[2:6], true)
		}
	}
}
