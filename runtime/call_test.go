package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/runtime"
)

const payments = `
tool quote(price: int) -> { price: int } { readonly }
tool pay(amount: int, memo?: string) { destructive }
tool help()
tree t {
  always quote
  -> pay(amount: quote?.price ?? 1) { on error -> help }
}`

func approveAll(context.Context, runtime.Approval) (bool, error) { return true, nil }

func TestRefusalChangesNothing(t *testing.T) {
	w := startWalk(t, payments, echo)
	before := save(t, w)
	for _, c := range []struct{ name, args, part string }{
		{"help", "{}", "not offered at this step\nYou may call: pay, quote."},
		{"nothing", "{}", "no such tool"},
		{"quote", `{"price":"dear"}`, "price"},
		{"pay", `{"amount":2}`, "amount"},
		{"pay", `{}`, "no one to ask"},
	} {
		_, err := w.Do(t.Context(), runtime.Request{ID: "1", Name: c.name, Args: []byte(c.args)})
		wantOutcome(t, err, runtime.Refused, c.part)
	}
	if diff := cmp.Diff(string(before), string(save(t, w))); diff != "" {
		t.Error(diff)
	}
}

func TestApproval(t *testing.T) {
	t.Run("sees the final arguments", func(t *testing.T) {
		var seen string
		w := startWalk(t, payments, echo, runtime.WithApprover(func(_ context.Context, call runtime.Approval) (bool, error) {
			seen = string(call.Args)
			return true, nil
		}))
		mustCall(t, w, "quote", `{"price":9007199254740993}`)
		if got, want := mustCall(t, w, "pay", `{"memo":null}`).Text, `{"amount":9007199254740993}`; got != want || seen != want {
			t.Errorf("approved %s and ran %s, want %s", seen, got, want)
		}
	})
	t.Run("is void if the arguments change meanwhile", func(t *testing.T) {
		var w *runtime.Walk
		w = startWalk(t, payments, echo, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
			mustCall(t, w, "quote", `{"price":1000}`)
			return true, nil
		}))
		_, err := w.Call(t.Context(), "pay", nil)
		wantOutcome(t, err, runtime.Refused, "moved on")
	})
	t.Run("a denial opens on error", func(t *testing.T) {
		w := startWalk(t, payments, echo, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return false, nil }))
		_, err := w.Call(t.Context(), "pay", nil)
		wantOutcome(t, err, runtime.Denied, "denied")
		wantOffered(t, w, "help pay quote")
	})
	t.Run("an approver's error refuses", func(t *testing.T) {
		away := errors.New("away")
		w := startWalk(t, payments, echo, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return true, away }))
		_, err := w.Call(t.Context(), "pay", nil)
		wantOutcome(t, err, runtime.Refused, "away")
		if !errors.Is(err, away) {
			t.Error("the cause is lost")
		}
	})
	t.Run("a failing confirm when refuses", func(t *testing.T) {
		w := startWalk(t, "tool a(n: int) { confirm when 1 % args.n == 1 }\ntree t { -> a }", echo, runtime.WithApprover(approveAll))
		_, err := w.Call(t.Context(), "a", []byte(`{"n":0}`))
		wantOutcome(t, err, runtime.Refused, "1 % args.n")
	})
}

func TestUnknownOutcome(t *testing.T) {
	const source = `
tool write() -> { n: int } { timeout 20ms }
tool read() -> { n: int } { readonly; timeout 20ms }
tree t { -> write; -> read }`
	release := make(chan struct{})
	defer close(release)
	for name, handler := range map[string]runtime.RunnerFunc{
		"panic":     func(context.Context, runtime.Tool, json.RawMessage) (any, error) { panic("boom") },
		"timed out": func(context.Context, runtime.Tool, json.RawMessage) (any, error) { <-release; return nil, nil },
		"wrong type": func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
			return map[string]any{"n": "x"}, nil
		},
		"is unknown": func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
			return nil, runtime.ErrUnknownOutcome
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWalk(t, source, handler)
			for _, tool := range []string{"write", "read"} {
				_, err := w.Call(t.Context(), tool, nil)
				wantOutcome(t, err, runtime.Unknown, name)
			}
			wantOffered(t, w, "read")
			w.Settle("write")
			wantOffered(t, w, "write read")
		})
	}
}

func TestFailingConditionTakesNoBranch(t *testing.T) {
	w := startWalk(t, `
tool a(n: int) -> { n: int }
tool b()
tree t { -> a { -> b; when 1 % out.n == 0 -> done; else -> done } }`, echo)
	result, err := w.Call(t.Context(), "a", []byte(`{"n":0}`))
	wantOutcome(t, err, runtime.Succeeded, "1 % out.n")
	wantOffered(t, w, "")
	if result.Text != `{"n":0}` || !w.Stuck() {
		t.Errorf("result %q, stuck %t", result.Text, w.Stuck())
	}
}

