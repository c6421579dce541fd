// Package viatest helps the tests of back ends.
package viatest

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
)

// Rig is a program and its runner.
type Rig struct {
	Program *runtime.Program
	Runner  *via.Runner
	t       testing.TB
}

// New compiles a source, whose env() reads env. The runner is closed when the test ends.
func New(t testing.TB, source string, runner *via.Runner, env map[string]string) *Rig {
	t.Helper()
	program, err := compiler.Compile("package p\n" + source)
	if err != nil {
		t.Fatal(err)
	}
	runner.LookupEnv = func(name string) (string, bool) { value, ok := env[name]; return value, ok }
	t.Cleanup(func() { runner.Close() })
	return &Rig{program.Runtime(), runner, t}
}

// Call makes one call in a walk of its own.
func (r *Rig) Call(ctx context.Context, tool, args string) (runtime.Result, error) {
	walk, err := r.Program.Start("", nil, r.Runner)
	if err != nil {
		return runtime.Result{}, err
	}
	return walk.Call(ctx, tool, []byte(args))
}

// Want checks a call's outcome and a part of what the model would read, and returns the whole of that.
func (r *Rig) Want(tool, args string, want runtime.Outcome, part string) string {
	r.t.Helper()
	result, err := r.Call(r.t.Context(), tool, args)
	text, outcome := result.Text, runtime.Succeeded
	if failed, ok := errors.AsType[*runtime.CallError](err); ok {
		text, outcome = err.Error(), failed.Outcome
	} else if err != nil {
		r.t.Error(err)
	}
	if outcome != want || !strings.Contains(text, part) {
		r.t.Errorf("%s(%.80s): got %v, %.600q; want %v, with %q", tool, args, outcome, text, want, part)
	}
	return text
}
