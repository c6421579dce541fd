package flows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const (
	maxRetries     = 100
	defaultBackoff = 200 * time.Millisecond
)

// options are a node's options other than after, which may be repeated.
type options struct {
	when, with, skip, retries, timeout, onError *grammar.FlowOption
}

func (n *node) readOptions() (o options) {
	for _, option := range n.syntax.Options {
		slot, what := &o.skip, "disabled or bypass"
		switch r := option.Recovery; {
		case option.After != nil:
			n.checkOrder(option.After)
			continue
		case option.When != nil:
			slot, what = &o.when, "when"
		case option.With != nil:
			slot, what = &o.with, "with"
		case r != nil && r.Retries != nil:
			slot, what = &o.retries, "retries"
		case r != nil && r.Timeout != nil:
			slot, what = &o.timeout, "timeout"
		case r != nil:
			slot, what = &o.onError, "on error"
		}
		if *slot != nil {
			n.diags.Errorf(diag.BadNodeOption, option.Span, "this node already has %s", what).Notef((*slot).Span, "given here")
		}
		*slot = cmp.Or(*slot, option)
	}
	for _, attr := range n.syntax.Attrs {
		n.readAttribute(attr)
	}
	return o
}

func (n *node) readAttribute(attr *grammar.Attr) {
	slot := map[string]*string{"name": &n.ID, "kind": &n.Function}[attr.Name.Text]
	var value jsonv.Value
	if attr.Value != nil {
		value, _ = n.scope.Literal(attr.Value, nil)
	}
	if slot == nil || *slot != "" || value.Kind() != jsonv.StringKind {
		n.diags.Errorf(diag.BadNodeOption, attr.Span, `a node takes only @name("...") and @kind("..."), each once`)
		return
	}
	*slot = value.Text()
}

func (n *node) checkOrder(after []*grammar.Name) {
	for _, name := range after {
		switch _, other, known := n.find(name.Text); {
		case other != nil:
			n.scope.Package.Uses.Add(name.Span, other.Span, n.waitFor(other))
		case known:
			n.diags.Errorf(diag.UnknownNode, name.Span, "%s is not a node, so there is nothing to wait for", name.Text)
		default:
			n.diags.Errorf(diag.UnknownNode, name.Span, "unknown node %q", name.Text).Suggest(name.Text, n.names)
		}
	}
}

// checkBefore checks the options that the work depends on.
func (n *node) checkBefore(o options) {
	if o.when != nil {
		n.When = exprs.Condition(*o.when.When, n.env(), n.diags)
		n.assume = assuming(n.assume, n.When)
	}
	if o.with == nil {
		return
	}
	n.Gathers = true
	given := map[string]bool{}
	for _, input := range o.with.With.Inputs {
		key := input.Key.Text
		if given[key] {
			n.diags.Errorf(diag.RepeatedItem, input.Key.Span, "%s is given twice", key)
		}
		field := &ir.Field{Name: key, Outside: key, Span: input.Key.Span, Type: &ir.Type{Kind: ir.JSON}}
		given[key], n.With = true, append(n.With, ir.Pin{Field: field, Value: n.value(input.Value, nil)})
	}
	n.inputs = &ir.Type{Kind: ir.JSON}
}

// checkAfter checks the options that depend on the work's type, and may widen it.
func (n *node) checkAfter(o options) {
	if o.retries != nil {
		n.checkRetries(o.retries.Recovery)
	}
	if o.timeout != nil {
		n.Timeout = n.scope.Duration(*o.timeout.Recovery.Timeout)
		if n.Kind == table.FlowValue {
			n.diags.Errorf(diag.BadNodeOption, o.timeout.Span, "a value takes no time, so it cannot have a timeout")
		}
	}
	if o.onError != nil {
		n.checkFallback(o.onError.Recovery.OnError)
	}
	switch {
	case o.skip != nil && o.skip.Bypass != nil:
		n.replace(table.FlowBypassed, n.value(*o.skip.Bypass, n.Type))
	case o.skip != nil:
		n.replace(table.FlowDisabled, nil)
		n.When, n.Gathers, n.With = nil, false, nil
		n.mayBeNull(o.skip)
	}
	if o.when != nil {
		n.mayBeNull(o.when)
	}
}

func (n *node) checkRetries(r *grammar.Recovery) {
	n.Retries, n.Backoff = n.count(*r.Retries, "retries", maxRetries), defaultBackoff
	if r.Backoff != nil {
		n.Backoff = n.scope.Duration(*r.Backoff)
	}
	if n.Kind != table.FlowCall {
		n.diags.Errorf(diag.BadNodeOption, r.Span, "only a call can be retried").Helpf("put retries directly after the call")
	}
}

func (n *node) count(number grammar.Number, what string, most int) int {
	count, err := strconv.Atoi(number.Text)
	if err != nil || count < 1 || count > most {
		n.diags.Errorf(diag.BadNodeOption, number.Span, "%s must be a whole number from 1 to %d", what, most)
		return 1
	}
	return count
}

// checkFallback holds a plain value to the work's own type, so that a slip in it is found and the node keeps that
// type. Other work may give something else, and then the node has either.
func (n *node) checkFallback(outcome *grammar.Outcome) {
	fallback := n.newBlock(n, n.want)
	own := n.Type
	strict := n.want == nil && n.Kind == table.FlowCall && outcome.Work != nil && outcome.Work.Expr != nil
	if strict {
		fallback.want = exprs.OrNull(own)
	}
	fallback.binds, fallback.bound = "err", exprs.Name{Type: stringType(), Place: ir.Place{Var: "err"}}
	fallback.fillOutcome(outcome)
	n.OnError = fallback.finish()
	given := n.OnError.Result.Type
	switch {
	case given.Kind == ir.Invalid || own.Kind == ir.Invalid:
	case strict && exprs.Nullable(given):
		n.Type, n.OnError.Check = fallback.want, fallback.want
	case strict:
		n.OnError.Check = own
	default:
		n.Type = exprs.Join(own, given)
	}
}

// replace drops the node's work, which has been checked so that it can be switched back on. Its order stays.
func (n *node) replace(kind table.FlowKind, value *ir.Expr) {
	if n.Function == "" && n.Tool != nil {
		n.Function = n.Tool.Outside
	}
	*n.FlowNode = ir.FlowNode{
		Name: n.Name, ID: n.ID, Title: n.Title, Function: n.Function, Unnamed: n.Unnamed, Span: n.Span, Type: n.Type,
		Kind: kind, Needs: slices.Clip(n.Needs), When: n.When, Gathers: n.Gathers, With: n.With, Value: value,
	}
}

func (n *node) mayBeNull(option *grammar.FlowOption) {
	if n.want != nil && n.Type.Kind != ir.Invalid && !exprs.Assignable(&ir.Type{Kind: ir.Null}, n.want) {
		keyword, _, _ := strings.Cut(option.Span.Text(), " ")
		n.diags.Errorf(diag.NodeType, option.Span, "with %s the node may give null, but %s is needed", keyword, n.want).
			Helpf("give it a name, and say what stands in for it: NAME ?? VALUE")
		return
	}
	n.Type = exprs.OrNull(n.Type)
}
