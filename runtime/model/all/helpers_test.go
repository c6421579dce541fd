package all_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/model/gemini"
	"github.com/dendronc/dendron/runtime/model/openai"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

// The suite runs each provider through its SDK against modelserver, which fails a test if a request breaks a rule.
var names = []string{
	"openai/gpt-5.5", "openai/gpt-4.1", "openai-chat/gpt-5.6-sol", "openai-chat/qwen3:8b", "openai-chat/google/gemini-3.8-flash",
	"anthropic/claude-opus-5-5", "anthropic/claude-haiku-4-5", "gemini/gemini-flash-latest",
}

// The definitions have what an SDK would change: unsorted keys, "<", and an integer that no float holds.
const shop = `
/// Finds an order if total < 100 & it is <open>.
tool look(zone: string = "eu", id: int @max(9007199254740993)) -> { id: int } { readonly }
tool pay(amount: int) { confirm }
tool note(text: string)
tool rare()
type Answer { text: string @min_len(2) }

tree desk {
  always note
  discover rare
  -> look { when out.id > 1 -> pay; else -> done }
  assert look before done
}

agent clerk(text: string) -> Answer { model env("MODEL"); system "Be brief."; use desk(); max_steps 6 }
`

const bigID = `{"id":9007199254740993}`

var (
	say  = modelserver.Say
	call = modelserver.Call
)

func compile(t *testing.T) *runtime.Program {
	t.Helper()
	p, err := compiler.Compile("package p\n" + shop)
	if err != nil {
		t.Fatal(err)
	}
	return p.Runtime()
}

func open(t *testing.T, name, base string, opts ...model.Option) model.Model {
	t.Helper()
	if strings.HasPrefix(name, "openai") {
		base += "/v1"
	}
	opts = append([]model.Option{model.WithBaseURL(base), model.WithAPIKey(modelserver.Key), model.WithRetries(2, 20*time.Millisecond)}, opts...)
	m, err := model.Open(t.Context(), name, openai.Source(opts...), openaichat.Source(opts...), anthropic.Source(opts...), gemini.Source(opts...))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// talk is one conversation with one model.
type talk struct {
	*testing.T
	model.Request
	name     string
	streamed bool
	server   *modelserver.Server
	model    model.Model
	deltas   []model.Delta
}

// each runs a test for every model, whole and streamed.
func each(t *testing.T, test func(*talk)) { eachOf(t, names, test) }

func eachOf(t *testing.T, names []string, test func(*talk)) {
	t.Parallel()
	program := compile(t)
	for _, name := range names {
		for _, how := range []string{"whole", "streamed"} {
			t.Run(name+"/"+how, func(t *testing.T) {
				t.Parallel()
				c := &talk{T: t, name: name, streamed: how == "streamed", server: modelserver.Start(t, nil)}
				c.System = "Be brief."
				c.model = open(t, name, c.server.URL)
				for tool := range program.AllTools() {
					c.Tools = append(c.Tools, model.Tool{Name: tool.Name(), Definition: tool.Definition(c.model.Info().Provider)})
				}
				test(c)
			})
		}
	}
}

func (c *talk) script(replies ...modelserver.Reply) {
	c.server.Respond = modelserver.Script(replies...)
}

// try sends a message, after results for the calls before it.
func (c *talk) try(message model.Message) (*model.Reply, error) {
	message.Role = model.User
	if len(c.Messages) > 0 && message.Results == nil {
		for _, call := range c.Messages[len(c.Messages)-1].Calls {
			message.Results = append(message.Results, model.Result{ID: call.ID, Name: call.Name, Text: `{"$ref":"<a>"}`})
		}
	}
	var stream func(model.Delta)
	c.deltas = nil
	if c.streamed {
		stream = func(delta model.Delta) { c.deltas = append(c.deltas, delta) }
	}
	c.Messages = append(c.Messages, message)
	reply, err := c.model.Generate(c.Context(), &c.Request, stream)
	if err != nil {
		c.Messages = c.Messages[:len(c.Messages)-1]
		return nil, err
	}
	c.Messages = append(c.Messages, reply.Message)
	c.checkDeltas(reply.Message)
	return reply, nil
}

func (c *talk) send(text string) *model.Reply {
	c.Helper()
	return c.sendMessage(model.Message{Text: text})
}

func (c *talk) sendMessage(message model.Message) *model.Reply {
	c.Helper()
	reply, err := c.try(message)
	if err != nil {
		c.Fatal(err)
	}
	return reply
}

func (c *talk) fail(part string) *model.Error {
	c.Helper()
	_, err := c.try(model.Message{Text: "Hello."})
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || !strings.Contains(err.Error(), part) {
		c.Fatalf("got %v, want an error with %q", err, part)
	}
	return failure
}

// checkDeltas holds every stream to adding up to its reply.
func (c *talk) checkDeltas(message model.Message) {
	if !c.streamed {
		return
	}
	var got model.Message
	for _, delta := range c.deltas {
		switch delta.Kind {
		case model.Restart:
			got = model.Message{}
		case model.TextDelta:
			got.Text += delta.Text
		case model.CallDelta:
			if delta.Call == len(got.Calls) {
				got.Calls = append(got.Calls, model.Call{Name: delta.Name})
			}
			got.Calls[delta.Call].Args += delta.Text
		}
	}
	for i := range min(len(got.Calls), len(message.Calls)) {
		got.Calls[i].ID = message.Calls[i].ID
	}
	same(c.T, got, model.Message{Text: message.Text, Calls: message.Calls})
}

// restart does what storing and loading a conversation does.
func (c *talk) restart() {
	saved, err := json.Marshal(c.Messages)
	c.Messages, c.Memo = nil, nil
	if err != nil || json.Unmarshal(saved, &c.Messages) != nil {
		c.Fatalf("cannot store %s: %v", saved, err)
	}
}

func (c *talk) last() *modelserver.Request {
	requests := c.server.Requests()
	return requests[len(requests)-1]
}

func (c *talk) wantSent(parts ...string) {
	c.Helper()
	for _, part := range parts {
		if body := string(c.last().Body); !strings.Contains(body, part) {
			c.Errorf("the request lacks %s:\n%s", part, body)
		}
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
