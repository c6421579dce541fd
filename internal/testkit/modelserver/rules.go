package modelserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime/model"
)

// object is decoded JSON. Reading a member of the wrong type gives a zero value, which some rule then refuses.
type object map[string]any

func asObject(value any) object { o, _ := value.(map[string]any); return o }

func (o object) text(key string) string { text, _ := o[key].(string); return text }

func (o object) object(key string) object { return asObject(o[key]) }

func (o object) list(key string) (objects []object) {
	items, _ := o[key].([]any)
	return lists.Map(items, asObject)
}

// only refuses members that the API does not have.
func (o object) only(keys string) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		require(slices.Contains(strings.Fields(keys), key), "unknown field %q", key)
	}
}

type violation struct{ error }

func require(holds bool, format string, args ...any) {
	if !holds {
		panic(violation{fmt.Errorf(format, args...)})
	}
}

type definition struct {
	name, text string
	deferred   bool
}

func (r *Request) declare(name string, tool object) {
	bare := maps.Clone(tool)
	delete(bare, "cache_control")
	deferred := tool["defer_loading"] == true
	require(!deferred || tool["cache_control"] == nil, "a deferred tool cannot carry cache_control")
	r.definitions = append(r.definitions, definition{name, encode(bare), deferred})
	if !deferred {
		r.InView = append(r.InView, name)
	}
}

// say adds a piece to the prompt, and returns the turn that it belongs to.
func (r *Request) say(assistant bool, piece object) *Turn {
	if len(r.Turns) == 0 || r.Last().Assistant != assistant {
		r.Turns = append(r.Turns, Turn{Assistant: assistant, start: len(r.prompt)})
	}
	r.prompt = append(r.prompt, encode(piece))
	return &r.Turns[len(r.Turns)-1]
}

func (t *Turn) addResult(result model.Result) {
	require(t.Text == "", "a tool result comes after text")
	t.Results = append(t.Results, result)
}

func (s *Server) check(d dialect, r *Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(violation)
		}
	}()
	var body object
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.UseNumber()
	require(decoder.Decode(&body) == nil && !decoder.More(), "the body is not a JSON object")
	if r.Provider != "gemini" {
		r.Model, r.Streamed = body.text("model"), body["stream"] == true
	}
	require(r.Model != "", "no model is named")
	require(body["tools"] == nil || len(body.list("tools")) > 0, "the list of tools is empty")
	d.parse(r, body)
	if s.Lenient {
		return nil
	}

	s.checkDefinitions(r.Provider, r.definitions)
	for _, name := range r.Allowed {
		require(slices.Contains(r.InView, name), "the allowed tool %q is not declared", name)
	}
	require(r.Forced == "" || slices.Contains(r.InView, r.Forced), "the forced tool %q is not declared", r.Forced)
	require(len(r.Turns)%2 == 1 && !r.Turns[0].Assistant, "the user must speak first and last")
	// Gemini and Mistral refuse this, and Claude may answer it with nothing.
	require(r.Last().Results == nil || r.Last().Text == "", "text follows the tool results")
	if r.Provider == "anthropic" {
		require(!s.Hosted || body["cache_control"] == nil, "cache_control: Extra inputs are not permitted")
		require(s.MaxStrictTools == 0 || bytes.Count(r.Body, []byte(`"strict":true`)) <= s.MaxStrictTools, "The compiled grammar is too large")
	}
	checkCalls(r)
	s.checkSignatures(r)
	return nil
}

func (s *Server) checkDefinitions(provider string, definitions []definition) {
	key := digest(fmt.Sprint(provider, definitions))
	if s.checked[key] {
		return
	}
	texts := lists.Map(definitions, func(d definition) json.RawMessage { return json.RawMessage(d.text) })
	err := errors.Join(providerrules.Check(provider, texts)...)
	require(err == nil, "%v", err)
	s.checked[key] = true
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

func checkCalls(r *Request) {
	used := map[string]bool{}
	var calls []model.Call
	for i, turn := range r.Turns {
		require(len(turn.Results) == len(calls), "turn %d has %d results for %d calls", i, len(turn.Results), len(calls))
		for j, result := range turn.Results {
			require(result.ID == calls[j].ID, "the result for %q stands where that for %q should", result.ID, calls[j].ID)
			require(r.Provider != "gemini" || result.Name == calls[j].Name, "the result of %q answers %q", result.Name, calls[j].Name)
			turn.Results[j].Name = calls[j].Name
		}
		calls = turn.Calls
		for _, call := range calls {
			require(strings.HasPrefix(call.Args, "{") && json.Valid([]byte(call.Args)), "the arguments %q are not an object", call.Args)
			if r.Provider != "gemini" {
				require(plainName().MatchString(call.Name), "the name %q is not valid", call.Name)
				require(plainName().MatchString(call.ID) && len(call.ID) <= 40 && !used[call.ID], "the id %q is not valid, or not unique", call.ID)
				used[call.ID] = true
			}
		}
	}
}

func (s *Server) checkSignatures(r *Request) {
	for i, turn := range r.Turns {
		if !turn.Assistant {
			continue
		}
		want := s.sign(r, turn.start, turn.Calls)
		if turn.signature != "" {
			require(turn.signature == want, "turn %d: the model, tools, system prompt or earlier messages have changed", i)
		} else if len(turn.Calls) > 0 {
			require(!s.issued[want], "turn %d: its signature was not echoed", i)
		}
	}
}

// sign covers the first pieces of a prompt, and the number of calls that follow them.
func (s *Server) sign(r *Request, pieces int, calls []model.Call) string {
	tools := r.definitions
	if s.Swaps {
		tools = nil
	}
	return digest(fmt.Sprint(r.Provider, r.Model, tools, r.System, r.prompt[:pieces], len(calls)))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:18])
}

// bill counts the tokens of a request and its reply. A prompt is cached whole, and up to the end of its system prompt.
// Deferred tools cost nothing until they are added.
func (s *Server) bill(r *Request, reply *Reply) {
	const leastCached = 1024
	var shown strings.Builder
	for _, d := range r.definitions {
		if !d.deferred {
			shown.WriteString(d.text)
		}
	}
	usage, prefix := &r.Usage, r.Provider+r.Model
	pieces := append([]string{shown.String(), r.System}, r.prompt...)
	for i, piece := range pieces {
		prefix = digest(prefix + piece)
		usage.Input += int64(s.Count(piece))
		if s.cached[prefix] && r.caches {
			usage.CacheRead = usage.Input
		}
		if r.caches && usage.Input >= leastCached && (i == 1 || i == len(pieces)-1) {
			s.cached[prefix] = true
		}
	}
	if r.caches && usage.Input >= leastCached && r.Provider != "gemini" {
		usage.CacheWrite = usage.Input - usage.CacheRead
	}
	usage.Reasoning = int64(s.Count(reply.Thinking))
	usage.Output = usage.Reasoning + int64(s.Count(reply.Text))
	for _, call := range reply.Calls {
		usage.Output += int64(s.Count(call.Name + call.Args))
	}
}
