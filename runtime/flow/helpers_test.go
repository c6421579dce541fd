package flow_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func compile(t testing.TB, source string) *runtime.Program {
	t.Helper()
	p, err := compiler.Compile("package test\n" + source)
	if err != nil {
		t.Fatal(err)
	}
	return p.Runtime()
}

type handler func(ctx context.Context, args jsonv.Value) (any, error)

// tools runs handlers by name, and logs the calls. A tool with no handler gives its arguments as text.
type tools struct {
	handlers map[string]handler

	mu    sync.Mutex
	calls []string
	ids   []string
}

func (ts *tools) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	ts.mu.Lock()
	ts.calls, ts.ids = append(ts.calls, tool.Name()+string(args)), append(ts.ids, runtime.Calling(ctx).ID())
	ts.mu.Unlock()
	if h := ts.handlers[tool.Name()]; h != nil {
		return h(ctx, jsonv.Value(args))
	}
	return string(args), nil
}

func (ts *tools) count() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.calls)
}

func (ts *tools) log() string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return strings.Join(slices.Sorted(slices.Values(ts.calls)), " ")
}

// run runs the flow f.
func run(t *testing.T, source, input string, ts *tools, opts ...flow.Option) (string, error) {
	t.Helper()
	result, err := flow.Run(t.Context(), compile(t, source), "f", json.RawMessage(input), ts, opts...)
	return string(result), err
}