func TestRepeatedID(t *testing.T) {
	runs := 0
	w := startWalk(t, "tool a(n?: int)\ntree t { always a }", runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		runs++
		return fmt.Sprint("run ", runs), nil
	}))
	do := func(id, args string) (runtime.Result, error) {
		return w.Do(t.Context(), runtime.Request{ID: id, Name: "a", Args: []byte(args)})
	}
	for i := range 100 {
		if _, err := do(fmt.Sprint(i), "{}"); err != nil {
			t.Fatal(err)
		}
	}
	w, _ = w.Program().Resume(save(t, w), echo)
	if result, err := do("99", "{}"); err != nil || result.Text != "run 100" || !result.Repeated {
		t.Errorf("got %+v, %v", result, err)
	}
	_, err := do("99", `{"n":1}`)
	wantOutcome(t, err, runtime.Refused, "different call")
	_, err = do("0", "{}")
	wantOutcome(t, err, runtime.Refused, "made before")
}

func TestOneCallAtATime(t *testing.T) {
	var runs atomic.Int32
	var w *runtime.Walk
	w = startWalk(t, "tool a()\ntool b()\ntree t { always b; -> a }", runtime.RunnerFunc(func(ctx context.Context, _ runtime.Tool, _ json.RawMessage) (any, error) {
		runs.Add(1)
		if _, err := w.Call(ctx, "b", nil); !errors.Is(err, runtime.ErrBusy) {
			t.Errorf("a call from a handler gave %v", err)
		}
		return "", nil
	}))
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { _, _ = w.Call(t.Context(), "a", nil) })
	}
	group.Wait()
	if runs.Load() != 1 {
		t.Errorf("the step ran %d times", runs.Load())
	}
}

func TestAdmitAndRecord(t *testing.T) {
	var events []string
	w := startWalk(t, "tool a() -> { ok: bool }\ntool b()\ntree t { -> a { fine: when out.ok -> b; else -> done } }", nil,
		runtime.WithObserver(func(e runtime.Event) { events = append(events, fmt.Sprint(e.Name, " ", e.Outcome, " ", e.Labels)) }))
	_, err := w.Call(t.Context(), "a", nil)
	wantOutcome(t, err, runtime.Refused, "no handler")
	pending, err := w.Admit(t.Context(), runtime.Request{Name: "a"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Admit(t.Context(), runtime.Request{Name: "a"}); !errors.Is(err, runtime.ErrBusy) {
		t.Errorf("a second call gave %v", err)
	}
	if _, err := pending.Record(`{"ok": true, "more": 1}`); err != nil {
		t.Fatal(err)
	}
	if _, err := pending.Record(`{"ok": false}`); err == nil {
		t.Error("a call ended twice")
	}
	wantOffered(t, w, "b")
	if diff := cmp.Diff([]string{"a refused []", "a refused []", "a succeeded [fine]"}, events); diff != "" {
		t.Error(diff)
	}
}

func TestBackendIsNotSentItsOwnDefaults(t *testing.T) {
	w := startWalk(t, `
server s { command "unused" }
tool update(archived?: bool = true, limit: int = 5, page: { size?: int = 9, n: int }) { via s }
tree t { always update { require args.archived || args.page.size == 1 } }`, echo)
	for args, want := range map[string]string{
		`{"archived":null,"page":{"n":1}}`:          `{"page":{"n":1},"limit":5}`,
		`{"archived":true,"page":{"size":9,"n":1}}`: `{"archived":true,"page":{"size":9,"n":1},"limit":5}`,
	} {
		if got := mustCall(t, w, "update", args).Text; got != want {
			t.Errorf("for %s it was sent %s, want %s", args, got, want)
		}
	}
}

func TestOpenRecordCannotGetRoundAPin(t *testing.T) {
	w := startWalk(t, "tool write(path: string) @open\ntree t { always write(path: \"mine\") }", echo)
	_, err := w.Call(t.Context(), "write", []byte(`{"path":"mine","PATH":"other"}`))
	wantOutcome(t, err, runtime.Refused, "PATH")
	mustCall(t, w, "write", `{"mode":"append"}`)
}

func TestPinsShapeSchemas(t *testing.T) {
	w := startWalk(t, `
tool a(every: string, some: string, none: string)
tree t { -> a(every: "x", some: "y") { -> a(every: "z") } }`, echo)
	var tool struct {
		InputSchema struct {
			Properties map[string]any
			Required   []string
		}
	}
	if err := json.Unmarshal([]byte(w.Tools(runtime.MCP)[0]), &tool); err != nil {
		t.Fatal(err)
	}
	if s := tool.InputSchema; len(s.Properties) != 2 || s.Properties["some"] == nil || strings.Join(s.Required, " ") != "none" {
		t.Errorf("the schema is %+v", s)
	}
	_, err := w.Call(t.Context(), "a", []byte(`{"some":"other","none":""}`))
	wantOutcome(t, err, runtime.Refused, "some")
	mustCall(t, w, "a", `{"some":"y","none":""}`)
	_, err = w.Call(t.Context(), "a", []byte(`{"none":""}`))
	wantOutcome(t, err, runtime.Refused, "some")
}
