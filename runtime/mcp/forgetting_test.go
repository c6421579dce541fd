package mcp_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
)

const workshopTools = `package workshop
api b { url "http://127.0.0.1:1" }
tool look(wait: bool = false) { via b "GET /look"; readonly }
tool peek(wait: bool = false) { via b "GET /peek"; readonly }
tool edit() { via b "POST /edit" }
tool ship() { via b "POST /ship" }
tool pay(to: string, lost: bool = false) { via b "POST /pay" }
`

// workshop runs tools that wait, or lose their answer, when their arguments say so.
type workshop struct {
	ran     atomic.Int64
	waiting chan chan struct{} // each call that waits sends what lets it go on
}

func (w *workshop) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	w.ran.Add(1)
	if jsonv.Value(args).Field("wait") == "true" {
		goOn := make(chan struct{})
		w.waiting <- goOn
		<-goOn
	}
	if jsonv.Value(args).Field("lost") == "true" {
		return nil, runtime.ErrUnknownOutcome
	}
	return tool.Name() + " done", nil
}

// serve takes the tree t, if the source has it.
func (w *workshop) serve(source string, config mcp.Config) *mcp.Server {
	if strings.Contains(source, "tree t ") {
		config.Tree = "t"
	}
	config.Logger = slog.New(slog.DiscardHandler)
	return must(mcp.New(must(compiler.Compile(workshopTools+source)).Runtime(), w, config))
}

// inEachStore runs a test with walks that are held as they are, and with walks that are saved.
func inEachStore(t *testing.T, test func(*testing.T, *workshop, mcp.Config)) {
	for name, kept := range map[string]store.Store{"live": store.NewMemory(), "saved": asBytes{store.NewMemory()}} {
		t.Run(name, func(t *testing.T) {
			test(t, &workshop{waiting: make(chan chan struct{})}, mcp.Config{Store: kept, Session: "ann"})
		})
	}
}

// meanwhile starts a call that waits, and returns what lets it end and gives its answer.
func (w *workshop) meanwhile(u *user, params *sdk.CallToolParams) (end func() answer) {
	answered := make(chan answer)
	params.Arguments = json.RawMessage(`{"wait":true}`)
	go func() { answered <- u.send(params) }()
	goOn := <-w.waiting
	return func() answer {
		close(goOn)
		return <-answered
	}
}

func TestReadsRunSideBySide(t *testing.T) {
	for _, source := range []string{"", "tree t { always * }", "rule look { limit 3 }", "tree t { always look { limit 3 }; always edit }"} {
		inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
			u := simple(t, w.serve(source, config))
			var ends []func() answer
			for range 3 {
				ends = append(ends, w.meanwhile(u, &sdk.CallToolParams{Name: "look"}))
			}
			u.call("edit", `{}`).ok()
			if strings.Contains(source, "limit") {
				u.call("look", `{}`).fails("refused")
			}
			for _, end := range ends {
				end().ok("look done")
			}
		})
	}
}

func TestAReadCountsFromWhenItBegan(t *testing.T) {
	const needs = "ship { needs look since edit }"
	for _, source := range []string{"rule " + needs, "tree t { always *; rule " + needs + " }", "tree t { always look, peek, edit; always " + needs + " }"} {
		inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
			u := simple(t, w.serve(source, config))
			end := w.meanwhile(u, &sdk.CallToolParams{Name: "look"})
			u.call("ship", `{}`).fails("look")
			u.call("edit", `{}`).ok()
			end().ok()
			u.call("ship", `{}`).fails("look")

			end = w.meanwhile(u, &sdk.CallToolParams{Name: "look"})
			u.call("peek", `{}`).ok()
			end().ok()
			u.call("ship", `{}`).ok()
		})
	}
}

func TestANewTaskInheritsNoSuccess(t *testing.T) {
	const needs = "ship { needs look }"
	for source, holds := range map[string]bool{
		"tree t { always * }\nrule " + needs: true, "tree t { always *; rule " + needs + " }": false, "tree t { always look; always " + needs + " }": false,
	} {
		inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
			u := simple(t, w.serve(source, config))
			for range 2 {
				end := w.meanwhile(u, &sdk.CallToolParams{Name: "look"})
				u.call("start_over", `{}`).ok("A new task has begun")
				end().ok()
				u.call("ship", `{}`).is(!holds, nil)
			}
			u.call("look", `{}`).ok()
			u.call("ship", `{}`).ok()
		})
	}
}

