package hidden

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// This file follows marks through the rules that bind a call.

// history holds what rules read of earlier calls, by variable.
type history map[string]value

// remember adds a call to a history, under the name of its tool or of its watched step.
func (c *checker) remember(h history, name string, call scope) {
	if name != "" && len(call.args)+len(call.out) > 0 {
		c.growIn(h, table.LatestVar(name), call.out)
		c.growIn(h, table.CallsVar(name), callsOf(call.args, call.out))
	}
}

// clausesFor returns the clauses that the rules of a package or of a tree have for a tool, in order.
func (c *checker) clausesFor(rules []*ir.Rule, tool *ir.Tool) []*ir.Clause {
	if len(rules) == 0 {
		return nil
	}
	if c.bound[rules[0]] == nil {
		c.bound[rules[0]] = ir.ClausesByTool(rules)
	}
	return c.bound[rules[0]][tool]
}

// hiddenIn returns a tool's result, with the marks of the package's rules and of those of the trees around the call.
func (c *checker) hiddenIn(around []*body, tool *ir.Tool) (out value) {
	add := func(rules []*ir.Rule) {
		for _, clause := range c.clausesFor(rules, tool) {
			out = join(out, hiddenBy(clause, tool))
		}
	}
	add(c.rules)
	for _, outer := range around {
		add(rulesOf(outer.tree))
	}
	return out
}

// judge follows a call through its rules. What a tree hides is also hidden in the reasons of the package's rules.
func (s *start) judge(around []*body, tool *ir.Tool, call scope) {
	call.variable = func(name string) value { return s.session[name] }
	s.followClauses(s.clausesFor(s.rules, tool), around, call)
	for _, outer := range around {
		call.variable = func(name string) value {
			if _, isParam := table.ParamOf(name); isParam {
				return outer.variable(name)
			}
			return s.history[name]
		}
		s.followClauses(s.clausesFor(rulesOf(outer.tree), tool), around, call)
	}
}

func (c *checker) followClauses(clauses []*ir.Clause, around []*body, call scope) {
	locals := map[string]value{}
	in := call
	in.variable = func(name string) value {
		if v, ok := locals[name]; ok {
			return v
		}
		return call.variable(name)
	}
	for _, clause := range clauses {
		v, text := c.evaluate(clause.Expr, in), c.evaluate(clause.Template, in)
		switch clause.Kind {
		case table.ClauseLet:
			locals[clause.Var] = v
		case table.ClauseFetch:
			fetch := worker{checker: c, call: func(tool *ir.Tool, _ value) value { return c.hiddenIn(around, tool) }}
			locals[clause.Var] = fetch.block(clause.Fetch, nil, in)
		case table.ClauseConfirm: // its question is for a person
		default:
			c.refusePrint(clause.Template, "reason", text)
		}
	}
}
