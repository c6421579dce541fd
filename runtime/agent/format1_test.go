package agent_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

const (
	smallRefund = `refund {"amount":5,"id":"A","store":"Acme"}`
	largeRefund = `refund {"amount":99,"id":"A","store":"Acme"}`
)

// storedConversation is one that had looked up order A, with a total of 100, when it was stored.
type storedConversation struct {
	*agent.Conversation[json.RawMessage, json.RawMessage]
	model    *agenttest.Model
	handlers *storedtest.Handlers
}

// openStored gives a conversation whose model makes these further moves. Release 7f72aac's format 1 wrote the files.
func openStored(t *testing.T, file, name string, moves ...agenttest.Move) storedConversation {
	t.Helper()
	m, handlers := agenttest.Script(moves...), &storedtest.Handlers{}
	a := agent.New[json.RawMessage, json.RawMessage](storedtest.Program(t, "testdata/format1"), name, handlers, agent.WithModel(m))
	return storedConversation{a.Conversation(storedtest.Store(t, "testdata/format1/"+file+".json"), "c"), m, handlers}
}

// waiting runs nothing, so its id is the one that a person was given before the upgrade.
func (c storedConversation) waiting(t *testing.T) *agent.Waiting {
	t.Helper()
	got, _, err := c.Load(t.Context())
	if err != nil || got.Waiting == nil {
		t.Fatalf("got %+v, %v; want it to wait", got, err)
	}
	return got.Waiting
}

// wantEnd checks that a turn gave the result, and which calls ran on the way.
func (c storedConversation) wantEnd(t *testing.T, got turn, calls ...string) {
	t.Helper()
	if got.Result == nil || string(*got.Result) != `{"text":"ok"}` {
		t.Fatalf("the turn is %+v", got)
	}
	c.handlers.Want(t, calls...)
}

func TestFormat1BetweenTurns(t *testing.T) {
	for _, args := range []string{`{"amount":5}`, `{"amount":5,"id":"A"}`} {
		c := openStored(t, "between-turns", "clerk", call("refund", `{"amount":101}`), call("refund", `{"amount":5,"id":"B"}`), call("refund", args), done)
		c.wantEnd(t, must(t)(c.Send(t.Context(), "Five.")), smallRefund)
		history := c.model.Requests()[0].Messages
		if len(history) != 5 || !strings.Contains(history[0].Text, "Refund my order.") || history[3].Text != "How much?" {
			t.Errorf("the history is %+v", history)
		}
	}
}

func TestFormat1Finished(t *testing.T) {
	c := openStored(t, "finished", "clerk")
	c.wantEnd(t, must(t)(c.Run(t.Context(), json.RawMessage(`{"task":"Refund my order.","store":"Acme"}`))))
}

// In both files a call of notify came before the refund, and must not run again.
func TestFormat1WaitingForApproval(t *testing.T) {
	for file, name := range map[string]string{"approval": "clerk", "delegate-approval": "boss"} {
		t.Run(file, func(t *testing.T) {
			c := openStored(t, file, name, done, done)
			waiting := c.waiting(t)
			if waiting.Agent != "clerk" || waiting.Tool != "refund" {
				t.Fatalf("it waits for %+v", waiting)
			}
			c.wantEnd(t, must(t)(c.Approve(t.Context(), waiting.ID, true)), largeRefund)
			_, err := c.Approve(t.Context(), waiting.ID, true)
			wantError(t, err, agent.ErrNotWaiting, "")
			c.handlers.Want(t)

			c = openStored(t, file, name, done, done)
			c.wantEnd(t, must(t)(c.Approve(t.Context(), waiting.ID, false)))
		})
	}
}

func TestFormat1WaitingForAnAnswer(t *testing.T) {
	c := openStored(t, "question", "clerk", call("refund", `{"amount":5,"id":"A"}`), done)
	waiting := c.waiting(t)
	if waiting.Question == nil || waiting.Question.Text != "How much?" {
		t.Fatalf("it waits for %+v", waiting)
	}
	c.wantEnd(t, must(t)(c.Answer(t.Context(), waiting.ID, "Five.")), smallRefund)
	wantHeard(t, c.model, 0, "Five.")
}

func TestFormat1WithAnUnsettledTool(t *testing.T) {
	c := openStored(t, "unsettled", "clerk", call("refund", `{"amount":5}`), call("notify", `{"text":"Unsure."}`), done)
	c.wantEnd(t, must(t)(c.Send(t.Context(), "Try again.")), `notify {"text":"Unsure."}`)
}

// The process died while it held the conversation, so the next one has to wait out its lease.
func TestFormat1AfterACrash(t *testing.T) {
	for _, crash := range []struct {
		file, agent string
		calls       []string
	}{
		{"interrupted", "clerk", nil},                       // during the refund
		{"delegate-interrupted", "boss", nil},               // during the delegate's refund
		{"delegate-working", "boss", []string{smallRefund}}, // while the delegate's model was thinking
	} {
		t.Run(crash.file, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := openStored(t, crash.file, crash.agent, call("refund", `{"amount":5,"id":"A"}`), done, done)
				c.wantEnd(t, must(t)(c.Resume(t.Context())), crash.calls...)
			})
		})
	}
}
