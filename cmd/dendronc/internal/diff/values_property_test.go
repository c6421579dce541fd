package diff_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

var packageCount = flag.Int("packages", 30, "how many random packages the property test edits")

// Every type of the random packages admits "a", so that no edit leaves a tool with no call at all.
var (
	letters     = []string{"a", "b", "c"}
	letterTypes = []string{`string @pattern("a")`, `string @pattern("[ab]")`, `string @pattern("[ac]")`, "string", "Letter"}
	roomyTypes  = []string{"string", "string", "string", `string @pattern("[ab]")`} // so that new values mostly get through
	arguments   = []string{
		`{}`, `{"p":"a"}`, `{"p":"b"}`, `{"p":"c"}`,
		`{"q":"a"}`, `{"p":"a","q":"a"}`, `{"p":"b","q":"a"}`, `{"p":"c","q":"a"}`,
		`{"q":"c"}`, `{"p":"a","q":"c"}`, `{"p":"b","q":"c"}`, `{"p":"c","q":"c"}`,
	}
)

const maxCalls = 3

func (s *sketch) pick(options ...string) string { return options[s.IntN(len(options))] }

func (s *sketch) parameters(types []string) {
	s.choice("(p: ")
	s.choice(types...)
	s.choice("", "", "", ` = "a"`)
	s.choice(")", ")", ", q?: string)", `, q: Letter = "a")`, `, q: string = "c")`, ") @open")
}

func (s *sketch) pin(values ...string) {
	first, second := "(p: "+s.pick(values...)+")", "(p: "+s.pick(values...)+")"
	s.choice(first, first, second, second, "")
}

func (s *sketch) test(values ...string) string {
	return s.pick(values...) + s.pick(` != "a"`, ` == "b"`, ` != "b"`)
}

// writer adds a step that leads to del, and that may read the given values.
func (s *sketch) writer(values ...string) {
	target := s.pick("del", "del", "del", "job", "helper", "tree sub")
	if target == "tree sub" {
		s.choice("tree sub(p: " + s.pick(values...) + ")\n")
		return
	}
	s.choice(target)
	s.pin(values...)
	s.choice(" {\n")
	s.maybe("require "+s.test(values...), "confirm when "+s.test(values...))
	s.choice("}\n")
}

func newValueSketch(seed uint64) *sketch {
	s := &sketch{Rand: rand.New(rand.NewPCG(seed, 11))}
	s.choice("package p\nenum Letter ")
	s.choice("{ a }", "{ a, b }", "{ a, b, c }")
	s.choice("\ntool del")
	s.parameters(roomyTypes)
	s.choice("", " { confirm }", ` { confirm when args.p == "b" }`, ` { confirm when args.p != "a" }`)
	s.choice("\ntool look")
	s.parameters(letterTypes)
	s.choice(" -> { id: string, v: ")
	s.choice(letterTypes...)
	s.choice(" } { readonly }\ntool peek")
	s.parameters(letterTypes)
	s.choice(" -> { id: string } { readonly }\nflow job")
	s.parameters(letterTypes)
	s.choice(" {\nx = look(p: ")
	s.choice("p", "p", `"a"`)
	s.choice(")\ndel(p: ")
	s.choice("p", `"a"`, "x.id", "x.v")
	s.choice(")", ") after x", ") when "+s.test("p", "x.v"))
	s.choice("\n}\nagent helper")
	s.parameters(letterTypes)
	s.choice(" { model \"openai/m\"\n")
	s.choice("tools del(p: p)", `tools del(p: "a")`, "use sub(p: p)")
	s.choice(" }\ntree sub(p: ")
	s.choice(letterTypes...)
	s.choice(") { always del")
	s.choice("(p: p)", "(p: p)", `(p: "a")`)
	s.choice("; -> done }\ntree main(k: ")
	s.choice(letterTypes...)
	s.choice(") {\n")

	if s.IntN(4) == 0 {
		s.choice("always look as ")
		s.choice("x { good: when "+s.test("out.v", "args.p")+" }\nalways peek as y\n", "y\nalways peek as x { good: when "+s.test("args.p")+" }\n")
		s.choice("-> del")
		s.pin("k", `x?.id ?? "a"`, `last(calls(x))?.args.p ?? "a"`)
		s.choice("\n", " { needs x }\n", " { needs x.good }\n")
	} else {
		values := []string{"k", "x.id", "x.v", `"a"`}
		s.choice("-> look as x")
		s.choice("", "", "", "(p: k)", "(p: k)", `(p: "a")`)
		s.choice(" {\n-> done\n")
		if s.IntN(3) == 0 {
			s.choice("-> peek")
			s.pin("k", "args.p", "out.id", "out.v")
			s.choice(" {\n-> done\n")
		} else {
			s.choice("-> {\n-> done\n")
		}
		s.choice("", "when "+s.test("k", "x.id", "x.v", "args.p"), "when "+s.test("k", "x.v", "args.p")+" -> done\nelse")
		s.choice(" -> ")
		s.writer(append(values, "args.p", "out.id")...)
		s.choice("}\n}\n")
	}
	s.choice("}\n")
	return s
}

// explorer makes every short sequence of calls through a program's real gate, and notes how del is called.
type explorer struct {
	program *runtime.Program
	answer  string // what look gives as v

	mu     sync.Mutex
	asked  map[string]bool // by tool, for the call that is running
	writes map[string]bool // by arguments: whether they ever came with no approval
}

