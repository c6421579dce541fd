package ir

import (
	"slices"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Flow is what a flow has beyond any tool.
type Flow struct {
	Body *FlowBlock // nil after a syntax error
}

// FlowBlock is the body of a flow, of an arm, of an each or of an on error.
type FlowBlock struct {
	Binds  string
	Nodes  []*FlowNode // each after those that it, or a node inside it, waits for
	Result *FlowNode
	Check  *Type // what its value is checked against as it runs; nil if there is no need
}

// FlowNode is one piece of work. See table.FlowNode for most of its fields.
type FlowNode struct {
	Name, ID, Title, Function string
	Unnamed                   bool
	Span                      grammar.Span
	Type                      *Type

	Kind    table.FlowKind
	Needs   []*FlowNode // of its own block or one further out, each once
	When    *Expr
	Gathers bool
	With    []Pin
	Value   *Expr // nil for null
	Tool    *Tool
	Args    []Pin
	Arms    []FlowArm
	Body    *FlowBlock
	Limit   int

	Retries int
	Backoff time.Duration
	Timeout time.Duration
	OnError *FlowBlock
}

// FlowArm is an arm of a route.
type FlowArm struct {
	Label string
	When  *Expr // nil for else
	Body  *FlowBlock
}

// Blocks returns the blocks directly inside a node.
func (n *FlowNode) Blocks() (blocks []*FlowBlock) {
	blocks = lists.Map(n.Arms, func(arm FlowArm) *FlowBlock { return arm.Body })
	for _, block := range []*FlowBlock{n.Body, n.OnError} {
		if block != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Walk visits the block's nodes, and after each the nodes inside it.
func (b *FlowBlock) Walk(visit func(*FlowNode)) {
	for _, node := range b.Nodes {
		visit(node)
		for _, inner := range node.Blocks() {
			inner.Walk(visit)
		}
	}
}

// Repeatable reports whether a call does no harm if it is made twice: the tool says so, or it is an agent or flow
// that can reach only such tools.
func (t *Tool) Repeatable() bool {
	harmful := func(t *Tool) bool {
		return !t.ReadOnly && !t.Idempotent && (!t.Composite() || t.Destructive || t.Agent != nil && t.Agent.Command != nil)
	}
	return t.ReadOnly || t.Idempotent || !harmful(t) && !slices.ContainsFunc(t.Within(), harmful)
}

// Exprs returns the node's own expressions.
func (n *FlowNode) Exprs() []*Expr {
	all := []*Expr{n.When, n.Value}
	for _, pin := range slices.Concat(n.With, n.Args) {
		all = append(all, pin.Value)
	}
	for _, arm := range n.Arms {
		all = append(all, arm.When)
	}
	return slices.DeleteFunc(all, func(e *Expr) bool { return e == nil })
}
