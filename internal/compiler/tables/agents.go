package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// builtin is a tool that an agent's loop adds to those of its tree.
type builtin struct {
	row   *table.Builtin
	tool  *ir.Tool
	tree  int
	first bool // of its agent's
}

// addAgents fills in the rows of agents and flows. Either can bring in imported tools, which can be more of them.
func (t *Tables) addAgents(pkg *ir.Package) {
	for id := 0; id < len(t.Tools); id++ { //nolint:intrange // the list grows
		tool := t.Tools[id]
		if tool.Flow != nil {
			t.addFlow(tool)
		}
		if a := tool.Agent; a != nil && a.Tree != nil {
			tree := t.agentTree(pkg, a.Tree)
			f := &flattener{Tables: t}
			row := &table.Agent{
				Name: tool.Name, Models: a.Models, Command: a.Command, Prompts: f.promptUses(a.Prompts),
				Tree: t.Trees[tree].Table.Name, TreeArgs: f.pins(a.TreeArgs), Uses: a.Uses, Limits: a.Limits,
				Private: t.privateParams(tool),
			}
			t.addBuiltins(row, tool, tree)
			t.Program.Tools[id].Agent = row
		}
	}
}

// agentTree returns the index of a tree, and adds the tree if the package does not declare it.
func (t *Tables) agentTree(pkg *ir.Package, source *ir.Tree) int {
	if i := slices.IndexFunc(t.Trees, func(tree *Tree) bool { return tree.Source == source }); i >= 0 {
		return i
	}
	tree := t.flatten(source)
	tree.Table.Inner = true
	if source.Package != pkg {
		tree.Table.Name = source.Package.Name + "." + source.Name
	}
	// Two imported packages can have one name.
	for slices.ContainsFunc(t.Trees, func(other *Tree) bool { return other.Table.Name == tree.Table.Name }) {
		tree.Table.Name += "'"
	}
	t.Trees, t.Program.Trees = append(t.Trees, tree), append(t.Program.Trees, tree.Table)
	return len(t.Trees) - 1
}

func (t *Tables) addBuiltins(row *table.Agent, tool *ir.Tool, tree int) {
	before := len(t.builtins)
	add := func(name, doc string, params *ir.Type) *table.Builtin {
		b := builtin{&table.Builtin{Params: t.Type(params)}, &ir.Tool{Outside: name, Doc: doc, Params: params}, tree, len(t.builtins) == before}
		t.builtins = append(t.builtins, b)
		return b.row
	}
	if params := tool.Result; params != nil && row.Command == nil {
		row.Wrapped = params.Underlying().Kind != ir.Record
		if row.Wrapped {
			params = &ir.Type{Kind: ir.Record, Fields: []*ir.Field{{Name: "result", Outside: "result", Type: params}}}
		}
		row.Finish = add("finish", "Gives your final result, and ends the task. Call it by itself, once the work is done.", params)
	}
	if tool.Agent.Asks {
		row.Ask = add("ask_user", "Asks the user a question, and waits for the answer. Use it only for what you cannot find out yourself.", askParams())
	}
}

func askParams() *ir.Type {
	text := &ir.Type{Kind: ir.String}
	return &ir.Type{Kind: ir.Record, Fields: []*ir.Field{
		{Name: "question", Outside: "question", Type: text},
		{Name: "choices", Outside: "choices", Type: &ir.Type{Kind: ir.List, Elem: text}, Optional: true, Doc: "Answers to pick from."},
		{Name: "default", Outside: "default", Type: text, Optional: true, Doc: "The answer if the user gives none."},
	}}
}

// placeBuiltins names and numbers the builtins, now that every tool is known. A tool keeps a name that both want.
func (t *Tables) placeBuiltins() {
	first := len(t.Tools)
	for _, tree := range t.Trees {
		first += len(tree.Table.Tools)
	}
	taken := make(map[string]bool, len(t.Tools))
	for _, tool := range t.Tools {
		taken[tool.Name], taken[tool.Outside] = true, true
	}
	for i, b := range t.builtins {
		for taken[b.tool.Outside] {
			b.tool.Outside = "dendron_" + b.tool.Outside
		}
		b.row.Name, b.row.Definition = b.tool.Outside, first+i
	}
}