func TestTheRepeatOfARunningReadGetsItsAnswer(t *testing.T) {
	inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
		u := simple(t, w.serve("", config))
		id := sdk.Meta{"dendron/call-id": "1"}
		end := w.meanwhile(u, &sdk.CallToolParams{Name: "look", Meta: id})
		var repeat sync.WaitGroup
		repeat.Go(func() {
			u.send(&sdk.CallToolParams{Name: "look", Meta: sdk.Meta{"dendron/call-id": "1"}, Arguments: json.RawMessage(`{"wait":true}`)}).ok("look done")
		})
		u.call("peek", `{}`).ok()
		end().ok("look done")
		repeat.Wait()
		if n := w.ran.Load(); n != 2 {
			t.Errorf("%d calls ran, want 2", n)
		}
	})
}

func TestStartingOverAsksIfItWouldForget(t *testing.T) {
	for source, forgotten := range map[string]string{
		"tree t { -> edit { limit 1 } }":                                   "edit has used 1 of its limit of 1",
		"tree t { -> edit { -> done for good } }":                          "done for good",
		"tree t { -> edit { -> ship { require len(calls(edit)) == 1 } } }": "the earlier calls of edit",
		"tree t { -> edit { -> look }; assert never edit after look }":     "never edit after look",
		"tree t { always *; rule ship { until edit } }":                    "rule ship: until edit",
		"tree t { always *; rule ship { confirm after edit } }":            "confirm after edit",
		"tree t { always *; rule ship { require len(calls(edit)) == 0 } }": "calls(edit)",
	} {
		for _, version := range []string{newest, older} {
			var asked []string
			action := "decline"
			person := &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				asked = append(asked, r.Params.Message)
				return &sdk.ElicitResult{Action: action}, nil
			}}
			u := connect(t, overPipes(t, new(workshop).serve(source, mcp.Config{})), "test", version, person)
			contains(t, u.names(), "start_over")
			u.call("start_over", `{}`).ok()
			u.call("edit", `{}`).ok()
			u.call("look", `{}`)
			u.call("start_over", `{}`).fails("the user said no")
			action = "accept"
			u.call("start_over", `{}`).ok()
			u.call("start_over", `{}`).ok()
			if len(asked) != 2 || !strings.Contains(asked[1], forgotten) {
				t.Errorf("%s: asked %q", source, asked)
			}
			u.call("edit", `{}`).ok()
		}
	}
}

func TestAYesIsNotForALaterMoment(t *testing.T) {
	inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
		u := connect(t, overPipes(t, w.serve("tree t { always pay; always edit { limit 5 } }", config)), "test", newest, byHand())
		answer := func(params *sdk.CallToolParams, state string) answer {
			params.RequestState, params.InputResponses = state, sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}}
			return u.send(params)
		}
		u.call("edit", `{}`).ok()
		state := u.call("start_over", `{}`).RequestState
		u.call("edit", `{}`).ok()
		if !answer(&sdk.CallToolParams{Name: "start_over"}, state).NeedsInput() {
			t.Error("a yes to forgetting one edit forgot two")
		}

		const lost = `{"to":"A","lost":true}`
		u.call("pay", lost).fails("may or may not", "the user is asked first")
		first, second := u.call("pay", lost).RequestState, u.call("pay", lost).RequestState
		answer(&sdk.CallToolParams{Name: "pay", Arguments: json.RawMessage(lost)}, first).fails("may or may not")
		if !answer(&sdk.CallToolParams{Name: "pay", Arguments: json.RawMessage(lost)}, second).NeedsInput() {
			t.Error("a yes about one call in doubt settled the next")
		}
	})
}

func TestAPersonMayLetACallBeTriedAgain(t *testing.T) {
	for _, source := range []string{"", "extend pay { key to }", "rule pay { until succeeded pay }"} {
		for _, version := range []string{newest, older} {
			var asked []string
			w := new(workshop)
			u := connect(t, overPipes(t, w.serve(source, mcp.Config{})), "test", version, answering("accept", &asked))
			u.call("pay", `{"to":"A","lost":true}`).fails("may or may not")
			u.call("pay", `{"to":"A"}`).ok("pay done")
			if len(asked) != 1 || !strings.Contains(asked[0], "An earlier call of pay") {
				t.Errorf("%q: asked %q", source, asked)
			}
		}
	}
}

