package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
)

func fail(t *testing.T, w *runtime.Walk, name, args, message string) {
	t.Helper()
	pending, err := w.Admit(t.Context(), runtime.Request{Name: name, Args: []byte(args)})
	if err != nil {
		t.Fatal(err)
	}
	wantOutcome(t, pending.Fail(errors.New(message)), runtime.Failed, message)
}

func TestOfferKeepsTheResultThatOpenedIt(t *testing.T) {
	for _, tree := range []string{
		`always lookup { when out.open -> cancel(id: out.id) }; -> done`,
		`always lookup { when out.open -> cancel(id: args.id) }; -> done`,
		`always lookup { when out.open -> tree sub(id: out.id) }; -> done`,
		`always lookup; -> lookup { when out.open -> cancel(id: lookup.id); else -> done }`,
		`always lookup; -> lookup { when out.open -> { always cancel(id: lookup.id); -> done }; else -> done }`,
		`always lookup { when out.open -> goto act }; -> ask { needs lookup; limit 1; -> lookup as other { -> done } }
		 -> track { -> lookup { when out.open -> as act { -> cancel(id: lookup.id) }; else -> done } }`,
	} {
		w := startWalk(t, orderTools+"tree sub(id: string) { -> cancel(id: id) }\ntree t { "+tree+" }", echo)
		mustCall(t, w, "lookup", `{"id":"A"}`)
		mustCall(t, w, "lookup", `{"id":"B","open":false}`)
		w = resumed(t, w)
		wantRefusal(t, w, "cancel", `{"id":"B"}`, `pinned to "A"`)
		wantRefusal(t, w, "cancel", `{}`, "must be given")
		wantRun(t, w, "cancel", `{"id":"A"}`, `{"id":"A"}`)
	}
}

func TestLaterStepsKeepTheResultToo(t *testing.T) {
	w := startWalk(t, `
tool lookup(id: string, total: float) -> { id: string, total: float } { readonly }
tool ask()
tool refund(id: string, amount: float)
tree t {
  always lookup
  -> lookup {
    -> ask {
      -> refund(id: lookup.id) { require args.amount <= lookup.total; system "At most {{ lookup.total }}." }
    }
  }
}`, echo)
	mustCall(t, w, "lookup", `{"id":"A","total":5}`)
	mustCall(t, w, "lookup", `{"id":"B","total":900}`)
	mustCall(t, w, "ask", `{}`)
	if prompts, err := w.Prompts(); err != nil || prompts.System != "At most 5." {
		t.Errorf("the prompt is %q, %v", prompts.System, err)
	}
	wantRefusal(t, w, "refund", `{"id":"A","amount":900}`, "requires")
	wantRun(t, w, "refund", `{"id":"A","amount":5}`, `{"amount":5,"id":"A"}`)
	if saved := string(save(t, w)); strings.Contains(saved, "earlier") {
		t.Errorf("the walk keeps a value that nothing reads: %s", saved)
	}
}

func TestEachFailureKeepsItsOwnOffer(t *testing.T) {
	w := startWalk(t, `
tool charge(order: string)
tool cancel(order: string, why: string)
tool retry(order: string)
tree t {
  -> charge {
    -> done
    on error when err contains "declined" -> cancel(order: args.order, why: err)
    on error when err contains "busy" -> retry(order: args.order)
  }
}`, echo)
	fail(t, w, "charge", `{"order":"A"}`, "declined")
	fail(t, w, "charge", `{"order":"B"}`, "busy")
	fail(t, w, "charge", `{"order":"C"}`, "other")
	wantRefusal(t, w, "cancel", `{"order":"B","why":"declined"}`, `pinned to "A"`)
	wantRun(t, resumed(t, w), "cancel", `{"order":"A","why":"declined"}`, `{"order":"A","why":"declined"}`)
	wantRun(t, resumed(t, w), "retry", `{"order":"B"}`, `{"order":"B"}`)
}

// Where no branch of a step leads to an expression, its name is still the step's latest result.
func TestNameElsewhereIsTheLatestResult(t *testing.T) {
	w := startWalk(t, orderTools+`
tree t {
  always lookup { when !out.open -> track(id: out.id) { -> goto menu } }
  -> as menu { -> cancel(id: lookup.id) { needs lookup } }
}`, echo)
	mustCall(t, w, "lookup", `{"id":"A","open":false}`)
	mustCall(t, w, "track", `{}`)
	mustCall(t, w, "lookup", `{"id":"B"}`)
	wantRun(t, w, "cancel", `{"id":"B"}`, `{"id":"B"}`)
}

func TestLabelOfOneCallDoesNotCoverAnother(t *testing.T) {
	w := startWalk(t, `
tool test(sha: string, ok: bool) -> { sha: string, ok: bool } { readonly }
tool merge(sha: string)
tree t {
  always test { passed: when out.ok }
  -> test { -> merge(sha: test.sha) { needs test.passed } }
}`, echo)
	mustCall(t, w, "test", `{"sha":"bad","ok":false}`)
	mustCall(t, w, "test", `{"sha":"good","ok":true}`)
	wantRefusal(t, w, "merge", `{"sha":"bad"}`, "a later call")
	wantRefusal(t, w, "merge", `{"sha":"good"}`, "pinned")
}

func TestOneJudgementReadsTheClockOnce(t *testing.T) {
	seconds := int64(0)
	ticking := runtime.WithClock(func() time.Time {
		seconds++
		return time.Unix(seconds, 0)
	})
	w := startWalk(t, `
tool stamp(at: int) -> { at: int }
tool merge()
prompt at(first: int) "{{ first }} {{ now().Unix() }}"
tree t {
  system at(first: now().Unix())
  -> stamp(at: now().Unix()) {
    require args.at == now().Unix()
    early: when now().Unix() == out.at + 1
    when now().Unix() == out.at + 1 -> merge
    else -> done
  }
}`, echo, ticking)
	if prompts, _ := w.Prompts(); prompts.System != "1 1" {
		t.Errorf("the prompt is %q", prompts.System)
	}
	if result := mustCall(t, w, "stamp", `{}`); len(result.Labels) != 1 {
		t.Errorf("the labels are %v", result.Labels)
	}
	wantOffered(t, w, "merge")
}

func TestPanicIsLoggedAndNotTold(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	crash := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { panic("password=hunter2") })
	w := startWalk(t, orderTools+`tree t { -> ask { -> done; on error -> track { system "{{ err }}" } } }`, crash)
	request := runtime.Request{ID: "1", Name: "ask"}
	_, err := w.Do(t.Context(), request)
	if cause, ok := errors.AsType[*runtime.PanicError](err); !ok || cause.Value != "password=hunter2" {
		t.Fatalf("got %v", err)
	}
	_, repeated := w.Do(t.Context(), request)
	prompts, _ := w.Prompts()
	if told := err.Error() + repeated.Error() + prompts.System + string(save(t, w)); strings.Contains(told, "hunter2") {
		t.Errorf("the model is told: %s", told)
	}
	if !strings.Contains(logged.String(), "tool ask: password=hunter2") || !strings.Contains(logged.String(), "memory_test.go") {
		t.Errorf("the log has: %s", &logged)
	}
}
