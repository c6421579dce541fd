package agent_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

const office = `
tool read() { readonly }
tool mail()
tool price(id: string) -> int { readonly }
tool pay(id: string) { key id }

rule mail { until read else "Too late." }
rule pay | helper {
  fetch open = price(id: "")
  require open >= 0
}
rule pay {
  fetch due = price(id: args.id)
  confirm "Pay {{ due }}?" when due > 0
}

agent helper(text: string) { model "a/b"; tools read, mail, pay }
flow survey() -> string { return read() }
agent surveyor(text: string) { model "a/b"; tools survey, mail }
agent front(text: string) { model "a/b"; tools helper, read, mail, pay }
`

// desk runs the tools of office.
type desk struct {
	tools
	due atomic.Int64
}

func (d *desk) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if tool.Name() == "price" {
		return d.due.Load(), nil
	}
	return d.tools.RunTool(ctx, tool, args)
}

// front is compiled afresh, as after a restart.
func (d *desk) front(t *testing.T, m *agenttest.Model, opts ...agent.Option) *untyped {
	return agent.New[json.RawMessage, json.RawMessage](compile(t, office), "front", d, append(opts, agent.WithModel(m))...)
}

var (
	read, mail = call("read", `{}`), call("mail", `{}`)
	payA, payB = call("pay", `{"id":"A"}`), call("pay", `{"id":"B"}`)
	help       = call("helper", string(input))
)

func TestADelegateIsOfferedWhatTheHistoryAroundItAllows(t *testing.T) {
	d, m := new(desk), agenttest.Script(read, help, mail, say("No."), say("Done."))
	mustRun(t, d.front(t, m), `"Done."`)
	wantHeard(t, m, 2, "You may call: read, pay.")
	wantHeard(t, m, 3, "Too late.")
	d.want(t, "read")
}

func TestADelegateIsBarredOnlyForTheKeyInDoubt(t *testing.T) {
	d, m := new(desk), agenttest.Script(payA, help, payA, payB, say("Paid."), say("Done."))
	d.hook = func(ctx context.Context, _ string) error {
		if jsonv.Value(runtime.Calling(ctx).Args()).Field("id") == `"A"` {
			return runtime.ErrUnknownOutcome
		}
		return nil
	}
	mustRun(t, d.front(t, m), `"Done."`)
	wantHeard(t, m, 3, "not safe to repeat")
	d.want(t, "pay", "pay")
}

func TestAConversationIsOneSessionThroughACrash(t *testing.T) {
	ctx, db, d, must := t.Context(), store.NewMemory(), new(desk), must(t)
	lease := agent.WithLease(200 * time.Millisecond)
	var atCrash map[string]string
	d.hook = func(context.Context, string) error {
		atCrash = snapshot(ctx, db)
		return nil
	}
	must(d.front(t, agenttest.Script(help, read, say("Read."), say("Hello.")), lease).Conversation(db, "c").Start(ctx, input))
	m := agenttest.Script(mail, say("No."))
	must(d.front(t, m).Conversation(db, "c").Send(ctx, "Mail it."))
	wantHeard(t, m, 1, "Too late.")

	m = agenttest.Script(mail, say("No."), mail, say("No."))
	must(d.front(t, m, lease).Conversation(restore(t, atCrash), "c").Resume(ctx))
	wantHeard(t, m, 1, "Too late.")
	wantHeard(t, m, 3, "Too late.")
	d.want(t, "read")
}

func TestACrashInAFlowLeavesItsCallsInDoubt(t *testing.T) {
	ctx, db, d, must := t.Context(), store.NewMemory(), new(desk), must(t)
	open := func(db store.Store, m *agenttest.Model) *agent.Conversation[json.RawMessage, json.RawMessage] {
		program := compile(t, office)
		options := []agent.Option{agent.WithModel(m), agent.WithLease(200 * time.Millisecond)}
		return agent.New[json.RawMessage, json.RawMessage](program, "surveyor", flow.NewExecutor(program, d), options...).Conversation(db, "c")
	}
	var atCrash map[string]string
	d.hook = func(context.Context, string) error {
		atCrash = snapshot(ctx, db)
		return nil
	}
	must(open(db, agenttest.Script(call("survey", `{}`), say("Done."))).Start(ctx, input))
	m := agenttest.Script(mail, say("No."))
	must(open(restore(t, atCrash), m).Resume(ctx))
	wantHeard(t, m, 1, "Too late.")
	d.want(t, "read")
}

func TestARecorderIsRefusedUnderRules(t *testing.T) {
	recorder := func(ctx context.Context, _ agent.Work, do func(context.Context) ([]byte, error)) ([]byte, error) {
		return do(ctx)
	}
	_, err := new(desk).front(t, agenttest.Script(), agent.WithRecorder(recorder)).Run(t.Context(), input)
	wantError(t, err, nil, "under rules")
}

func TestAPausedApprovalIsForItsQuestion(t *testing.T) {
	ctx, db, d, must := t.Context(), store.NewMemory(), new(desk), must(t)
	m := agenttest.Script(help, payA, say("Paid."), say("Done."))
	d.due.Store(5)
	first := must(d.front(t, m).Conversation(db, "c").Start(ctx, input)).Waiting
	d.due.Store(900)
	second := must(d.front(t, m).Conversation(db, "c").Approve(ctx, first.ID, true)).Waiting
	if first.Confirm != "Pay 5?" || second == nil || second.Confirm != "Pay 900?" {
		t.Fatalf("waited for %+v, and then %+v", first, second)
	}
	d.want(t)
	must(d.front(t, m).Conversation(db, "c").Approve(ctx, second.ID, true))
	d.want(t, "pay")
	if heard, _ := json.Marshal(m.Requests()); strings.Contains(string(heard), "Pay 900") {
		t.Errorf("the model was shown the question: %s", heard)
	}
}

func TestAPausedConversationLetsItsSessionGoOn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	db, d, must := store.NewMemory(), new(desk), must(t)
	shared := agent.WithWalkOptions(runtime.WithSession(runtime.NewSession()))
	m := agenttest.Script(help, read, payA, say("Paid."), say("Done."))
	d.due.Store(5)
	waiting := must(d.front(t, m, shared).Conversation(db, "paused").Start(ctx, input)).Waiting

	d.due.Store(0)
	other := agenttest.Script(payB, mail, say("Done."))
	must(d.front(t, other, shared).Conversation(db, "other").Start(ctx, input))
	wantHeard(t, other, 2, "Too late.")

	d.due.Store(5)
	_, err := d.front(t, m).Conversation(db, "paused").Approve(ctx, waiting.ID, true)
	wantError(t, err, nil, "WithSession")
	must(d.front(t, m, shared).Conversation(db, "paused").Approve(ctx, waiting.ID, true))
	d.want(t, "read", "pay", "pay")
}
