package runtime_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime"
)

// storedWalk is a walk that was resumed from a file, with handlers that have run nothing before.
type storedWalk struct {
	*runtime.Walk
	t        *testing.T
	handlers *storedtest.Handlers
}

// withStoredWalk tests a walk as its file has it, and again after this release has saved it in turn.
// Release 7f72aac's format 1 wrote the files.
func withStoredWalk(t *testing.T, file string, test func(storedWalk), opts ...runtime.Option) {
	program := storedtest.Program(t, "testdata/format1")
	saved := storedtest.Read(t, "testdata/format1/"+file+".json")
	for _, form := range []string{"as stored", "saved again"} {
		t.Run(file+"/"+form, func(t *testing.T) {
			handlers := &storedtest.Handlers{Results: map[string]string{
				"lookup": `{"id":"C","status":"open","total":9}`, "run_tests": `{"ok":true}`,
			}}
			w, err := program.Resume(saved, handlers, opts...)
			if err != nil {
				t.Fatal(err)
			}
			saved = save(t, w)
			test(storedWalk{w, t, handlers})
		})
	}
}

// offers takes the names in alphabetical order.
func (w storedWalk) offers(want string) {
	w.t.Helper()
	var names []string
	for _, tool := range w.Offered() {
		names = append(names, tool.Name())
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != want {
		w.t.Fatalf("offered %q, want %q", got, want)
	}
}

// runs makes a call, which is written as a name, a space and arguments, and checks what its handler gets.
func (w storedWalk) runs(call, want string) {
	w.t.Helper()
	name, args, _ := strings.Cut(call, " ")
	mustCall(w.t, w.Walk, name, args)
	w.handlers.Want(w.t, want)
}

// stops checks that a call ends with an outcome, and that no handler runs.
func (w storedWalk) stops(id, call string, outcome runtime.Outcome) {
	w.t.Helper()
	name, args, _ := strings.Cut(call, " ")
	_, err := w.Do(w.t.Context(), runtime.Request{ID: id, Name: name, Args: []byte(args)})
	if callErr, ok := errors.AsType[*runtime.CallError](err); !ok || callErr.Outcome != outcome {
		w.t.Fatalf("%s gave %v, want the outcome %v", call, err, outcome)
	}
	w.handlers.Want(w.t)
}

func TestFormat1KeepsPins(t *testing.T) {
	const (
		refundA   = `refund {"amount":40,"id":"A"}`
		annotateA = `annotate {"id":"A","text":"hi"}`
		cancelA   = `cancel {"id":"A"}`
		cancelB   = `cancel {"id":"B"}`
	)
	wrongRefunds := []string{`refund {"amount":41,"id":"A"}`, `refund {"amount":40,"id":"B"}`}
	for _, c := range []struct {
		file, offered, prompt string
		bare, whole           string // the call without its pinned arguments, and with them
		refused               []string
	}{
		{"from-out", "refund", "At most 40", `refund {"amount":40}`, refundA, wrongRefunds},
		{"from-out-after-failure", "escalate refund", "At most 40", `refund {"amount":40}`, refundA, wrongRefunds},
		{"from-out-after-failure", "escalate refund", "", `escalate {}`, `escalate {"id":"A","reason":"bank closed"}`, []string{`escalate {"id":"B"}`}},
		{"from-args", "annotate", "", `annotate {"text":"hi"}`, `annotate {"id":"first","text":"hi"}`, []string{annotateA}},
		{"from-text", "annotate", "", `annotate {"id":"A"}`, `annotate {"id":"A","text":"SAVE5"}`, []string{annotateA}},
		{"from-outer-step", "refund", "At most 40", `refund {"amount":40}`, refundA, wrongRefunds},
		{"in-block", "cancel ping", "The order is A.", `cancel {}`, cancelA, []string{cancelB}},
		{"from-error", "charge escalate", "card declined", `escalate {}`, `escalate {"id":"A","reason":"card declined"}`, []string{`escalate {"reason":"none"}`}},
		{"in-sub-tree", "ship", "You ship for Acme.", `ship {}`, `ship {"id":"A","store":"Acme"}`, []string{`ship {"id":"B"}`, `ship {"store":"Rival"}`}},
		{"either-tool", "cancel", "", `cancel {}`, cancelB, []string{cancelA}},
		{"shared-name", "cancel", "", cancelB, cancelB, []string{cancelA, `cancel {}`}},
		{"standing-in-step", "annotate inspect", "", `annotate {"text":"hi"}`, annotateA, []string{`annotate {"id":"B","text":"hi"}`}},
		{"standing-in-outer-step", "annotate merge", "", `annotate {"text":"hi"}`, annotateA, []string{`annotate {"id":"B","text":"hi"}`}},
		{"standing-lookup", "cancel lookup", "", `cancel {}`, cancelA, []string{cancelB}},
		{"from-needs", "cancel lookup", "", `cancel {}`, cancelA, []string{cancelB}},
		{"from-calls", "lookup summarize", "", `summarize {}`, `summarize {"ids":["A","B"],"queries":["first","second"]}`, []string{`summarize {"ids":["A"]}`}},
	} {
		for _, call := range []string{c.bare, c.whole} {
			withStoredWalk(t, c.file, func(w storedWalk) {
				w.offers(c.offered)
				prompts, err := w.Prompts()
				if err != nil || !strings.Contains(prompts.System, c.prompt) {
					w.t.Errorf("the prompt is %q, %v; want %q in it", prompts.System, err, c.prompt)
				}
				for _, wrong := range c.refused {
					w.stops("", wrong, runtime.Refused)
				}
				w.runs(call, c.whole)
			})
		}
	}
}

// The walk looked up A and then B, and the branch was taken both times.
func TestFormat1PinsTheSecondLookup(t *testing.T) {
	withStoredWalk(t, "second-lookup", func(w storedWalk) {
		w.offers("cancel lookup")
		w.stops("", `cancel {}`, runtime.Refused)
		w.stops("", `cancel {"id":"A"}`, runtime.Refused)
		w.runs(`cancel {"id":"B"}`, `cancel {"id":"B"}`)
	})
}

func TestFormat1LeavesASubTree(t *testing.T) {
	withStoredWalk(t, "in-sub-tree", func(w storedWalk) {
		w.runs(`ship {}`, `ship {"id":"A","store":"Acme"}`)
		w.offers("annotate")
		w.runs(`annotate {"text":"sent"}`, `annotate {"id":"A","text":"sent"}`)
		if !w.MayFinish() {
			w.t.Error("the walk may not finish")
		}
	})
}

func TestFormat1AddsToCalls(t *testing.T) {
	withStoredWalk(t, "from-calls", func(w storedWalk) {
		const all = `summarize {"ids":["A","B","C"],"queries":["first","second","third"]}`
		w.runs(`lookup {"query":"third"}`, `lookup {"query":"third"}`)
		w.runs(all, all)
	})
}

func TestFormat1KeepsNeedsAndLimits(t *testing.T) {
	withStoredWalk(t, "need-met", func(w storedWalk) {
		w.offers("edit merge run_tests")
		w.runs(`edit {}`, `edit {}`)
		w.offers("edit run_tests")
	})
	withStoredWalk(t, "need-lapsed", func(w storedWalk) {
		w.stops("", `merge {}`, runtime.Refused)
		w.runs(`run_tests {}`, `run_tests {}`)
		w.runs(`merge {}`, `merge {}`)
	})
	withStoredWalk(t, "limits", func(w storedWalk) {
		w.stops("", `coupon {}`, runtime.Refused)
		w.runs(`ping {}`, `ping {}`)
		w.offers("merge")
	})
}

// Both charge and ping ended with an unknown outcome, and only ping is idempotent.
func TestFormat1KeepsAnUnsettledTool(t *testing.T) {
	withStoredWalk(t, "unsettled", func(w storedWalk) {
		const charge = `charge {"amount":5,"id":"A"}`
		w.offers("merge ping")
		w.stops("", charge, runtime.Refused)
		w.stops("c1", `charge {"id":"A","amount":5}`, runtime.Unknown)
		w.Settle("charge")
		w.runs(charge, charge)
	})
}

func TestFormat1KeepsARunningCall(t *testing.T) {
	withStoredWalk(t, "running", func(w storedWalk) {
		w.offers("escalate")
		w.stops("c1", `refund {"amount":5}`, runtime.Unknown)
		w.stops("c2", `refund {"amount":5}`, runtime.Refused)
		w.stops("", `escalate {"id":"B"}`, runtime.Refused)
		w.Settle("refund")
		w.stops("", `refund {"amount":41,"id":"A"}`, runtime.Refused)
		w.runs(`refund {"amount":5,"id":"A"}`, `refund {"amount":5,"id":"A"}`)
	})
	withStoredWalk(t, "running", func(w storedWalk) {
		call := w.Running()
		if call == nil || call.ID() != "c1" || !strings.Contains(string(call.Args()), `"id":"A"`) {
			w.t.Fatalf("the running call is %+v", call)
		}
		if _, err := call.Record("sent"); err != nil || !w.MayFinish() {
			w.t.Errorf("recording gave %v", err)
		}
		w.handlers.Want(w.t)
	}, sibling.Runtime.KeepRunning())
}

// The walk answered 66 calls, so of the first two it kept only the ids.
func TestFormat1KeepsAnswers(t *testing.T) {
	withStoredWalk(t, "answers", func(w storedWalk) {
		result, err := w.Do(w.t.Context(), runtime.Request{ID: "paid", Name: "charge", Args: []byte(`{"id":"A","amount":5}`)})
		if err != nil || !result.Repeated || result.Text != "receipt 7" {
			w.t.Errorf("the repeat got %+v, %v", result, err)
		}
		w.stops("paid", `charge {"id":"A","amount":6}`, runtime.Refused)
		w.stops("declined", `charge {"id":"B","amount":5}`, runtime.Failed)
		w.stops("c1", `ping {}`, runtime.Refused)
		w.stops("c2", `ping {}`, runtime.Refused)
		if _, err := w.Do(w.t.Context(), runtime.Request{ID: "new", Name: "ping"}); err != nil {
			w.t.Fatal(err)
		}
		w.handlers.Want(w.t, `ping {}`)
	})
}

func TestFormat1KeepsFoundAndWithheldTools(t *testing.T) {
	withStoredWalk(t, "found-and-withheld", func(w storedWalk) {
		w.offers("merge ping print_label")
		w.stops("", `coupon {}`, runtime.Refused)
		w.runs(`print_label {}`, `print_label {}`)
	})
}
