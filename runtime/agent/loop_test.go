package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/model"
)

func TestOneTurn(t *testing.T) {
	m := agenttest.Script(agenttest.Finish(`{"result":["x"]}`), say("1, 2"), agenttest.Finish(`{"result":[1,2]}`))
	m.Is.ForcedChoice = true
	mustRun(t, newAgent(t, "once", nil, m), "[1,2]")
	first := m.Requests()[0]
	if toolNames(first) != "finish" || first.Force != "finish" || *first.Temperature != 0 || first.MaxTokens != 9 || first.Messages[0].Text != `{"text":"Acme","n":3}` {
		t.Errorf("the first request is %+v", first)
	}
	wantHeard(t, m, 1, "finish was refused", "result[0]")
	wantHeard(t, m, 2, "Call finish")
}

func TestRetriesRunOut(t *testing.T) {
	bad := agenttest.Finish(`{"result":"many"}`)
	_, err := newAgent(t, "once", nil, agenttest.Script(bad, bad, bad, bad)).Run(t.Context(), input)
	if failure, ok := errors.AsType[*agent.NoResultError](err); !ok || failure.Tries != 3 || failure.Output != `{"result":"many"}` {
		t.Fatalf("got %v", err)
	}
}

func TestModes(t *testing.T) {
	for mode, want := range map[runtime.Mode]string{
		runtime.Fixed:  "look pay note rare find_tools finish ask_user",
		runtime.Native: "look? pay? note? rare? find_tools finish ask_user",
		runtime.Proxy:  "find_tools describe_tool call_tool finish ask_user",
		runtime.Swap:   "look note find_tools finish ask_user",
	} {
		t.Run(mode.String(), func(t *testing.T) {
			h := &tools{}
			m := agenttest.Script(call("pay", `{"amount":1}`), done, unpaid, call("call_tool", `{"name":"pay","arguments":{"amount":1}}`), done)
			m.Is = model.Info{Provider: runtime.OpenAIChat, AddsTools: true, RemovesTools: true, AllowList: true}
			mustRun(t, newAgent(t, "clerk", h, m, agent.WithMode(mode)), `{"text":"ok"}`)
			h.want(t, "look", "pay")
			requests := m.Requests()
			wantWellFormed(t, requests, mode != runtime.Swap)
			wantHeard(t, m, 1, "not offered")
			wantHeard(t, m, 2, "finish was refused: the task is not finished")
			wantHeard(t, m, 3, "Pay for Acme.")
			if got := toolNames(requests[0]); got != want || requests[0].System != "Be brief.\n\nLook first." {
				t.Errorf("declared %s, with the system prompt %q", got, requests[0].System)
			}
			moved := requests[3].Messages[6]
			if got := fmt.Sprint(moved.Added, moved.Removed); (got == "[pay] [look]") != (mode == runtime.Native) {
				t.Errorf("added and removed: %s", got)
			}
			if got := fmt.Sprint(requests[3].Allowed); (got == "[pay note find_tools ask_user]") != (mode == runtime.Fixed) {
				t.Errorf("allowed: %s", got)
			}
		})
	}
}

func TestDefaultMode(t *testing.T) {
	var source strings.Builder
	for i := range 41 {
		fmt.Fprintf(&source, "tool t%d()\n", i)
	}
	p := compile(t, source.String()+`tree narrow { -> done; -> t0 { always * } }
agent deep(text: string) { model "a/b"; use narrow }
tree hidden { discover * }
agent seeker(text: string) { model "a/b"; use hidden }
agent wide(text: string) { model "a/b"; tools * }
agent small(text: string) { model "a/b"; tools t1 }`)
	for _, c := range []struct {
		agent string
		adds  bool
		want  string
	}{{"small", true, "t1"}, {"deep", true, "t0? t1? "}, {"deep", false, "find_tools"}, {"wide", true, "find_tools"}, {"seeker", true, "find_tools"}} {
		m := agenttest.Script(say("hi"))
		m.Is.AddsTools = c.adds
		if _, err := agent.Run(t.Context(), p, c.agent, input, &tools{}, agent.WithModel(m)); err != nil {
			t.Fatal(err)
		}
		if got := toolNames(m.Requests()[0]); !strings.HasPrefix(got, c.want) || strings.HasSuffix(got, "?") {
			t.Errorf("%+v declared %s", c, got)
		}
	}
}

