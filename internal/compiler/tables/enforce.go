package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Enforce restates a tree's assertion i as a rule, which the gate then checks. It is for an assertion that the tree's
// shape does not keep alone. Its proof goes by that rule, and shows that a walk by itself is never refused by it.
//
// The check is for the walks that such a proof cannot cover. In a session, or within another call, a package's rule
// can be met by a call that the walk did not make. And a resumed walk has made its calls under other rules.
func (t *Tables) Enforce(tree *Tree, i int) {
	if t.Program.Rules == nil {
		t.Program.Rules = &table.Rules{} // so that walks keep a history
	}
	a := tree.Assertions[i]
	clause := table.Clause{Source: "assert " + a.Source, Reason: "the rule is " + a.Source, Label: a.Need.Label, Key: a.Key}
	var of, since ir.Calls
	if a.Kind == ir.NeverAfter {
		clause.Kind = table.ClauseUntil
		of, since = t.forbidding(tree, a.Need.Of), t.allowing(tree, a.Need.Since)
		// An agent or a flow ends after the calls within it, and must not lift what one of those has forbidden.
		encloses := func(tool *ir.Tool) bool { return slices.ContainsFunc(tool.Within(), a.Need.Of.PicksTool) }
		since.Tools = slices.DeleteFunc(since.Tools, encloses)
		since.Steps = slices.DeleteFunc(since.Steps, func(step *ir.Node) bool { return encloses(step.Tool) })
	} else {
		clause.Kind = table.ClauseNeeds
		of, since = t.allowing(tree, a.Need.Of), t.forbidding(tree, a.Need.Since)
		if clause.Label != "" { // any attempt of a step's tool withdraws its labels
			since.Tools = append(since.Tools, ir.Calls{Steps: of.Steps}.AllTools()...)
		}
	}
	clause.Of, clause.Since = tree.watch(of), tree.watch(since)
	subjects := ir.Calls{Tools: t.forbidding(tree, a.Subject).AllTools()}
	tree.Table.Assertions[i].Rules = &table.Rules{List: []table.Rule{{Name: "assert", Tools: subjects.Names(), Clauses: []table.Clause{clause}}}}
}

// forbidding returns the calls that a selector names, where counting more of them refuses more.
func (t *Tables) forbidding(tree *Tree, s ir.Selector) ir.Calls {
	return t.callsNamed(tree, s, s.PicksTool)
}

// allowing is forbidding for where counting more allows more. It leaves out a tool unless all its steps are named.
func (t *Tables) allowing(tree *Tree, s ir.Selector) ir.Calls {
	inPart := map[*ir.Tool]bool{}
	for _, node := range tree.Nodes {
		if node.Kind == table.Step && !s.PicksStep(node) {
			inPart[node.Tool] = true
		}
	}
	return t.callsNamed(tree, s, func(tool *ir.Tool) bool { return s.PicksTool(tool) && !inPart[tool] })
}

func (t *Tables) callsNamed(tree *Tree, s ir.Selector, whole func(*ir.Tool) bool) ir.Calls {
	inPart := func(node *ir.Node) bool { return node.Kind == table.Step && s.PicksStep(node) && !whole(node.Tool) }
	return ir.Calls{Tools: lists.Filter(t.Tools, whole), Steps: lists.Filter(tree.Nodes, inPart)}
}

// watch sees to it that a walk records some calls, and returns the names under which it does.
func (t *Tree) watch(calls ir.Calls) table.NameSet {
	for _, step := range calls.Steps {
		step.Watch()
	}
	for n, node := range t.Nodes {
		t.Table.Nodes[n].Watched = node.Watched
	}
	return calls.Names()
}
