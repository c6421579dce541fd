package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Unchanged says that a write leaves the answers of a tool as they are. With no Write, every write does.
type Unchanged struct{ Tool, Write string }

// facts is what the user has said about fetches. It holds for every conversation.
type facts struct {
	fetched   []runtime.Tool
	unchanged map[[2]runtime.Tool]bool // by the fetched tool, and the write or else the zero Tool
	dataFile  string
	data      map[question]*entry
}

// question is a call of a fetched tool. Its arguments are canonical, or in the data empty for any.
type question struct {
	tool runtime.Tool
	args jsonv.Value
}

// entry is how things stood before each conversation.
type entry struct {
	line   int
	result string // JSON, or the text of a failure
	failed bool

	check  sync.Once // against its tool's type, which is left until a fetch needs it
	misfit error
}

func newFacts(program *runtime.Program, options *Options) (*facts, error) {
	f := &facts{unchanged: map[[2]runtime.Tool]bool{}, dataFile: options.DataFile, data: map[question]*entry{}}
	for _, id := range program.Fetched {
		tool, _ := program.ToolByID(int(id))
		f.fetched = append(f.fetched, tool)
	}
	for _, unchanged := range options.Unchanged {
		var pair [2]runtime.Tool
		var err error
		pair[0], err = toolNamed(program, unchanged.Tool)
		if err == nil && unchanged.Write != "" {
			pair[1], err = toolNamed(program, unchanged.Write)
		}
		if err != nil {
			return nil, fmt.Errorf("--unchanged: %w", err)
		}
		f.unchanged[pair] = true
	}
	if f.dataFile == "" {
		return f, nil
	}
	return f, recording.ReadData(f.dataFile, func(call recording.Call) error { return f.add(program, &call) })
}

func toolNamed(program *runtime.Program, name string) (runtime.Tool, error) {
	tool, ok := program.Tool(name)
	if ok {
		return tool, nil
	}
	var names []string
	for tool := range program.AllTools() {
		names = append(names, tool.Name())
	}
	return tool, cli.Unknown("tool", name, names)
}

func (f *facts) add(program *runtime.Program, call *recording.Call) error {
	tool, err := toolNamed(program, call.Name)
	if err != nil {
		return err
	}
	q := question{tool: tool}
	if call.Args != "" {
		q, err = questionOf(tool, call.Args)
	}
	if err != nil {
		return fmt.Errorf("the arguments do not fit %s: %w", tool, err)
	}
	if other := f.data[q]; other != nil {
		return fmt.Errorf("line %d already says what this call gives", other.line)
	}
	f.data[q] = &entry{line: call.Line, result: call.Result, failed: call.Outcome == runtime.Failed}
	return nil
}

// questionOf checks arguments as the gate does those of a fetch, so that defaults and spelling make no difference.
func questionOf(tool runtime.Tool, args string) (question, error) {
	sent, err := tool.Program().CheckArgs(tool.Name(), []byte(args))
	if err != nil {
		return question{}, err
	}
	return question{tool, jsonv.Canonical(jsonv.Value(sent))}, nil
}

func (f *facts) isFetched(tool runtime.Tool) bool { return slices.Contains(f.fetched, tool) }

func (f *facts) isUnchanged(tool, write runtime.Tool) bool {
	return f.unchanged[[2]runtime.Tool{tool}] || f.unchanged[[2]runtime.Tool{tool, write}]
}

func (f *facts) entryFor(q question) *entry {
	if e := f.data[q]; e != nil {
		return e
	}
	return f.data[question{tool: q.tool}]
}

// check keeps a mistake in the data from being taken for a fetch that failed.
func (f *facts) check(tool runtime.Tool, e *entry) error {
	e.check.Do(func() {
		if e.failed {
			return
		}
		if _, err := sibling.Runtime.CheckResult(tool, json.RawMessage(e.result)); err != nil {
			e.misfit = fmt.Errorf("%s:%d: for %s, %w", f.dataFile, e.line, tool, err)
		}
	})
	return e.misfit
}

func (e *entry) output() (any, error) {
	if e.failed {
		return nil, errors.New(e.result)
	}
	return json.RawMessage(e.result), nil
}
