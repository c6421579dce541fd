package trees

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Host is a tree as the rules in it see it. Rules are checked last, since they also bind what the tree's agents and
// flows call. The rules of a package have a Host with an empty tree, so that names resolve alike everywhere.
type Host struct {
	Tree  *ir.Tree
	Rules []*grammar.Item // those in its own body
	Keyed []KeyedStep

	b *builder
}

// KeyedStep is a step with the guards that have a per. The gate takes them as a rule on that step alone.
type KeyedStep struct {
	Step   *ir.Node
	Guards []*grammar.Item
}

func (b *builder) host() *Host {
	h := &Host{Tree: b.tree, Rules: b.rules, b: b}
	for _, s := range b.sites {
		for _, node := range s.nodes {
			if len(s.keyed) > 0 && node.Tree != nil { // a step on an unknown tool is in no tree
				h.Keyed = append(h.Keyed, KeyedStep{node, s.keyed})
			}
		}
	}
	return h
}

// KnowTags lets selectors name the tags of more tools than the package's own and the tree's.
func (h *Host) KnowTags(known map[string]bool) { h.b.moreTags = known }

// Selector resolves a selector that takes no label.
func (h *Host) Selector(syntax *grammar.Selector) ir.Selector {
	s, _ := h.b.selector(syntax, false)
	return s
}

// Need resolves one item of a needs.
func (h *Host) Need(need *grammar.Need) *ir.Need {
	return h.b.need(need.Tools, need.Since, need.Span, !need.Tried)
}

// Params returns the tree's parameters as expressions read them.
func (h *Host) Params() map[string]exprs.Name { return h.b.params }

// Steps returns the steps of the tree and of the trees that it uses.
func (h *Host) Steps() []*ir.Node { return h.b.steps.all }

// StepsNamed returns the tree's own steps that expressions know by a name.
func (h *Host) StepsNamed(name string) []*ir.Node { return h.b.stepsNamed(name) }

// HasGaps reports whether a syntax error may have left out some of the tree's names.
func (h *Host) HasGaps() bool { return h.b.gaps }

// ruleOnlyPart returns the words for a part of an item that can stand only in a rule, or "" if it has none.
func ruleOnlyPart(item *grammar.Item) string {
	switch {
	case item.Until != nil:
		return "until"
	case item.Let != nil:
		return "let"
	case item.Fetch != nil:
		return "fetch"
	case item.Ensure != nil:
		return "ensure"
	case item.Hide != nil:
		return "hide"
	case item.Reason != nil:
		return `else "..."`
	case item.Confirm != nil && item.Confirm.Question != nil:
		return "a question"
	case item.Confirm != nil && item.Confirm.After != nil:
		return "confirm after"
	}
	for _, need := range item.Needs {
		if need.Tried {
			return "needs tried"
		}
	}
	return ""
}

// misplaced reports an item, or a part of one, that cannot stand where it does in a tree.
func (b *builder) misplaced(s *site, item *grammar.Item) bool {
	part := ruleOnlyPart(item)
	switch {
	case item.Rule != nil && s.parent != nil:
		b.diags.Errorf(diag.MisplacedItem, item.Rule.Tools.Span, "a rule guards every call of its tools, whichever step makes it").
			Helpf("move it to the tree's own body")
	case item.Rule != nil:
		return false
	case part != "":
		tools := "TOOL"
		if s.syntax != nil {
			tools = s.syntax.Tools.String()
		}
		b.diags.Errorf(diag.MisplacedItem, item.Span, "%s can stand only in a rule", part).
			Helpf("move this line into `rule %s { ... }` in the tree's own body", tools)
	case item.Per != nil && item.Needs == nil && item.Limit == nil && item.Assert == nil:
		b.diags.Errorf(diag.MisplacedItem, item.Per.Span, "per goes only with needs, until, limit and assert")
	default:
		return false
	}
	b.tree.Broken = true
	return true
}