func TestOutsideASessionANewWalkRepeatsNoCallInDoubt(t *testing.T) {
	for _, source := range []string{"", "tree t { -> pay }"} {
		w := new(workshop)
		url := listen(t, w.serve(source, mcp.Config{}).Handler(""))
		u := connect(t, overHTTP(url), "test", newest, nil)
		u.call("pay", `{"to":"A","lost":true}`).fails("may or may not")
		u.call("pay", `{"lost":true,"to":"A"}`).fails("refused", "cannot ask")
		u.call("pay", `{"to":"B"}`).ok()

		var asked []string
		connect(t, overHTTP(url), "test", newest, answering("accept", &asked)).call("pay", `{"to":"A","lost":true}`).fails("may or may not")
		if len(asked) != 1 || !strings.Contains(asked[0], "An earlier call of pay") || w.ran.Load() != 3 {
			t.Errorf("%q: %d calls ran after %q", source, w.ran.Load(), asked)
		}
	}
}

func TestOutsideASessionAFirstCallRunsOnceAndSharesNoWalk(t *testing.T) {
	for _, source := range []string{"", "tree t { -> edit { -> ship } }"} {
		w := new(workshop)
		u := unnamed(t, w.serve(source, mcp.Config{}))
		first := func() string {
			return u.send(&sdk.CallToolParams{Name: "edit", Meta: sdk.Meta{"dendron/call-id": "1"}}).ok("edit done").walk()
		}
		one, other := first(), first()
		if n := w.ran.Load(); n != 1 {
			t.Errorf("%q: it ran %d times", source, n)
		}
		if source != "" {
			u.call("ship", `{"walk":%q}`, one).ok()
			u.call("ship", `{"walk":%q}`, other).ok()
		}
	}
}

func TestWhatASecondWalkCouldForgetNeedsASession(t *testing.T) {
	for _, source := range []string{
		"tree t { -> edit { limit 1 } }", "tree t { -> edit { -> done for good } }", "rule ship { until edit }", "extend pay { key to }",
		"tree t { always edit, look; always ship { needs look since edit } }", "tree t { -> edit { -> ship { require len(calls(edit)) == 1 } } }",
		"tree t { -> edit { -> look }; assert never edit after look }",
		"tree t { -> edit { -> look { -> ship } }; assert ship after look since edit }",
	} {
		unnamed(t, new(workshop).serve(source, mcp.Config{})).call("edit", `{}`).fails(mcp.SessionHeader)
	}
}

func TestASessionTakesUpOneStoredWalk(t *testing.T) {
	config := mcp.Config{Store: asBytes{store.NewMemory()}}
	old := unnamed(t, new(workshop).serve("tree t { -> edit { -> ship } }", config))
	one, other := old.call("edit", `{}`).ok().walk(), old.call("edit", `{}`).ok().walk()

	const limited = "tree t { -> edit { -> ship { limit 1 } } }"
	u := simple(t, new(workshop).serve(limited, config))
	lacks(t, u.call("find_tools", `{"query":"ship","walk":%q}`, one).ok().text, "walk_")
	u.call("ship", `{}`).ok()
	u.call("ship", `{"walk":%q}`, other).fails("has a walk already")
	simple(t, new(workshop).serve(limited, config)).call("ship", `{"walk":%q}`, one).fails("not offered")
}

func TestAfterAnEditAPersonMayLetASessionStartOver(t *testing.T) {
	inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
		const rule = "rule pay { until look }\n"
		before := simple(t, w.serve(rule+"tree t { always pay, look; -> edit { -> ship } }", config))
		before.call("edit", `{}`).ok()
		before.call("look", `{}`).ok()

		const after = rule + "tree t { always pay, look; -> ship }"
		simple(t, w.serve(after, config)).call("start_over", `{}`).fails("cannot ask")
		u := connect(t, overPipes(t, w.serve(after, config)), "test", newest, answering("accept", new([]string)))
		u.call("ship", `{}`).fails("call start_over")
		u.call("start_over", `{}`).ok("ship")
		u.call("pay", `{"to":"A"}`).fails("look")
		u.call("ship", `{}`).ok()
	})
}

func TestOnlyASessionThatRemembersNothingMakesWay(t *testing.T) {
	server := new(workshop).serve("tree t { -> edit; -> ship { limit 1 } }", mcp.Config{MaxWalks: 2})
	url := listen(t, server.Handler(""))
	inSession(t, url, "ann").call("ship", `{}`).ok()
	for _, name := range []string{"bob", "cy", "di"} {
		inSession(t, url, name).call("edit", `{}`).ok()
	}
	inSession(t, url, "ed").call("ship", `{}`).ok()
	inSession(t, url, "flo").call("edit", `{}`).fails("as many sessions")
	inSession(t, url, "ann").call("ship", `{}`).fails("approval")

	if err := server.EndSession(t.Context(), "ann"); err != nil {
		t.Fatal(err)
	}
	inSession(t, url, "ann").call("ship", `{}`).ok()
}

