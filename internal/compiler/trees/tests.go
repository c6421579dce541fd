package trees

import (
	"slices"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// scenario resolves a test's names. Its values are not held to their types here, since a test may send bad ones.
func (c *checker) scenario(test *grammar.Test) *ir.Scenario {
	s := &ir.Scenario{Name: test.Name.Text, Span: test.Name.Span}
	var tree *ir.Tree
	for _, item := range test.Items {
		a := &ir.Action{Syntax: item}
		switch {
		case item.Start != nil:
			tree = c.callee(&item.Start.Name)
			if tree != nil {
				a.Tree, a.Args = tree, c.literalArgs(item.Start, tree.Params)
				if tree.Package != c.scope.Package {
					c.diags.Errorf(diag.BadTest, item.Start.Name.Span, "a test can start only a tree of its own package")
				}
			}
		case item.Call != nil:
			c.invoked(a, item.Call.Tool, item.Call.Returns, tree)
		case item.Given != nil:
			c.invoked(a, item.Given.Tool, item.Given.Returns, tree)
		case item.Refuse != nil:
			c.invoked(a, item.Refuse.Tool, nil, tree)
		case item.Search != nil:
			a.Tools = []*ir.Tool{c.testedTool(item.Search.Finds, tree)}
		case item.Expect != nil:
			a.Tools = c.expected(item.Expect, tree)
		case item.Learn != nil && !slices.ContainsFunc(s.Actions, func(a *ir.Action) bool { return a.Syntax.Start != nil }):
			c.diags.Errorf(diag.BadTest, item.Span, "learn needs a tree").Helpf("begin the test with `start NAME`")
		case item.At != nil:
			var err error
			a.Time, err = time.Parse(time.RFC3339, item.At.Text)
			if err != nil {
				c.diags.Errorf(diag.BadTest, item.At.Span, "%q is not a time", item.At.Text).Helpf(`write it like "2030-01-31T09:00:00Z"`)
			}
		}
		s.Actions = append(s.Actions, a)
	}
	return s
}

func (c *checker) invoked(a *ir.Action, call *grammar.Invocation, returns *grammar.Value, tree *ir.Tree) {
	tool := c.testedTool(call.Name, tree)
	if tool == nil {
		return
	}
	a.Tools, a.Args = []*ir.Tool{tool}, c.literalArgs(call, tool.Params)
	if returns != nil {
		a.Returns, _ = c.scope.Literal(returns, tool.Result)
	}
}

func (c *checker) literalArgs(call *grammar.Invocation, params *ir.Type) jsonv.Value {
	args, _ := c.scope.Literal(&grammar.Value{Node: call.Node, Object: &grammar.Object{Members: call.Args}}, params)
	return args
}

// testedTool also finds, by its bare name, an imported tool that the tree offers.
func (c *checker) testedTool(ref grammar.Ref, tree *ir.Tree) *ir.Tool {
	if name := ref.String(); tree != nil && c.scope.FindTool(name) == nil {
		for _, step := range indexSteps(tree).all {
			if step.Tool.Name == name {
				c.scope.Package.Uses.Add(ref.Span, step.Tool.Span, nil)
				return step.Tool
			}
		}
	}
	return c.scope.Tool(ref)
}

func (c *checker) expected(expect *grammar.Expect, tree *ir.Tree) (tools []*ir.Tool) {
	if expect.Suggested != nil {
		return []*ir.Tool{c.testedTool(*expect.Suggested, tree)}
	}
	if expect.Offered == nil {
		return nil
	}
	for _, selector := range expect.Offered.Tools {
		if name := selector.Single(); name != nil {
			tools = append(tools, c.testedTool(*name, tree))
		} else {
			picked, _ := c.scope.Tools(selector)
			tools = append(tools, picked...)
		}
	}
	return tools
}
