package all_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/all"
	"github.com/dendronc/dendron/runtime/store"
)

var (
	input = json.RawMessage(`{"text":"Pay my order."}`)
	done  = call("finish", `{"text":"ok"}`)
)

// ledger answers each call with its arguments, and remembers it.
type ledger []string

func (l *ledger) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	*l = append(*l, tool.Name()+string(args))
	return args, nil
}

func clerk(t *testing.T, ran *ledger, opts ...agent.Option) *agent.Agent[json.RawMessage, json.RawMessage] {
	return agent.New[json.RawMessage, json.RawMessage](compile(t), "clerk", ran, opts...)
}

// The model slips, calls in parallel, meets a 429, pauses for approval, and goes on in a new conversation object.
func TestAgentInEachMode(t *testing.T) {
	for _, mode := range []runtime.Mode{runtime.Fixed, runtime.Proxy, runtime.Native, runtime.Swap} {
		t.Run(mode.String(), func(t *testing.T) {
			each(t, func(c *talk) {
				info := c.model.Info()
				if mode == runtime.Native && !info.AddsTools {
					c.Skip("the model cannot be given tools")
				}
				pay := call("pay", `{"amount":5}`)
				if mode == runtime.Proxy {
					pay = call("call_tool", `{"name":"pay","arguments":{"amount":5}}`)
				}
				c.server.Swaps = mode == runtime.Swap
				c.script(pay, call("note", `{"text":"a"}`, "look", bigID), modelserver.Reply{Status: http.StatusTooManyRequests},
					pay, call("finish", `{"text":""}`), done)

				var ran ledger
				saved := store.NewMemory()
				conversation := func() *agent.Conversation[json.RawMessage, json.RawMessage] {
					conversation := clerk(c.T, &ran, agent.WithModel(c.model), agent.WithMode(mode)).Conversation(saved, "one")
					if c.streamed {
						conversation.Watch = func(agent.Event[json.RawMessage]) {}
					}
					return conversation
				}
				turn, err := conversation().Run(c.Context(), input)
				if err != nil || turn.Waiting == nil {
					c.Fatalf("got %+v, %v", turn, err)
				}
				turn, err = conversation().Approve(c.Context(), turn.Waiting.ID, true)
				if err != nil || turn.Result == nil {
					c.Fatalf("got %+v, %v", turn, err)
				}
				same(c.T, string(*turn.Result), `{"text":"ok"}`)
				same(c.T, ran, ledger{`note{"text":"a"}`, `look{"id":9007199254740993,"zone":"eu"}`, `pay{"amount":5}`})

				requests := c.server.Requests()
				mayCall := func(r *modelserver.Request, name string) bool {
					return slices.Contains(r.InView, name) && (r.Allowed == nil || slices.Contains(r.Allowed, name))
				}
				same(c.T, []bool{mayCall(requests[0], "pay"), mayCall(requests[3], "pay")},
					[]bool{mode == runtime.Fixed && !info.AllowList, mode != runtime.Proxy})
				same(c.T, requests[0].Streamed, c.streamed)
			})
		})
	}
}

func TestLastRequestForTheResult(t *testing.T) {
	each(t, func(c *talk) {
		c.script(append(append([]modelserver.Reply{call("look", `{"id":1}`)}, slices.Repeat([]modelserver.Reply{call("note", `{"text":"a"}`)}, 5)...), done)...)
		if _, err := clerk(c.T, new(ledger), agent.WithModel(c.model)).Run(c.Context(), input); err != nil {
			c.Fatal(err)
		}
		same(c.T, c.last().Forced == "finish", c.model.Info().ForcedChoice)
	})
}

// Each model answers once and then fails once, so each is sent its own messages among those of all the others.
func TestFallbackAcrossProviders(t *testing.T) {
	replies := []modelserver.Reply{call("look", `{"id":1}`)}
	for range 4 {
		replies = append(replies, modelserver.Reply{Status: http.StatusForbidden}, call("note", `{"text":"a"}`))
	}
	server := modelserver.Start(t, modelserver.Script(append(replies, done)...))
	var models []model.Model
	for _, name := range []string{"openai/gpt-5.5", "openai-chat/qwen3:8b", "anthropic/claude-opus-5-5", "gemini/gemini-3.8-flash"} {
		models = append(models, open(t, name, server.URL))
	}
	if _, err := clerk(t, new(ledger), agent.WithModel(models[0], models[1:]...)).Run(t.Context(), input); err != nil {
		t.Fatal(err)
	}
	var asked []string
	for _, request := range server.Requests() {
		asked = append(asked, request.Provider)
	}
	same(t, slices.Compact(asked), []string{"openai", "openai-chat", "anthropic", "gemini", "openai"})
}

func setEnv(t *testing.T, server *modelserver.Server) {
	for _, setting := range server.Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func TestEnvironment(t *testing.T) {
	server := modelserver.Start(t, nil)
	setEnv(t, server)
	run := func(name string) error {
		t.Setenv("MODEL", name)
		server.Respond = modelserver.Script(call("look", `{"id":1}`), done)
		_, err := clerk(t, new(ledger), agent.WithSources(all.Sources()...)).Run(t.Context(), input)
		return err
	}
	sentKey := func() string { return server.Requests()[len(server.Requests())-1].Header.Get("Authorization") }
	for _, name := range names {
		if err := run(name); err != nil {
			t.Error(err)
		}
	}

	server.Respond = modelserver.Script(say("Hi."))
	(&talk{T: t, model: open(t, "openai-chat/other", server.URL, model.WithAPIKey(""))}).send("Hello.")
	same(t, sentKey(), "")

	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_ADMIN_KEY", "sk-admin")
	if err := run("openai-chat/local"); err != nil {
		t.Error(err)
	}
	same(t, sentKey(), "")

	t.Setenv("GEMINI_API_KEY", "")
	t.Setenv("ANTHROPIC_CONFIG_DIR", t.TempDir())
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"} {
		t.Setenv(name, "")
		_ = os.Unsetenv(name)
	}
	for name, variable := range map[string]string{"openai/m": "OPENAI_API_KEY", "gemini/m": "GEMINI_API_KEY"} {
		if _, err := all.Open(t.Context(), name); err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("got %v, want an error that names %s", err, variable)
		}
	}
	if err := run("anthropic/m"); err == nil || !strings.Contains(err.Error(), "ANTHROPIC_API_KEY") {
		t.Errorf("got %v", err)
	}
}

func TestEachModelGetsItsProvidersOptions(t *testing.T) {
	program, err := compiler.Compile(`package p
agent sort(text: string) -> { text: string } {
  model env("MODEL")
  options "openai-chat" { reasoning_effort: "none" }
  options "anthropic" { thinking: { type: "enabled", budget_tokens: 2000 } }
  options "gemini" { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }
}`)
	if err != nil {
		t.Fatal(err)
	}
	each(t, func(c *talk) {
		c.script(done)
		if _, err := agent.Run(c.Context(), program.Runtime(), "sort", input, nil, agent.WithModel(c.model)); err != nil {
			c.Fatal(err)
		}
		for provider, field := range map[runtime.Provider]string{
			runtime.OpenAIChat: `"reasoning_effort":"none"`, runtime.Anthropic: `"budget_tokens":2000`, runtime.Gemini: `{"thinkingBudget":0}`,
		} {
			same(c.T, strings.Contains(string(c.last().Body), field), provider == c.model.Info().Provider)
		}
	})
}
