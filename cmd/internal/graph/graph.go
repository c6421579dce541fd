// Package graph draws trees, flows and rules, as a tree for the terminal, as Mermaid and as DOT.
//
// OfTree and OfFlow turn the compiler's model into a Graph of plain nodes and edges. Each format reads only that, and
// so does the playground's page.
package graph

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
)

// Graph is a tree, a flow, or the rules of a tree or a package. Its texts are as the user wrote them, so whatever draws it must escape them.
type Graph struct {
	Name  string `json:"name"`
	Nodes []Node `json:"nodes"` // the start first; in a tree, parallel to table.Tree.Nodes
	Edges []Edge `json:"edges"`
}

// NodeKind says what a node stands for.
type NodeKind string

// The kinds of node.
const (
	Start   NodeKind = "start"
	Call    NodeKind = "call"
	Group   NodeKind = "group" // a block, a route or an each
	Subtree NodeKind = "subtree"
	Value   NodeKind = "value"
	End     NodeKind = "end"
	Rule    NodeKind = "rule"
)

// Node is a step of a tree or a node of a flow.
type Node struct {
	Kind    NodeKind     `json:"kind"`
	Label   string       `json:"label"`
	Details []string     `json:"details,omitempty"` // its pins and guards, in source syntax
	Doc     string       `json:"doc,omitempty"`
	Span    grammar.Span `json:"-"`
}

// EdgeKind says when an edge is taken.
type EdgeKind string

// The kinds of edge.
const (
	Next     EdgeKind = "next"
	OnError  EdgeKind = "error"
	Standing EdgeKind = "standing" // always or discover
)

// Edge joins two nodes, by their indexes.
type Edge struct {
	From  int      `json:"from"`
	To    int      `json:"to"`
	Kind  EdgeKind `json:"kind"`
	Label string   `json:"label,omitempty"`
	// Jump is false for exactly one edge into each node but the start, and those edges form a tree.
	Jump bool `json:"jump,omitempty"`
}

// All returns a package's rules, its trees, each with its own rules, and then its flows.
func All(p *compiler.Program) []*Graph {
	graphs := []*Graph{ofPackageRules(p.Package.Name, p.Layout.Rules)}
	for _, tree := range p.Layout.Trees {
		if !tree.Table.Inner || len(tree.Table.Tools) > 0 { // a single-turn agent has nothing to draw
			graphs = append(graphs, OfTree(p.Tables, tree), ofTreeRules(tree))
		}
	}
	for _, tool := range p.Package.Tools {
		if tool.Flow != nil {
			graphs = append(graphs, OfFlow(tool))
		}
	}
	return slices.DeleteFunc(graphs, func(g *Graph) bool { return g == nil })
}
