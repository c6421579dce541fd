package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

func compileProgram(t testing.TB, source string) *runtime.Program {
	t.Helper()
	p, err := compiler.Compile("package p\n" + source)
	if err != nil {
		t.Fatal(err)
	}
	return p.Runtime()
}

// echo answers a call with its arguments, so that a test picks the result by what it sends.
var echo = runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })

func startWalk(t testing.TB, source string, runner runtime.Runner, opts ...runtime.Option) *runtime.Walk {
	t.Helper()
	w, err := compileProgram(t, source).Start("t", nil, runner, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func mustCall(t testing.TB, w *runtime.Walk, name, args string) runtime.Result {
	t.Helper()
	result, err := w.Call(t.Context(), name, []byte(args))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantOutcome(t testing.TB, err error, outcome runtime.Outcome, part string) {
	t.Helper()
	callErr, ok := errors.AsType[*runtime.CallError](err)
	if !ok || callErr.Outcome != outcome || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want the outcome %v with %q", err, outcome, part)
	}
}

func wantOffered(t testing.TB, w *runtime.Walk, want string) {
	t.Helper()
	var names []string
	for _, tool := range w.Offered() {
		names = append(names, tool.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Fatalf("offered %q, want %q", got, want)
	}
}

func save(t testing.TB, w *runtime.Walk) []byte {
	t.Helper()
	saved, err := json.Marshal(w)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}