func TestAnOlderClientEndsOnlyTheProtocolsOwnSession(t *testing.T) {
	kept := store.NewMemory()
	url := listen(t, new(workshop).serve("rule edit { limit 1 }", mcp.Config{Store: kept}).Handler(""))
	u := connect(t, overHTTP(url), "test", older, nil)
	u.call("edit", `{}`).ok()
	u.Close()
	if n := entries(kept); n != 0 {
		t.Errorf("it left %d entries", n)
	}
	ann := sender{mcp.SessionHeader: "ann"}
	u = ann.connect(t, url, older, nil)
	u.call("edit", `{}`).ok()
	u.Close()
	ann.connect(t, url, older, nil).call("edit", `{}`).fails("limit")
}

func TestTheCallToolForReadsCallsNothingElse(t *testing.T) {
	w := new(workshop)
	u := simple(t, w.serve("tree t { always * }", mcp.Config{Expose: "proxy"}))
	for tool := range u.Tools(t.Context(), nil) {
		if reads := tool.Annotations != nil && tool.Annotations.ReadOnlyHint; reads == (tool.Name == "call_tool" || tool.Name == "start_over") {
			t.Errorf("%s has readOnlyHint %v", tool.Name, reads)
		}
	}
	u.call("describe_tool", `{"name":"look"}`).ok("readonly")
	lacks(t, u.call("describe_tool", `{"name":"edit"}`).ok().text, "edit\n  arguments: {}\n  readonly")
	u.call("call_readonly_tool", `{"name":"look"}`).ok("look done")
	for _, args := range []string{`{"name":"edit"}`, `{"name":"start_over"}`, `{"name":"call_tool","arguments":{"name":"edit"}}`, `{"name":"call_readonly_tool"}`} {
		u.call("call_readonly_tool", "%s", args).fails()
	}
	if n := w.ran.Load(); n != 1 {
		t.Errorf("%d calls ran", n)
	}
}

func TestAYesForAFlowCoversTheCallsWithinIt(t *testing.T) {
	const source = "flow checkout(lost: bool) { return pay(to: \"A\", lost: lost) }\ntree t { always checkout }"
	var asked []string
	w := new(workshop)
	program := must(compiler.Compile(workshopTools + source)).Runtime()
	server := must(mcp.New(program, flow.NewExecutor(program, w), mcp.Config{Tree: "t"}))
	u := connect(t, overPipes(t, server), "test", newest, answering("accept", &asked))
	u.call("checkout", `{"lost":true}`).fails("may or may not")
	u.call("checkout", `{"lost":false}`).ok("pay done")
	if len(asked) != 1 || !strings.Contains(asked[0], "checkout, pay") {
		t.Errorf("asked %q", asked)
	}
}

func TestASecondWalkSharesItsSessionsBar(t *testing.T) {
	inEachStore(t, func(t *testing.T, w *workshop, config mcp.Config) {
		config.Session = ""
		url := listen(t, w.serve("tree t { always look, pay }", config).Handler(""))
		outside := connect(t, overHTTP(url), "test", newest, nil)
		for name, order := range map[string][2]bool{"ann": {true, false}, "bob": {false, true}} {
			u, handle := inSession(t, url, name), outside.call("look", `{}`).ok().walk()
			walk := map[bool]string{true: `,"walk":"` + handle + `"`}
			u.call("look", `{}`).ok()
			u.call("pay", `{"to":%q,"lost":true%s}`, name, walk[order[0]]).fails("may or may not")
			u.call("pay", `{"to":"C"%s}`, walk[order[1]]).fails("refused", "cannot ask")

			var asked []string
			u = sender{mcp.SessionHeader: name}.connect(t, url, newest, answering("accept", &asked))
			u.call("pay", `{"to":"C"%s}`, walk[true]).ok()
			u.call("pay", `{"to":"D"}`).ok()
			if len(asked) != 1 {
				t.Errorf("asked %q", asked)
			}
		}
	})
}

func TestOnlyAFirstStepIsSaidToBeginAnotherTask(t *testing.T) {
	u := simple(t, new(workshop).serve("tree t { always look; -> edit }", mcp.Config{}))
	u.call("edit", `{}`).ok("To begin another task, call: edit.")
}

func TestAReadWhoseSessionEndsIsNotSaidNeverToHaveRun(t *testing.T) {
	w := &workshop{waiting: make(chan chan struct{})}
	server := w.serve("", mcp.Config{Store: asBytes{store.NewMemory()}, Session: "ann"})
	end := w.meanwhile(simple(t, server), &sdk.CallToolParams{Name: "look"})
	if err := server.EndSession(t.Context(), "ann"); err != nil {
		t.Fatal(err)
	}
	end().fails("look ran")
}
