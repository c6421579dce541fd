package trees

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// fill checks a site's expressions for each of its tools, and completes its nodes.
func (b *builder) fill(s *site) {
	if len(s.nodes) == 0 {
		// Its tool is unknown, but what it holds can have mistakes of its own.
		b.fillNode(s, &ir.Node{}, nil)
		return
	}
	before := len(*b.diags)
	for _, node := range s.nodes {
		// A mistake in what several tools share is reported for the first only.
		node.Broken = len(*b.diags) > before
		if !node.Broken {
			b.fillNode(s, node, node)
		}
		node.Broken = node.Broken || b.gaps
	}
	b.checkPinsApply(s)
}

// fillNode takes its types from typed, which is nil if they are unknown.
func (b *builder) fillNode(s *site, node, typed *ir.Node) {
	switch {
	case typed == nil:
		b.arguments(s.args, nil, "", b.before(s), false)
	case node.Callee != nil:
		node.Pins = b.allArguments(s.args, node.Callee.Params, "tree "+node.Callee.Name, s.span, b.before(s))
		node.Then = s.then.nodes[0]
	case node.Tool != nil && len(s.args) > 0:
		node.Pins = b.arguments(s.args, node.Tool.Params, node.Tool.Name, b.before(s), !s.names(node.Tool))
	}
	for _, item := range s.guards {
		b.fillGuard(s, node, typed, item)
	}
	for _, standing := range s.always {
		node.Always = append(node.Always, standing.nodes...)
	}
	for _, a := range s.allArms() {
		b.fillBranch(s, node, typed, a)
	}
}

func (b *builder) fillBranch(s *site, node, typed *ir.Node, a *arm) {
	branch := &ir.Branch{}
	if a.target != nil {
		branch.Targets = a.target.nodes
	}
	if syntax := a.syntax; syntax != nil {
		branch.Span, branch.Else = syntax.Span, syntax.Else
		node.Broken = node.Broken || syntax.Target != nil && len(branch.Targets) == 0
		if syntax.Label != nil {
			branch.Label = syntax.Label.Text
		}
		if syntax.When != nil {
			at := b.before(s)
			if s.kind == table.Step {
				at = b.after(s, typed, syntax.OnError)
			}
			branch.When = at.use(exprs.Condition(*syntax.When, at.env(), b.diags))
		}
	}
	if !a.onError() {
		node.Branches = append(node.Branches, branch)
	} else if s.kind == table.Step {
		node.OnError = append(node.OnError, branch)
	}
}

func (b *builder) fillGuard(s *site, node, typed *ir.Node, item *grammar.Item) {
	condition := func(e *grammar.Expr) *ir.Expr {
		if e == nil {
			return nil
		}
		at := b.guarding(s, typed)
		return at.use(exprs.Condition(*e, at.env(), b.diags))
	}
	switch {
	case item.Require != nil:
		if strings.Contains(item.Doc, "{{") {
			b.diags.Warnf(diag.PlainReason, item.Span, "a /// reason is plain text, so the model would see its {{ }} as they are").
				Helpf("move the line into a rule, and write the reason after it: else \"...\"")
		}
		node.Requires = append(node.Requires, ir.Require{When: condition(item.Require), Reason: item.Doc})
	case item.Confirm != nil && node.Confirm != nil, item.Limit != nil && node.Limit != 0:
		b.diags.Errorf(diag.RepeatedItem, item.Span, "this step already has such a line")
	case item.Confirm != nil:
		node.Confirm = &ir.Confirm{Needed: !item.Confirm.Never, When: condition(item.Confirm.When)}
	case item.Limit != nil:
		node.Limit = b.scope.Limit(*item.Limit)
	case item.System != nil || item.User != nil:
		b.fillPrompt(s, node, cmp.Or(item.System, item.User), item.User != nil)
	}
}

func (b *builder) fillPrompt(s *site, node *ir.Node, use *grammar.PromptUse, user bool) {
	at := b.before(s)
	if s.kind != table.Step {
		at.sure = s.certain.inside
	}
	if use.Text != nil {
		node.Prompts = append(node.Prompts, ir.PromptUse{User: user, Text: at.use(exprs.Template(*use.Text, at.env(), b.diags))})
		return
	}
	prompt := b.scope.Prompt(use.Call.Name)
	if prompt == nil {
		b.arguments(use.Call.Args, nil, "", at, false)
		return
	}
	args := b.allArguments(use.Call.Args, prompt.Params, "prompt "+prompt.Name, use.Call.Name.Span, at)
	node.Prompts = append(node.Prompts, ir.PromptUse{User: user, Prompt: prompt, Args: args})
}

// arguments checks values against parameters. With nil for those, it checks only the values.
func (b *builder) arguments(args []*grammar.Arg, params *ir.Type, owner string, at *spot, mayLack bool) []ir.Pin {
	if mayLack {
		args = slices.DeleteFunc(slices.Clone(args), func(arg *grammar.Arg) bool { return params.FieldNamed(arg.Name.Text) == nil })
	}
	return b.scope.Arguments(args, params, owner, func(value grammar.Expr, want *ir.Type) *ir.Expr {
		return at.use(exprs.Value(value, want, at.env(), b.diags))
	})
}

// allArguments is for a prompt or a tree, where no model fills in the rest.
func (b *builder) allArguments(args []*grammar.Arg, params *ir.Type, owner string, span grammar.Span, at *spot) []ir.Pin {
	pins := b.arguments(args, params, owner, at, false)
	b.scope.RequireArguments(args, params, owner, span)
	return pins
}

// checkPinsApply refuses a pin on #tag or * that none of the tools has a parameter for.
func (b *builder) checkPinsApply(s *site) {
	if s.kind != table.Step || slices.ContainsFunc(s.nodes, func(n *ir.Node) bool { return s.names(n.Tool) }) {
		return
	}
	for _, arg := range s.args {
		if !slices.ContainsFunc(s.nodes, func(n *ir.Node) bool { return n.Tool.Params.FieldNamed(arg.Name.Text) != nil }) {
			var names []string
			for _, n := range s.nodes {
				names = append(names, n.Tool.Params.FieldNames()...)
			}
			b.diags.Errorf(diag.UnknownArgument, arg.Name.Span, "none of these tools has a parameter %s", arg.Name.Text).
				Suggest(arg.Name.Text, slices.Values(names))
		}
	}
}

// names reports whether the site picks a tool by its name, and not only by a tag or *.
func (s *site) names(tool *ir.Tool) bool {
	return slices.ContainsFunc(s.syntax.Tools.Picks, func(pick *grammar.Pick) bool {
		return pick.Name != nil && pick.Name.Parts[len(pick.Name.Parts)-1].Text == tool.Name
	})
}
