package table

import (
	"slices"
	"strings"
)

// Outline is a tree as a graph, for looking ahead. It is made on first use: it follows from the tree in one pass,
// and most programs never ask for it.
type Outline struct {
	Edges  [][]Edge           // by node
	Slots  []int32            // by tool: its index in Tree.Tools, or -1
	Steps  [][]int32          // parallel to Tree.Tools: the steps on each
	Hidden []bool             // parallel to Tree.Tools: some step on it is under discover
	Named  map[string][]int32 // the steps that have each name

	Breadth, Depth []int32 // every step, breadth first and depth first

	Discovers bool // some tool is Hidden
}

// Edge is one target of one branch.
type Edge struct {
	To      int32
	Scope   int32 // that of To, if it is a step
	ToStep  bool
	OnError bool
	Label   string
	When    string // the condition in words, or "" if there is none
}

// Outline returns the outline of one of the program's trees.
func (p *Program) Outline(t *Tree) *Outline {
	o, ok := p.outlines.Load(t)
	if !ok {
		o, _ = p.outlines.LoadOrStore(t, newOutline(t, len(p.Tools)))
	}
	return o.(*Outline)
}

func newOutline(t *Tree, tools int) *Outline {
	o := &Outline{
		Edges: make([][]Edge, len(t.Nodes)), Slots: make([]int32, tools), Steps: make([][]int32, len(t.Tools)),
		Hidden: make([]bool, len(t.Tools)), Named: make(map[string][]int32, len(t.Tools)),
	}
	for tool := range o.Slots {
		o.Slots[tool] = -1
	}
	for slot, tool := range t.Tools {
		o.Slots[tool] = int32(slot)
	}
	for n := range int32(len(t.Nodes)) {
		node := &t.Nodes[n]
		o.Edges[n] = appendEdges(appendEdges(nil, t, node.Branches, false), t, node.OnError, true)
		if node.Kind == Step {
			slot := o.Slots[node.Tool]
			o.Steps[slot] = append(o.Steps[slot], n)
			o.Named[node.Name] = append(o.Named[node.Name], n)
			if node.Hidden {
				o.Hidden[slot], o.Discovers = true, true
			}
		}
	}
	o.order(t)
	return o
}

// order fills in Breadth and Depth. The level of a step is the number of steps that it is nested in.
func (o *Outline) order(t *Tree) {
	children := make([][]int32, len(t.Nodes))
	for n := int32(1); int(n) < len(t.Nodes); n++ {
		children[t.Nodes[n].Parent] = append(children[t.Nodes[n].Parent], n)
	}
	var levels [][]int32
	var visit func(n int32, level int)
	visit = func(n int32, level int) {
		if t.Nodes[n].Kind == Step {
			if level == len(levels) {
				levels = append(levels, nil)
			}
			o.Depth = append(o.Depth, n)
			levels[level] = append(levels[level], n)
			level++
		}
		for _, child := range children[n] {
			visit(child, level)
		}
	}
	visit(0, 0)
	o.Breadth = slices.Concat(levels...)
}

func appendEdges(edges []Edge, t *Tree, branches []Branch, onError bool) []Edge {
	for _, branch := range branches {
		edge := Edge{OnError: onError, Label: branch.Label}
		if branch.When != nil {
			edge.When = branch.When.Source
		} else if branch.Else {
			edge.When = describeElse(t, branches)
		}
		for _, edge.To = range branch.Targets {
			edge.ToStep, edge.Scope = t.Nodes[edge.To].Kind == Step, t.Nodes[edge.To].Scope
			edges = append(edges, edge)
		}
	}
	return edges
}

// describeElse spells out an else, which says nothing to a reader who cannot see the other branches.
func describeElse(t *Tree, branches []Branch) string {
	const maxLength = 160
	var conditions []string
	limited := false
	for _, branch := range branches {
		if branch.When != nil {
			conditions = append(conditions, branch.When.Source)
			limited = limited || len(branch.Targets) > 0 && t.Nodes[branch.Targets[0]].Limit > 0
		}
	}
	text := "!(" + strings.Join(conditions, " || ") + ")"
	switch {
	case conditions == nil:
		return ""
	case limited || len(text) > maxLength:
		return "no other branch is taken"
	}
	return text
}
