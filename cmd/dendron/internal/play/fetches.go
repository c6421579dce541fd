package play

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// RunTool answers a rule's fetch, and runs nothing. It goes by the latest move or real fetch that made the same call,
// and otherwise makes a result up.
func (r *replayer) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	for _, m := range slices.Backward(r.answers) {
		if m.Tool != tool.Name() || !jsonv.Equal(jsonv.Value(m.Args), jsonv.Value(args)) {
			continue
		}
		if m.Ending != returns {
			return nil, errors.New(m.Value)
		}
		return m.Value, nil
	}
	return sampleResult(r.source(tool)).Plain(), nil
}

// witnessed is what rules did with one call.
type witnessed struct {
	mu      sync.Mutex
	fetches []move
	whole   jsonv.Value // its result before ensure and hide
}

func (w *witnessed) watch(ctx context.Context) context.Context {
	return sibling.Runtime.WithWitness(ctx, func(event runtime.Event, within string, args, out jsonv.Value) {
		m := move{Tool: event.Name, Args: string(args), Ending: returns}
		if event.Err != nil {
			m.Ending, m.Value = fails, event.Err.Error()
		} else if out != "" {
			m.Value = out.Plain()
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		switch {
		case within != "":
		case event.FetchedFor == "":
			w.whole = out
		case !slices.ContainsFunc(w.fetches, func(other move) bool { return other.Tool == m.Tool && other.Args == m.Args }):
			w.fetches = append(w.fetches, m)
		}
	})
}

// givenLines writes a call's fetches as a test answers them.
func (r *replayer) givenLines(fetches []move) (lines string) {
	for _, m := range fetches {
		tool, _ := r.walk.Program().Tool(m.Tool)
		value := jsonv.Text(m.Value)
		if m.Ending == returns {
			checked, _ := sibling.Runtime.CheckResult(tool, m.Value) // the fetch has passed the same check
			value = jsonv.Value(checked)
		}
		lines += fmt.Sprintf("given %s %s %s\n", invocation(r.source(tool).Name, m.Args), m.Ending, value)
	}
	return lines
}
