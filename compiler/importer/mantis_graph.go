package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/distinct"
)

// maxWorkflowNodes keeps the conditions that routers give their descendants within bounds.
const maxWorkflowNodes = 50_000

func isWorkflow(root *document.Node) bool {
	nodes := root.Get("nodes")
	return nodes.IsList() && (root.Get("edges").IsList() || nodes.Len() > 0 && nodes.Items()[0].Get("data").IsObject())
}

// workflowNode is a node of a Mantis workflow, read as mantis-engine 0.6.0 reads it.
type workflowNode struct {
	id, function string
	data         *document.Node
	params       *document.Node
	outputs      []string
	y, x         float64
	in, out      []*workflowEdge

	// What is known once it has been written.
	name     string
	read     func(port string) string // an expression for an output port; empty if it never has a value
	chosen   map[string]string        // for a router, the condition under which each port is
	routers  big.Int                  // the routers that lead to it
	ordinal  int                      // among routers
	optional bool                     // a router can exclude it
}

type workflowEdge struct {
	from, to         *workflowNode
	fromPort, toPort string
}

// readGraph returns the nodes that would run, in the order in which they would.
func (c *catalog) readGraph(root *document.Node) ([]*workflowNode, error) {
	if root.Get("nodes").Len() > maxWorkflowNodes {
		return nil, fmt.Errorf("the workflow has more than the limit of %d nodes", maxWorkflowNodes)
	}
	var nodes []*workflowNode
	byID := map[string]*workflowNode{}
	for _, raw := range root.Get("nodes").Items() {
		switch n := readWorkflowNode(raw); {
		case n.id == "":
			c.note("a node with no id is left out")
		case truthy(n.data.Get("disable")) || truthy(n.data.Get("disabled")):
			c.note("node %s is disabled, and left out", n.id)
		case byID[n.id] != nil:
			c.note("two nodes have the id %s; the later is kept", n.id)
			*byID[n.id] = *n
		default:
			byID[n.id], nodes = n, append(nodes, n)
		}
	}
	connected := map[string]bool{}
	for _, raw := range root.Get("edges").Items() {
		from, fromPort := readEnd(raw, "source", "output")
		to, toPort := readEnd(raw, "target", "input")
		if from != "" && to != "" {
			connected[from], connected[to] = true, true
		}
		if e := (&workflowEdge{byID[from], byID[to], fromPort, toPort}); e.from != nil && e.to != nil {
			e.from.out, e.to.in = append(e.from.out, e), append(e.to.in, e)
		}
	}
	if len(nodes) > 1 {
		nodes = slices.DeleteFunc(nodes, func(n *workflowNode) bool {
			if !connected[n.id] {
				c.note("node %s has no edge, and is left out", n.id)
			}
			return !connected[n.id]
		})
	}
	if len(nodes) == 0 {
		return nil, errors.New("the workflow has no node that would run")
	}
	return inLevels(nodes)
}

func readWorkflowNode(raw *document.Node) *workflowNode {
	data := raw.Get("data")
	n := &workflowNode{id: raw.Get("id").Text(), function: cmp.Or(data.Get("functionId").Text(), "default"), data: data, params: document.NewObject()}
	n.y, _ = strconv.ParseFloat(raw.Get("position").Get("y").Text(), 64)
	n.x, _ = strconv.ParseFloat(raw.Get("position").Get("x").Text(), 64)
	for _, param := range data.Get("parameters").Items() {
		if key := cmp.Or(param.Get("name").Text(), param.Get("id").Text()); key != "" {
			n.params.Set(key, cmp.Or(param.Get("value"), param.Get("default"), document.NewText("")))
		}
	}
	for _, port := range data.Get("outputs").Items() {
		n.outputs = append(n.outputs, cmp.Or(port.Get("id"), port.Get("name")).Text())
	}
	return n
}

// readEnd reads one end of an edge, as {"source": {"nodeId", "portId"}} or as {"source", "sourceHandle"}.
func readEnd(edge *document.Node, side, usualPort string) (node, port string) {
	end := edge.Get(side)
	if end.IsObject() {
		return end.Get("nodeId").Text(), cmp.Or(end.Get("portId").Text(), usualPort)
	}
	return end.Text(), cmp.Or(edge.Get(side+"Handle").Text(), usualPort)
}

func truthy(value *document.Node) bool {
	return value.Given() && !slices.Contains([]string{"false", "0", `""`, "[]", "{}"}, string(value.JSON()))
}

// inLevels orders nodes by their distance from the start, and then by their place on the canvas.
func inLevels(nodes []*workflowNode) (order []*workflowNode, err error) {
	arrived := map[*workflowNode]int{}
	waiting := func(n *workflowNode) bool { return arrived[n] < len(n.in) }
	for level := slices.DeleteFunc(slices.Clone(nodes), waiting); len(level) > 0; {
		slices.SortStableFunc(level, func(a, b *workflowNode) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
		order = append(order, level...)
		var next []*workflowNode
		for _, n := range level {
			for _, e := range n.out {
				arrived[e.to]++
				if !waiting(e.to) {
					next = append(next, e.to)
				}
			}
		}
		level = next
	}
	if i := slices.IndexFunc(nodes, waiting); i >= 0 {
		n, seen := nodes[i], map[*workflowNode]bool{}
		for !seen[n] {
			seen[n] = true
			n = n.in[slices.IndexFunc(n.in, func(e *workflowEdge) bool { return waiting(e.from) })].from
		}
		return nil, fmt.Errorf("the workflow has a cycle through the node %q", n.id)
	}
	return order, nil
}

// condition says when a node runs: for each router above it, one of the edges that come from that router must be
// live. So a node on an unchosen branch is skipped, whatever else feeds it, and a join of the branches runs.
func (n *workflowNode) condition() string {
	above := make([]*big.Int, len(n.in))
	for i, e := range n.in {
		above[i] = &e.from.routers
		if e.from.chosen[e.fromPort] != "" {
			above[i] = new(big.Int).SetBit(above[i], e.from.ordinal, 1)
		}
		n.routers.Or(&n.routers, above[i])
	}
	if len(n.in) == 1 {
		return n.in[0].live()
	}
	var all []string
	for router := range n.routers.BitLen() {
		var either []string
		for i, e := range n.in {
			if above[i].Bit(router) == 1 {
				either = append(either, e.live())
			}
		}
		either = distinct.Values(either)
		if len(either) > 0 && !slices.Contains(either, "") {
			all = append(all, strings.Join(either, " || "))
		}
	}
	all = distinct.Values(all)
	if len(all) > 1 {
		return "(" + strings.Join(all, ") && (") + ")"
	}
	return strings.Join(all, "")
}

// live is the condition under which an edge is followed; empty if it always is.
func (e *workflowEdge) live() string {
	var parts []string
	if e.from.optional {
		parts = append(parts, e.from.name+" != nil")
	}
	if chosen := e.from.chosen[e.fromPort]; chosen != "" {
		parts = append(parts, chosen)
	}
	return strings.Join(parts, " && ")
}
