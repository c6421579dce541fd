package diff

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// flowScope holds what the expressions of a flow's block or node, or of a rule, can read.
type flowScope struct {
	name   string                // such as "flow report"
	beyond func(ir.Place) *value // finds what is none of these
	outer  *flowScope
	names  map[string]*value
	args   *value // the flow's arguments, or what the nearest `with` gathers
}

func (g *valueGraph) addFlow(tool *ir.Tool) {
	call := g.valuesOf(tool)
	body := g.addBlock(tool.Flow.Body, flowScope{name: "flow " + tool.Outside, args: &call.args, beyond: func(ir.Place) *value { return &call.args }}, &call.runs, nil)
	call.out.copies(&body.out)
	call.succeeds.dependsOn(&body.succeeds, "")
}

// addBlock adds a block that runs when opened says so. Bound is the value of its item, or of its `err`.
func (g *valueGraph) addBlock(block *ir.FlowBlock, outer flowScope, opened, bound *value) *callValues {
	scope := flowScope{name: outer.name, beyond: outer.beyond, outer: &outer, names: map[string]*value{block.Binds: bound}, args: outer.args}
	for _, node := range block.Nodes {
		if !node.Unnamed {
			scope.names[node.Name] = &g.valuesOf(node).out
		}
	}
	call := g.valuesOf(block)
	call.out.copies(&g.valuesOf(block.Result).out)
	for _, node := range block.Nodes {
		g.valuesOf(node).runs.dependsOn(opened, "")
		call.succeeds.dependsOn(&g.valuesOf(node).succeeds, "")
		g.addNode(node, scope)
	}
	return call
}

func (g *valueGraph) addNode(node *ir.FlowNode, scope flowScope) {
	call, at := g.valuesOf(node), scope.site()
	call.link()
	call.runs.decidedBy(node.When, at)
	for _, need := range node.Needs {
		call.runs.dependsOn(&g.valuesOf(need).succeeds, "the wait for "+need.Name+" in "+at.name)
	}
	if node.Gathers {
		scope.args = &value{}
		for _, input := range node.With {
			scope.args.computedBy(input.Value, input.Field.Outside, "with %s", at)
		}
		at = scope.site()
	}
	if node.Tool != nil {
		g.addFlowCall(call, node, at)
	}

	computed := &value{} // the node's own expression, which for an each gives the items
	computed.computedBy(node.Value, wholeValue, "the value %s", at)
	call.out.dependsOn(computed, "")
	if node.Value != nil && node.Value.CanFail {
		call.succeeds.dependsOn(computed, "")
	}
	addInner := func(block *ir.FlowBlock, opened, bound *value) *callValues {
		inner := g.addBlock(block, scope, opened, bound)
		call.succeeds.dependsOn(&inner.succeeds, "")
		return inner
	}
	// An arm runs if its condition holds and none before it does.
	earlier := &call.runs
	for _, arm := range node.Arms {
		taken := &value{}
		taken.dependsOn(earlier, "")
		taken.decidedBy(arm.When, at)
		call.out.copies(&addInner(arm.Body, taken, nil).out)
		earlier = taken
	}
	if node.Body != nil {
		computed.dependsOn(&call.runs, "")
		call.out.dependsOn(&addInner(node.Body, computed, computed).out, "")
	}
	if node.OnError != nil {
		failure := &value{}
		failure.dependsOn(&call.succeeds, "")
		failure.dependsOn(&call.args, "")
		call.out.copies(&addInner(node.OnError, &call.succeeds, failure).out)
	}
}

func (g *valueGraph) addFlowCall(call *callValues, node *ir.FlowNode, at site) {
	g.addCall(call, node.Tool, node.Args, node.Tool.Confirm, at)
	// A refused call ends the flow, so its check also keeps a value from the nodes that do not wait for it.
	for _, pin := range node.Args {
		for read, field := range at.reads(pin.Value) {
			check := g.check(node.Tool.Outside, node.Tool.Params, pin, at)
			check.into = field
			read.sources = append(read.sources, check)
		}
	}
}

func (scope flowScope) site() site {
	return site{name: scope.name, find: func(place ir.Place) *value {
		if place.Kind == ir.InArgs {
			return scope.args
		}
		for in := &scope; in != nil; in = in.outer {
			if named := in.names[place.Var]; named != nil {
				return named
			}
		}
		return scope.beyond(place)
	}}
}
