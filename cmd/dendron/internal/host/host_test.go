package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

const source = `package bank
api bank { url env("DENDRON_TEST_BANK") }
tool pay(amount: int) -> { paid: bool } { via bank "POST /pay"; confirm }
tool local()
tool tip(amount: int) { via bank "POST /tip" }
rule tip { confirm "Tip {{ args.amount }}?" }
agent waiter(text: string) { model "a/b"; tools tip }
agent teller(text: string) { model "a/b"; tools pay; ask }
agent script(text: string) { command "./script.sh" }
`

// startBank returns the count of payments.
func startBank(t *testing.T) *atomic.Int32 {
	t.Helper()
	var payments atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		payments.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"paid": true}`)
	}))
	t.Cleanup(server.Close)
	t.Setenv("DENDRON_TEST_BANK", server.URL)
	return &payments
}

// run does what one dendron run does, and returns what it would print.
func run(t *testing.T, config host.Config, job host.Job, moves ...agenttest.Move) string {
	t.Helper()
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	config.Agents = []agent.Option{agent.WithModel(agenttest.Script(moves...))}
	h, err := host.Open(t.Context(), program, config)
	if err != nil {
		t.Fatal(err)
	}
	result, err := h.Run(t.Context(), job)
	if err = errors.Join(err, h.Close()); err != nil {
		return err.Error()
	}
	return string(result)
}

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Fatalf("got %q, want %q", got, part)
	}
}

func TestTools(t *testing.T) {
	payments, config := startBank(t), host.Config{Store: filepath.Join(t.TempDir(), "runs.db")}
	job := host.Job{Name: "pay", Input: json.RawMessage(`{"amount": 5}`), ID: "one"}
	want(t, run(t, config, job), "no one to ask")
	job.Approved = new(true)
	want(t, run(t, config, job), `{"paid":true}`)
	want(t, run(t, config, job), `{"paid":true}`)
	if payments.Load() != 1 {
		t.Errorf("paid %d times", payments.Load())
	}
	want(t, run(t, host.Config{}, host.Job{Name: "pey"}), "did you mean pay?")
	want(t, run(t, host.Config{}, host.Job{Name: "pay", Input: json.RawMessage(`{}`)}), "amount")
	want(t, run(t, host.Config{}, host.Job{Name: "local"}), "no via line")
	want(t, run(t, host.Config{}, host.Job{Name: "script", Input: json.RawMessage(`{"text": ""}`)}), "it could not be started")
}

var (
	ask = agenttest.Call("ask_user", `{"question": "How\u001b[2J much?", "choices": ["five", "ten"]}`)
	pay = agenttest.Call("pay", `{"amount": 10}`)
)

func TestAgentPausesWithNoTerminal(t *testing.T) {
	payments, config := startBank(t), host.Config{Store: filepath.Join(t.TempDir(), "runs.db")}
	job := host.Job{Name: "teller", Input: json.RawMessage(`{"text": "Pay."}`), ID: "one"}
	answered, approved := job, job
	answered.Answer, approved.Approved = new("ten"), new(true)
	paused := func(message, part string) (id string) {
		t.Helper()
		want(t, message, "paused: "+part)
		_, id, _ = strings.Cut(message, "--for ")
		return id
	}

	answered.For = paused(run(t, config, job, ask), `teller asks: How\x1b[2J much?`)
	want(t, run(t, config, approved), "with --for")
	approved.For = paused(run(t, config, answered, pay), `pay needs approval, with the arguments {"amount":10}`)
	second := paused(run(t, config, approved, pay), "pay needs approval")
	want(t, run(t, config, approved), "not waiting for that")
	approved.For = second
	want(t, run(t, config, approved, agenttest.Say("Paid twice.")), `"Paid twice."`)
	want(t, run(t, config, job), `"Paid twice."`)
	if payments.Load() != 2 {
		t.Errorf("paid %d times", payments.Load())
	}
}

func TestAgentAsksAtTheConsole(t *testing.T) {
	payments := startBank(t)
	var shown strings.Builder
	config := host.Config{Console: host.NewConsole(strings.NewReader("\r\nYes\r\n"), &shown)}
	job := host.Job{Name: "teller", Input: json.RawMessage(`{"text": "Pay."}`)}
	want(t, run(t, config, job, pay, pay, pay, agenttest.Say("Done.")), `"Done."`)
	if payments.Load() != 1 || strings.Count(shown.String(), "Approve? [y/N]") != 3 {
		t.Errorf("paid %d times after:\n%s", payments.Load(), &shown)
	}
}

func TestWhatARuleAsksIsShown(t *testing.T) {
	startBank(t)
	const shown = "tip needs approval, with the arguments {\"amount\":3}\n  Tip 3?"
	tip := host.Job{Name: "tip", Input: json.RawMessage(`{"amount": 3}`)}
	var console, warned strings.Builder
	run(t, host.Config{Console: host.NewConsole(strings.NewReader("n\n"), &console)}, tip)
	want(t, console.String(), shown)
	want(t, run(t, host.Config{Warn: func(message string) { warned.WriteString(message) }}, tip), "no one to ask")
	want(t, warned.String(), shown)
	job := host.Job{Name: "waiter", Input: json.RawMessage(`{"text": "Tip."}`), ID: "one"}
	want(t, run(t, host.Config{Store: ":memory:"}, job, agenttest.Call("tip", `{"amount": 3}`)), "paused: "+shown)
}

func TestChoiceByNumber(t *testing.T) {
	in, typed := io.Pipe()
	console := host.NewConsole(in, io.Discard)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := console.Ask(ended, agent.Question{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	_ = typed.Close()

	console = host.NewConsole(strings.NewReader("2\n2\nother\n"), io.Discard)
	for _, c := range []struct{ choices, want string }{{"a b", "b"}, {"2 4", "2"}, {"a b", "other"}} {
		if got, err := console.Ask(t.Context(), agent.Question{Choices: strings.Fields(c.choices)}); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
