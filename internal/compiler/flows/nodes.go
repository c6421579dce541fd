package flows

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// What an each runs at a time unless it says otherwise, and the most that it may.
const (
	defaultLimit = 8
	maxAtOnce    = 100_000
)

// maxForward keeps the checker's own stack within what Go allows.
const maxForward = 50_000

// node is a node as it is checked.
type node struct {
	*ir.FlowNode
	*block
	syntax *grammar.FlowItem
	want   *ir.Type
	assume []*ir.Expr
	inputs *ir.Type

	begun, done bool
	circular    bool
	level       int // the longest way to it within its block
	needed      map[*node]bool
}

func (n *node) check() {
	if n.begun {
		return
	}
	n.begun, n.stack = true, append(n.stack, n)
	n.assume, n.inputs = n.block.assume, n.block.inputs
	options := n.readOptions()
	n.checkBefore(options)
	n.checkWork(n.syntax.Work)
	n.checkAfter(options)
	n.done, n.stack, n.needed = true, n.stack[:len(n.stack)-1], nil
}

func (n *node) env() *exprs.Env {
	env := n.scope.Env()
	env.Lookup, env.Names, env.Assume, env.NoRun = n.lookup, n.names, n.assume, n.scope.Package.Untrusted
	if n.around != nil {
		env.Calls = n.around.Calls
	}
	return env
}

func (n *node) lookup(name string) (exprs.Name, bool) {
	found, other, ok := n.find(name)
	if !ok && name == "args" {
		return exprs.Name{Type: n.inputs, Place: ir.Place{Kind: ir.InArgs}}, true
	}
	if !ok && n.around != nil {
		return n.around.Lookup(name)
	}
	if other != nil {
		found = exprs.Name{Type: n.waitFor(other), Place: ir.Place{Var: name}, Span: other.Span}
	}
	return found, ok
}

// waitFor orders n after another node, and returns that node's type.
func (n *node) waitFor(other *node) *ir.Type {
	if !other.begun && len(n.stack) >= maxForward {
		n.diags.Errorf(diag.FlowTooLong, n.Span, "more than %d nodes in a row each wait for one that is written later", maxForward).
			Helpf("write nodes after those that they read, or split the flow")
		return invalidType()
	}
	other.check()
	if !other.done {
		n.reportCycle(other)
		return invalidType()
	}
	if !n.needed[other] {
		if n.needed == nil {
			n.needed = map[*node]bool{}
		}
		n.needed[other], n.Needs = true, append(n.Needs, other.FlowNode)
	}
	holder := n
	for holder.block != other.block {
		holder = holder.owner
	}
	holder.level = max(holder.level, other.level+1)
	return other.Type
}

func (n *node) reportCycle(first *node) {
	if first.circular {
		return
	}
	first.circular = true
	var names []string
	for _, member := range n.stack[slices.Index(n.stack, first):] {
		if !member.Unnamed {
			names = append(names, member.Name)
		}
	}
	d := n.diags.Errorf(diag.FlowCycle, first.Span, "%s waits for itself: %s", first.Name, circle(names)).
		Helpf("a flow runs each node once; loops belong in trees")
	if n != first {
		d.Notef(n.Span, "this waits for %s", first.Name)
	}
}

func (n *node) value(src grammar.Expr, want *ir.Type) *ir.Expr {
	return exprs.Value(src, want, n.env(), n.diags)
}

func (n *node) checkWork(work *grammar.Work) {
	switch {
	case work.Route != nil:
		n.checkRoute(work.Route)
	case work.Each != nil:
		n.checkEach(work.Each)
	case work.Expr != nil:
		n.checkValue(*work.Expr)
	case n.isExpression(work.Call):
		n.checkValue(grammar.Expr{Text: work.Span.Text(), Span: work.Span})
	default:
		n.checkCall(work.Call)
	}
}

// isExpression tells `now()` and `time.Year()` from the calls of tools that they look like.
func (n *node) isExpression(call *grammar.Call) bool {
	first := call.Name.Parts[0].Text
	isFunction := n.scope.Function(call.Name.String()) != nil
	if len(call.Name.Parts) == 1 {
		return len(call.Args) == 0 && (first == "now" || isFunction) && n.scope.FindTool(first) == nil
	}
	_, isImport := n.scope.Import(first)
	_, _, isValue := n.find(first)
	return len(call.Args) == 0 && (isFunction || isValue && !isImport)
}

func (n *node) checkValue(src grammar.Expr) {
	n.Value = n.value(src, n.want)
	n.Type = exprs.Stored(n.Value.Type)
}

func (n *node) checkCall(call *grammar.Call) {
	n.Kind, n.Tool = table.FlowCall, n.scope.Tool(call.Name)
	if n.Tool == nil {
		n.scope.Arguments(call.Args, nil, "", n.value)
		n.Type = invalidType()
		return
	}
	n.Args = n.scope.Arguments(call.Args, n.Tool.Params, n.Tool.Name, n.value)
	n.scope.RequireArguments(call.Args, n.Tool.Params, n.Tool.Name, call.Name.Span)
	n.Type = ir.ResultOf(n.Tool)
	n.expect(call.Name.Span, n.Tool.Name)
}

// expect holds the node's type to the wanted one.
func (n *node) expect(span grammar.Span, what string) {
	if n.want != nil && !exprs.Assignable(n.Type, n.want) {
		d := n.diags.Errorf(diag.NodeType, span, "%s gives %s, but %s is needed", what, n.Type, n.want)
		if n.flow.Result == nil && n.owner == nil {
			d.Helpf("a flow with no -> returns text; give %s a result type", n.flow.Name)
		}
		n.Type = invalidType()
	}
}

func (n *node) checkEach(each *grammar.Each) {
	n.Kind, n.Limit, n.Value = table.FlowEach, defaultLimit, n.value(each.In, nil)
	if each.Limit != nil {
		n.Limit = n.count(*each.Limit, "a limit", maxAtOnce)
	}
	item, ok := exprs.Items(n.Value.Type)
	if !ok {
		d := n.diags.Errorf(diag.NodeType, each.In.Span, "each needs a list, but this is %s", n.Value.Type)
		item = invalidType()
		if exprs.Nullable(n.Value.Type) {
			d.Helpf("say what to do when it is absent: %s ?? []", each.In.Text)
		}
	}
	body := n.newBlock(n, nil)
	if n.want != nil && n.want.Underlying().Kind == ir.List {
		body.want = n.want.Underlying().Elem
	}
	if body.isFree(each.Name) {
		body.binds, body.bound = each.Name.Text, exprs.Name{Type: item, Place: ir.Place{Var: each.Name.Text}, Span: each.Name.Span}
	}
	body.fillOutcome(each.Then)
	n.Body = body.finish()
	n.Type = &ir.Type{Kind: ir.List, Elem: n.Body.Result.Type}
	if body.want == nil {
		n.expect(each.Name.Span, "this each")
	}
}
