package tables

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// packageRules returns the rules of a package and of all that it imports, those of the imports first.
func packageRules(pkg *ir.Package, seen map[*ir.Package]bool) (rules []*ir.Rule) {
	if seen[pkg] {
		return nil
	}
	seen[pkg] = true
	rules = lists.FlatMap(pkg.Imports, func(imported *ir.Package) []*ir.Rule { return packageRules(imported, seen) })
	return append(rules, pkg.Rules...)
}

// addRules lays out all the rules. It comes last, when it is known which tools can be called: a rule is left out if it
// names none of them, and a tool that only a rule brings in is there to be fetched.
func (t *Tables) addRules(diags *diag.List) {
	l := &ruleLayout{Tables: t, diags: diags, callable: int32(len(t.Tools)), laidOut: map[*ir.Rule]*table.Rules{}}
	t.Program.Rules = l.rules(t.Rules)
	for _, tree := range t.Trees {
		for n, source := range tree.Nodes {
			tree.Table.Nodes[n].Rules = l.rules(source.RulesInForce())
		}
		l.any = l.any || slices.ContainsFunc(tree.Assertions, func(a *ir.Assertion) bool { return a.Key != "" })
	}
	for id, tool := range t.Tools {
		row := &t.Program.Tools[id]
		row.Keep, row.OnlyFetched = tool.Keep, int32(id) >= l.callable
		for _, key := range tool.Keys {
			row.Keys = append(row.Keys, table.Key{Name: key.Name, Value: t.Expr(key.Value), Declared: key.Declared})
			l.any = l.any || key.Declared
		}
	}
	if l.any && t.Program.Rules == nil {
		t.Program.Rules = &table.Rules{}
	}
	if l.any {
		t.Program.Rules.Reads = historyReads(l.sources)
	}
}

type ruleLayout struct {
	*Tables
	diags    *diag.List
	callable int32 // the tools below this index
	any      bool
	sources  []*ir.Rule
	byName   map[string]*ir.Tool
	laidOut  map[*ir.Rule]*table.Rules // by their first, since a sub-tree's are shared by all its copies
}

func (l *ruleLayout) rules(rules []*ir.Rule) *table.Rules {
	if len(rules) == 0 {
		return nil
	}
	if known, ok := l.laidOut[rules[0]]; ok {
		return known
	}
	l.sources = append(l.sources, rules...)
	var rows *table.Rules
	for _, rule := range rules {
		if row := l.rule(rule); row != nil {
			if rows == nil {
				rows = &table.Rules{}
			}
			rows.List = append(rows.List, *row)
		}
	}
	l.laidOut[rules[0]], l.any = rows, l.any || rows != nil
	return rows
}

func (l *ruleLayout) rule(rule *ir.Rule) *table.Rule {
	tools := lists.Filter(rule.Tools, func(tool *ir.Tool) bool {
		id, ok := l.toolIDs[tool]
		return ok && id < l.callable
	})
	if len(tools) == 0 {
		return nil
	}
	row := &table.Rule{Name: rule.Name, Tools: ir.Calls{Tools: tools}.Names()}
	for _, clause := range rule.Clauses {
		if clause.Rule == nil {
			row.Clauses = append(row.Clauses, l.clause(clause))
		} else if inner := l.rule(clause.Rule); inner != nil {
			row.Clauses = append(row.Clauses, table.Clause{Kind: table.ClauseRule, Rule: inner})
		}
	}
	return row
}

func (l *ruleLayout) clause(c *ir.Clause) table.Clause {
	expr := l.Expr
	if c.Kind == table.ClauseLet {
		expr = l.namedValue
	}
	row := table.Clause{
		Kind: c.Kind, Source: c.Source, Expr: expr(c.Expr), Var: c.Var, Of: l.names(c, c.Of), Since: l.names(c, c.Since),
		Label: c.Label, Key: c.Key, Limit: int32(c.Limit), Paths: c.Paths,
		Template: l.Expr(c.Template), Reveals: ir.Calls{Tools: c.Reveals}.Names(), Early: c.Early, Serial: c.Serial,
	}
	if c.Template == nil {
		row.Reason = c.Reason
	}
	if c.Fetch != nil {
		row.Fetch = l.newFlowLayout().block(c.Fetch, 0)
		c.Fetch.Walk(func(node *ir.FlowNode) {
			if node.Tool != nil && !slices.Contains(l.Program.Fetched, l.toolID(node.Tool)) {
				l.Program.Fetched = append(l.Program.Fetched, l.toolID(node.Tool))
			}
		})
	}
	return row
}

// names refuses a tool that is not in the program while another has its name, since that one's calls would count as its.
func (l *ruleLayout) names(clause *ir.Clause, calls ir.Calls) table.NameSet {
	if l.byName == nil {
		l.byName = lists.ByKey(l.Tools, func(tool *ir.Tool) string { return tool.Outside })
	}
	for _, tool := range calls.Tools {
		if other := l.byName[tool.Outside]; other != nil && other.Package != tool.Package {
			l.diags.Errorf(diag.ToolNameClash, other.Span, "a rule could not tell %s.%s from %s.%s, since both are called %q",
				other.Package.Name, other.Name, tool.Package.Name, tool.Name, tool.Outside).
				Notef(clause.Span, "this clause counts the calls of that name").Helpf(`give one of them another outside name with @name("...")`)
		}
	}
	return calls.Names()
}

// RulesOver returns the rules that are in force at a step. Each binds the step's own call if it names its tool, and
// likewise the calls within.
func (t *Tables) RulesOver(tree *Tree, step int32) []*ir.Rule {
	rules := slices.Concat(t.Rules, tree.Nodes[step].Rules)
	for _, frame := range append(gate.FramesOf(tree.Table, step), 0) {
		rules = append(rules, tree.Nodes[frame].RulesInForce()...)
	}
	return rules
}

// ruleEffects is what the rules of a program can do to a walk, besides refusing its calls. A rule of any tree counts,
// since another tree may be walked by an agent within that one.
type ruleEffects struct {
	asked    map[*ir.Tool]bool
	revealed []*ir.Tool
}

func (t *Tables) ruleEffects() *ruleEffects {
	if t.effects != nil {
		return t.effects
	}
	t.effects = &ruleEffects{asked: map[*ir.Tool]bool{}}
	rules := slices.Clone(t.Rules)
	for _, tree := range t.Trees {
		rules = append(rules, ir.RulesOf(tree.Nodes)...)
	}
	for rule, clause := range ir.ClausesOf(rules...) {
		t.effects.revealed = append(t.effects.revealed, clause.Reveals...)
		if clause.Kind == table.ClauseConfirm {
			maps.Copy(t.effects.asked, lists.Set(rule.Tools))
		}
	}
	return t.effects
}

// MayAsk reports whether a call of a step can need approval.
func (t *Tables) MayAsk(tree *Tree, step int32) bool {
	source := tree.Nodes[step]
	return cmp.Or(source.Confirm, &source.Tool.Confirm).Needed || t.ruleEffects().asked[source.Tool]
}

// MayReveal reports whether a rule's reason can print from a fetched tool whose attempts count against an assertion.
func (t *Tables) MayReveal(a *ir.Assertion) bool {
	return slices.ContainsFunc(t.ruleEffects().revealed, func(tool *ir.Tool) bool {
		named := a.Need.Of.PicksTool(tool) || slices.ContainsFunc(a.Need.Of.Steps, func(step *ir.Node) bool { return step.Tool == tool })
		if a.Kind == ir.NeverAfter {
			return named
		}
		return a.Need.Since.PicksTool(tool) || named && a.Need.Label != ""
	})
}
