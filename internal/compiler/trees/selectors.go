package trees

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/runtime/table"
)

// stepIndex finds the steps of a tree and of the trees that it uses.
type stepIndex struct {
	all     []*ir.Node
	byTool  map[*ir.Tool][]*ir.Node
	byTag   map[string][]*ir.Node
	byAlias map[string][]*ir.Node
}

func indexSteps(tree *ir.Tree) stepIndex {
	x := stepIndex{byTool: map[*ir.Tool][]*ir.Node{}, byTag: map[string][]*ir.Node{}, byAlias: map[string][]*ir.Node{}}
	seen := map[*ir.Tree]bool{}
	for queue := []*ir.Tree{tree}; len(queue) > 0; queue = queue[1:] {
		aliases := map[string][]*ir.Node{}
		for _, node := range queue[0].Nodes {
			if node.Callee != nil && !seen[node.Callee] {
				seen[node.Callee] = true
				queue = append(queue, node.Callee)
			}
			if node.Kind != table.Step {
				continue
			}
			x.all, x.byTool[node.Tool] = append(x.all, node), append(x.byTool[node.Tool], node)
			for _, tag := range node.Tool.Tags {
				x.byTag[tag] = append(x.byTag[tag], node)
			}
			if node.Name != node.Tool.Name {
				aliases[node.Name] = append(aliases[node.Name], node)
			}
		}
		// A tree's own names win over those of the trees that it uses.
		maps.Copy(aliases, x.byAlias)
		x.byAlias = aliases
	}
	return x
}

func (x stepIndex) match(s ir.Selector) []*ir.Node {
	if s.All || s.NeedsScan() {
		return lists.Filter(x.all, s.PicksStep)
	}
	steps := slices.Clone(s.Steps)
	for _, tag := range s.Tags {
		steps = append(steps, x.byTag[tag]...)
	}
	for _, tool := range s.Tools {
		steps = append(steps, x.byTool[tool]...)
	}
	return steps
}

// selector resolves the names in a need or an assertion. They may be tools that the tree does not have, so that
// a rule can be stated before the branch that it guards is learned.
func (b *builder) selector(syntax *grammar.Selector, labelled bool) (s ir.Selector, labels []*grammar.Name) {
	if syntax == nil {
		return s, nil
	}
	s, labels = b.picks(syntax.Picks, labelled)
	if len(syntax.Except) > 0 {
		except, _ := b.picks(syntax.Except, false)
		s.Except = &except
	}
	return s, labels
}

func (b *builder) picks(picks []*grammar.Pick, labelled bool) (s ir.Selector, labels []*grammar.Name) {
	for _, pick := range picks {
		label := pick.Label
		switch {
		case pick.All:
			s.All = true
		case pick.Tag != nil:
			s.Tags = append(s.Tags, pick.Tag.Text)
			known := b.steps.byTag[pick.Tag.Text] != nil || b.moreTags[pick.Tag.Text] || b.scope.Tagged(pick.Tag) != nil
			b.tree.Broken = b.tree.Broken || !known
		case pick.Trait != nil:
			b.tree.Broken = !b.scope.AddTrait(&s, pick.Trait) || b.tree.Broken
		default:
			label = b.pickByName(&s, *pick.Name)
		}
		if label != nil && !labelled {
			b.tree.Broken = true
			b.diags.Errorf(diag.MisplacedItem, label.Span, "a label cannot be named here; only `needs` and a plain `after` take one")
		}
		labels = append(labels, label)
	}
	return s, labels
}

// pickByName reads step, tool or package.tool, each with an optional label, and returns the label.
func (b *builder) pickByName(s *ir.Selector, ref grammar.Ref) (label *grammar.Name) {
	first := ref.Parts[0]
	steps := b.steps.byAlias[first.Text]
	_, imported := b.scope.Import(first.Text)
	length := 1
	if imported && len(ref.Parts) > 1 && steps == nil && b.scope.FindTool(first.Text) == nil {
		length = 2
	}
	if len(ref.Parts) > length {
		label = &ref.Parts[length]
		ref.Parts, ref.Span.End = ref.Parts[:length], ref.Parts[length-1].Span.End
	}
	tool := b.scope.FindTool(first.Text)
	switch {
	case length == 1 && (steps != nil || tool != nil):
		s.Steps = append(s.Steps, steps...)
	case length == 1 && b.lost[first.Text]:
	case length == 1 && b.named[first.Text] != nil && b.named[first.Text][0].kind != table.Step:
		b.diags.Errorf(diag.UnknownStep, ref.Span, "%s is not a step: only a call can be needed or asserted", first.Text)
	case length == 1 && b.named[first.Text] != nil:
		tool = b.named[first.Text][0].nodes[0].Tool // an imported one
	default:
		if near, ok := nearmiss.Nearest(first.Text, maps.Keys(b.steps.byAlias)); ok && length == 1 {
			b.diags.Errorf(diag.UnknownStep, ref.Span, "unknown step or tool %q", first.Text).Replace(first.Text, near)
		} else {
			tool = b.scope.Tool(ref)
		}
	}
	if tool != nil {
		s.Tools = append(s.Tools, tool)
		b.scope.Package.Uses.Add(ref.Parts[length-1].Span, tool.Span, nil)
	} else if steps != nil {
		b.scope.Package.Uses.Add(first.Span, steps[0].Decl, nil)
	}
	b.tree.Broken = b.tree.Broken || tool == nil && steps == nil
	return label
}

