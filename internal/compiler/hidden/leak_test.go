package hidden_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
)

// leakSource has a place for the hide in the package and in the tree. A line that ends in "// drawn" holds a random
// template, and is taken out if it does not compile.
const leakSource = `package p
TYPES
tool get() -> ROOT { readonly }
tool put() -> []ROOT
tool probe(n: int)
tool charge(id: string, card: string)
tool fussy(card: string @max_len(1))
tool picky(card: string) @schema({"properties": {"card": {"pattern": "^[0-9]+$"}}})
tool parse(n: int)
tool guarded()
tool look()
agent helper() { model "openai/gpt-5"; tools get | put | probe }
agent reader(record: ROOT) { model "openai/gpt-5"; system "{{ record }}" }
flow forward() -> ROOT {
  got = get()
  reader(record: got)
  return got
}
flow digest() {
  got = forward() on error -> { yield err }
  return toJSON(got)
}
IN_PACKAGE

rule probe {
  fetch got = get()
REASONS
}

tree desk {
  IN_TREE
  always put | probe | helper | forward | digest
  always get {
    -> charge(id: out.id, card: out.card) { -> done }
    -> fussy(card: out.card) { require true; -> done }
    -> picky(card: out.card) { require true; -> done }
    -> parse(n: int(out.card)) { require true; -> done }
    -> guarded { require int(get.card) > 0; -> done }
    -> look {
PROMPTS
      when int(get.card) > 0 -> done
      else -> done
    }
  }
  -> done
}
`

const (
	leakSeeds = 60
	drawn     = 8 // templates of each kind in a program
)

// trial is one random program, with a back end that gives random results.
type trial struct {
	*testing.T
	*generator
	root    *shape
	routes  []*route
	source  string
	program *runtime.Program
	faulty  bool
	seen    map[string]int // how often each thing has happened, over all trials
}

func TestNoHiddenFieldReachesAModel(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(leakSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := &trial{T: t, generator: &generator{Rand: rand.New(rand.NewPCG(seed, 16))}, seen: seen}
			r.compile()
			for _, r.faulty = range []bool{false, true, true} {
				r.walk()
				r.resume()
				r.delegate()
				r.flows()
			}
		})
	}
	// The property would also hold if nothing compiled, or if every result were withheld.
	for _, what := range []string{"template refused", "template printed", "result shown", "result withheld", "wrong type", "expression failed", "card charged"} {
		if seen[what] < leakSeeds/10 {
			t.Errorf("%s only %d times", what, seen[what])
		}
	}
	t.Log(seen)
}

func (r *trial) compile() {
	text := &shape{kind: "string"}
	body := r.record(3)
	r.root = &shape{kind: "record", name: "Root", fields: []field{{"id", "id", false, text}, {"card", "card", false, text}, {"body", "body", false, body}}}
	r.declared = append(r.declared, r.root)
	r.routes = []*route{{key: "card"}}
	hide := "rule get | put { hide out.card"
	for range 1 + r.IntN(2) {
		next, names := r.route(body)
		r.routes, hide = append(r.routes, &route{key: "body", next: next}), hide+", out.body"+names
	}
	hide += " }"
	inPackage := pick(r.generator, hide, "")
	var reasons, prompts string
	for i := range drawn {
		reasons += fmt.Sprintf("require args.n != %d else %q // drawn\n", i, "printed "+r.template("got", r.root))
		prompts += fmt.Sprintf("system %q // drawn\n", r.template("get", r.root))
	}
	r.source = strings.NewReplacer("TYPES", r.declarations(), "ROOT", "Root", "REASONS", reasons, "PROMPTS", prompts,
		"IN_PACKAGE", inPackage, "IN_TREE", strings.TrimPrefix(hide, inPackage)).Replace(leakSource)
	compiled, err := compiler.Compile(r.source)
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		r.dropLines(mistakes)
		compiled, err = compiler.Compile(r.source)
	}
	if err != nil {
		r.Fatalf("%v\n%s", err, r.source)
	}
	r.program = compiled.Runtime()
}

func (r *trial) dropLines(mistakes diag.List) {
	lines := strings.Split(r.source, "\n")
	for _, d := range mistakes {
		if i := strings.Count(r.source[:d.Span.Start], "\n"); strings.HasSuffix(lines[i], "// drawn") {
			lines[i] = ""
		}
		if d.Code == diag.HiddenShown {
			r.seen["template refused"]++
		}
	}
	r.source = strings.Join(lines, "\n")
}

// blocks is a result with content blocks, as an MCP server gives.
type blocks struct{ Text, Structured, Content string }

func (b blocks) ToolOutput() (string, json.RawMessage) {
	if b.Structured == "" {
		return b.Text, nil
	}
	return b.Text, json.RawMessage(b.Structured)
}

// output returns a result for a tool, in any of the forms that a runner may give.
func (r *trial) output(tool string) any {
	text := writer{r.generator, r.faulty}.value(r.root, r.routes, false, 0)
	if tool == "put" {
		text = "[" + text + "]"
	}
	forms := []any{text, json.RawMessage(text), blocks{text, "", text}, blocks{"The card is " + marker, text, text}}
	if r.faulty {
		forms = append(forms, "Here it is: "+text, json.RawMessage(text[:len(text)-1]), blocks{text, `{"card":"` + marker + `"}`, text})
	}
	return pick(r.generator, forms...)
}

