package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// OfTree returns a tree's graph, with its sub-trees copied in.
func OfTree(program *table.Program, tree *tables.Tree) *Graph {
	nodes := tree.Table.Nodes
	g := &Graph{Name: tree.Table.Name, Nodes: make([]Node, len(nodes))}
	placed := make([]bool, len(nodes))
	placed[0] = true
	join := func(from int, to int32, kind EdgeKind, label string) {
		home := !placed[to] && int(nodes[to].Parent) == from
		placed[to] = placed[to] || home
		g.Edges = append(g.Edges, Edge{from, int(to), kind, label, !home})
	}
	for n := range nodes {
		node := &nodes[n]
		g.Nodes[n] = treeNode(tree.Nodes[n], node)
		if node.Kind == table.Step {
			g.Nodes[n].Details = append(g.Nodes[n].Details, rulesOn(program, tree.Table, n)...)
		}
		for _, step := range node.Always {
			if nodes[step].Hidden {
				join(n, step, Standing, "discover")
			} else {
				join(n, step, Standing, "always")
			}
		}
		for _, group := range []struct {
			kind     EdgeKind
			branches []table.Branch
		}{{Next, node.Branches}, {OnError, node.OnError}} {
			for i := 0; i < len(group.branches) && node.Kind != table.Done; i++ {
				branch := &group.branches[i]
				label := branchLabel(tree.Branches[branch], group.kind)
				if len(branch.Targets) == 0 {
					g.Nodes[n].Details = append(g.Nodes[n].Details, label)
				}
				for _, target := range branch.Targets {
					join(n, target, group.kind, label)
				}
			}
		}
		if use := tree.Nodes[n]; use.Then != nil {
			g.Edges = append(g.Edges, Edge{From: n, To: n + use.Then.Index - use.Index, Kind: Next, Label: "once it returns"})
		}
	}
	start := &g.Nodes[0]
	start.Kind, start.Label, start.Doc = Start, "tree "+g.Name, tree.Source.Doc
	for _, a := range tree.Source.Assertions {
		start.Details = append(start.Details, "assert "+strings.TrimPrefix(a.Source, "assert "))
	}
	return g
}

func treeNode(n *ir.Node, row *table.Node) Node {
	node := Node{Label: n.Name, Details: pins(n.Pins), Span: n.Span}
	switch n.Kind {
	case table.Block:
		node.Kind, node.Label = Group, cmp.Or(n.Name, "block")
	case table.Subtree:
		node.Kind, node.Label, node.Doc = Subtree, "tree "+n.Callee.Name, n.Callee.Doc
	case table.Done:
		node.Kind = End
		if len(row.Branches) > 0 {
			node.Label = "return"
		}
	case table.Step:
		node.Kind, node.Doc, node.Details = Call, n.Tool.Doc, append(node.Details, guards(n)...)
		if n.Name != n.Tool.Name {
			node.Label = n.Tool.Name + " as " + n.Name
		}
	}
	return node
}

func pins(all []ir.Pin) []string {
	return lists.Map(all, func(pin ir.Pin) string { return pin.Field.Name + ": " + pin.Value.Source })
}

func guards(step *ir.Node) (texts []string) {
	texts = lists.Map(step.Needs, func(need *ir.Need) string { return "needs " + need.Source })
	for _, require := range step.Requires {
		texts = append(texts, "require "+require.When.Source)
	}
	if confirm := cmp.Or(step.Confirm, &step.Tool.Confirm); confirm.Needed {
		texts = append(texts, words("confirm", when(confirm.When)))
	}
	if step.Limit > 0 {
		texts = append(texts, fmt.Sprint("limit ", step.Limit))
	}
	return append(texts, clauses(step.Rules...)...)
}

func branchLabel(branch *ir.Branch, kind EdgeKind) string {
	text := when(branch.When)
	if kind == OnError {
		text = words("on error", text)
	} else if branch.Else {
		text = "else"
	}
	return labelled(branch.Label, text)
}

func labelled(label, text string) string {
	if label == "" {
		return text
	}
	return words(label+":", text)
}

func when(condition *ir.Expr) string {
	if condition == nil {
		return ""
	}
	return "when " + condition.Source
}

func words(first, second string) string { return strings.TrimSpace(first + " " + second) }
