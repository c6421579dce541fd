package diff

import (
	"cmp"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// treeValues is the part of the graph for one tree, with its sub-trees copied in.
type treeValues struct {
	*valueGraph
	tree      *tables.Tree
	name      string
	nodes     []callValues
	facts     []value
	writers   map[variable]*variableWriters
	variables map[variable]*value

	finishes value // whether the walk may finish
	stays    value // whether a standing step leaves the walk where it was
	inScope  value // whether the walk keeps its standing steps
}

func (g *valueGraph) addTree(tree *tables.Tree) *treeValues {
	t := &treeValues{
		valueGraph: g, tree: tree, nodes: make([]callValues, len(tree.Nodes)), facts: make([]value, len(tree.Table.Facts)),
		writers: writersOf(tree.Table), variables: map[variable]*value{},
	}
	t.name = tree.Source.Name
	if !strings.HasPrefix(t.name, "agent ") { // as the tree that is made of an agent's tools line is called
		t.name = "tree " + t.name
	}
	t.nodes[0].args.copies(g.declared(tree.Source.Params))
	for _, node := range tree.Nodes {
		if node.Watched != "" {
			g.recorded[node.Watched] = append(g.recorded[node.Watched], node.Tool)
		}
	}
	for n := range int32(len(tree.Nodes)) {
		node, row, call := tree.Nodes[n], &tree.Table.Nodes[n], &t.nodes[n]
		call.link()
		if rules := node.RulesInForce(); rules != nil {
			g.addRules(rules, t, n)
		}
		switch {
		case node.Tool != nil:
			t.addStep(n)
		case node.Callee != nil:
			g.addArguments(call, "tree "+node.Callee.Name, node.Callee.Params, node.Pins, t.site(row.Parent))
		case gate.Ends(row):
			t.finishes.dependsOn(&call.runs, "")
		}
		for _, step := range row.Always {
			t.nodes[step].runs.dependsOn(&call.succeeds, "")
		}
		conditions := t.addBranches(n, row.Branches)
		t.addBranches(n, row.OnError)
		for _, fact := range row.Sets {
			t.facts[fact].dependsOn(&call.succeeds, "")
			if tree.Table.Facts[fact].Label != "" {
				t.facts[fact].dependsOn(conditions, "")
			}
		}
	}
	return t
}

func (t *treeValues) addStep(n int32) {
	node, call, at := t.tree.Nodes[n], &t.nodes[n], t.site(n)
	t.addCall(call, node.Tool, node.Pins, *cmp.Or(node.Confirm, &node.Tool.Confirm), at)
	for _, require := range node.Requires {
		call.runs.computedBy(require.When, wholeValue, "require %s", at)
	}
	for _, need := range t.tree.Table.Nodes[n].Needs {
		for _, fact := range need.Facts {
			call.runs.dependsOn(&t.facts[fact], "needs "+quote(need.Source))
		}
	}
	call.runs.dependsOn(&t.stays, "")
	if node.Standing {
		call.runs.dependsOn(&t.inScope, "")
	}
}

// addBranches makes each target depend on what opens it. It returns a value that all the conditions decide.
func (t *treeValues) addBranches(n int32, branches []table.Branch) *value {
	if len(branches) == 0 {
		return &t.nodes[n].succeeds
	}
	at := t.site(n)
	all, evaluated := &value{}, &value{}
	evaluated.dependsOn(&t.nodes[n].succeeds, "")
	for i := range branches {
		holds := all
		if !branches[i].Else {
			holds = &value{}
			all.dependsOn(holds, "")
		}
		if branches[i].When != nil {
			when := t.tree.Branches[&branches[i]].When
			holds.decidedBy(when, at)
			if when.CanFail { // and then no branch is taken
				evaluated.dependsOn(holds, "")
			}
		}
		for _, target := range branches[i].Targets {
			t.nodes[target].runs.dependsOn(holds, "")
			t.nodes[target].runs.dependsOn(evaluated, "")
			// A branch also guards the steps that it takes the walk away from.
			if t.tree.Nodes[n].Standing {
				t.stays.dependsOn(holds, "")
			}
			if t.leavesScope(n, target) {
				t.inScope.dependsOn(all, "")
				t.inScope.dependsOn(evaluated, "")
			}
		}
	}
	return all
}

func (t *treeValues) leavesScope(from, to int32) bool {
	jumps := t.tree.Table.Nodes[to].Parent != from
	return t.tree.Nodes[to].ForGood || jumps && gate.ScopeOf(t.tree.Table, to) != gate.ScopeOf(t.tree.Table, from)
}

// site is that of the expressions that are written in a node.
func (t *treeValues) site(n int32) site {
	frame := t.tree.Table.Nodes[n].Frame
	return site{name: t.name, find: func(place ir.Place) *value {
		_, isParam := table.ParamOf(place.Var)
		switch {
		case isParam:
			return &t.nodes[frame].args
		case place.Kind == ir.InVar:
			return t.variable(variable{frame, place.Var})
		}
		return t.nodes[n].at(place.Kind)
	}}
}

// at returns one part of a call. A failure's message stands for the arguments, which it may quote.
func (call *callValues) at(place ir.PlaceKind) *value {
	if place == ir.InOut {
		return &call.out
	}
	return &call.args
}

func (t *treeValues) variable(name variable) *value {
	if known := t.variables[name]; known != nil {
		return known
	}
	v := &value{}
	t.variables[name] = v
	writers := cmp.Or(t.writers[name], &variableWriters{})
	for _, step := range writers.steps {
		v.copies(t.nodes[step].at(writers.place))
		if writers.part == table.KeepCalls {
			v.copies(&t.nodes[step].out)
		}
	}
	return v
}

// addAgent joins an agent's calls to the tree that it walks.
func (g *valueGraph) addAgent(tool *ir.Tool, t *treeValues) {
	call, body := g.valuesOf(tool), &t.nodes[0]
	body.runs.dependsOn(&call.runs, "")
	call.succeeds.dependsOn(&t.finishes, "")
	if !tool.Agent.Uses {
		body.args.copies(&call.args)
		return
	}
	at := site{name: "agent " + tool.Outside, find: func(ir.Place) *value { return &call.args }}
	g.addArguments(body, t.name, t.tree.Source.Params, tool.Agent.TreeArgs, at)
}
