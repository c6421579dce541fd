package diff

import (
	"cmp"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

// flowScope holds what the expressions of a flow's block or node can read.
type flowScope struct {
	flow  *ir.Tool
	outer *flowScope
	names map[string]*value
	args  *value // the flow's arguments, or what the nearest `with` gathers
}

func (r *reach) addFlow(tool *ir.Tool) {
	w := r.workOf(tool)
	body := r.addBlock(tool.Flow.Body, flowScope{flow: tool, args: &w.args}, &w.runs, nil)
	w.out.copies(&body.out)
	w.succeeds.dependsOn(&body.succeeds, "")
}

// addBlock adds a block that runs when opened says so. Bound is the value of its item, or of its `err`.
func (r *reach) addBlock(block *ir.FlowBlock, outer flowScope, opened, bound *value) *work {
	scope := flowScope{flow: outer.flow, outer: &outer, names: map[string]*value{block.Binds: bound}, args: outer.args}
	for _, node := range block.Nodes {
		if !node.Unnamed {
			scope.names[node.Name] = &r.workOf(node).out
		}
	}
	w := r.workOf(block)
	w.out.copies(&r.workOf(block.Result).out)
	for _, node := range block.Nodes {
		r.workOf(node).runs.dependsOn(opened, "")
		w.succeeds.dependsOn(&r.workOf(node).succeeds, "")
		r.addNode(node, scope)
	}
	return w
}

func (r *reach) addNode(node *ir.FlowNode, scope flowScope) {
	w, at := r.workOf(node), r.flowSite(scope)
	w.link()
	w.runs.decidedBy(node.When, at)
	for _, need := range node.Needs {
		w.runs.dependsOn(&r.workOf(need).succeeds, "the wait for "+need.Name+" in "+at.name)
	}
	if node.Gathers {
		scope.args = &value{}
		for _, input := range node.With {
			scope.args.computedBy(input.Value, input.Field.Outside, "with %s", at)
		}
		at = r.flowSite(scope)
	}
	if node.Tool != nil {
		r.addFlowCall(w, node, at)
	}

	computed := &value{} // the node's own expression, which for an each gives the items
	computed.computedBy(node.Value, whole, "the value %s", at)
	w.out.dependsOn(computed, "")
	if node.Value != nil && node.Value.CanFail {
		w.succeeds.dependsOn(computed, "")
	}
	addInner := func(block *ir.FlowBlock, opened, bound *value) *work {
		inner := r.addBlock(block, scope, opened, bound)
		w.succeeds.dependsOn(&inner.succeeds, "")
		return inner
	}
	// An arm runs if its condition holds and none before it does.
	earlier := &w.runs
	for _, arm := range node.Arms {
		taken := &value{}
		taken.dependsOn(earlier, "")
		taken.decidedBy(arm.When, at)
		w.out.copies(&addInner(arm.Body, taken, nil).out)
		earlier = taken
	}
	if node.Body != nil {
		computed.dependsOn(&w.runs, "")
		w.out.dependsOn(&addInner(node.Body, computed, computed).out, "")
	}
	if node.OnError != nil {
		failure := &value{}
		failure.dependsOn(&w.succeeds, "")
		failure.dependsOn(&w.args, "")
		w.out.copies(&addInner(node.OnError, &w.succeeds, failure).out)
	}
}

func (r *reach) addFlowCall(w *work, node *ir.FlowNode, at site) {
	r.addCall(w, node.Tool, node.Args, node.Tool.Confirm, at)
	// A refused call ends the flow, so its check also keeps a value from the nodes that do not wait for it.
	for _, pin := range node.Args {
		for read, field := range at.reads(pin.Value) {
			check := r.check(node.Tool.Outside, node.Tool.Params, pin, at)
			check.into = field
			read.sources = append(read.sources, check)
		}
	}
}

func (r *reach) flowSite(scope flowScope) site {
	return site{name: "flow " + scope.flow.Outside, find: func(place ir.Place) *value {
		if place.Kind == ir.InArgs {
			return scope.args
		}
		var named *value
		for in := &scope; in != nil && named == nil; in = in.outer {
			named = in.names[place.Var]
		}
		return cmp.Or(named, &r.workOf(scope.flow).args)
	}}
}