func TestBuiltinsMeetEachProvidersRules(t *testing.T) {
	var source strings.Builder
	for i := range 25 {
		fmt.Fprintf(&source, "tool t%d(a?: int)\n", i)
	}
	p := compile(t, source.String()+`tool finish() @name("fin.ish")
agent a(text: string) -> { x?: int } { model "a/b"; tools *; ask }`)
	for _, provider := range runtime.Providers()[:4] {
		m := agenttest.Script(call("dendron_finish", `{}`))
		m.Is.Provider = provider
		if _, err := agent.Run(t.Context(), p, "a", input, &tools{}, agent.WithModel(m)); err != nil {
			t.Fatal(err)
		}
		var definitions []json.RawMessage
		for _, tool := range m.Requests()[0].Tools {
			definitions = append(definitions, json.RawMessage(tool.Definition))
		}
		if err := providerrules.Check(provider.String(), definitions); err != nil {
			t.Errorf("%v: %v", provider, err)
		}
	}
}

func TestMistakesGoBackToTheModel(t *testing.T) {
	h := &tools{hook: func(_ context.Context, name string) error {
		if name == "note" {
			panic("boom")
		}
		return nil
	}}
	m := agenttest.Script(
		agenttest.Calls(model.Call{Name: "nothing"}, model.Call{Name: "look", Args: `{"paid": [`}, model.Call{Name: "note", Args: `{"text":""}`}),
		agenttest.Reply(model.Reply{Stop: model.CutOff, Message: model.Message{Calls: []model.Call{{Name: "look", Args: `{"paid":true}`}}}}),
		agenttest.Calls(model.Call{Name: "finish", Args: `{"text":"ok"}`}, model.Call{Name: "look", Args: `{"paid":true}`}),
		agenttest.Calls(model.Call{Name: "pay", Args: `{}`}, model.Call{Name: "finish", Args: `{"text":"paid"}`}),
		done)
	mustRun(t, newAgent(t, "clerk", h, m), `{"text":"ok"}`)
	h.want(t, "note", "look")
	wantHeard(t, m, 1, "no such tool", "look was refused", "an internal error (a panic)")
	wantHeard(t, m, 2, "cut off")
	wantHeard(t, m, 3, "other calls came after it")
	wantHeard(t, m, 4, "did not succeed")
}

func TestReusedAndMissingCallIDs(t *testing.T) {
	var ids []string
	h := &tools{hook: func(ctx context.Context, _ string) error {
		ids = append(ids, runtime.Calling(ctx).ID())
		return nil
	}}
	same := model.Call{ID: "call_0", Name: "look", Args: `{"paid":true}`}
	m := agenttest.Script(agenttest.Calls(same, same), agenttest.Calls(same), paid, say("Paid."))
	mustRun(t, newAgent(t, "chat", h, m, agent.WithID("r")), `"Paid."`)
	if want := []string{"r/1.1", "r/1.2", "r/2.1", "r/3.1"}; !slices.Equal(ids, want) || m.Requests()[1].Messages[2].Results[1].ID != "call_0" {
		t.Errorf("the handlers saw the ids %q", ids)
	}
}

func TestMaxSteps(t *testing.T) {
	note := call("note", `{"text":""}`)
	for _, forced := range []bool{true, false} {
		h := &tools{}
		m := agenttest.Script(paid, note, note, note, note, note, note, done)
		m.Is.ForcedChoice = forced
		mustRun(t, newAgent(t, "clerk", h, m), `{"text":"ok"}`)
		wantHeard(t, m, 6, "You have used all your steps")
		wantWellFormed(t, m.Requests(), true)
		if requests := m.Requests(); len(h.ran) != 6 || requests[5].Force != "" || (requests[6].Force == "finish") != forced {
			t.Errorf("ran %q, and forced %q", h.ran, requests[6].Force)
		}
	}
	_, err := newAgent(t, "clerk", &tools{}, agenttest.Script(unpaid, note, note, note, note, note, done)).Run(t.Context(), input)
	wantError(t, err, agent.ErrMaxSteps, "after look, where it may not finish")
}

