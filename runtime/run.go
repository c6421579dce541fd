package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Runner runs tools that have no method in a generated interface: via tools, and all the tools of a program
// compiled in memory.
//
// It returns a string of text, a json.RawMessage, an Output, or any value that encoding/json can write.
// For a tool with a result type, text is read as JSON.
type Runner interface {
	RunTool(ctx context.Context, tool Tool, args json.RawMessage) (any, error)
}

// RunnerFunc is a function that serves as a Runner.
type RunnerFunc func(ctx context.Context, tool Tool, args json.RawMessage) (any, error)

// RunTool calls f.
func (f RunnerFunc) RunTool(ctx context.Context, tool Tool, args json.RawMessage) (any, error) {
	return f(ctx, tool, args)
}

// Output is a result that holds more than the walk needs, such as images. It comes back as Result.Value.
type Output interface {
	// ToolOutput returns the result as text, and as JSON if it has that form too.
	ToolOutput() (text string, structured json.RawMessage)
}

var (
	errNothingRuns = errors.New("this program was given no handler or back end for it")
	errWrongType   = errors.New("its result has the wrong type")
)

func (w *Walk) canRun(tool *table.Tool) bool {
	return w.runner != nil || tool.Func != nil && !w.inert || tool.Handler != nil && w.handlers != nil
}

// Run runs the call's handler and moves the walk.
func (p *Pending) Run(ctx context.Context) (Result, error) {
	if p.context.pending.Swap(p) != nil {
		return Result{}, errEnded
	}
	p.placeIn(ctx)
	return p.end(p.run(ctx))
}

func (p *Pending) run(ctx context.Context) (Result, jsonv.Value, error) {
	p.watched.Store(true)
	if p.tool.row().Timeout > 0 {
		return p.invokeInTime(ctx)
	}
	return p.invoke(ctx)
}

// invokeInTime returns at the tool's time-out even if the handler does not.
func (p *Pending) invokeInTime(ctx context.Context) (Result, jsonv.Value, error) {
	timeout := p.tool.row().Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it timed out after %v: %w", timeout, context.DeadlineExceeded))
	defer cancel()
	var result Result
	var out jsonv.Value
	done := make(chan error, 1)
	go func() {
		var err error
		result, out, err = p.invoke(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return result, out, err
	case <-ctx.Done():
		return Result{}, "", once.InDoubt(context.Cause(ctx))
	}
}

func (p *Pending) invoke(ctx context.Context) (result Result, out jsonv.Value, err error) {
	defer func() {
		if value := recover(); value != nil {
			result, out, err = Result{}, "", panicked("tool "+p.tool.Name(), value)
		}
	}()
	p.context.Context = ctx
	w, tool := p.walk, p.tool.row()
	if backends, ok := p.tool.program.Backends.(masking); ok && tool.Via == nil {
		if err := backends.RefuseMasks(p.tool, p.sent); err != nil {
			return Result{}, "", err
		}
	}
	_, onlyRuns := w.handlers.(Runner)
	typed := tool.Handler != nil && w.handlers != nil && !onlyRuns
	var output any
	switch {
	case tool.Func != nil && !w.inert:
		typed = false
		output, err = tool.Func(&p.context, p.Args())
	case typed:
		output, err = tool.Handler(&p.context, w.handlers, (*decoder)(p))
	case w.runner != nil:
		output, err = w.runner.RunTool(&p.context, p.tool, p.Args())
	default:
		err = errNothingRuns
	}
	if err != nil && ctx.Err() != nil {
		// Whatever the handler made of it, it was cut short.
		err = once.InDoubt(err)
	}
	if err != nil {
		return Result{}, "", err
	}
	return readOutput(tool, output, typed)
}

// masking is what a program's back ends can do if they mask credentials in results. They check their own calls,
// and the others are put to them here, so that no handler stores a mask in a credential's place.
type masking interface {
	RefuseMasks(tool Tool, args jsonv.Value) error
}

// readOutput checks a result against its type. It leaves out empty for text, which is quoted only if it is read.
// Typed means that a generated method returned it.
func readOutput(tool *table.Tool, output any, typed bool) (result Result, out jsonv.Value, err error) {
	t := tool.Result
	if t == nil {
		result.Text, err = readText(output)
	} else if out, err = readValue(t, output, typed); err == nil {
		result.Text, result.JSON = out.Plain(), out.Kind() != jsonv.StringKind
	} else if _, isOutput := output.(Output); tool.Loose && (isOutput || !typed) {
		result, out, err = readStray(t, output)
	}
	if err != nil {
		return Result{}, "", once.InDoubt(fmt.Errorf("%w: %w", errWrongType, err))
	}
	result.Value, result.Strays = output, tool.Loose && table.HasStray(out)
	return result, out, nil
}

// resultValue returns a result as expressions read it. Out is as readOutput leaves it.
func resultValue(out jsonv.Value, result Result) jsonv.Value {
	if out == "" {
		return jsonv.Text(result.Text)
	}
	return out
}

func readText(output any) (string, error) {
	text, structured, err := splitOutput(output)
	if err != nil || output == nil || text != "" || structured == nil {
		return text, err
	}
	value, err := jsonv.Parse(structured)
	return value.Plain(), err
}

func readValue(t *table.Type, output any, typed bool) (jsonv.Value, error) {
	_, isOutput := output.(Output)
	if typed && !isOutput {
		return bind.Result(t, output)
	}
	text, structured, err := splitOutput(output)
	switch {
	case err != nil:
		return "", err
	case structured != nil && (t.Kind != table.String || !isOutput):
		value, err := check.Result(t, structured)
		if err != nil && isOutput && json.Valid([]byte(text)) {
			// Many servers only wrap their text in the structured result, and the type describes the text.
			if fromText, textErr := check.Result(t, []byte(text)); textErr == nil {
				return fromText, nil
			}
		}
		return value, err
	case t.Kind == table.String:
		return check.Value(t, jsonv.Text(text))
	}
	value, err := check.Result(t, []byte(text))
	if err != nil && !rawjson.Valid(text) {
		return check.Value(t, jsonv.Text(text))
	}
	return value, err
}

func splitOutput(output any) (text string, structured json.RawMessage, err error) {
	switch output := output.(type) {
	case string:
		text = output
	case json.RawMessage:
		structured = output
	case Output:
		text, structured = output.ToolOutput()
	default:
		structured, err = json.Marshal(output)
	}
	return text, structured, err
}

// decoder keeps Decode, which is for generated code, out of Pending's methods.
type decoder Pending

func (d *decoder) Decode(into any) { bind.Decode(d.tool.row().Params, d.args, into) }
