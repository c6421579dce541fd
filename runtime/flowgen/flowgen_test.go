package flowgen_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flowgen"
)

const coding = `package coding
type Dir { name: string, dirs: []Dir, kind: "a" | "b" = "a", odd?: int @name("x-y") }
/// Reads a file.
tool read(
  /// From the root.
  path: string
) -> Dir { readonly }
tool edit(path: string)
tool run_tests() -> { ok: bool }
tool merge(repo: string) { destructive }
tool pay(amount: int)
tool lint()
tool drop_database()

tree change(repo: string) {
  always read, edit
  discover lint
  always pay { require args.amount < 10; limit 2 }
  always run_tests { passed: when out.ok }
  -> merge(repo: repo) { needs run_tests.passed since edit }
  assert merge after run_tests.passed since edit
}
tree free { always read, edit; -> done }
`

func config(t testing.TB, tree string) flowgen.Config {
	t.Helper()
	compiled, err := compiler.Compile(coding)
	if err != nil {
		t.Fatal(err)
	}
	return flowgen.Config{Program: compiled.Runtime(), Tree: tree}
}

// world runs the tools, and notes each call and each approval.
type world struct {
	log          []string
	broken, deny bool
}

func (w *world) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	w.log = append(w.log, tool.Name()+string(args))
	switch tool.Name() {
	case "run_tests":
		return map[string]bool{"ok": !w.broken}, nil
	case "read":
		return json.RawMessage(`{"name":"a","dirs":[],"x-y":9007199254740993}`), nil
	}
	return "42", nil
}

