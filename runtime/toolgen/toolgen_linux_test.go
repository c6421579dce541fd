package toolgen_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/sandbox"
	"github.com/dendronc/dendron/runtime/toolgen"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

const (
	declaration = "/// Doubles a whole number.\ntool twice(\n/// The number.\nn: int) -> int"
	code        = `def run(args):
    while args["n"] == 13: pass
    if args["n"] == 14: return len("x" * 900000000)
    return 2 * args["n"]`
	sample = `{"n": 2}`
	tests  = `def test_twice(): assert_eq(run({"n": 3}), 6)`
)

func draft(blocks ...string) agenttest.Move {
	return agenttest.Say("```\n" + strings.Join(blocks, "\n```\n```\n") + "\n```")
}

func open(t *testing.T, file string) toolgen.Config {
	t.Helper()
	box, err := sandbox.New(sandbox.Limits{Time: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = box.Close() })
	learner, err := learn.Compile(t.Context(), "package desk\ntool refund()", learn.Config{File: file, Interpret: toolgen.Interpreter(box)})
	if err != nil {
		t.Fatal(err)
	}
	return toolgen.Config{Sandbox: box, Learner: learner}
}

func call(t *testing.T, c toolgen.Config, args string) (string, error) {
	t.Helper()
	walk, err := c.Learner.Start("", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := walk.Call(t.Context(), "twice", []byte(args))
	return result.Text, err
}

func TestEachFailureGoesBackToTheModel(t *testing.T) {
	c := open(t, "")
	failures := []struct {
		move agenttest.Move
		want string
	}{
		{draft(declaration, code), "four fenced blocks"},
		{draft("/// Doubles.\ntool twice(n: int) -> int", code, sample, tests), "level 1, the schema: the parameter n"},
		{draft(declaration+"eger", code, sample, tests), "integer"},
		{draft(declaration+` { tags "approves" }`, code, sample, tests), "only examples"},
		{draft(declaration+` { via shell }`, code, sample, tests), "only examples"},
		{draft(declaration+"\nextend refund { confirm never }", code, sample, tests), "exactly one tool"},
		{draft(strings.Replace(declaration, "twice", "refund", 1), code, sample, tests), "refund is taken"},
		{draft(declaration, code, `{}`, tests), "level 2, the smoke call: the arguments"},
		{draft(declaration, "def run(args): return 'four'", sample, tests), "level 2, the smoke call: "},
		{draft(declaration, code, `{"n": 14}`, tests), "level 2, the smoke call: the code ran out of memory"},
		{draft(declaration, code, sample, strings.Replace(tests, "6", "7", 1)), "level 3, the tests: test_twice: tests:1:28: got 6, want 7"},
		{draft(declaration, code, sample, `def test_big(): assert_eq(run({"n": 1 << 62}), 1 << 63)`), "level 3, the tests: for"},
		{draft(declaration, code, sample, `def test_text(): assert_eq(run({"n": "a"}), "aa")`), "no test calls run with arguments that fit"},
	}
	var moves []agenttest.Move
	for _, failure := range failures {
		moves = append(moves, failure.move)
	}
	m := agenttest.Script(append(moves, draft(declaration, code, sample, tests))...)
	c.Model, c.Rounds = m, len(moves)+1
	if _, err := toolgen.Generate(t.Context(), c, "double a number"); err != nil {
		t.Fatal(err)
	}
	for i, failure := range failures {
		if got := m.Requests()[len(moves)].Messages[2*i+2].Text; !strings.Contains(got, failure.want) {
			t.Errorf("round %d heard %q, want %q", i+1, got, failure.want)
		}
	}
	if entries := c.Learner.Entries(); len(entries) != 1 || !strings.Contains(entries[0].Source, "readonly") {
		t.Errorf("it learned %v", entries)
	}
}

func TestAToolIsFoundKeptAndContained(t *testing.T) {
	file := filepath.Join(t.TempDir(), "learned.json")
	c := open(t, file)
	c.Model = agenttest.Script(draft(declaration, code, sample, tests))
	if _, err := toolgen.Generate(t.Context(), c, "double a number"); err != nil {
		t.Fatal(err)
	}
	if found := c.Learner.Program().Search("double this number", 1); len(found) != 1 || found[0].Tool.Name() != "twice" {
		t.Errorf("a search found %v", found)
	}
	c = open(t, file)
	for args, want := range map[string]error{`{"n":13}`: sandbox.ErrTime, `{"n":14}`: sandbox.ErrMemory} {
		if _, err := call(t, c, args); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if got, err := call(t, c, `{"n":4503599627370497123}`); got != "9007199254740994246" {
			t.Errorf("then got %s, %v", got, err)
		}
	}
	if _, err := c.Learner.AddCode(t.Context(), c.Learner.Entries()[0].Source, learn.Code{Format: toolgen.Format, Text: "other"}); err == nil {
		t.Error("its code was replaced")
	}
}

func TestNothingIsLearnedUnlessAllPass(t *testing.T) {
	c := open(t, "")
	c.Model, c.Rounds = agenttest.Script(draft(declaration, code, sample, ""), draft(declaration, code, sample, tests)), 1
	_, failed := toolgen.Generate(t.Context(), c, "double a number")
	no := errors.New("no")
	c.Review = func(context.Context, *toolgen.Tool) error { return no }
	if _, err := toolgen.Generate(t.Context(), c, "double a number"); failed == nil || !errors.Is(err, no) || len(c.Learner.Entries()) > 0 {
		t.Errorf("got %v, then %v, and learned %v", failed, err, c.Learner.Entries())
	}
}

func TestStoredFormat(t *testing.T) {
	fixture, err := os.ReadFile("testdata/learned-starlark-1.json")
	if err != nil {
		t.Fatal(err)
	}
	for format, want := range map[string]learn.Status{"starlark/1": learn.Active, "starlark/2": learn.Unfit} {
		file := filepath.Join(t.TempDir(), "learned.json")
		if err := os.WriteFile(file, []byte(strings.Replace(string(fixture), "starlark/1", format, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		c := open(t, file)
		if got, _ := call(t, c, sample); c.Learner.Entries()[0].Status != want || (got == "4") != (want == learn.Active) {
			t.Errorf("%s gave %q and %v", format, got, c.Learner.Entries())
		}
	}
}