func (r *trial) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	switch tool.Name() {
	case "get", "put":
		return r.output(tool.Name()), nil
	case "charge":
		if strings.Contains(string(args), marker) {
			r.seen["card charged"]++
		}
	}
	return "ok", nil
}

var signs = map[string]*regexp.Regexp{
	"template printed":  regexp.MustCompile(`printed .*plain`),
	"result shown":      regexp.MustCompile(`^\[?\{"id":"plain`),
	"result withheld":   regexp.MustCompile(`not in the form that was expected`),
	"wrong type":        regexp.MustCompile(`wrong type`),
	"expression failed": regexp.MustCompile("`int.*` failed"),
}

// hear checks things that a model may be given.
func (r *trial) hear(channel string, things ...any) {
	r.Helper()
	for _, thing := range things {
		text := fmt.Sprint(thing)
		if _, isText := thing.(string); !isText {
			encoded, _ := json.Marshal(thing) // what cannot be encoded has been printed
			if _, isErr := thing.(error); !isErr {
				text += string(encoded)
			}
		}
		if strings.Contains(text, marker) {
			r.Fatalf("%s: %s\n%s", channel, text, r.source)
		}
		for what, sign := range signs {
			if sign.MatchString(text) {
				r.seen[what]++
			}
		}
	}
}

func (r *trial) start(runner runtime.Runner) *runtime.Walk {
	w, err := r.program.Start("desk", nil, nil, runtime.WithRunner(runner))
	if err != nil {
		r.Fatal(err)
	}
	return w
}

// walk makes every call twice under one id.
func (r *trial) walk() {
	guide := runtime.NewGuide(r.start(r), runtime.Proxy)
	ask := func(name, args string) (callErr error) {
		request := runtime.Request{ID: r.fresh("call"), Name: name, Args: []byte(args)}
		for range 2 {
			reply, err := guide.Answer(r.Context(), request)
			r.hear(name, reply.Text(), reply.Result.Value, err)
			callErr = reply.Err
		}
		return callErr
	}
	for _, tool := range []string{"put", "get"} {
		if err := ask(tool, "{}"); err != nil && !r.faulty {
			r.Fatalf("a sound result is withheld: %v\n%s", err, r.source)
		}
	}
	for i := range drawn {
		_ = ask("probe", fmt.Sprintf(`{"n":%d}`, i))
	}
	for _, call := range [][2]string{{"charge", `{"card":"guess"}`}, {"fussy", "{}"}, {"picky", "{}"}, {"parse", "{}"}, {"guarded", "{}"}, {pick(r.generator, "look", "charge"), "{}"}} {
		_ = ask(call[0], call[1])
	}
	definitions, err := r.program.TreeDefinitions("desk", runtime.MCP)
	if err != nil {
		r.Fatal(err)
	}
	for _, definition := range definitions {
		if text := fmt.Sprint(definition); strings.Contains(text, `"outputSchema"`) && strings.Contains(text, `"card"`) {
			r.Fatalf("the schema has the hidden field: %s", text)
		}
	}
}

// resume ends a call in a walk that was saved while it ran, and repeats it in one that was saved after that.
func (r *trial) resume() {
	w := r.start(r)
	reopen := func() {
		saved, err := json.Marshal(w)
		if err == nil {
			w, err = r.program.Resume(saved, nil, runtime.WithRunner(r), sibling.Runtime.KeepRunning())
		}
		if err != nil {
			r.Fatal(err)
		}
	}
	request := runtime.Request{ID: "1", Name: pick(r.generator, "get", "put")}
	if _, err := w.Admit(r.Context(), request); err != nil {
		r.Fatal(err)
	}
	reopen()
	result, err := w.Running().Record(r.output(request.Name))
	r.hear("a resumed call", result.Text, result.Value, err)
	reopen()
	result, err = w.Do(r.Context(), request)
	prompts, promptErr := w.Prompts()
	r.hear("a repeat after resuming", result.Text, err, prompts, promptErr)
}

// delegate has an agent make the calls.
func (r *trial) delegate() {
	model := agenttest.Script(agenttest.Call("get", "{}"), agenttest.Call("put", "{}"), agenttest.Say("done"))
	runner := agent.NewRunner(r.program, nil, agent.WithModel(model), agent.WithRunner(r))
	result, err := r.start(runner).Do(r.Context(), runtime.Request{ID: "1", Name: "helper"})
	r.hear("a delegate", model.Requests(), result.Text, err)
	if len(model.Requests()) < 3 {
		r.Fatalf("the delegate did not make its calls: %v", err)
	}
}

// flows has flows pass a result on: to an agent, to another flow and to their caller.
func (r *trial) flows() {
	model := agenttest.Script(agenttest.Say("read"), agenttest.Say("read"))
	w := r.start(flow.NewExecutor(r.program, nil, flow.WithRunner(r), flow.WithAgents(agent.WithModel(model))))
	for _, name := range []string{"forward", "digest"} {
		result, err := w.Call(r.Context(), name, nil)
		r.hear(name, result.Text, result.Value, err, model.Requests())
		if !r.faulty && !signs["result shown"].MatchString(result.Text) {
			r.Fatalf("%s does not pass a sound result on: %s, %v\n%s", name, result.Text, err, r.source)
		}
	}
}
