package trees

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// checkAgent checks an agent's prompts and tools as the body of a tree that has the agent's parameters.
// That tree is the one it walks, unless it uses another.
func (c *checker) checkAgent(tool *ir.Tool, syntax *grammar.Agent) {
	tree := &ir.Tree{Package: tool.Package, Name: "agent " + tool.Name, Span: tool.Span, Params: tool.Params, Broken: c.partial}
	target := &grammar.Target{Node: syntax.Node, Done: true}
	var body []*grammar.Item
	for _, item := range syntax.Items {
		switch {
		case item.Use != nil:
			target = &grammar.Target{Node: item.Node, Tree: &grammar.SubTree{Node: item.Node, Name: item.Use.Name, Args: item.Use.Args}}
		case item.System != nil || item.User != nil || item.Tools != nil:
			body = append(body, &grammar.Item{Node: item.Node, System: item.System, User: item.User, Always: item.Tools})
		}
	}
	c.build(&declared{tree: tree, body: append(body, &grammar.Item{Branch: &grammar.Branch{Target: target}})})

	agent := tool.Agent
	agent.Prompts, tree.Nodes[0].Prompts = tree.Nodes[0].Prompts, nil
	agent.Uses = target.Tree != nil
	if !agent.Uses {
		agent.Tree = tree
	} else if i := slices.IndexFunc(tree.Nodes, func(n *ir.Node) bool { return n.Kind == table.Subtree }); i >= 0 {
		agent.Tree, agent.TreeArgs = tree.Nodes[i].Callee, tree.Nodes[i].Pins
	}
	steps := indexSteps(tree)
	for _, step := range steps.all {
		if steps.byTool[step.Tool][0] == step {
			tool.Calls = append(tool.Calls, step.Tool)
		}
	}
}
