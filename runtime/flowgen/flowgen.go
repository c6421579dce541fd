// Package flowgen has a model write a flow, checks it, and runs it under a tree.
//
// The source is untrusted. It is compiled apart from the program, against bare declarations of the allowed tools, so
// it can name nothing else. Those tools have no code: each call is handed to a walk, whose gate has the last word.
//
// [Generate] sends a draft's mistakes back to the model, and [Check] makes the same checks of source from anywhere.
// Beyond compiling it, they follow each way through the flow, and refuse a call that the tree could never offer there.
package flowgen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/drafting"
	"github.com/dendronc/dendron/runtime/internal/dryrun"
	"github.com/dendronc/dendron/runtime/model"
)

// MaxTools is the most tools that a flow may choose from.
const MaxTools = 200

const flowFile = "flow.dendron"

// Config says what a flow may do. It needs Tree, Allow or both.
type Config struct {
	Program *runtime.Program
	Tree    string   // whose rules the flow keeps
	Allow   []string // the tools that it may call; if nil, those of the tree

	Input    json.RawMessage // if set, the model is shown it, and the flow must accept it
	MaxCalls int             // in one run; 1,000 if zero

	Model  model.Model
	Rounds int // the drafts that the model may write; 4 if zero
}

// Flow is a flow that has passed every check. It is safe for any number of goroutines.
type Flow struct {
	source   string
	tool     *ir.Tool
	tree     string
	pkg      string
	maxCalls int
}

// Name returns the flow's name.
func (f *Flow) Name() string { return f.tool.Name }

// Source returns the flow and its types, formatted. Check takes it again.
func (f *Flow) Source() string { return f.source }

// Generate has the model write a flow for a goal. It calls no tool.
func Generate(ctx context.Context, config Config, goal string) (flow *Flow, err error) {
	c, err := newChecker(config)
	if err != nil {
		return nil, err
	}
	err = drafting.Ask(ctx, config.Model, config.Rounds, c.instructions(), goal, func(blocks []string) (err error) {
		if len(blocks) != 1 {
			return drafting.Mistakef("there must be one fenced block, not %d", len(blocks))
		}
		flow, err = c.check(blocks[0])
		if err != nil {
			return drafting.Mistake{Cause: err}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("generating a flow: %w", err)
	}
	return flow, nil
}

// Check puts source through the checks that Generate does, with no model.
func Check(config Config, source string) (*Flow, error) {
	c, err := newChecker(config)
	if err != nil {
		return nil, err
	}
	return c.check(source)
}

type checker struct {
	Config
	start  *dryrun.State
	view   *runtime.Tree
	facade string
	names  map[int]string // of the allowed tools in the facade, by id
}

func newChecker(config Config) (c *checker, err error) {
	if config.Program == nil || config.Tree == "" && config.Allow == nil {
		return nil, errors.New("a generated flow needs a program, and a tree or a list of the tools that it may call")
	}
	c = &checker{Config: config}
	c.start, err = dryrun.Start(c.Program, c.Tree)
	if err != nil {
		return nil, err
	}
	c.view, err = c.Program.Tree(c.Tree)
	if err != nil {
		return nil, err
	}
	var tools []runtime.Tool
	if c.Allow == nil {
		tools = slices.Collect(c.view.Tools())
	}
	for _, name := range c.Allow {
		tool, ok := c.Program.Tool(name)
		if !ok {
			return nil, fmt.Errorf("package %s has no tool %q to allow", c.Program.Name(), name)
		}
		if !slices.Contains(c.start.Tree.Tools, int32(tool.ID())) {
			return nil, fmt.Errorf("%s cannot be allowed, since tree %s never offers it", name, c.Tree)
		}
		if !slices.Contains(tools, tool) {
			tools = append(tools, tool)
		}
	}
	if len(tools) > MaxTools {
		return nil, fmt.Errorf("a generated flow may choose from %d tools, not %d; allow fewer", MaxTools, len(tools))
	}
	c.facade, c.names = writeFacade(c.start.Tree, tools)
	return c, nil
}

func (c *checker) check(source string) (*Flow, error) {
	file, err := drafting.Parse(flowFile, source)
	if err != nil {
		return nil, err
	}
	flows := 0
	for _, decl := range file.Decls {
		if decl.Flow != nil {
			flows++
		} else if decl.Type == nil && decl.Enum == nil {
			return nil, fmt.Errorf("%s: only one flow and its types may be declared here", decl.Span)
		}
	}
	if flows != 1 {
		return nil, fmt.Errorf("there must be exactly one flow, not %d", flows)
	}
	options := load.InMemory(map[string]string{"allowed.dendron": "package generated\n" + c.facade, flowFile: file.Source.Text})
	options.Untrusted = true
	compiled, err := compiler.Load(".", options)
	if err != nil {
		return nil, err
	}
	tool := compiled.Tools[slices.IndexFunc(compiled.Tools, (*ir.Tool).Composite)]
	if c.Input != nil {
		if _, err := compiled.Runtime().CheckArgs(tool.Outside, c.Input); err != nil {
			return nil, fmt.Errorf("the flow's parameters do not fit its input: %w", err)
		}
	}
	sequence(tool.Flow.Body)
	if err := c.checkOrder(tool); err != nil {
		return nil, err
	}
	return &Flow{string(grammar.Format(file)), tool, c.Tree, c.Program.Name(), c.MaxCalls}, nil
}

// DefaultRounds is how many drafts a model may write unless Config says otherwise.
const DefaultRounds = drafting.DefaultRounds
