package flows

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// block is a set of nodes that can read each other, and whatever the node that holds it can.
type block struct {
	*checker
	owner  *node    // nil for the flow's body
	want   *ir.Type // nil for any
	assume []*ir.Expr
	inputs *ir.Type // of args: what the nearest with gathers, or else the flow's arguments
	binds  string
	bound  exprs.Name

	nodes           []*node
	named           map[string]*node
	result          *node
	misplacedResult bool
}

func (c *checker) newBlock(owner *node, want *ir.Type) *block {
	b := &block{checker: c, owner: owner, want: want, inputs: c.flow.Params}
	if owner != nil {
		b.assume, b.inputs = owner.assume, owner.inputs
	}
	return b
}

func (b *block) outer() *block {
	if b.owner == nil {
		return nil
	}
	return b.owner.block
}

// fillOutcome takes what follows an arrow. Work with no braces is a block that only yields it.
func (b *block) fillOutcome(o *grammar.Outcome) {
	if o.Block != nil {
		b.fill(o.Block.Items)
		if b.result == nil && !b.misplacedResult && b.want != nil && !exprs.Assignable(&ir.Type{Kind: ir.Null}, b.want) {
			b.diags.Errorf(diag.FlowResult, o.Block.Span, "this block must give %s, but yields nothing", b.want).Helpf("add a line such as: yield NODE")
		}
		return
	}
	item := &grammar.FlowItem{Node: o.Work.Node, Yield: true, Work: o.Work}
	for _, recovery := range o.Recovery {
		item.Options = append(item.Options, &grammar.FlowOption{Node: recovery.Node, Recovery: recovery})
	}
	b.fill([]*grammar.FlowItem{item})
}

func (b *block) fill(items []*grammar.FlowItem) {
	for _, item := range items {
		n := &node{FlowNode: &ir.FlowNode{Span: item.Work.Span, Unnamed: item.Name == nil}, block: b, syntax: item}
		n.Title, _, _ = strings.Cut(item.Doc, "\n")
		b.nodes = append(b.nodes, n)
		switch {
		case item.Name != nil:
			b.declare(n, *item.Name)
		case item.Return || item.Yield:
			b.setResult(n)
		}
	}
	if b.result == nil {
		return
	}
	// `return reply` asks the type of reply, so that its literals are checked where they are written.
	item := b.result.syntax
	if item.Work.Expr != nil && len(item.Options) == 0 && b.named[item.Work.Expr.Text] != nil {
		b.nodes = slices.DeleteFunc(b.nodes, func(n *node) bool { return n == b.result })
		b.result = b.named[item.Work.Expr.Text]
	}
	b.result.want = b.want
}

func (b *block) declare(n *node, name grammar.Name) {
	n.Name, n.Span = name.Text, name.Span
	if !b.isFree(name) {
		n.Unnamed = true
		return
	}
	if b.named == nil {
		b.named = map[string]*node{}
	}
	b.named[name.Text] = n
}

// isFree reports whether a name hides no other, and reports a mistake if it does.
func (b *block) isFree(name grammar.Name) bool {
	other, n, taken := b.find(name.Text)
	if n != nil {
		other.Span = n.Span
	}
	switch {
	case slices.Contains([]string{"true", "false", "nil", "null"}, name.Text):
		b.diags.Errorf(diag.NodeNameTaken, name.Span, "%s is a value, so it cannot be a name", name.Text)
	case taken:
		b.diags.Errorf(diag.NodeNameTaken, name.Span, "the name %s is already taken", name.Text).
			Notef(other.Span, "it is given here").
			Helpf("a name is set once; choose another")
	default:
		return true
	}
	return false
}

func (b *block) setResult(n *node) {
	item := n.syntax
	keyword := grammar.Span{Source: item.Span.Source, Start: item.Span.Start, End: item.Span.Start + len("yield")}
	if item.Return {
		keyword.End++
	}
	switch {
	case item.Return && b.owner != nil:
		b.misplacedResult = true
		b.diags.Errorf(diag.FlowResult, keyword, "only a flow's body can return; a block yields its value").Replace("return", "yield")
	case item.Yield && b.owner == nil:
		b.misplacedResult = true
		b.diags.Errorf(diag.FlowResult, keyword, "only a block can yield; a flow returns its result").Replace("yield", "return")
	case b.result != nil:
		b.diags.Errorf(diag.FlowResult, keyword, "there is already a %s", keyword.Text()).
			Notef(b.result.Span, "it is here").
			Helpf("to choose between values, use a route")
	default:
		b.result = n
	}
}

// find resolves a name to a node, or else to a parameter or to what a block binds.
func (b *block) find(name string) (exprs.Name, *node, bool) {
	for in := b; in != nil; in = in.outer() {
		if n := in.named[name]; n != nil {
			return exprs.Name{}, n, true
		}
		if in.binds == name {
			return in.bound, nil, true
		}
	}
	param, ok := b.params[name]
	return param, nil, ok
}

func (b *block) names(yield func(string) bool) {
	names := slices.Collect(maps.Keys(b.params))
	for in := b; in != nil; in = in.outer() {
		names = slices.AppendSeq(names, maps.Keys(in.named))
		if in.binds != "" {
			names = append(names, in.binds)
		}
	}
	slices.Values(names)(yield)
}

// finish checks every node, and puts them in order: by their distance from the start, and then as written.
func (b *block) finish() *ir.FlowBlock {
	for _, n := range b.nodes {
		n.check()
	}
	if b.result == nil {
		b.result = &node{FlowNode: &ir.FlowNode{Unnamed: true, Type: &ir.Type{Kind: ir.Null}}}
		b.nodes = append(b.nodes, b.result)
	}
	b.nameUnnamed()
	slices.SortStableFunc(b.nodes, func(x, y *node) int { return cmp.Compare(x.level, y.level) })
	checked := &ir.FlowBlock{Binds: b.binds, Result: b.result.FlowNode, Nodes: make([]*ir.FlowNode, len(b.nodes))}
	for i, n := range b.nodes {
		checked.Nodes[i] = n.FlowNode
	}
	return checked
}

// nameUnnamed calls work that has no name after what it does, since its steps need keys.
func (b *block) nameUnnamed() {
	uses := map[string]int{}
	for _, n := range b.nodes {
		switch {
		case n.Name != "" || n.Kind == table.FlowValue && n.OnError == nil:
			continue
		case n.Tool != nil:
			n.Name = n.Tool.Name
		case n.Kind == table.FlowEach:
			n.Name = "each"
		case n.Kind == table.FlowRoute:
			n.Name = "route"
		default:
			n.Name = "value"
		}
		uses[n.Name]++
		if uses[n.Name] > 1 || b.named[n.Name] != nil {
			n.Name += "~" + strconv.Itoa(uses[n.Name])
		}
	}
}