func (b *builder) need(of, since *grammar.Selector, span grammar.Span, labelled bool) *ir.Need {
	need := &ir.Need{Source: of.String(), Span: span}
	if since != nil {
		need.Source += " since " + since.String()
	}
	var labels []*grammar.Name
	need.Of, labels = b.selector(of, labelled)
	need.Since, _ = b.selector(since, false)
	for _, label := range labels {
		if (label == nil) != (labels[0] == nil) || label != nil && label.Text != labels[0].Text {
			b.tree.Broken = true
			b.diags.Errorf(diag.UnknownLabel, of.Span, "the alternatives of one need must all have the same label, or none")
			return need
		}
	}
	if label := labels[0]; label != nil && labelled {
		need.Label = label.Text
		b.checkLabel(need, label)
	}
	return need
}

// checkLabel reads this tree's labels from its sites, since its nodes get their branches only later.
func (b *builder) checkLabel(need *ir.Need, label *grammar.Name) {
	known := map[string]grammar.Span{}
	for _, step := range b.steps.match(need.Of) {
		for _, branch := range step.Branches {
			known[branch.Label] = grammar.Span{Source: branch.Span.Source, Start: branch.Span.Start, End: branch.Span.Start + len(branch.Label)}
		}
		if s := b.siteOf[step]; s != nil {
			for _, a := range s.arms {
				if a.syntax.Label != nil && !a.onError() {
					known[a.syntax.Label.Text] = a.syntax.Label.Span
				}
			}
		}
	}
	delete(known, "")
	decl, ok := known[label.Text]
	b.scope.Package.Uses.Add(label.Span, decl, nil)
	if !ok && (!b.tree.Broken || len(known) > 0) {
		b.diags.Errorf(diag.UnknownLabel, label.Span, "no successful call of that step sets the label %q", label.Text).
			Helpf("label one of its branches, as in `%s: when ...`", label.Text).Suggest(label.Text, maps.Keys(known))
	}
	b.badExpr = b.badExpr || !ok
}

func (b *builder) resolveNeeds() {
	for _, s := range b.sites {
		var needs []*ir.Need
		for _, item := range s.guards {
			for _, need := range item.Needs {
				needs = append(needs, b.need(need.Tools, need.Since, need.Span, true))
			}
		}
		for _, node := range s.nodes {
			node.Needs = needs
		}
	}
}

func (b *builder) resolveAssertions() {
	for _, item := range b.asserts {
		syntax := item.Assert
		a := &ir.Assertion{Span: syntax.Span}
		if syntax.BeforeDone {
			a.Kind, a.Need = ir.BeforeDone, b.need(syntax.Tools, nil, syntax.Tools.Span, true)
			a.Source = a.Need.Source + " before done"
		} else {
			a.Subject, _ = b.selector(syntax.Tools, false)
			a.Need = b.need(syntax.After.Tools, syntax.After.Since, syntax.After.Span, !syntax.Never)
			a.Source = syntax.Tools.String() + " after " + a.Need.Source
		}
		if syntax.Never && syntax.BeforeDone {
			b.diags.Errorf(diag.MisplacedItem, syntax.Span, "never goes with after, as in `assert never b after a`")
			continue
		}
		if syntax.Never {
			a.Kind, a.Source = ir.NeverAfter, "never "+a.Source
		}
		if syntax.After != nil && syntax.After.Tried {
			b.diags.Errorf(diag.MisplacedItem, syntax.After.Span, "tried can stand only in a rule's needs")
			continue
		}
		if item.Per != nil && syntax.BeforeDone {
			b.diags.Errorf(diag.MisplacedItem, item.Per.Span, "finishing is about no one thing, so it has no key").Helpf("leave out the per")
			continue
		}
		if item.Per != nil {
			a.Key, a.KeySpan = item.Per.Text, item.Per.Span
			a.Source += " per " + a.Key
		}
		b.tree.Assertions = append(b.tree.Assertions, a)
	}
}
