package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/dendronc/dendron/internal/texts"
)

const (
	maxCompiled    = 64
	maxErrorLength = 2 << 10
)

// interpreter runs in the child, one request at a time.
type interpreter struct {
	maxOutput int
	modules   starlark.StringDict
	compiled  map[string]starlark.Value // the frozen run function of each code

	thread *starlark.Thread
	output int
}

func newInterpreter(maxOutput int) *interpreter {
	return &interpreter{
		maxOutput: maxOutput,
		modules:   starlark.StringDict{"json": json.Module, "math": math.Module},
		compiled:  map[string]starlark.Value{},
	}
}

func (in *interpreter) answer(r *request) *response {
	in.output = 0
	in.thread = &starlark.Thread{
		Print: func(_ *starlark.Thread, line string) { in.countOutput(len(line) + 1) },
		Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
			return nil, errors.New("there is no load here; json and math are built in")
		},
	}
	var answer response
	run, err := in.compile(r.Code)
	switch {
	case err != nil:
	case r.Testing:
		answer.Calls, err = in.test(run, r.Tests)
	default:
		answer.Result, err = in.call(run, r.Args)
	}
	switch {
	case in.output > in.maxOutput:
		return &response{TooMuchOutput: true}
	case err != nil:
		return &response{Error: describe(err)}
	}
	return &answer
}

func (in *interpreter) countOutput(bytes int) {
	in.output += bytes
	if in.output > in.maxOutput {
		in.thread.Cancel("too much output")
	}
}

func (in *interpreter) exec(name, source string, predeclared starlark.StringDict) (starlark.StringDict, error) {
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, Recursion: true}
	return starlark.ExecFileOptions(options, in.thread, name, source, predeclared)
}

func (in *interpreter) compile(code string) (starlark.Value, error) {
	if run := in.compiled[code]; run != nil {
		return run, nil
	}
	globals, err := in.exec("code", code, in.modules)
	if err != nil {
		return nil, err
	}
	run, ok := globals["run"].(*starlark.Function)
	if !ok {
		return nil, errors.New("the code must define run(args)")
	}
	if len(in.compiled) == maxCompiled {
		clear(in.compiled)
	}
	in.compiled[code] = run
	return run, nil
}

func (in *interpreter) apply(function, argument starlark.Value) (starlark.Value, error) {
	return starlark.Call(in.thread, function, starlark.Tuple{argument}, nil)
}

func (in *interpreter) decode(text string) (starlark.Value, error) {
	return in.apply(json.Module.Members["decode"], starlark.String(text))
}

func (in *interpreter) encode(value starlark.Value) (string, error) {
	encoded, err := in.apply(json.Module.Members["encode"], value)
	if err != nil {
		return "", err
	}
	text, _ := starlark.AsString(encoded)
	in.countOutput(len(text))
	// The encoder writes this escape only in place of a byte that is not UTF-8.
	if strings.Contains(text, `\ufffd`) && strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\ufffd`) {
		return "", errors.New("a string was cut inside a character; strings are indexed by byte, so use codepoints()")
	}
	if strings.Contains(text, `\x7f`) { // the encoder writes DEL as Go would, which is not JSON
		text = strings.NewReplacer(`\\`, `\\`, `\x7f`, `\u007f`).Replace(text)
	}
	return text, nil
}

func (in *interpreter) call(run starlark.Value, args string) (string, error) {
	value, err := in.decode(args)
	if err == nil {
		value, err = in.apply(run, value)
	}
	if err != nil {
		return "", err
	}
	return in.encode(value)
}

// tester holds what the built-ins of tests have seen.
type tester struct {
	*interpreter
	calls                 []Call
	tested, ran, asserted bool
}

func (in *interpreter) test(run starlark.Value, source string) ([]Call, error) {
	t := &tester{interpreter: in}
	predeclared := starlark.StringDict{
		"run":          builtin("run", 1, func(args starlark.Tuple) (starlark.Value, error) { return t.run(run, args[0]) }),
		"assert_eq":    builtin("assert_eq", 2, t.assertEqual),
		"assert_fails": builtin("assert_fails", 1, t.assertFails),
	}
	maps.Copy(predeclared, in.modules)
	globals, err := in.exec("tests", source, predeclared)
	if err != nil {
		return nil, err
	}
	for _, name := range globals.Keys() {
		if !strings.HasPrefix(name, "test_") {
			continue
		}
		t.ran, t.asserted = false, false
		if _, err := starlark.Call(in.thread, globals[name], nil, nil); err != nil {
			return nil, fmt.Errorf("%s: %s", name, describe(err))
		}
		if !t.ran || !t.asserted {
			return nil, fmt.Errorf("%s must call run, and assert_eq or assert_fails", name)
		}
		t.tested = true
	}
	if !t.tested || len(t.calls) == 0 {
		return nil, errors.New("there must be a function named test_... in which run succeeds")
	}
	return t.calls, nil
}

func builtin(name string, count int, body func(starlark.Tuple) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		if len(args) != count || len(named) > 0 {
			return nil, fmt.Errorf("%s takes %d positional argument(s)", name, count)
		}
		return body(args)
	})
}

// run goes through JSON both ways, as a real call does.
func (t *tester) run(run, argument starlark.Value) (starlark.Value, error) {
	t.ran = true
	args, err := t.encode(argument)
	if err != nil {
		return nil, err
	}
	result, err := t.call(run, args)
	if err != nil {
		return nil, err
	}
	t.calls = append(t.calls, Call{args, result})
	return t.decode(result)
}

func (t *tester) assertEqual(args starlark.Tuple) (starlark.Value, error) {
	t.asserted = true
	equal, err := starlark.Equal(args[0], args[1])
	if err == nil && !equal {
		err = fmt.Errorf("got %s, want %s", args[0], args[1])
	}
	return starlark.None, err
}

func (t *tester) assertFails(args starlark.Tuple) (starlark.Value, error) {
	t.asserted = true
	if _, ok := args[0].(*starlark.Function); !ok {
		return nil, errors.New("assert_fails takes a function, as in assert_fails(lambda: run({}))")
	}
	if got, err := starlark.Call(t.thread, args[0], nil, nil); err == nil {
		return nil, fmt.Errorf("got %s, want a failure", got)
	}
	return starlark.None, nil
}

// describe gives an error with the innermost line of source that led to it.
func describe(err error) string {
	text := texts.Truncate(err.Error(), maxErrorLength)
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for i := range failure.CallStack {
			if at := failure.CallStack.At(i).Pos; at.Line > 0 {
				return at.String() + ": " + text
			}
		}
	}
	return text
}
