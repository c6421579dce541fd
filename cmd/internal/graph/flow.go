package graph

import (
	"cmp"
	"fmt"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// OfFlow returns a flow's graph. An edge leads to each node from those that it waits for.
func OfFlow(flow *ir.Tool) *Graph {
	d := flowDrawer{
		Graph:   &Graph{Name: flow.Name, Nodes: []Node{{Kind: Start, Label: "flow " + flow.Name, Doc: flow.Doc, Span: flow.Span}}},
		indexes: map[*ir.FlowNode]int{},
	}
	if body := flow.Flow.Body; body != nil {
		d.block(body, Edge{Kind: Next})
	}
	return d.Graph
}

type flowDrawer struct {
	*Graph
	indexes map[*ir.FlowNode]int
}

// block draws the entry edge to each node that waits for nothing else in the block.
func (d flowDrawer) block(block *ir.FlowBlock, entry Edge) {
	first := len(d.Nodes)
	for _, node := range block.Nodes {
		n, latest := len(d.Nodes), -1
		d.indexes[node], d.Nodes = n, append(d.Nodes, flowNode(node, node == block.Result))
		for _, need := range node.Needs {
			latest = max(latest, d.indexes[need])
		}
		entry.To = n
		if latest < first {
			d.Edges, latest = append(d.Edges, entry), -1
		}
		for _, need := range node.Needs {
			d.Edges = append(d.Edges, Edge{From: d.indexes[need], To: n, Kind: Next, Jump: d.indexes[need] != latest})
		}
		for _, arm := range node.Arms {
			d.block(arm.Body, Edge{From: n, Kind: Next, Label: labelled(arm.Label, cmp.Or(when(arm.When), "else"))})
		}
		if node.Body != nil {
			d.block(node.Body, Edge{From: n, Kind: Next, Label: "each " + node.Body.Binds})
		}
		if node.OnError != nil {
			d.block(node.OnError, Edge{From: n, Kind: OnError, Label: "on error"})
		}
	}
}

func flowNode(n *ir.FlowNode, isResult bool) Node {
	node := Node{Kind: Value, Label: "null", Details: pins(n.Args), Doc: n.Title, Span: n.Span}
	if n.Value != nil {
		node.Label = n.Value.Source
	}
	switch n.Kind {
	case table.FlowCall:
		node.Kind, node.Label, node.Doc = Call, n.Tool.Name, cmp.Or(n.Title, n.Tool.Doc)
	case table.FlowRoute:
		node.Kind, node.Label = Group, "route"
	case table.FlowEach:
		node.Kind, node.Label = Group, "each in "+node.Label
	case table.FlowBypassed:
		node.Label = "bypass " + node.Label
	case table.FlowDisabled:
		node.Label = "disabled"
	}
	if n.Name != "" && !n.Unnamed {
		node.Label = n.Name + " = " + node.Label
	}
	add := func(applies bool, parts ...any) {
		if applies {
			node.Details = append(node.Details, fmt.Sprint(parts...))
		}
	}
	add(n.When != nil, when(n.When))
	add(n.Limit > 0, "limit ", n.Limit)
	add(n.Retries > 0, "retries ", n.Retries)
	add(n.Timeout > 0, "timeout ", n.Timeout)
	add(isResult, "result")
	return node
}
