package diff

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// ruleValues is what rules decide and ask about all the calls of one tool. A tree's rules are taken to bind them all.
type ruleValues struct {
	verdict value // whether a call passes
	success value // whether one has succeeded
}

func (g *valueGraph) ruled(tool *ir.Tool) *ruleValues { return entry(g.rules, tool) }

// addRules adds the rules of the package, or with a tree those of one of its nodes.
func (g *valueGraph) addRules(rules []*ir.Rule, t *treeValues, node int32) {
	scope := flowScope{names: map[string]*value{}, beyond: func(place ir.Place) *value {
		if recorded, part := table.SplitHistoryVar(place.Var); part != 0 {
			return g.history(recorded, part)
		}
		return t.site(node).find(place)
	}}
	for _, rule := range rules {
		g.addRule(rule, scope, t)
	}
}

func (g *valueGraph) addRule(rule *ir.Rule, scope flowScope, t *treeValues) {
	verdict, out, around := &value{}, &value{}, scope.beyond
	scope.name, scope.names, scope.args = "rule "+brief(rule.Name), maps.Clone(scope.names), &value{}
	scope.beyond = func(place ir.Place) *value {
		if place.Kind == ir.InOut {
			return out
		}
		return around(place)
	}
	for _, tool := range rule.Tools {
		scope.args.copies(&g.valuesOf(tool).args)
		out.copies(g.history(tool.Outside, table.KeepOut))
		g.ruled(tool).verdict.dependsOn(verdict, "")
	}
	at := scope.site()
	for _, c := range rule.Clauses {
		switch {
		case c.Kind == table.ClauseRule:
			g.addRule(c.Rule, scope, t)
		case c.Kind == table.ClauseLet:
			scope.names[c.Var] = &value{}
			scope.names[c.Var].computedBy(c.Expr, wholeValue, "the value %s", at)
		case c.Kind == table.ClauseFetch:
			work := g.addBlock(c.Fetch, scope, &value{}, nil)
			scope.names[c.Var] = &work.out
			verdict.dependsOn(&work.succeeds, quote(c.Source)+" in "+at.name)
		case c.Kind.Counts():
			g.addCount(verdict, c, rule, t)
		default:
			verdict.decidedBy(c.Expr, at)
		}
	}
}

// addCount adds a needs, an until or a limit. New values of a key are new things, each with a count of its own.
func (g *valueGraph) addCount(verdict *value, c *ir.Clause, rule *ir.Rule, t *treeValues) {
	name := "rule " + brief(rule.Name)
	for _, tool := range slices.Concat(rule.Tools, c.Of.AllTools(), c.Since.AllTools()) {
		if key := tool.KeyNamed(c.Key); key != nil {
			verdict.computedBy(key.Value, wholeValue, "the key "+key.Name, site{name, func(ir.Place) *value { return &g.valuesOf(tool).args }})
		}
	}
	if !isNeed(c) {
		return
	}
	for _, tool := range c.Of.AllTools() {
		verdict.dependsOn(&g.ruled(tool).success, quote(c.Source)+" in "+name)
	}
	for n := 0; c.Label != "" && t != nil && n < len(t.tree.Nodes); n++ {
		if step := t.tree.Nodes[n]; step.Tool != nil && c.Of.Has(step) {
			for _, branch := range step.Branches {
				verdict.decidedBy(branch.When, t.site(int32(n)))
			}
		}
	}
}

// history is the latest result, or all the calls, that are recorded under a name.
func (g *valueGraph) history(recorded string, part table.Keep) *value {
	v := &value{}
	for _, tool := range g.recorded[recorded] {
		call := g.valuesOf(tool)
		v.dependsOn(&call.args, "the result of "+tool.Outside)
		if part == table.KeepOut {
			v.copies(&call.out)
		} else {
			v.dependsOn(&call.out, "")
		}
	}
	return v
}
