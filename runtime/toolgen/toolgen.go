// Package toolgen has a model write a tool in Starlark, tests it, and adds it to a learner.
//
// The code is untrusted, and only ever runs in a sandbox. So a generated tool computes a result from its arguments,
// and can do nothing else.
//
// A draft must pass three levels: its declaration compiles, a trial call gives a result of the declared type, and its
// own tests pass. A failure goes back to the model, which writes another draft.
package toolgen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/runtime/internal/drafting"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/sandbox"
)

// Format marks the kept code of a generated tool: Starlark that defines run(args), with json and math built in.
const Format = "starlark/1"

// Interpreter returns a learn.Config.Interpret that runs generated tools in a sandbox.
func Interpreter(box *sandbox.Sandbox) func(learn.Code) (learn.Func, error) {
	return func(code learn.Code) (learn.Func, error) {
		if code.Format != Format {
			return nil, fmt.Errorf("its code is in the format %q, and this runtime runs %q", code.Format, Format)
		}
		return func(ctx context.Context, args json.RawMessage) (any, error) { return box.Run(ctx, code.Text, args) }, nil
	}
}

// Config says who writes a tool, where it is tested, and what learns it.
type Config struct {
	Model   model.Model
	Sandbox *sandbox.Sandbox
	Learner *learn.Learner // its Config.Interpret must be an Interpreter

	Rounds int // the drafts that the model may write; 4 if zero
	// Review, if set, sees a tool that has passed every level. An error turns it down for good.
	Review func(ctx context.Context, tool *Tool) error
}

// Tool is a generated tool.
type Tool struct {
	Name        string
	Declaration string // in .dendron
	Code, Tests string // in Starlark
}

// Generate has the model write a tool for a description. Once it returns one, the learner's program has it.
func Generate(ctx context.Context, config Config, description string) (tool *Tool, err error) {
	if config.Sandbox == nil || config.Learner == nil {
		return nil, errors.New("generating a tool needs a Sandbox and a Learner")
	}
	err = drafting.Ask(ctx, config.Model, config.Rounds, instructions, description, func(blocks []string) (err error) {
		tool, err = config.verify(ctx, blocks)
		return err
	})
	if err == nil && config.Review != nil {
		shown := *tool
		err = config.Review(ctx, &shown)
	}
	if err == nil {
		_, err = config.Learner.AddCode(ctx, tool.Declaration, learn.Code{Format: Format, Text: tool.Code, Tests: tool.Tests})
	}
	if err != nil {
		return nil, fmt.Errorf("generating a tool: %w", err)
	}
	return tool, nil
}

const instructions = "Write one tool for the user's description. Answer with exactly four fenced blocks, in this order: " +
	"its declaration, its code, arguments for a trial call, and its tests.\n\n" +
	"```dendron" + `
/// Counts the words of a text.
tool count_words(
  /// The text to count.
  text: string
) -> { words: int } {
  examples "how long is this essay?"
}
` + "```\n```python" + `
def run(args):
    return {"words": len(args["text"].split())}
` + "```\n```json" + `
{"text": "two words"}
` + "```\n```python" + `
def test_counts():
    assert_eq(run({"text": "a b c"}), {"words": 3})

def test_needs_text():
    assert_fails(lambda: run({}))
` + "```\n\n" + drafting.Types + `
The tool and each parameter need a /// description, and the result a type. There are no named types.

The code is Starlark, not Python: no import, load, class, try, raise, f-string, ** or regular expression. It has while,
recursion, fail("why"), json.encode, json.decode and math. Integers have any size, but an int in the result must fit
64 bits. Strings are indexed by byte and cannot be iterated: use s.codepoints(). Globals are frozen. There is no file,
network, clock or chance, and time and memory are short. Tests must pass every argument that has a default.`