func (e *explorer) approve(_ context.Context, call runtime.Approval) (bool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.asked[call.Tool.Name()] = true
	return true, nil
}

func (e *explorer) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	if tool.Name() != "del" {
		return map[string]string{"id": jsonv.Value(args).Field("p").Text(), "v": e.answer}, nil
	}
	var fields map[string]string
	if err := json.Unmarshal(args, &fields); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	key := fmt.Sprint(fields)
	e.writes[key] = e.writes[key] || len(e.asked) == 0
	delete(e.asked, "del")
	return "", nil
}

// options give the agent a model that tries every argument on del.
func (e *explorer) options() []runtime.Option {
	run := func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		if sibling.Flow(tool) == nil && sibling.Agent(tool) == nil {
			return e.RunTool(ctx, tool, args)
		}
		var calls []model.Call
		for _, text := range arguments {
			calls = append(calls, model.Call{Name: "del", Args: text})
		}
		script := agenttest.Script(agenttest.Calls(calls...), agenttest.Say("done"))
		executor := flow.NewExecutor(e.program, e, flow.WithApprover(e.approve), flow.WithAgents(agent.WithModel(script)))
		return executor.RunTool(ctx, tool, args)
	}
	return []runtime.Option{runtime.WithRunner(runtime.RunnerFunc(run)), runtime.WithApprover(e.approve), sibling.Runtime.WithoutAnswers()}
}

// successors makes each call that a saved walk offers, and returns the walks that come of the lookups.
// A lookup is of no use as the last call.
func (e *explorer) successors(t *testing.T, saved string, last bool) (next []string) {
	resume := func() *runtime.Walk {
		walk, err := e.program.Resume([]byte(saved), nil, e.options()...)
		if err != nil {
			t.Fatal(err)
		}
		return walk
	}
	walk := resume()
	attempts := walk.Attempts()
	for _, tool := range walk.Offered() {
		looksUp := tool.Name() == "look" || tool.Name() == "peek"
		if looksUp && last {
			continue
		}
		for _, args := range arguments {
			for _, answer := range letters {
				e.answer, e.asked = answer, map[string]bool{}
				_, err := walk.Call(t.Context(), tool.Name(), []byte(args))
				if err == nil && looksUp {
					next = append(next, save(t, walk))
				}
				if walk.Attempts() == attempts {
					break // it was refused, which changes nothing
				}
				walk = resume()
				if tool.Name() != "look" && tool.Name() != "job" {
					break // no other answer would be read
				}
			}
		}
	}
	return next
}

func save(t *testing.T, walk *runtime.Walk) string {
	saved, err := walk.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(saved)
}

// writesOf returns the calls of del for each value of the tree's parameter that the program takes.
func writesOf(t *testing.T, p *compiler.Program) map[string]map[string]bool {
	byStart := map[string]map[string]bool{}
	for _, k := range letters {
		e := &explorer{program: p.Runtime(), writes: map[string]bool{}}
		walk, err := e.program.Start("main", map[string]any{"k": k}, nil, e.options()...)
		if err != nil {
			continue
		}
		walks := []string{save(t, walk)}
		for call := range maxCalls {
			var next []string
			for _, saved := range walks {
				next = append(next, e.successors(t, saved, call == maxCalls-1)...)
			}
			slices.Sort(next)
			walks = slices.Compact(next)
		}
		byStart[k] = e.writes
	}
	return byStart
}

// newWrite finds a call of del that only the new program makes, or makes with no approval. A start that the old
// program refused is held against all that it took.
func newWrite(before, after map[string]map[string]bool) string {
	for _, k := range slices.Sorted(maps.Keys(after)) {
		for _, args := range slices.Sorted(maps.Keys(after[k])) {
			known := false
			for start, writes := range before {
				unasked, made := writes[args]
				known = known || (start == k || before[k] == nil) && made && (unasked || !after[k][args])
			}
			if !known {
				return fmt.Sprintf("with k=%s, del gets %s (unasked: %t)", k, args, after[k][args])
			}
		}
	}
	return ""
}

func TestNewWritesAreReported(t *testing.T) {
	var edits, passed, shown int
	for seed := range uint64(*packageCount) {
		s := newValueSketch(seed)
		picks, before := s.valid()
		if before == nil {
			continue
		}
		source, known := s.source(picks), writesOf(t, before)
		for part := range picks {
			// Each choice is made differently in turn, and sometimes another with it.
			other := slices.Clone(picks)
			other[part] += 1 + s.IntN(max(1, len(s.parts[part])-1))
			if s.source(other) == source {
				continue
			}
			if s.IntN(4) == 0 {
				other[s.IntN(len(other))]++
			}
			after, err := compiler.Compile(s.source(other))
			if err != nil {
				continue
			}
			changes := diff.Compare(before, after)
			if widens(changes) && s.IntN(4) > 0 {
				continue // a sample is enough to show that the explorer finds new calls
			}
			write := newWrite(known, writesOf(t, after))
			edits++
			switch {
			case write != "" && !widens(changes):
				t.Fatalf("seed %d: not called widening: %s\n%s\n%s\n%s", seed, write, changes.Text(), source, s.source(other))
			case write != "":
				shown++
			case !widens(changes):
				passed++
			}
		}
	}
	t.Logf("%d edits: %d not widening, and %d shown to widen", edits, passed, shown)
	if passed < edits/8 || shown < edits/100 || edits < *packageCount {
		t.Error("too few edits of one kind for the test to mean much")
	}
}
