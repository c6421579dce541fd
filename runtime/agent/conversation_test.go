package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/internal/testkit/golden"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/store"
)

type turn = agent.Turn[json.RawMessage]

func must(t *testing.T) func(turn, error) turn {
	return func(got turn, err error) turn {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
}

func TestConversationKeepsItsWalkAndHistory(t *testing.T) {
	ctx, db, h, must := t.Context(), store.NewMemory(), &tools{}, must(t)
	thought := &model.Native{Provider: "anthropic", Model: "m", Data: json.RawMessage(`{"b":"<&>","a":12345678901234567890}`)}
	m := agenttest.Script(
		agenttest.Reply(model.Reply{Message: model.Message{Text: "Paid?", Native: thought}}),
		unpaid, say(strings.Repeat("Shall I pay? ", 2000)), agenttest.Fail(errors.New("outage")), call("pay", `{"amount":1}`), done, say("Bye."))
	m.Is.AddsTools, m.Is.RemovesTools = true, true
	// Each turn is taken by a freshly compiled program, as after a restart.
	open := func() *agent.Conversation[json.RawMessage, json.RawMessage] {
		return newAgent(t, "clerk", h, m, agent.WithMode(runtime.Native)).Conversation(db, "a/b")
	}
	_, err := open().Send(ctx, "Hello?")
	wantError(t, err, agent.ErrNoConversation, "")
	if got := must(open().Start(ctx, input)); got.Text != "Paid?" {
		t.Fatalf("%+v", got)
	}
	_, err = open().Start(ctx, input)
	wantError(t, err, agent.ErrStarted, "")
	must(open().Send(ctx, "No."))
	_, err = open().Send(ctx, "Yes.")
	wantError(t, err, nil, "outage")
	if got := must(open().Resume(ctx)); string(*got.Result) != `{"text":"ok"}` {
		t.Fatalf("%+v", got)
	}
	must(open().Send(ctx, "Thanks."))
	h.want(t, "look", "pay")
	wantWellFormed(t, m.Requests(), true)

	if got, messages, err := open().Load(ctx); err != nil || got.Text != "Bye." || len(messages) != 12 {
		t.Fatal(got, len(messages), err)
	}
	if err := open().Delete(ctx); err != nil {
		t.Fatal(err)
	}
	for entry := range db.List(ctx, "") {
		t.Errorf("%s is left", entry.Key)
	}
}

// pausedInDelegate runs until the boss's clerk needs approval, with a call done before it in the same reply.
func pausedInDelegate(t *testing.T, db store.Store, h *tools) turn {
	t.Helper()
	long, _ := json.Marshal(map[string]string{"text": strings.Repeat("A long note. ", 1300)})
	m := agenttest.Script(call("note", string(long)), call("clerk", string(input)), call("ask_user", `{"question":"Sure?"}`),
		agenttest.Calls(model.Call{Name: "look", Args: `{"paid":false}`}, model.Call{Name: "pay", Args: `{"amount":99}`}))
	hide := agent.WithStep(func(_ context.Context, step *agent.Step) error {
		if step.Calls[0].Name == "note" {
			step.Calls[0].Result = "noted"
		}
		return nil
	})
	c := newAgent(t, "boss", h, m, hide).Conversation(db, "c")
	asked := must(t)(c.Run(t.Context(), input))
	_, err := c.Approve(t.Context(), asked.Waiting.ID, true)
	wantError(t, err, agent.ErrNotWaiting, "")
	_, err = c.Send(t.Context(), "Well?")
	wantError(t, err, agent.ErrUnfinished, "")
	got := must(t)(c.Answer(t.Context(), asked.Waiting.ID, "Quite."))
	wantHeard(t, m, 3, "Quite.")
	if w := got.Waiting; w == nil || w.Agent != "clerk" || w.Tool != "pay" || w.Args != `{"amount":99}` {
		t.Fatalf("%+v", got)
	}
	return got
}

func TestReplicasThatApproveAtOnceRunTheCallOnce(t *testing.T) {
	db, h := store.NewMemory(), &tools{}
	waiting := pausedInDelegate(t, db, h).Waiting
	var results atomic.Int32
	var replicas sync.WaitGroup
	for range 4 {
		c := newAgent(t, "boss", h, agenttest.Script(done, done)).Conversation(db, "c")
		replicas.Go(func() {
			if got, err := c.Approve(t.Context(), waiting.ID, true); err == nil && got.Result != nil {
				results.Add(1)
			} else if !errors.Is(err, agent.ErrNotWaiting) {
				t.Error(got, err)
			}
		})
	}
	replicas.Wait()
	h.want(t, "note", "look", "pay")

	c := newAgent(t, "boss", h, agenttest.Script()).Conversation(db, "c")
	if got := must(t)(c.Run(t.Context(), input)); results.Load() != 1 || got.Result == nil {
		t.Errorf("%d results, and then %+v", results.Load(), got)
	}
	_, err := c.Run(t.Context(), json.RawMessage(`{"text":"other"}`))
	wantError(t, err, agent.ErrStarted, "other input")
}

func TestDenial(t *testing.T) {
	db, h := store.NewMemory(), &tools{}
	waiting := pausedInDelegate(t, db, h).Waiting
	m := agenttest.Script(call("pay", `{"amount":99}`))
	again := must(t)(newAgent(t, "boss", h, m).Conversation(db, "c").Approve(t.Context(), waiting.ID, false))
	wantHeard(t, m, 0, "approval was denied")
	h.want(t, "note", "look")
	if again.Waiting.ID == waiting.ID {
		t.Error("two calls share the id of a decision")
	}
}

func snapshot(ctx context.Context, db store.Store) map[string]string {
	entries := map[string]string{}
	for entry := range db.List(ctx, "") {
		entries[entry.Key] = string(entry.Value)
	}
	return entries
}

func restore(t *testing.T, entries map[string]string) store.Store {
	t.Helper()
	db := store.NewMemory()
	for key, value := range entries {
		if _, err := db.Put(t.Context(), key, []byte(value), store.Absent, 0); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func TestCrashDuringACall(t *testing.T) {
	db := store.NewMemory()
	var atCrash map[string]string
	h := &tools{hook: func(ctx context.Context, _ string) error {
		atCrash = snapshot(ctx, db)
		return nil
	}}
	note, lease := call("note", `{"text":""}`), agent.WithLease(time.Second)
	must(t)(newAgent(t, "boss", h, agenttest.Script(note, done), lease).Conversation(db, "c").Run(t.Context(), input))

	h, m := &tools{}, agenttest.Script(note, done)
	must(t)(newAgent(t, "boss", h, m).Conversation(restore(t, atCrash), "c").Resume(t.Context()))
	h.want(t)
	wantHeard(t, m, 0, "may or may not have taken effect")
	wantHeard(t, m, 1, "not safe to repeat")
}

func TestStoredFormat(t *testing.T) {
	const path = "testdata/conversation.v1.json"
	if _, err := os.Stat(path); err != nil && golden.Updating() {
		db := store.NewMemory()
		pausedInDelegate(t, db, &tools{})
		text, _ := json.MarshalIndent(snapshot(t.Context(), db), "", "  ")
		golden.Check(t, path, append(text, '\n'))
	}
	var entries map[string]string
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &entries) != nil || len(entries) != 2 {
		t.Fatal("the fixture is not a head and a chunk", err)
	}
	h, m := &tools{}, agenttest.Script(done, done)
	c := newAgent(t, "boss", h, m).Conversation(restore(t, entries), "c")
	paused := must(t)(c.Resume(t.Context()))
	if got := must(t)(c.Approve(t.Context(), paused.Waiting.ID, true)); got.Result == nil || len(m.Requests()[1].Messages) != 5 {
		t.Fatalf("%+v", got)
	}
	h.want(t, "pay")

	head := entries["conversation/c"]
	for want, changed := range map[string]string{
		"format 9": strings.Replace(head, `{"version":1,"waiting"`, `{"version":9,"waiting"`, 1),
		"damaged":  strings.Replace(head, `"chunk":"`, `"chunk":"lost`, 1),
	} {
		entries["conversation/c"] = changed
		_, err := newAgent(t, "boss", h, m).Conversation(restore(t, entries), "c").Resume(t.Context())
		wantError(t, err, nil, want)
	}
}

type measured struct {
	store.Store
	written atomic.Int64
}

func (m *measured) Put(ctx context.Context, key string, value []byte, old store.Version, ttl time.Duration) (store.Version, error) {
	m.written.Add(int64(len(value)))
	return m.Store.Put(ctx, key, value, old, ttl)
}

func TestWritesGrowNoFasterThanTheHistory(t *testing.T) {
	written := func(steps int) int64 {
		db := &measured{Store: store.NewMemory()}
		a := agent.New[json.RawMessage, json.RawMessage](compile(t, long), "a", &tools{}, agent.WithModel(repeater(steps)))
		must(t)(a.Conversation(db, "c").Run(t.Context(), input))
		return db.written.Load()
	}
	if short, long := written(200), written(2000); long > 12*short {
		t.Errorf("wrote %d bytes for 200 steps, and %d for 2000", short, long)
	}
}

func TestRefusedMessageIsDropped(t *testing.T) {
	m := agenttest.Script(say("Hello."), agenttest.Reply(model.Reply{Stop: model.Refusal}), say("Gladly."))
	c := newAgent(t, "chat", &tools{}, m).Conversation(store.NewMemory(), "c")
	must(t)(c.Start(t.Context(), input))
	_, err := c.Send(t.Context(), "Something bad.")
	wantError(t, err, agent.ErrRefused, "")
	must(t)(c.Send(t.Context(), "Something good."))
	if heard := m.Heard().Text; heard != "Something good." {
		t.Errorf("the model heard %q", heard)
	}
}

func TestDecisionThatMetAnErrorCanBeGivenAgain(t *testing.T) {
	db, h := store.NewMemory(), &tools{}
	id := pausedInDelegate(t, db, h).Waiting.ID
	_, err := agent.New[json.RawMessage, json.RawMessage](compile(t, shop), "boss", h).Conversation(db, "c").Approve(t.Context(), id, true)
	wantError(t, err, nil, "no provider")
	must(t)(newAgent(t, "boss", h, agenttest.Script(done, done)).Conversation(db, "c").Approve(t.Context(), id, true))
	h.want(t, "note", "look", "pay")
}

func TestFirstTurnPausesForApproval(t *testing.T) {
	h := &tools{}
	c := newAgent(t, "clerk", h, agenttest.Script(unpaid, call("pay", `{"amount":99}`), done)).Conversation(store.NewMemory(), "c")
	paused := must(t)(c.Start(t.Context(), input))
	if paused.Waiting == nil {
		t.Fatalf("%+v", paused)
	}
	must(t)(c.Approve(t.Context(), paused.Waiting.ID, true))
	h.want(t, "look", "pay")
}

func TestRemovedToolStaysRemoved(t *testing.T) {
	h, m := &tools{}, agenttest.Script(say("Hello."), paid, say("I cannot."))
	remove := agent.WithStep(func(_ context.Context, step *agent.Step) error { return step.RemoveTool("look") })
	db := store.NewMemory()
	must(t)(newAgent(t, "chat", h, m, remove).Conversation(db, "c").Start(t.Context(), input))
	must(t)(newAgent(t, "chat", h, m).Conversation(db, "c").Send(t.Context(), "Look."))
	h.want(t)
	wantHeard(t, m, 2, "withdrawn")
}
