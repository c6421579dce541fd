package tables

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Tree is a tree with its sub-trees copied in.
type Tree struct {
	Source     *ir.Tree
	Table      *table.Tree
	Nodes      []*ir.Node      // parallel to Table.Nodes; a Subtree has the node that uses it
	Assertions []*ir.Assertion // parallel to Table.Assertions
	Inside     [][]int32       // likewise: the steps whose agents or flows could break it within one call
	Branches   map[*table.Branch]*ir.Branch
	Broken     bool // it, or a tree that it uses, has a mistake

	unnamed []*sharedPin // those whose values can be replaced, and are hidden
}

// flattener copies trees into one list of nodes.
type flattener struct {
	*Tables
	tree   *Tree
	copies []treeCopy
}

// treeCopy is one use of a tree. The nodes from first to end are its own and those of the trees that it uses.
type treeCopy struct {
	source     *ir.Tree
	frame      int32
	first, end int32
}

func (t *Tables) flatten(source *ir.Tree) *Tree {
	f := &flattener{Tables: t, tree: &Tree{
		Source: source, Nodes: []*ir.Node{source.Nodes[0]}, Branches: map[*table.Branch]*ir.Branch{},
		Table: &table.Tree{Name: source.Name, Description: source.Doc, Params: t.checked(&source.Params), Nodes: make([]table.Node, 1)},
	}}
	f.tree.Table.Nodes = slices.Grow(f.tree.Table.Nodes, source.Size)
	f.tree.Table.Nodes[0].Kind = table.Block
	f.copyTree(source, 0, 0)
	f.addFacts()
	if !f.tree.Broken {
		f.tree.markPublic()
		f.tree.markReplaceable()
	}

	for _, node := range f.tree.Table.Nodes {
		if node.Kind == table.Step {
			f.tree.Table.Tools = append(f.tree.Table.Tools, node.Tool)
		}
	}
	slices.Sort(f.tree.Table.Tools)
	f.tree.Table.Tools = slices.Compact(f.tree.Table.Tools)
	return f.tree
}

// copyTree copies a tree whose body is the node at frame. Where a sub-tree may finish, it opens then.
func (f *flattener) copyTree(source *ir.Tree, frame, then int32) {
	t := f.tree.Table
	f.tree.Broken = f.tree.Broken || source.Broken
	first := int32(len(t.Nodes))
	place := func(n *ir.Node) int32 {
		if n.Index == 0 {
			return frame
		}
		return first + int32(n.Index) - 1
	}
	t.Nodes = t.Nodes[:len(t.Nodes)+len(source.Nodes)-1]
	f.tree.Nodes = append(f.tree.Nodes, source.Nodes[1:]...)

	for _, n := range source.Nodes {
		node := &t.Nodes[place(n)]
		if n.Index > 0 {
			*node = f.node(n)
			node.Parent, node.Frame, node.Scope = place(n.Parent), frame, f.scopeIn(place(n.Parent), n.AfterError)
		}
		f.fillBody(node, n, place)
		if n.ForGood {
			node.Scope = table.NoScope
		} else if n.Kind == table.Done && frame != 0 {
			node.Branches = []table.Branch{{Targets: []int32{then}}}
		}
	}
	for _, n := range source.Nodes {
		if n.Callee != nil {
			t.Nodes[place(n)].Frame = place(n)
			f.copyTree(n.Callee, place(n), place(n.Then))
		}
	}
	f.copies = append(f.copies, treeCopy{source: source, frame: frame, first: first, end: int32(len(t.Nodes))})
}

func (f *flattener) scopeIn(parent int32, afterError bool) int32 {
	node := &f.tree.Table.Nodes[parent]
	if !afterError && (len(node.Always) > 0 || node.Kind != table.Step && len(node.Prompts) > 0) {
		return parent
	}
	return node.Scope
}

func (f *flattener) node(n *ir.Node) table.Node {
	node := table.Node{
		Kind: n.Kind, Name: n.Name, Group: n.Group, Key: n.Key, Standing: n.Standing, Hidden: n.Hidden,
		Pins: f.pins(n.Pins), Limit: int32(n.Limit), Keep: n.Keep, Reads: n.Reads, Binds: n.Binds, Watched: n.Watched,
	}
	if n.Tool != nil {
		node.Tool = f.toolID(n.Tool)
	}
	if n.Callee != nil {
		node.Params = f.checked(&n.Callee.Params)
	}
	if n.Confirm != nil {
		node.Confirm = new(f.confirm(*n.Confirm))
	}
	for _, require := range n.Requires {
		node.Requires = append(node.Requires, table.Require{When: f.Expr(require.When), Reason: require.Reason})
	}
	return node
}

func (f *flattener) fillBody(node *table.Node, n *ir.Node, place func(*ir.Node) int32) {
	node.Prompts = append(node.Prompts, f.promptUses(n.Prompts)...)
	for _, step := range n.Always {
		f.toolID(step.Tool) // numbers imported tools in source order, and not in the order that sorting meets them
	}
	byTool := func(a, b *ir.Node) int { return cmp.Compare(f.toolID(a.Tool), f.toolID(b.Tool)) }
	for _, step := range slices.SortedStableFunc(slices.Values(n.Always), byTool) {
		node.Always = append(node.Always, place(step))
	}
	node.Branches = f.branches(n.Branches, place, n.Kind == table.Step)
	node.OnError = f.branches(n.OnError, place, false)
}

// branches keeps labels only where they describe a successful call; others are just for the reader.
func (f *flattener) branches(branches []*ir.Branch, place func(*ir.Node) int32, labelled bool) []table.Branch {
	if len(branches) == 0 {
		return nil
	}
	rows := make([]table.Branch, len(branches))
	for i, branch := range branches {
		rows[i] = table.Branch{When: f.Expr(branch.When), Else: branch.Else}
		if labelled {
			rows[i].Label = branch.Label
		}
		rows[i].Targets = lists.Map(branch.Targets, place)
		f.tree.Branches[&rows[i]] = branch
	}
	return rows
}

func (f *flattener) pins(pins []ir.Pin) []table.Pin {
	return lists.Map(pins, func(pin ir.Pin) table.Pin {
		return table.Pin{Name: pin.Field.Outside, Value: f.Expr(pin.Value), Hidden: pin.Value.HoldsHidden}
	})
}

func (f *flattener) promptUses(uses []ir.PromptUse) (rows []table.PromptUse) {
	for _, use := range uses {
		row := table.PromptUse{User: use.User, Args: f.pins(use.Args), Text: f.Expr(use.Text)}
		if use.Prompt != nil {
			row.Prompt = f.Prompt(use.Prompt)
		}
		rows = append(rows, row)
	}
	return rows
}