func (w *world) start(t *testing.T, c flowgen.Config) *runtime.Walk {
	t.Helper()
	var params any
	if c.Tree == "change" {
		params = map[string]any{"repo": "ours"}
	}
	walk, err := c.Program.Start(c.Tree, params, w, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
		w.log = append(w.log, "asked")
		return !w.deny, nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	return walk
}

func draft(source string) agenttest.Move {
	return agenttest.Say("Here:\n```dendron\n" + source + "\n```")
}

func TestMistakesGoBackToTheModel(t *testing.T) {
	c := config(t, "change")
	m := agenttest.Script(
		agenttest.Say("Gladly."),
		draft(`flow ship(file: string) { edit(pth: file) }`),
		draft(`flow ship(file: string) { run_tests(); edit(path: file); merge() }`),
		draft(`flow ship() { run_tests(); merge() }`),
		draft(`flow ship(file: string) -> int { d = read(path: file); edit(path: d.name); run_tests(); merge(); return d.x_y ?? 0 }`),
	)
	c.Model, c.Rounds, c.Input = m, 5, []byte(`{"file":"a.go"}`)
	flow, err := flowgen.Generate(t.Context(), c, "fix a file and merge")
	if err != nil {
		t.Fatal(err)
	}
	last := m.Requests()[4]
	for i, want := range []string{"one fenced block", "pth", "would refuse merge after run_tests, edit: the rule is", "do not fit its input"} {
		if got := last.Messages[2*i+2].Text; !strings.Contains(got, want) {
			t.Errorf("round %d heard %q, want %q", i+1, got, want)
		}
	}
	if !strings.Contains(last.System, "From the root.") || !strings.Contains(last.System, "tool merge()") || strings.Contains(last.System, "drop_database") {
		t.Errorf("the model was shown:\n%s", last.System)
	}
	var w world
	got, err := flow.Run(t.Context(), w.start(t, c), c.Input)
	if want := `[read{"path":"a.go"} edit{"path":"a"} run_tests{} asked merge{"repo":"ours"}]`; string(got) != "9007199254740993" || fmt.Sprint(w.log) != want {
		t.Errorf("got %s, %v after %v", got, err, w.log)
	}
	if _, err := flowgen.Check(c, flow.Source()); err != nil {
		t.Error(err)
	}

	c.Model, c.Rounds = agenttest.Script(draft("x"), draft("x"), draft(flow.Source())), 2
	if _, err := flowgen.Generate(t.Context(), c, "again"); err == nil || !strings.Contains(err.Error(), "in 2 rounds") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsRefusedBeforeItRuns(t *testing.T) {
	const sound, only = "flow f() { run_tests(); merge() }\n", "only one flow and its types"
	c := config(t, "change")
	c.Allow = []string{"edit", "run_tests", "merge", "pay"}
	for source, want := range map[string]string{
		sound + `server s { command "sh" }`:               only,
		`import "../other"` + "\n" + sound:                only,
		sound + `extend merge { confirm never }`:          only,
		sound + `extend tree change { -> merge }`:         only,
		sound + `agent a() { model env("KEY") }`:          only,
		sound + `tool own()`:                              only,
		sound + `flow g() {}`:                             "exactly one flow",
		sound + `type T = string @pattern("(a+)+b")`:      "@pattern is not allowed",
		sound + "// " + strings.Repeat("x", 40000):        "may have 32768 bytes",
		`flow f() { return env("KEY") }`:                  "env",
		`flow f() { drop_database() }`:                    "drop_database",
		`flow f() { read(path: "a") }`:                    `"read"`,
		`flow f() { run_tests(); merge(repo: "theirs") }`: "repo",
		`flow f() { f() }`:                                "calls itself",
		`flow f() { merge() }`:                            "would refuse merge before any other call",
		`flow f() { run_tests() }`:                        "may not finish",

		`flow f(x: bool) { run_tests() when x; merge() }`:                                           "before any other call",
		`flow f() { run_tests() on error -> {ok: true}; merge() }`:                                  "after run_tests (failed)",
		`flow f(l: []string) { run_tests(); each p in l -> edit(path: p); merge() }`:                "after run_tests, edit",
		`flow f(x: bool) { run_tests(); route { when x -> edit(path: "a"); else -> "" }; merge() }`: "after run_tests, edit",
		`flow f() { pay(amount: 1); pay(amount: 1); pay(amount: 1) }`:                               "limit of 2",
		"flow f(l: []int) { " + nestedEach(40) + "run_tests() }":                                    "too many ways",
		"flow f(a0: int) -> int {\n" + doubling(60) + "return a60 }":                                "more than the limit",
		"flow f(l: []int @min_len(99999)) {}":                                                       "at most 100",
	} {
		if _, err := flowgen.Check(c, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", source, err, want)
		}
	}
	for _, bad := range []flowgen.Config{{Program: c.Program}, {Program: c.Program, Tree: "change", Allow: []string{"drop_database"}}} {
		if _, err := flowgen.Check(bad, "flow f() {}"); err == nil {
			t.Errorf("it took tree %q with %v", bad.Tree, bad.Allow)
		}
	}
}

func doubling(times int) (source string) {
	for i := range times {
		source += fmt.Sprintf("a%d = {x: a%d, y: a%[2]d}\n", i+1, i)
	}
	return source
}

func nestedEach(depth int) (source string) {
	for i := range depth {
		source += fmt.Sprintf("each x%d in l -> ", i)
	}
	return source
}

func TestTheWalkHasTheLastWord(t *testing.T) {
	for name, c := range map[string]struct {
		tree, body, log, err string
		world                world
	}{
		"failed tests": {"change", `run_tests(); merge()`, "run_tests{}", "merge was refused: it is not offered yet", world{broken: true}},
		"denial":       {"change", `run_tests(); merge() retries 3 backoff 1ms`, "run_tests{} asked", "approval was denied", world{deny: true}},
		"require":      {"change", `pay(amount: 50); run_tests(); merge()`, "", "pay was refused", world{}},
		"discover":     {"change", `lint(); run_tests(); merge()`, `lint{} run_tests{} asked merge{"repo":"ours"}`, "", world{}},
		"limit":        {"change", `each n in [1, 2, 3] -> pay(amount: n); run_tests(); merge()`, `pay{"amount":1} pay{"amount":2}`, "limit of 2", world{}},
		"read later":   {"free", `edit(path: d.name); d = read(path: "p")`, `read{"path":"p"} edit{"path":"a"}`, "", world{}},
		"many calls":   {"free", `each n in [1, 2, 3, 4, 5, 6, 7] -> edit(path: "") on error -> ""`, strings.Repeat(`edit{"path":""} `, 5), "may make 5 calls", world{}},
		"much memory":  {"free", `each n in split(repeat(",", 9999), ",") -> repeat("x", 9000000) on error -> ""`, "", "may give 64 MiB", world{}},
		"many nodes":   {"free", `l = split(repeat(",", 999), ","); ` + nestedEach(3) + `1`, "", "may give 64 MiB", world{}},
	} {
		t.Run(name, func(t *testing.T) {
			conf := config(t, c.tree)
			conf.MaxCalls = 5
			flow, err := flowgen.Check(conf, "flow f() { "+c.body+" }")
			if err != nil {
				t.Fatal(err)
			}
			_, err = flow.Run(t.Context(), c.world.start(t, conf), nil)
			if got := strings.Join(c.world.log, " "); got != strings.TrimSpace(c.log) || (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) {
				t.Errorf("got %v after %s", err, got)
			}
		})
	}
}

func TestCheckingRunsNoExpression(t *testing.T) {
	c := config(t, "free")
	doubled := `(let a = "x"; ` + strings.Repeat("let a = a + a; ", 40) + "a)"
	for _, huge := range []string{`repeat("x", 900000000)`, doubled} {
		flow, err := flowgen.Check(c, "flow f() { return "+huge+" }")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := flow.Run(t.Context(), new(world).start(t, c), nil); !strings.Contains(fmt.Sprint(err), "128 MB") {
			t.Errorf("got %v", err)
		}
	}
}

func TestItNeedsItsOwnTreeAndFinishesIt(t *testing.T) {
	compiled, err := compiler.Compile("package p\ntool run_tests() -> { ok: bool }\ntool edit()\ntree t { -> run_tests { when out.ok -> done; else -> edit } }")
	if err != nil {
		t.Fatal(err)
	}
	c := flowgen.Config{Program: compiled.Runtime(), Tree: "t"}
	flow, err := flowgen.Check(c, "flow f() { run_tests() }")
	if err != nil {
		t.Fatal(err)
	}
	w := world{broken: true}
	if _, err := flow.Run(t.Context(), w.start(t, flowgen.Config{Program: c.Program}), nil); err == nil || w.log != nil {
		t.Errorf("with no tree it gave %v after %v", err, w.log)
	}
	if _, err := flow.Run(t.Context(), w.start(t, c), nil); !errors.Is(err, flowgen.ErrUnfinished) {
		t.Errorf("got %v", err)
	}
}

func TestTheCheckAgreesWithAWalk(t *testing.T) {
	c, random := config(t, "change"), rand.New(rand.NewPCG(1, 2))
	calls := [][3]string{{"edit", `path: "a"`, `{"path":"a"}`}, {"run_tests", "", "{}"}, {"merge", "", "{}"}, {"pay", "amount: 1", `{"amount":1}`}}
	accepted := 0
	for range 300 {
		var direct, flowed world
		walk, source, allowed := direct.start(t, c), "flow f() {\n", true
		for range 1 + random.IntN(5) {
			call := calls[random.IntN(len(calls))]
			_, err := walk.Call(t.Context(), call[0], []byte(call[2]))
			source, allowed = source+call[0]+"("+call[1]+")\n", allowed && err == nil
		}
		flow, err := flowgen.Check(c, source+"}")
		if (err == nil) != (allowed && walk.MayFinish()) {
			t.Fatalf("%s}\nthe walk allowed it: %v; the check gave %v", source, allowed, err)
		}
		if err == nil {
			accepted++
			if _, err := flow.Run(t.Context(), flowed.start(t, c), nil); err != nil || !slices.Equal(flowed.log, direct.log) {
				t.Fatalf("%s}\ngave %v after %v", source, err, flowed.log)
			}
		}
	}
	if accepted < 10 {
		t.Errorf("only %d flows were accepted", accepted)
	}
}

func TestEveryExampleCanBeDeclared(t *testing.T) {
	files, _ := filepath.Glob("../../examples/*/*.dendron")
	if len(files) == 0 {
		t.Fatal("found no examples")
	}
	for _, file := range files {
		compiled, err := compiler.Load(filepath.Dir(file), compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c := flowgen.Config{Program: compiled.Runtime(), Allow: []string{}}
		for tool := range c.Program.AllTools() {
			c.Allow = append(c.Allow, tool.Name())
		}
		if _, err := flowgen.Check(c, "flow nothing() {}"); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestAGeneratedFlowKnowsNothingOfHiddenFields(t *testing.T) {
	compiled, err := compiler.Compile(coding + "tree private { always read; rule read { hide out.name }; -> done }")
	if err != nil {
		t.Fatal(err)
	}
	c := flowgen.Config{Program: compiled.Runtime(), Tree: "private"}
	_, err = flowgen.Check(c, `flow f() -> string { dir = read(path: "."); return dir.name }`)
	if err == nil || !strings.Contains(err.Error(), `has no field "name"`) {
		t.Errorf("reading the hidden field: %v", err)
	}
	// The folders within keep their names, and the outermost still fits its type without one.
	flow, err := flowgen.Check(c, `flow f() -> json { dir = read(path: "."); return [dir.kind, map(dir.dirs, .name)] }`)
	if err != nil {
		t.Fatal(err)
	}
	if result, err := flow.Run(t.Context(), new(world).start(t, c), nil); err != nil || string(result) != `["a",[]]` {
		t.Errorf("got %s, %v", result, err)
	}
}

func TestRulesAroundCountEachCallOnce(t *testing.T) {
	compiled, err := compiler.Compile(coding + "rule edit { limit 2 }")
	if err != nil {
		t.Fatal(err)
	}
	c := flowgen.Config{Program: compiled.Runtime(), Tree: "free"}
	flow, err := flowgen.Check(c, `flow fix() { edit(path: "a"); edit(path: "b") }`)
	if err != nil {
		t.Fatal(err)
	}
	var w world
	outer := w.start(t, c)
	call, err := outer.Admit(t.Context(), runtime.Request{Name: "read", Args: []byte(`{"path":"."}`)})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := flow.Run(call.Context(t.Context()), w.start(t, c), nil); err != nil {
		t.Fatal(err)
	}
	_, err = flow.Run(call.Context(t.Context()), w.start(t, c), nil)
	if !errors.As(err, new(*runtime.RuleError)) || len(w.log) != 2 {
		t.Errorf("a second run gave the error %v, after %v", err, w.log)
	}
}
