package relay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/runtime/table"
)

// Rules name tools, but a server can give out the same data as a resource or a prompt, and take data in through their
// arguments. This file finds the servers for which that would be a way round a rule.

// concern is a set of tools whose calls a rule restricts or depends on.
type concern struct {
	tools     table.NameSet // or watched steps
	readsOnly bool          // it bears on data only for the tools that are readonly
	tree      *table.Tree   // nil for the package's own rules
}

// policy is what a program's rules say that bears on a server's other features.
type policy struct {
	concerns []concern
	rules    map[*table.Tree][]*table.Rule
	named    map[string]*table.Tool // by each name that a concern can hold
}

func policyOf(program *table.Program) *policy {
	p := &policy{rules: map[*table.Tree][]*table.Rule{}, named: map[string]*table.Tool{}}
	var confirmed table.NameSet
	for i := range program.Tools {
		tool := &program.Tools[i]
		p.named[tool.Name] = tool
		if tool.Confirm.Needed {
			confirmed = append(confirmed, tool.Name)
		}
	}
	slices.Sort(confirmed)
	p.concerns = append(p.concerns, concern{tools: confirmed, readsOnly: true})
	p.addRules(program.Rules, nil)
	for _, tree := range program.Trees {
		for i := range tree.Nodes {
			node := &tree.Nodes[i]
			p.addRules(node.Rules, tree)
			if node.Watched != "" {
				p.named[node.Watched] = &program.Tools[node.Tool]
			}
		}
	}
	return p
}

func (p *policy) addRules(rules *table.Rules, tree *table.Tree) {
	if rules == nil {
		return
	}
	for i := range rules.List {
		p.addRule(&rules.List[i], tree)
	}
	for _, read := range rules.Reads {
		if name, part := table.SplitHistoryVar(read.Var); part != 0 {
			p.concerns = append(p.concerns, concern{tools: table.NameSet{name}, readsOnly: true})
		}
	}
}

func (p *policy) addRule(rule *table.Rule, tree *table.Tree) {
	p.rules[tree] = append(p.rules[tree], rule)
	for _, clause := range rule.Clauses {
		switch clause.Kind {
		case table.ClauseHide, table.ClauseEnsure:
			p.concerns = append(p.concerns, concern{rule.Tools, false, tree})
		case table.ClauseUntil, table.ClauseUntilSucceeded:
			p.concerns = append(p.concerns, concern{rule.Tools, false, tree}, concern{clause.Of, false, tree})
		case table.ClauseConfirm:
			p.concerns = append(p.concerns, concern{rule.Tools, len(clause.Of) == 0, tree}, concern{clause.Of, false, tree})
		case table.ClauseRequire, table.ClauseNeeds, table.ClauseNeedsTried:
			p.concerns = append(p.concerns, concern{rule.Tools, true, tree})
		case table.ClauseRule:
			p.addRule(clause.Rule, tree)
		}
	}
}

// toolsOf returns the tools whose data a concern is about.
func (p *policy) toolsOf(c concern) (tools []*table.Tool) {
	for _, name := range c.tools {
		if tool := p.named[name]; tool != nil && (tool.ReadOnly || !c.readsOnly) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// names reports whether a rule that is in force in a tree has a tool's own name in its selector. A rule for * or
// @readonly does not show that its author has thought of that tool.
func (p *policy) names(tool *table.Tool, tree *table.Tree) bool {
	endsName := func(r rune) bool { return r != '_' && r != '#' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return slices.ContainsFunc(slices.Concat(p.rules[nil], p.rules[tree]), func(rule *table.Rule) bool {
		return rule.Tools.Has(tool.Name) && slices.Contains(strings.FieldsFunc(rule.Name, endsName), cmp.Or(tool.Ident, tool.Name))
	})
}

// IsFeature reports whether a tool stands for a server's resources or prompts.
func IsFeature(tool *table.Tool) bool {
	return tool.Via != nil && (tool.Via.Method == table.ReadResource || tool.Via.Method == table.GetPrompt)
}

// CheckOpen returns an error if a tool for resources or prompts could be a way round a rule: the rule concerns other
// tools of its server and leaves this one out, and no rule names this one. A prompt can embed a resource, so the two
// concern each other too.
func CheckOpen(program *table.Program, feature *table.Tool) error {
	p := policyOf(program)
	for _, c := range p.concerns {
		if c.tools.Has(feature.Name) || p.names(feature, c.tree) {
			continue
		}
		for _, tool := range p.toolsOf(c) {
			if tool.Via != nil && tool.Via.Backend == feature.Via.Backend {
				name := cmp.Or(feature.Ident, feature.Name)
				return fmt.Errorf("%s is closed, since it could be a way round what rules say of %s."+
					" A rule that names it opens it, such as: rule %s { require true }", name, tool.Name, name)
			}
		}
	}
	return nil
}

// Guarded returns the names of the servers whose data rules restrict or depend on. What such a server says outside a
// call's result, as in a log, is judged by no rule.
func Guarded(program *table.Program) map[string]bool {
	p := policyOf(program)
	var tools []*table.Tool
	for _, c := range p.concerns {
		tools = append(tools, p.toolsOf(c)...)
	}
	for _, id := range program.Fetched {
		tools = append(tools, &program.Tools[id])
	}
	if slices.ContainsFunc(tools, func(tool *table.Tool) bool { return tool.Agent != nil || tool.Flow != nil }) {
		// Its result may be made from that of any other tool.
		for i := range program.Tools {
			tools = append(tools, &program.Tools[i])
		}
	}
	guarded := map[string]bool{}
	for _, tool := range tools {
		if tool.Via != nil {
			guarded[tool.Via.Backend.Name] = true
		}
	}
	return guarded
}
