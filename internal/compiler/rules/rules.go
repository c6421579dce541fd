// Package rules checks the rules of a package and of its trees.
//
// It runs after trees and flows, since a rule binds whatever those call. A rule is checked once for all of its tools,
// from the top down: each let and fetch adds a name, and each require narrows the types of what follows. An inner rule
// starts from all that is known at its place, for fewer tools.
package rules

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/trees"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
)

// checker checks the rules of one package or tree.
type checker struct {
	scope *decls.Scope
	diags *diag.List
	host  *trees.Host
	// all holds the package's own tools and the imported ones that it can call. Selectors pick from these.
	all []*ir.Tool
	// reached holds those that the tree can call, however deep. It is nil for the package's own rules.
	reached map[*ir.Tool]bool
}

// Check checks the rules that trees.Check left, and adds them to the package, its trees and their steps.
func Check(hosts []*trees.Host, scope *decls.Scope, diags *diag.List) {
	if !slices.ContainsFunc(hosts, hasWork) {
		return
	}
	all := usedTools(hosts, scope.Package)
	tags := lists.Set(lists.FlatMap(all, func(tool *ir.Tool) []string { return tool.Tags }))
	for i, host := range hosts {
		if !hasWork(host) {
			continue
		}
		host.KnowTags(tags)
		c := &checker{scope: scope, diags: diags, host: host, all: all}
		if i == 0 {
			scope.Package.Rules = c.rules()
			continue
		}
		before := len(*diags)
		c.checkTree()
		host.Tree.Broken = host.Tree.Broken || (*diags)[before:].HasErrors()
	}
}

func hasWork(host *trees.Host) bool {
	return len(host.Rules)+len(host.Keyed) > 0 || slices.ContainsFunc(host.Tree.Assertions, func(a *ir.Assertion) bool { return a.Key != "" })
}

func usedTools(hosts []*trees.Host, pkg *ir.Package) []*ir.Tool {
	tools := withCalled(slices.Concat(pkg.Tools, lists.FlatMap(hosts, toolsOfSteps)))
	return slices.DeleteFunc(tools, func(tool *ir.Tool) bool { return tool.Params.Kind == ir.Invalid })
}

func toolsOfSteps(host *trees.Host) []*ir.Tool { return ir.Calls{Steps: host.Steps()}.AllTools() }

// withCalled returns some tools, and then all that they may call, each once.
func withCalled(tools []*ir.Tool) []*ir.Tool {
	tools = distinct.Values(tools)
	return distinct.Values(append(tools, lists.FlatMap(tools, (*ir.Tool).Within)...))
}

func (c *checker) checkTree() {
	c.reached = lists.Set(withCalled(toolsOfSteps(c.host)))
	tree := c.host.Tree
	tree.Nodes[0].Rules = c.rules()
	for _, keyed := range c.host.Keyed {
		step := keyed.Step
		b := c.newBody(&ir.Rule{Name: step.Name, Span: step.Span, Tools: []*ir.Tool{step.Tool}, Picked: []*ir.Tool{step.Tool}})
		b.step = step
		b.check(keyed.Guards)
		step.Rules = []*ir.Rule{b.rule}
	}
	for _, a := range tree.Assertions {
		if a.Key != "" {
			c.checkAssertionKey(a)
		}
	}
}

func (c *checker) rules() (rules []*ir.Rule) {
	for _, item := range c.host.Rules {
		rule := c.newRule(item, nil)
		c.newBody(rule).check(item.Rule.Body)
		rules = append(rules, rule)
	}
	return rules
}

// newRule works out a rule's tools. Outer is nil unless it stands in another rule.
func (c *checker) newRule(item *grammar.Item, outer *ir.Rule) *ir.Rule {
	syntax := item.Rule.Tools
	rule := &ir.Rule{Name: syntax.String(), Doc: item.Doc, Span: syntax.Span}
	if item.Per != nil || item.Reason != nil {
		c.diags.Errorf(diag.MisplacedItem, syntax.Span, "per and else go with one clause, and not with a whole rule").Helpf("move it to the end of each line that it is meant for")
	}
	before := len(*c.diags)
	selector := c.host.Selector(syntax)
	if len(selector.Steps) > 0 || selector.Except != nil && len(selector.Except.Steps) > 0 {
		c.diags.Errorf(diag.EmptyRule, syntax.Span, "a rule names tools, and guards their calls whichever step makes them").
			Helpf("name the step's tool, or put the guard in the step's own braces")
	}
	rule.Tools = c.picked(selector)
	rule.Picked = rule.Tools
	if outer != nil {
		rule.Picked = lists.Filter(rule.Picked, isAmong(outer.Picked))
		rule.Tools = lists.Filter(rule.Tools, isAmong(outer.Tools))
	} else if inTree := lists.Filter(rule.Tools, func(tool *ir.Tool) bool { return c.reached[tool] || slices.Contains(selector.Tools, tool) }); c.reached != nil && len(inTree) > 0 {
		// The tools that the tree cannot call need not have what the rule reads.
		rule.Tools = inTree
	}
	switch {
	case len(rule.Tools) > 0 || len(*c.diags) > before || c.diags.HasErrors():
	case outer == nil:
		c.diags.Warnf(diag.EmptyRule, syntax.Span, "this rule names no tool, so it guards nothing")
	case len(outer.Tools) > 0:
		c.diags.Errorf(diag.EmptyRule, syntax.Span, "none of these tools is named by the rule around it, so this guards nothing").
			Notef(outer.Span, "an inner rule applies to the tools that both name").Helpf("move it out of that rule")
	}
	return rule
}

// picked returns the tools that a selector picks. As in a step, * picks no agent or flow: their own calls are judged.
func (c *checker) picked(selector ir.Selector) []*ir.Tool {
	if selector.OnlyNames() {
		return distinct.Values(slices.Clone(selector.Tools))
	}
	byClass := selector
	byClass.All = false
	return lists.Filter(distinct.Values(slices.Concat(c.all, selector.Tools)), func(tool *ir.Tool) bool {
		return byClass.PicksTool(tool) || !tool.Composite() && selector.PicksTool(tool)
	})
}

// calls returns the earlier calls that a selector names.
func (c *checker) calls(selector ir.Selector, span grammar.Span) ir.Calls {
	if selector.Except != nil && len(selector.Except.Steps) > 0 {
		c.diags.Errorf(diag.MisplacedItem, span, "a rule cannot leave out one step of a tool").Helpf("name the steps that count")
	}
	calls := ir.Calls{Tools: c.picked(selector)}
	for _, step := range selector.Steps {
		if selector.PicksStep(step) && !calls.Has(step) {
			calls.Steps = append(calls.Steps, step.Watch())
		}
	}
	return calls
}

// isAmong returns a test that takes no longer for a long list.
func isAmong(tools []*ir.Tool) func(*ir.Tool) bool {
	set := lists.Set(tools)
	return func(tool *ir.Tool) bool { return set[tool] }
}