func TestStuck(t *testing.T) {
	p := compile(t, `tool pay()
tree t { -> pay { limit 1 } }
agent a(text: string) { model "a/b"; use t }`)
	h := &tools{hook: func(context.Context, string) error { return errors.New("declined") }}
	_, err := agent.Run(t.Context(), p, "a", input, h, agent.WithModel(agenttest.Script(call("pay", `{}`), say("Paid!"))))
	wantError(t, err, agent.ErrStuck, "declined")
}

func TestFallbacksAndSources(t *testing.T) {
	p := compile(t, `tool look(paid: bool)
agent a(text: string) { model "one/x", env("DENDRON_TEST_MODEL"); tools look }`)
	first, second := agenttest.Script(agenttest.Fail(errors.New("overloaded"))), agenttest.Script(paid, say("hi"))
	second.Is.Provider = runtime.Anthropic
	source := func(prefix string, m model.Model) model.Source {
		return model.Source{Prefix: prefix, Open: func(context.Context, string) (model.Model, error) { return m, nil }}
	}
	a := agent.New[json.RawMessage, json.RawMessage](p, "a", &tools{}, agent.WithSources(source("one", first), source("two", second)))

	_, err := a.Run(t.Context(), input)
	wantError(t, err, nil, "DENDRON_TEST_MODEL is not set")
	t.Setenv("DENDRON_TEST_MODEL", "three/x")
	_, err = a.Run(t.Context(), input)
	wantError(t, err, nil, "providers are one, two")
	t.Setenv("DENDRON_TEST_MODEL", "two/x")
	mustRun(t, a, `"hi"`)
	if definition := second.Requests()[0].Tools[0].Definition; len(first.Requests()) != 1 || !strings.Contains(string(definition), "input_schema") {
		t.Errorf("the first model got %d requests, and the second got %s", len(first.Requests()), definition)
	}
}

func TestRefusalAndTimeout(t *testing.T) {
	refusal := agenttest.Reply(model.Reply{Stop: model.Refusal, Message: model.Message{Text: "not that"}})
	_, err := newAgent(t, "chat", &tools{}, agenttest.Script(refusal)).Run(t.Context(), input)
	wantError(t, err, agent.ErrRefused, "not that")

	slow := &tools{hook: func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return ctx.Err()
	}}
	p := compile(t, "tool wait()\n"+`agent a(text: string) { model "a/b"; tools wait; timeout 20ms }`)
	_, err = agent.Run(t.Context(), p, "a", input, slow, agent.WithModel(agenttest.Script(call("wait", ""), say("late"))))
	wantError(t, err, context.DeadlineExceeded, "timed out after 20ms")
}

func TestStepCallback(t *testing.T) {
	h := &tools{}
	m := agenttest.Script(unpaid, agenttest.Calls(model.Call{Name: "note", Args: `{"text":""}`}, model.Call{Name: "rare"}), call("pay", `{"amount":1}`))
	answer := json.RawMessage(`{"text":"early"}`)
	onStep := agent.WithStep(func(_ context.Context, step *agent.Step) error {
		switch step.Number {
		case 1:
			step.Calls[0].Result = `{"paid":true}` // the walk still wants payment
			step.Tell("Hurry.")
			wantError(t, step.Finish(answer), nil, "may not finish after look")
			wantError(t, step.AddTool("clerk"), nil, "has no tool")
			return errors.Join(step.RemoveTool("note"), step.AddTool("rare"), step.AddTool("look"))
		case 2:
			if got := fmt.Sprint(step.Offered()); got != "[pay rare]" {
				t.Errorf("offered %s", got)
			}
			return nil
		}
		wantError(t, step.Finish(json.RawMessage(`{"text":"x"}`)), nil, "text")
		return step.Finish(answer)
	})
	mustRun(t, newAgent(t, "clerk", h, m, onStep), string(answer))
	h.want(t, "look", "rare", "pay")
	wantHeard(t, m, 1, `{"paid":true}`, "Hurry.", "You may call: pay, rare.")
	wantHeard(t, m, 2, "withdrawn")
}

