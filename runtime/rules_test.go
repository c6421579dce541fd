package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
)

const shopTools = `
tool get(id: string) -> { id: string, total: int, card?: string } { readonly }
tool pay(id: string, amount: int = 1) { key id }
tool send()
`

// shop answers the tools of shopTools. A test steers pay by its id.
type shop struct {
	total, gets, pays atomic.Int64
	onPay             func(ctx context.Context)
}

func (s *shop) RunTool(ctx context.Context, tool runtime.Tool, raw json.RawMessage) (any, error) {
	var args struct{ ID string }
	if err := json.Unmarshal(raw, &args); err != nil {
		return nil, err
	}
	switch {
	case args.ID == "missing":
		return nil, errors.New("no such secret record")
	case tool.Name() == "get":
		s.gets.Add(1)
		return map[string]any{"id": args.ID, "total": s.total.Load(), "card": "4242"}, nil
	case args.ID == "lost":
		return nil, runtime.ErrUnknownOutcome
	case tool.Name() == "pay" && s.onPay != nil:
		s.onPay(ctx)
	}
	s.pays.Add(1)
	return "ok", nil
}

func startCatalog(t *testing.T, program *runtime.Program, runner runtime.Runner, opts ...runtime.Option) *runtime.Walk {
	t.Helper()
	w, err := program.Start("", nil, runner, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func refuse(t *testing.T, w *runtime.Walk, name, args, because string) {
	t.Helper()
	_ = refusalOf(t, w, name, args, because)
}

func refusalOf(t *testing.T, w *runtime.Walk, name, args, because string) error {
	t.Helper()
	_, err := w.Call(t.Context(), name, []byte(args))
	wantOutcome(t, err, runtime.Refused, because)
	return err
}

func TestOnlyAClauseWithNoKeyHidesItsTool(t *testing.T) {
	w := startCatalog(t, compileProgram(t, shopTools+`
		rule pay { needs get per id }
		rule send { until get else "Not after a look-up." }`), &shop{})
	wantOffered(t, w, "get pay send")
	if err := refusalOf(t, w, "pay", `{"id": "A"}`, "it needs get for the same id"); errors.Is(err, runtime.ErrNotOffered) {
		t.Error("a keyed need counts as hiding the tool")
	}
	mustCall(t, w, "get", `{"id": "\u0041"}`)
	mustCall(t, w, "pay", `{"id": "A"}`)
	wantOffered(t, w, "get pay")
	if err := refusalOf(t, w, "send", `{"no such": 1}`, "Not after a look-up."); !errors.Is(err, runtime.ErrNotOffered) {
		t.Errorf("%v is not ErrNotOffered", err)
	}
}

func TestAFetchIsMadeOnceForEachCall(t *testing.T) {
	s := &shop{}
	var events []string
	w := startCatalog(t, compileProgram(t, shopTools+`
		rule pay { require args.amount < 10; fetch a = get(id: args.id) }
		rule pay { fetch all = each id in [args.id, "B", "B"] -> get(id: id); require len(all) == 3 }
		rule send { needs get }`), s,
		runtime.WithObserver(func(e runtime.Event) { events = append(events, e.Name+" for "+e.FetchedFor) }))
	refuse(t, w, "pay", `{"id": "A", "amount": 10}`, "args.amount < 10")
	mustCall(t, w, "pay", `{"id": "A"}`)
	if want := []string{"pay for ", "get for pay", "get for pay", "pay for "}; !slices.Equal(events, want) {
		t.Errorf("the events are %q, want %q", events, want)
	}
	mustCall(t, w, "pay", `{"id": "A"}`)
	if got := s.gets.Load(); got != 4 {
		t.Errorf("two calls fetched %d times, want 4", got)
	}
	refuse(t, w, "send", `{}`, "it needs get")

	err := refusalOf(t, w, "pay", `{"id": "missing"}`, "looking it up with get failed")
	rule, _ := errors.AsType[*runtime.RuleError](err)
	if strings.Contains(err.Error(), "secret") || !strings.Contains(fmt.Sprint(rule.Unwrap()), "secret") {
		t.Errorf("the cause must be for Go code alone, but the text is %q and the cause %v", err, rule.Unwrap())
	}
}

func TestFetchesHaveALimit(t *testing.T) {
	w := startCatalog(t, compileProgram(t, shopTools+`
		tool batch(ids: []string)
		rule batch { fetch all = each id in args.ids -> get(id: id) on error -> nil }`), &shop{})
	ids := func(count int) string {
		list := make([]string, count)
		for i := range list {
			list[i] = fmt.Sprintf(`"%d"`, i)
		}
		return `{"ids": [` + strings.Join(list, ",") + `]}`
	}
	mustCall(t, w, "batch", ids(1000))
	refuse(t, w, "batch", ids(1001), "limit of 1000")
}

func TestAWalkThatCannotFetchDoesNotStart(t *testing.T) {
	program := compileProgram(t, shopTools+`rule pay { fetch a = get(id: args.id) }`)
	if _, err := program.Start("", nil, nil); err == nil || !strings.Contains(err.Error(), "a rule fetches get") {
		t.Errorf("got %v", err)
	}
}

func TestAReasonThatPrintsAFetchCountsAsACall(t *testing.T) {
	w := startCatalog(t, compileProgram(t, shopTools+`
		rule pay {
			fetch order = get(id: args.id)
			require args.amount != 1 else "Not one."
			let total = order.total
			require args.amount <= total else "At most {{ total }}."
		}
		rule send { until get }`), &shop{})
	refuse(t, w, "pay", `{"id": "A"}`, "Not one.")
	mustCall(t, w, "send", `{}`)
	refuse(t, w, "pay", `{"id": "A", "amount": 2}`, "At most 0.")
	refuse(t, w, "send", `{}`, "until get")
}

func TestAPersonIsAskedAgainWhenTheQuestionChanges(t *testing.T) {
	s := &shop{}
	var questions []string
	changes := 1
	w := startCatalog(t, compileProgram(t, shopTools+`
		rule pay { fetch order = get(id: args.id); confirm "Pay {{ order.total }}?" }
		rule pay { confirm "Are you sure?" }`), s,
		runtime.WithApprover(func(_ context.Context, call runtime.Approval) (bool, error) {
			questions = append(questions, call.Question)
			if len(questions) <= changes {
				s.total.Add(5)
			}
			return true, nil
		}))
	mustCall(t, w, "pay", `{"id": "A"}`)
	if want := []string{"Pay 0?\nAre you sure?", "Pay 5?\nAre you sure?"}; !slices.Equal(questions, want) {
		t.Errorf("the questions were %q, want %q", questions, want)
	}
	questions, changes = nil, 100
	refuse(t, w, "pay", `{"id": "A"}`, "kept changing")
	if len(questions) != 3 || s.pays.Load() != 1 {
		t.Errorf("%d questions and %d payments, want 3 and 1", len(questions), s.pays.Load())
	}
}

func TestAStepCannotWaiveARulesApproval(t *testing.T) {
	w := startWalk(t, shopTools+`rule send { confirm }; tree t { always send { confirm never }; -> done }`, &shop{})
	refuse(t, w, "send", `{}`, "needs approval")
}

func TestConcurrentWritesCannotBothPass(t *testing.T) {
	for _, rule := range []string{
		`limit 1 per id`,
		`until pay`,
		`until succeeded pay per id`,
		`require len(calls(pay)) == 0`,
		`fetch order = get(id: args.id); require order.total == 0`,
	} {
		t.Run(rule, func(t *testing.T) {
			program := compileProgram(t, shopTools+"rule pay { "+rule+" }")
			for range 50 {
				s, session := &shop{}, runtime.NewSession()
				s.onPay = func(context.Context) { goruntime.Gosched(); s.total.Add(1) }
				walks := []*runtime.Walk{startCatalog(t, program, s, runtime.WithSession(session)), startCatalog(t, program, s, runtime.WithSession(session))}
				var calls sync.WaitGroup
				for i := range 8 {
					calls.Go(func() { _, _ = walks[i%2].Call(t.Context(), "pay", []byte(`{"id": "A"}`)) })
				}
				calls.Wait()
				if got := s.pays.Load(); got != 1 {
					t.Fatalf("%d payments ran, want 1", got)
				}
			}
		})
	}
}

func TestAWriteStopsWaitingForItsTurnWithItsContext(t *testing.T) {
	program, session := compileProgram(t, shopTools+`rule pay { until succeeded pay per id }`), runtime.NewSession()
	first, second := startCatalog(t, program, &shop{}, runtime.WithSession(session)), startCatalog(t, program, &shop{}, runtime.WithSession(session))
	running, err := first.Admit(t.Context(), runtime.Request{Name: "pay", Args: []byte(`{"id": "A"}`)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = second.Call(ctx, "pay", []byte(`{"id": "A"}`))
	wantOutcome(t, err, runtime.Refused, "deadline")
	wantOutcome(t, running.Fail(errors.New("declined")), runtime.Failed, "declined")
	mustCall(t, second, "pay", `{"id": "A"}`)
}

func TestADeclaredKeyBarsOneValue(t *testing.T) {
	program, session := compileProgram(t, shopTools+`rule send { until succeeded pay }`), runtime.NewSession()
	w := startCatalog(t, program, &shop{}, runtime.WithSession(session))
	_, err := w.Call(t.Context(), "pay", []byte(`{"id": "lost"}`))
	wantOutcome(t, err, runtime.Unknown, "")

	other := startCatalog(t, program, &shop{}, runtime.WithSession(session))
	refuse(t, other, "pay", `{"id": "lost"}`, "outcome of an earlier call is unknown")
	refuse(t, other, "send", `{}`, "until pay has succeeded")
	if got := session.Unsettled(); !slices.Equal(got, []string{`pay(id: "lost")`}) {
		t.Fatalf("unsettled: %q", got)
	}
	session.Settle(session.Unsettled()[0])
	mustCall(t, other, "send", `{}`)
	_, err = other.Call(t.Context(), "pay", []byte(`{"id": "lost"}`))
	wantOutcome(t, err, runtime.Unknown, "")
	mustCall(t, other, "pay", `{"id": "B"}`)
}

func TestRulesBindAWalkThatAHandlerStarts(t *testing.T) {
	program := compileProgram(t, shopTools+`
		rule get { needs send }
		tree t(allowed: string) {
			always send, pay
			-> done
			rule get { require args.id == allowed; hide out.card }
			rule pay { fetch order = get(id: args.id) }
			rule send { until get }
		}`)
	s := &shop{}
	s.onPay = func(ctx context.Context) {
		s.onPay = nil
		inner := startCatalog(t, program, s, runtime.Within(ctx))
		wantOffered(t, inner, "get pay send")
		refuse(t, inner, "get", `{"id": "B"}`, "args.id == allowed")
		if result := mustCall(t, inner, "get", `{"id": "A"}`); strings.Contains(result.Text, "4242") {
			t.Errorf("the inner walk shows a hidden field: %s", result.Text)
		}
		wantOffered(t, inner, "get pay")
		mustCall(t, inner, "pay", `{"id": "A"}`) // its caller holds the turn
	}
	w, err := program.Start("t", map[string]any{"allowed": "A"}, s)
	if err != nil {
		t.Fatal(err)
	}
	mustCall(t, w, "send", `{}`)
	mustCall(t, w, "pay", `{"id": "A"}`)
	refuse(t, w, "send", `{}`, "until get")
}

func TestHistoryOutlastsSavingAndRecompiling(t *testing.T) {
	const tree = `tree t { always get as look, pay, send; -> done }`
	resume := func(saved []byte, rules string) *runtime.Walk {
		t.Helper()
		w, err := compileProgram(t, strings.Replace(shopTools, "{ key id }", "", 1)+tree+"\n"+rules).Resume(saved, &shop{})
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	w := startWalk(t, strings.Replace(shopTools, "{ key id }", "", 1)+tree, &shop{})
	mustCall(t, w, "get", `{"id": "A"}`)
	mustCall(t, w, "pay", `{"id": "A"}`)
	unruled := save(t, w)

	refuse(t, resume(unruled, `rule send { until get }`), "send", `{}`, "until get")
	refuse(t, resume(unruled, `extend tree t { rule send { until look } }`), "send", `{}`, "until look")
	mustCall(t, resume(unruled, `rule send { needs pay since get }`), "send", `{}`)
	refuse(t, resume(unruled, `rule pay { limit 1 per id }`), "pay", `{"id": "B"}`, "limit") // its key was not kept
	refuse(t, resume(unruled, `rule pay { needs get per id }`), "pay", `{"id": "A"}`, "needs get")
	refuse(t, resume(unruled, `rule send { require len(calls(pay)) == 0 }`), "send", `{}`, "")

	w = resume(unruled, `rule pay { needs get per id }`)
	mustCall(t, w, "get", `{"id": "B"}`)
	w = resume(save(t, resume(save(t, w), "")), `rule pay { needs get per id }`)
	mustCall(t, w, "pay", `{"id": "B"}`)
}

func TestAWalkKeepsItsSession(t *testing.T) {
	program := compileProgram(t, shopTools+`rule send { limit 1 }`)
	alone, shared := startCatalog(t, program, &shop{}), startCatalog(t, program, &shop{}, runtime.WithSession(runtime.NewSession()))
	mustCall(t, alone, "send", `{}`)
	if _, err := program.Resume(save(t, shared), &shop{}); err == nil || !strings.Contains(err.Error(), "WithSession") {
		t.Errorf("leaving a session gave %v", err)
	}
	if _, err := program.Resume(save(t, alone), &shop{}, runtime.WithSession(runtime.NewSession())); err == nil || !strings.Contains(err.Error(), "cannot join") {
		t.Errorf("joining a session gave %v", err)
	}
	for saved, want := range map[string]string{
		`{"version": 2}`: "format 2",
		`{}`:             "not a saved session",
		`{"version": 1, "history": {"tools": {"send": null}}}`: "damaged",
	} {
		if _, err := runtime.ResumeSession([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", saved, err, want)
		}
	}
}

func TestObservedRulesLetCallsRun(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	var waived []string
	w := startCatalog(t, compileProgram(t, shopTools+`
		rule get { ensure out.total > 0; hide out.card }
		rule pay { until get; require args.amount > 5 }
		rule pay { limit 1 }`), &shop{}, runtime.ObserveRules(),
		runtime.WithObserver(func(e runtime.Event) {
			for _, rule := range e.Waived {
				waived = append(waived, rule.Clause)
			}
		}))
	mustCall(t, w, "pay", `{"id": "A"}`)
	if result := mustCall(t, w, "get", `{"id": "A"}`); strings.Contains(result.Text, "4242") {
		t.Errorf("a hidden field is shown: %s", result.Text)
	}
	wantOffered(t, w, "get pay send")
	mustCall(t, w, "pay", `{"id": "A"}`)
	if want := []string{"require args.amount > 5", "ensure out.total > 0", "until get", "limit 1"}; !slices.Equal(waived, want) {
		t.Errorf("waived %q, want %q", waived, want)
	}
	if text := logged.String(); !strings.Contains(text, "OBSERVE MODE IS ON") || strings.Count(text, "refuses") != 4 {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestARuleJudgesAFloatsDigits(t *testing.T) {
	w := startCatalog(t, compileProgram(t, `tool tip(amount: float); rule tip { let given = args.amount; require given <= 100 }`), echo)
	mustCall(t, w, "tip", `{"amount": 100}`)
	refuse(t, w, "tip", `{"amount": 100.00000000000000001}`, "given <= 100")
}

func TestAThingHasOneKey(t *testing.T) {
	w := startCatalog(t, compileProgram(t, `tool close(number: float, note: string = ""); rule close { limit 1 per number; limit 9 per note }`), echo)
	mustCall(t, w, "close", `{"number": 7}`)
	refuse(t, w, "close", `{"number": 0.70e1}`, "limit of 1")
	refuse(t, w, "close", `{"number": 7.00000000000000000001}`, "more digits")
	mustCall(t, w, "close", `{"number": 7.1}`)
	mustCall(t, w, "close", `{"number": 12345678901234567891}`)
	refuse(t, w, "close", `{"number": 8, "note": "`+strings.Repeat("x", 64<<10)+`"}`, "limit of 64 KiB")
}

func TestADescriptionTellsTheRulesThatTakeNoData(t *testing.T) {
	program := compileProgram(t, shopTools+`
		rule pay {
			needs get since send per id
			require args.amount < 10
			fetch order = get(id: args.id)
			require order.total > 0 else "It is empty."
			require order.total < 9 else "It is {{ order.total }}."
			rule pay { limit 2; require order.total != 7 else "It is flagged." }
		}
		/// Only once.
		rule send { limit 1 }`)
	for name, want := range map[string]string{
		"get":  "",
		"pay":  `Rules: First call get for the same id, and again after send. Requires args.amount < 10. May be refused with "It is empty." Calls: at most 2.`,
		"send": "Rules: Only once.",
	} {
		tool, _ := program.Tool(name)
		var definition struct{ Description string }
		if err := json.Unmarshal([]byte(tool.Definition(runtime.Anthropic)), &definition); err != nil || definition.Description != want {
			t.Errorf("%s is described as %q (%v), want %q", name, definition.Description, err, want)
		}
	}
}
