package ir

import (
	"iter"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Rule guards every call of its tools.
type Rule struct {
	Name    string // its selector, as written
	Doc     string
	Span    grammar.Span
	Tools   []*Tool // of an inner rule, those that the outer one names too
	Picked  []*Tool // Tools, and those that it would bind if a learned branch let its tree call them
	Clauses []*Clause
}

// Clause is one line of a rule. See table.Clause for most of its fields.
type Clause struct {
	Kind   table.ClauseKind
	Source string
	Span   grammar.Span
	Expr   *Expr
	Var    string
	Of     Calls
	Since  Calls
	Label  string
	Key    string
	Limit  int
	Fetch  *FlowBlock
	Paths  [][]string
	Rule   *Rule

	Reason    string
	OwnReason bool // Reason is in the author's words
	Template  *Expr
	Reveals   []*Tool
	Early     bool
	Serial    bool
}

// Calls names earlier calls: all those of some tools, and those of some steps.
type Calls struct {
	Tools []*Tool
	Steps []*Node
}

// AllTools returns the tools, and those of the steps.
func (c Calls) AllTools() []*Tool {
	tools := slices.Clone(c.Tools)
	for _, step := range c.Steps {
		tools = append(tools, step.Tool)
	}
	return tools
}

// Names returns the names under which the calls are recorded.
func (c Calls) Names() (names table.NameSet) {
	names = lists.Map(c.Tools, func(tool *Tool) string { return tool.Outside })
	for _, step := range c.Steps {
		names = append(names, step.Watched)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Has reports whether a step's calls are among these.
func (c Calls) Has(step *Node) bool {
	return slices.Contains(c.Tools, step.Tool) || slices.Contains(c.Steps, step)
}

// Watch has a step's calls recorded under its own name as well as its tool's. It returns the step.
func (n *Node) Watch() *Node {
	n.Watched = table.WatchedName(n.Tree.Package.Name+"."+n.Tree.Name, n.Name)
	return n
}

// ClausesOf yields the clauses of some rules and of the rules inside them, in order, each with the rule in whose body it stands.
func ClausesOf(rules ...*Rule) iter.Seq2[*Rule, *Clause] {
	return func(yield func(*Rule, *Clause) bool) { yieldClauses(rules, yield) }
}

func yieldClauses(rules []*Rule, yield func(*Rule, *Clause) bool) (more bool) {
	for _, rule := range rules {
		for _, clause := range rule.Clauses {
			if !yield(rule, clause) || clause.Rule != nil && !yieldClauses([]*Rule{clause.Rule}, yield) {
				return false
			}
		}
	}
	return true
}

// ClausesByTool returns the clauses that some rules have for each tool, in order. An inner rule gives way to its clauses.
func ClausesByTool(rules []*Rule) map[*Tool][]*Clause {
	byTool := map[*Tool][]*Clause{}
	for rule, clause := range ClausesOf(rules...) {
		for _, tool := range rule.Tools {
			if clause.Rule == nil {
				byTool[tool] = append(byTool[tool], clause)
			}
		}
	}
	return byTool
}

// RulesOf returns the rules that some nodes bring into force.
func RulesOf(nodes []*Node) []*Rule { return lists.FlatMap(nodes, (*Node).RulesInForce) }

// RulesInForce returns the rules that a node brings into force: those of a tree, of a sub-tree, or of one step.
func (n *Node) RulesInForce() []*Rule {
	if n.Callee != nil {
		return n.Callee.Nodes[0].Rules
	}
	return n.Rules
}

// Key says which thing a tool's call is about.
type Key struct {
	Name     string
	Span     grammar.Span
	Value    *Expr
	Declared bool // otherwise it is a parameter that some per names
}

// KeyNamed returns one of the tool's Keys, or nil.
func (t *Tool) KeyNamed(name string) *Key {
	return lists.Find(t.Keys, func(key *Key) bool { return key.Name == name })
}
