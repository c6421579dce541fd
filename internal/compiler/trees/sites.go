package trees

import (
	"slices"
	"strconv"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// site is one target as it was written. A selector that names several tools gives one site with a node for each.
type site struct {
	kind       table.NodeKind
	nodes      []*ir.Node
	alias      string // from "as"
	span       grammar.Span
	parent     *site
	opener     *arm // the branch that it is written in; nil for the body and for standing steps
	standing   bool
	afterError bool
	jumpedTo   bool

	syntax   *grammar.Step
	args     []*grammar.Arg
	then     *site // of a sub-tree
	arms     []*arm
	always   []*site
	guards   []*grammar.Item // needs, require, confirm, limit and prompts
	keyed    []*grammar.Item // the needs and limits that have a per
	implied  *arm            // the done that its lack of branches implies
	outVar   string          // what nested expressions read as out
	certain  certainty
	assumed  []*ir.Expr
	assuming bool
}

// arm is one branch as it was written.
type arm struct {
	syntax *grammar.Branch // nil for an implied done
	target *site
}

func (a *arm) onError() bool { return a.syntax != nil && a.syntax.OnError }

// addSite starts a site with no nodes.
func (b *builder) addSite(kind table.NodeKind, parent *site, opener *arm, span grammar.Span) *site {
	s := &site{kind: kind, parent: parent, opener: opener, span: span, afterError: opener != nil && opener.onError()}
	b.sites = append(b.sites, s)
	return s
}

func (b *builder) addNode(kind table.NodeKind, name string, parent *site, opener *arm, span grammar.Span) *site {
	s := b.addSite(kind, parent, opener, span)
	s.nodes = []*ir.Node{{Kind: kind, Name: name, Span: span}}
	return s
}

// addBody reads a site's own items, which decide whether it implies done. Extensions come later and do not.
func (b *builder) addBody(s *site, items []*grammar.Item) {
	b.addItems(s, items)
	if s.standing || s.leadsOn() || slices.ContainsFunc(s.always, (*site).leadsOn) || s.parent != nil && len(s.nodes) == 0 {
		return
	}
	s.implied = &arm{}
	s.implied.target = b.addNode(table.Done, "done", s, s.implied, s.span)
}

func (s *site) leadsOn() bool {
	return slices.ContainsFunc(s.arms, func(a *arm) bool { return !a.onError() && a.syntax.Target != nil })
}

func (b *builder) addItems(s *site, items []*grammar.Item) {
	for _, item := range items {
		switch {
		case b.misplaced(s, item):
		case item.Rule != nil:
			b.rules = append(b.rules, item)
		case item.Branch != nil:
			b.addArm(s, item.Branch)
		case item.Always != nil || item.Discover != nil:
			for _, step := range slices.Concat(item.Always, item.Discover) {
				s.always = append(s.always, b.addStep(step, s, nil, item.Discover != nil))
			}
		case item.Assert != nil && s.parent == nil:
			b.asserts = append(b.asserts, item)
		case item.Assert != nil:
			b.diags.Errorf(diag.MisplacedItem, item.Span, "an assertion is about the whole tree").Helpf("move it to the tree's own body")
		case s.kind != table.Step && item.System == nil && item.User == nil:
			b.tree.Broken = true
			b.diags.Errorf(diag.MisplacedItem, item.Span, "only a step can have this: it guards a call").Helpf("move it into the step's braces, or into a rule")
		case item.Per != nil:
			s.keyed = append(s.keyed, item)
		default:
			s.guards = append(s.guards, item)
		}
	}
}

func (b *builder) addArm(s *site, branch *grammar.Branch) {
	if branch.OnError && s.kind != table.Step {
		b.diags.Errorf(diag.MisplacedItem, branch.Span, "only a step can have on error: it follows a failed call").
			Helpf("move it into the braces of the step that may fail")
	}
	if i := slices.IndexFunc(s.arms, func(a *arm) bool { return branch.Else && a.syntax.Else }); i >= 0 {
		b.diags.Errorf(diag.RepeatedItem, branch.Span, "there is already an else here").Notef(s.arms[i].syntax.Span, "this is the first")
	}
	a := &arm{syntax: branch}
	s.arms = append(s.arms, a)
	switch target := branch.Target; {
	case target == nil:
	case target.Done:
		a.target = b.addNode(table.Done, "done", s, a, target.Span)
		if target.ForGood {
			a.target.nodes[0].Name, a.target.nodes[0].ForGood = "done for good", true
		}
	case target.Goto != nil:
		b.jumps = append(b.jumps, jump{s, a})
	case target.Block != nil:
		a.target = b.addNode(table.Block, "", s, a, firstByte(target.Span))
		b.addAlias(a.target, target.Block.As)
		b.addBody(a.target, target.Block.Body)
	case target.Tree != nil:
		a.target = b.addSubtree(target.Tree, s, a)
	case target.Step != nil:
		a.target = b.addStep(target.Step, s, a, false)
	}
}

func (b *builder) addStep(step *grammar.Step, parent *site, opener *arm, hidden bool) *site {
	s := b.addSite(table.Step, parent, opener, step.Tools.Span)
	s.syntax, s.args, s.standing = step, step.Args, opener == nil
	tools, ok := b.scope.Tools(step.Tools)
	b.tree.Broken = b.tree.Broken || !ok
	for _, tool := range tools {
		s.nodes = append(s.nodes, &ir.Node{Kind: table.Step, Name: tool.Name, Span: s.span, Decl: tool.Span, Tool: tool, Standing: s.standing, Hidden: hidden})
	}
	if !ok {
		for _, pick := range step.Tools.Picks {
			if pick.Name != nil {
				b.lost[pick.Name.Parts[len(pick.Name.Parts)-1].Text] = true
			}
		}
	}
	b.addAlias(s, step.As)
	b.addBody(s, step.Body)
	return s
}

func (b *builder) addSubtree(use *grammar.SubTree, parent *site, opener *arm) *site {
	s := b.addSite(table.Subtree, parent, opener, use.Name.Span)
	s.args = use.Args
	if callee := b.callee(&use.Name); callee != nil {
		s.nodes = []*ir.Node{{Kind: table.Subtree, Name: callee.Name, Span: s.span, Decl: callee.Span, Callee: callee}}
	} else {
		b.tree.Broken = true
		b.lost[use.Name.Parts[len(use.Name.Parts)-1].Text] = true
	}
	b.addAlias(s, use.As)
	s.then = b.addNode(table.Block, "", parent, opener, s.span)
	b.addBody(s.then, use.Body)
	return s
}

func (b *builder) addAlias(s *site, alias *grammar.Name) {
	if alias == nil {
		return
	}
	if other := b.aliases[alias.Text]; other != nil {
		b.diags.Errorf(diag.RepeatedItem, alias.Span, "this tree already has a step or block named %s", alias.Text).Notef(other.span, "it is here")
	}
	b.aliases[alias.Text] = s
	b.lost[alias.Text] = len(s.nodes) == 0
	s.alias = alias.Text
	for _, node := range s.nodes {
		node.Name, node.Decl = alias.Text, alias.Span
	}
}

func firstByte(span grammar.Span) grammar.Span {
	span.End = min(span.End, span.Start+1)
	return span
}

// settleStanding leaves one standing step for each tool in each block. A bare mention gives way to one with pins
// or a body, so that `always *` never undoes a guard, and discover gives way to always.
func (b *builder) settleStanding(s *site) {
	if len(s.always) < 2 {
		return
	}
	type holder struct {
		site *site
		node *ir.Node
	}
	holders := map[*ir.Tool]holder{}
	for _, standing := range s.always {
		for _, node := range standing.nodes {
			held, taken := holders[node.Tool]
			switch {
			case !taken, held.site.bare() && (held.node.Hidden || !node.Hidden) && (!standing.bare() || held.node.Hidden):
				holders[node.Tool] = holder{standing, node}
			case standing.bare() && (node.Hidden || !held.node.Hidden):
			default:
				b.tree.Broken = true
				b.diags.Errorf(diag.OfferedTogether, standing.span, "two steps on %s can be offered together", node.Tool.Name).
					Notef(held.site.span, "this is the other").Helpf("put the pins and guards of both in one of them")
				return
			}
		}
	}
	for _, standing := range s.always {
		standing.nodes = slices.DeleteFunc(standing.nodes, func(n *ir.Node) bool { return holders[n.Tool].node != n })
	}
}

func (s *site) bare() bool {
	return s.alias == "" && len(s.args)+len(s.arms)+len(s.always)+len(s.guards)+len(s.keyed) == 0
}

// place lists the nodes, and gives each a key that a saved walk can find it by. Extensions come last in the
// order of sites, so learning a branch leaves the earlier keys as they were.
func (b *builder) place() {
	type sibling struct {
		parent   *ir.Node
		key      string
		standing bool
	}
	counts := map[sibling]int{}
	for _, s := range b.sites {
		if s.parent != nil && (len(s.parent.nodes) == 0 || s.parent.nodes[0].Index < 0) {
			for _, node := range s.nodes {
				node.Index = -1
			}
			continue
		}
		for _, node := range s.nodes {
			node.Tree, node.Index, node.AfterError = b.tree, len(b.tree.Nodes), s.afterError
			b.tree.Nodes, b.siteOf[node] = append(b.tree.Nodes, node), s
			if s.parent == nil {
				continue
			}
			node.Parent = s.parent.nodes[0]
			key := node.Name
			if key == "" {
				key = "block"
			} else if s.alias != "" && node.Tool != nil && len(s.nodes) > 1 {
				key += " " + node.Tool.Name
			}
			counts[sibling{node.Parent, key, s.standing}]++
			if n := counts[sibling{node.Parent, key, s.standing}]; n > 1 {
				key += " " + strconv.Itoa(n)
			}
			if key != node.Name {
				node.Key = key
			}
		}
	}
}
