package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/model"
)

// In shop, look and check return their arguments, so a script picks their results.
const shop = `
tool look(paid: bool) -> { paid: bool } { readonly }
tool pay(amount: int) { confirm when args.amount > 50 }
tool note(text: string)
tool rare()
type Answer { text: string @min_len(2) }

/// Look first.
tree desk(store: string) {
  always note
  discover rare
  -> look {
    when !out.paid -> pay { system "Pay for {{ store }}." }
    else -> done
  }
  assert look before done
}

agent clerk(text: string) -> Answer { model "a/b"; system "Be brief."; use desk(store: text); ask; max_steps 6 }
agent boss(text: string) -> Answer { model "a/b"; tools clerk, note }
agent once(text: string, n: int = 3) -> []int { model "a/b"; temperature 0; max_tokens 9 }
agent chat(text: string) { model "a/b"; tools look }
`

var (
	call   = agenttest.Call
	say    = agenttest.Say
	done   = agenttest.Finish(`{"text":"ok"}`)
	unpaid = call("look", `{"paid":false}`)
	paid   = call("look", `{"paid":true}`)
	input  = json.RawMessage(`{"text":"Acme"}`)
)

func compile(t testing.TB, source string) *runtime.Program {
	t.Helper()
	p, err := compiler.Compile("package p\n" + source)
	if err != nil {
		t.Fatal(err)
	}
	return p.Runtime()
}

// tools answers each call with its arguments, and remembers it.
type tools struct {
	mu   sync.Mutex
	ran  []string
	hook func(ctx context.Context, name string) error
}

func (h *tools) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	h.mu.Lock()
	h.ran = append(h.ran, tool.Name())
	h.mu.Unlock()
	if h.hook != nil {
		if err := h.hook(ctx, tool.Name()); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (h *tools) want(t *testing.T, names ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.ran, names) {
		t.Fatalf("ran %q, want %q", h.ran, names)
	}
}

type untyped = agent.Agent[json.RawMessage, json.RawMessage]

func newAgent(t *testing.T, name string, h *tools, m model.Model, opts ...agent.Option) *untyped {
	t.Helper()
	return agent.New[json.RawMessage, json.RawMessage](compile(t, shop), name, h, append(opts, agent.WithModel(m))...)
}

func mustRun(t *testing.T, a *untyped, want string) {
	t.Helper()
	if got, err := a.Run(t.Context(), input); err != nil || string(got) != want {
		t.Fatalf("got %s, %v; want %s", got, err, want)
	}
}

func wantError(t *testing.T, err, target error, part string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want %v with %q", err, target, part)
	}
}

// wantHeard checks the last message of a request, counted from 0.
func wantHeard(t *testing.T, m *agenttest.Model, request int, parts ...string) {
	t.Helper()
	messages := m.Requests()[request].Messages
	last := messages[len(messages)-1]
	heard := last.Text
	for _, result := range last.Results {
		heard += "\n" + result.Text
	}
	for _, part := range parts {
		if !strings.Contains(heard, part) {
			t.Errorf("request %d lacks %q in:\n%s", request, part, heard)
		}
	}
}

// wantWellFormed checks what providers rely on: each request extends the last, roles alternate, calls are answered.
func wantWellFormed(t *testing.T, requests []model.Request, sameTools bool) {
	t.Helper()
	for i, r := range requests {
		for j, m := range r.Messages {
			if (m.Role == model.User) != (j%2 == 0) || j > 0 && len(m.Results) != len(r.Messages[j-1].Calls) || j%2 == 0 && m.Text == "" && m.Results == nil {
				t.Fatalf("message %d of request %d is out of place: %+v", j, i, m)
			}
		}
		if i == 0 {
			continue
		}
		last := requests[i-1]
		if r.System != last.System || sameTools && !slices.Equal(r.Tools, last.Tools) || !reflect.DeepEqual(r.Messages[:len(last.Messages)], last.Messages) {
			t.Fatalf("request %d does not extend the one before:\n%+v\n%+v", i, last, r)
		}
	}
}

func toolNames(r model.Request) string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
		if tool.Deferred {
			names[len(names)-1] += "?"
		}
	}
	return strings.Join(names, " ")
}
