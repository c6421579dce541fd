package toolgen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/drafting"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/sandbox"
)

// verify checks a draft's declaration, its trial call and its tests, and stops at the first that fails.
func (c *Config) verify(ctx context.Context, blocks []string) (*Tool, error) {
	if len(blocks) != 4 {
		return nil, drafting.Mistakef("there must be four fenced blocks (declaration, code, arguments, tests), not %d", len(blocks))
	}
	tool := &Tool{Code: blocks[1], Tests: blocks[3]}
	declared, err := c.checkSchema(tool, blocks[0])
	if err != nil {
		return nil, failed("1, the schema", err)
	}
	if err := c.smoke(ctx, tool, declared, blocks[2]); err != nil {
		return nil, failed("2, the smoke call", err)
	}
	if err := c.test(ctx, tool, declared); err != nil {
		return nil, failed("3, the tests", err)
	}
	return tool, nil
}

// failed blames the draft, unless it is the sandbox that could not run.
func failed(level string, err error) error {
	if errors.Is(err, sandbox.ErrUnavailable) {
		return err
	}
	return drafting.Mistakef("it failed level %s: %w", level, err)
}

// checkSchema compiles the declaration by itself, so that the model hears nothing of the package's source.
func (c *Config) checkSchema(tool *Tool, source string) (none runtime.Tool, err error) {
	if size := len(tool.Code) + len(tool.Tests); size > learn.MaxSourceSize {
		return none, fmt.Errorf("the code and tests may have %d bytes, not %d", learn.MaxSourceSize, size)
	}
	file, err := drafting.Parse("declaration", source)
	if err != nil {
		return none, err
	}
	if len(file.Decls) != 1 || file.Decls[0].Tool == nil {
		return none, errors.New("the declaration must be exactly one tool, and nothing else")
	}
	decl := file.Decls[0]
	if err := c.vet(decl); err != nil {
		return none, err
	}
	if !slices.ContainsFunc(decl.Tool.Clauses, func(c *grammar.Clause) bool { return c.Readonly }) {
		decl.Tool.Clauses = append(decl.Tool.Clauses, &grammar.Clause{Readonly: true})
	}
	tool.Name, tool.Declaration = decl.Tool.Name.Text, string(grammar.Format(&grammar.File{Decls: file.Decls}))
	compiled, err := compiler.Compile("package generated\n" + tool.Declaration)
	if err != nil {
		return none, err
	}
	declared, _ := compiled.Runtime().ToolByID(0)
	return declared, nil
}

// vet refuses a declaration that would compile, but that a generated tool may not have.
func (c *Config) vet(decl *grammar.Decl) error {
	name, program := decl.Tool.Name.Text, c.Learner.Program()
	_, isTool := program.Tool(name)
	_, isMeta := program.Meta(name)
	switch {
	case isTool || isMeta:
		return fmt.Errorf("the name %s is taken", name)
	case decl.Doc == "":
		return fmt.Errorf("%s needs a /// description", name)
	case decl.Tool.Result == nil:
		return fmt.Errorf("%s needs a result type, after ->", name)
	}
	for _, param := range decl.Tool.Params {
		if param.Doc == "" {
			return fmt.Errorf("the parameter %s needs a /// description", param.Name.Text)
		}
	}
	// A tag would put the tool in trees that select by it, where its success could meet another step's needs.
	for _, clause := range decl.Tool.Clauses {
		if clause.Examples == nil && !clause.Readonly {
			return fmt.Errorf("%s: a generated tool's block may hold only examples", clause.Span)
		}
	}
	return nil
}

func (c *Config) smoke(ctx context.Context, tool *Tool, declared runtime.Tool, sample string) error {
	args, err := declared.Program().CheckArgs(tool.Name, []byte(sample))
	if err != nil {
		return fmt.Errorf("the arguments do not fit the declaration: %w", err)
	}
	result, err := c.Sandbox.Run(ctx, tool.Code, args)
	if err == nil {
		_, err = sibling.Runtime.CheckResult(declared, result)
	}
	return err
}

// test also holds to its type each result that the tests got for valid arguments.
func (c *Config) test(ctx context.Context, tool *Tool, declared runtime.Tool) error {
	calls, err := c.Sandbox.Test(ctx, tool.Code, tool.Tests)
	if err != nil {
		return err
	}
	valid := false
	for _, call := range calls {
		if _, err := declared.Program().CheckArgs(tool.Name, []byte(call.Args)); err != nil {
			continue
		}
		if _, err := sibling.Runtime.CheckResult(declared, json.RawMessage(call.Result)); err != nil {
			return fmt.Errorf("for %.200s, %w", call.Args, err)
		}
		valid = true
	}
	if !valid {
		return errors.New("no test calls run with arguments that fit the declaration")
	}
	return nil
}
