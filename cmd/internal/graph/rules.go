package graph

import (
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// A rule binds many steps, so it is drawn once, in a graph of its own. A step only names the rules that bind it.

// ofPackageRules returns nil if the package and its imports have no rules. The graph has no name, since it goes with all.
func ofPackageRules(pkg string, rules []*ir.Rule) *Graph {
	g := &Graph{Nodes: []Node{{Kind: Start, Label: "rules of package " + pkg}}}
	g.addRules(0, rules)
	return g.unlessEmpty()
}

// ofTreeRules returns nil if the tree and its sub-trees have no rules.
func ofTreeRules(tree *tables.Tree) *Graph {
	g := &Graph{Name: tree.Table.Name, Nodes: []Node{{Kind: Start, Label: "rules of tree " + tree.Table.Name}}}
	g.addRules(0, tree.Nodes[0].Rules)
	drawn := map[*ir.Tree]bool{}
	for _, node := range tree.Nodes {
		if node.Callee != nil && node.RulesInForce() != nil && !drawn[node.Callee] {
			drawn[node.Callee] = true
			g.addRules(g.addBelow(0, Node{Kind: Subtree, Label: "within tree " + node.Callee.Name}), node.RulesInForce())
		}
	}
	return g.unlessEmpty()
}

func (g *Graph) unlessEmpty() *Graph {
	if len(g.Edges) == 0 {
		return nil
	}
	return g
}

func (g *Graph) addBelow(parent int, node Node) int {
	g.Edges = append(g.Edges, Edge{From: parent, To: len(g.Nodes), Kind: Next})
	g.Nodes = append(g.Nodes, node)
	return len(g.Nodes) - 1
}

func (g *Graph) addRules(parent int, rules []*ir.Rule) {
	for _, rule := range rules {
		n := g.addBelow(parent, Node{Kind: Rule, Label: "rule " + rule.Name, Details: clauses(rule), Doc: rule.Doc, Span: rule.Span})
		for _, clause := range rule.Clauses {
			if clause.Rule != nil {
				g.addRules(n, []*ir.Rule{clause.Rule})
			}
		}
	}
}

func clauses(rules ...*ir.Rule) (texts []string) {
	for _, rule := range rules {
		for _, clause := range rule.Clauses {
			if clause.Rule == nil {
				texts = append(texts, clause.Source)
			}
		}
	}
	return texts
}

// rulesOn names the rules that bind a step's call, in the order in which they judge it, or returns nil.
func rulesOn(program *table.Program, tree *table.Tree, step int) []string {
	var names []string
	for _, rules := range gate.RulesAround(program, tree, int32(step)) {
		if binding := rules.For(program.Tools[tree.Nodes[step].Tool].Name); binding != nil {
			for _, clause := range binding.Clauses {
				names = append(names, clause.Within.Name)
			}
		}
	}
	if names == nil {
		return nil
	}
	return []string{"rule " + strings.Join(distinct.Values(names), ", ")}
}