func TestQuestionsAndApprovalsWithNoConversation(t *testing.T) {
	h := &tools{}
	ask := call("ask_user", `{"question":"Which?","choices":["a","b"],"default":"b"}`)
	m := agenttest.Script(ask, call("ask_user", `{"question":"Why?"}`), unpaid, call("pay", `{"amount":99}`), call("pay", `{"amount":9}`), done)
	mustRun(t, newAgent(t, "clerk", h, m), `{"text":"ok"}`)
	h.want(t, "look", "pay")
	wantHeard(t, m, 1, "the default stands: b")
	wantHeard(t, m, 2, string(agent.DenyHuman))
	wantHeard(t, m, 4, "no one to ask")

	m = agenttest.Script(ask, paid, done)
	mustRun(t, newAgent(t, "clerk", h, m, agent.WithAsker(func(_ context.Context, q agent.Question) (string, error) {
		return fmt.Sprint(q), nil
	})), `{"text":"ok"}`)
	wantHeard(t, m, 1, "{clerk Which? [a b] b}")
}

// Whatever a model does, requests stay well formed, pay waits for look, and a result needs a finished walk.
func TestRandomModels(t *testing.T) {
	p, random := compile(t, shop), rand.New(rand.NewPCG(1, 2))
	calls := []model.Call{
		{Name: "look", Args: `{"paid":false}`}, {Name: "look", Args: `{"paid":true}`}, {Name: "pay", Args: `{"amount":1}`}, {Name: "pay", Args: `{`},
		{Name: "finish", Args: `{"text":"ok"}`}, {Name: "call_tool", Args: `{"name":"finish","arguments":{"text":"ok"}}`},
		{Name: "find_tools", Args: `{"query":"rare"}`}, {Name: "rare"}, {Name: "ask_user", Args: `{}`}, {Name: "boss"}, {},
	}
	move := func(*model.Request) (*model.Reply, error) {
		reply := &model.Reply{Stop: []model.Stop{model.CutOff, "", "", "", "", ""}[random.IntN(6)]}
		for range random.IntN(3) {
			reply.Message.Calls = append(reply.Message.Calls, calls[random.IntN(len(calls))])
		}
		return reply, nil
	}
	results := 0
	for i := range 600 {
		h, m, mode := &tools{}, agenttest.Script(slices.Repeat([]agenttest.Move{move}, 10)...), runtime.Mode(i%4)
		m.Is.AddsTools = true
		_, err := agent.Run(t.Context(), p, "clerk", input, h, agent.WithModel(m), agent.WithMode(mode))
		wantWellFormed(t, m.Requests(), mode != runtime.Swap)
		look, pay := slices.Index(h.ran, "look"), slices.Index(h.ran, "pay")
		if look < 0 && (err == nil || pay >= 0) || pay >= 0 && pay < look || len(m.Requests()) > 9 {
			t.Fatalf("ran %q in %d requests, with the error %v", h.ran, len(m.Requests()), err)
		}
		if err == nil {
			results++
		}
	}
	if results == 0 {
		t.Error("no run gave a result")
	}
}

// repeater calls look until it has had its fill.
type repeater int

func (repeater) Info() model.Info { return model.Info{AllowList: true} }

func (steps repeater) Generate(_ context.Context, r *model.Request, _ func(model.Delta)) (*model.Reply, error) {
	if len(r.Messages)/2 == int(steps) {
		return &model.Reply{Message: model.Message{Text: "done"}}, nil
	}
	return &model.Reply{Message: model.Message{Calls: []model.Call{{ID: "1", Name: "look", Args: `{"paid":true}`}}}}, nil
}

const long = "tool look(paid: bool) -> { paid: bool }\n" + `agent a(text: string) { model "a/b"; tools look; max_steps 100000 }`

func BenchmarkStep(b *testing.B) {
	p := compile(b, long)
	echo := runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })
	for _, steps := range []int{10, 100, 10000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				if _, err := agent.Run(b.Context(), p, "a", input, echo, agent.WithModel(repeater(steps))); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/step")
		})
	}
}
