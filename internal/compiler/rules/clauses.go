package rules

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// body is a rule while its clauses are checked, with what is known at the clause that comes next.
type body struct {
	*checker
	rule *ir.Rule
	step *ir.Node // if the rule holds only that step's keyed guards

	locals  map[string]local
	needed  map[string]bool // the tools and watched steps that are sure to have a result
	assume  []*ir.Expr      // the requires so far
	ensured []*ir.Expr      // the ensures so far, which hold only for later ones
	early   bool            // nothing so far depends on the call's arguments
	args    *ir.Type        // made on first use
}

func (c *checker) newBody(rule *ir.Rule) *body {
	return &body{checker: c, rule: rule, locals: map[string]local{}, needed: map[string]bool{}, early: true}
}

func (b *body) check(items []*grammar.Item) {
	for _, item := range items {
		if item.Rule != nil {
			b.checkInner(item)
			continue
		}
		for _, clause := range b.clauses(item) {
			b.finish(clause, item)
		}
	}
}

func (b *body) checkInner(item *grammar.Item) {
	inner := *b
	inner.rule, inner.args = b.newRule(item, b.rule), nil
	inner.locals, inner.needed = maps.Clone(b.locals), maps.Clone(b.needed)
	inner.assume, inner.ensured = slices.Clip(b.assume), slices.Clip(b.ensured)
	inner.check(item.Rule.Body)
	b.early = inner.early
	b.rule.Clauses = append(b.rule.Clauses, &ir.Clause{Kind: table.ClauseRule, Source: "rule " + inner.rule.Name, Span: inner.rule.Span, Rule: inner.rule})
}

// clauses returns several only for a needs with several items, and for a hide.
func (b *body) clauses(item *grammar.Item) []*ir.Clause {
	var clause *ir.Clause
	switch {
	case item.Needs != nil:
		return lists.Map(item.Needs, b.needs)
	case item.Until != nil:
		clause = b.until(item.Until)
	case item.Limit != nil:
		clause = b.limit(*item.Limit)
	case item.Require != nil:
		clause = &ir.Clause{Kind: table.ClauseRequire, Source: "require " + item.Require.Text, Reason: "it requires " + item.Require.Text}
		clause.Expr = exprs.Condition(*item.Require, b.before(), b.diags)
	case item.Confirm != nil:
		clause = b.confirm(item.Confirm)
	case item.Let != nil:
		clause = b.let(item.Let)
	case item.Fetch != nil:
		clause = b.fetch(item.Fetch)
	case item.Ensure != nil:
		clause = b.ensure(*item.Ensure)
	case item.Hide != nil:
		return b.hide(item)
	default:
		b.diags.Errorf(diag.MisplacedItem, item.Span, "a rule only guards calls, so this cannot stand in one").
			Helpf("move it to a tree; a rule holds needs, until, limit, require, confirm, let, fetch, ensure, hide and other rules")
		return nil
	}
	return []*ir.Clause{clause}
}

func (b *body) needs(syntax *grammar.Need) *ir.Clause {
	need := b.host.Need(syntax)
	clause := &ir.Clause{
		Kind: table.ClauseNeeds, Source: "needs " + need.Source, Reason: "it needs " + need.Source, Label: need.Label,
		Of: b.calls(need.Of, need.Span), Since: b.calls(need.Since, need.Span),
	}
	if need.Label != "" {
		// As in a tree, any attempt of a step's tool withdraws its labels.
		clause.Since.Tools = append(clause.Since.Tools, ir.Calls{Steps: clause.Of.Steps}.AllTools()...)
	}
	if syntax.Tried {
		clause.Kind, clause.Source, clause.Reason = table.ClauseNeedsTried, "needs tried "+need.Source, "it needs an attempt of "+need.Source
	}
	return clause
}

func (b *body) until(until *grammar.Until) *ir.Clause {
	tools := until.Tools.String()
	clause := &ir.Clause{
		Kind: table.ClauseUntil, Source: "until " + tools, Reason: "it is allowed only until " + tools + " has been called",
		Of: b.calls(b.host.Selector(until.Tools), until.Span),
	}
	if until.Succeeded {
		clause.Kind, clause.Serial = table.ClauseUntilSucceeded, true
		clause.Source, clause.Reason = "until succeeded "+tools, "it is allowed only until "+tools+" has succeeded"
	}
	return clause
}

func (b *body) limit(number grammar.Number) *ir.Clause {
	clause := &ir.Clause{Kind: table.ClauseLimit, Limit: b.scope.Limit(number), Of: ir.Calls{Tools: b.rule.Tools}}
	count := strconv.Itoa(clause.Limit)
	clause.Source, clause.Reason = "limit "+count, "its limit of "+count+" is spent"
	if b.step != nil {
		clause.Of = ir.Calls{Steps: []*ir.Node{b.step.Watch()}}
	}
	return clause
}

func (b *body) confirm(confirm *grammar.Confirm) *ir.Clause {
	clause := &ir.Clause{Kind: table.ClauseConfirm, Source: "confirm"}
	switch {
	case confirm.Never:
		b.diags.Errorf(diag.MisplacedItem, confirm.Span, "rules only add guards, so one cannot waive approval").
			Helpf("write confirm never on the step, or in an extend of the tool")
	case confirm.When != nil:
		clause.Source += " when " + confirm.When.Text
		clause.Expr = exprs.Condition(*confirm.When, b.before(), b.diags)
	case confirm.After != nil:
		clause.Source += " after " + confirm.After.String()
		clause.Of = b.calls(b.host.Selector(confirm.After), confirm.After.Span)
		if len(clause.Of.AllTools()) == 0 {
			clause.Expr = exprs.Condition(grammar.Expr{Text: "false"}, nil, b.diags) // with neither, it would always ask
		}
	}
	if confirm.Question != nil {
		clause.Template = exprs.Template(*confirm.Question, assuming(b.before(), clause.Expr), b.diags)
	}
	return clause
}

// finish gives a clause what applies to its whole item, and notes what it tells the clauses after it.
func (b *body) finish(clause *ir.Clause, item *grammar.Item) {
	clause.Span = item.Span
	switch {
	case item.Per == nil:
	case clause.Kind.Counts():
		b.addKey(clause, *item.Per)
	default:
		b.diags.Errorf(diag.MisplacedItem, item.Per.Span, "per goes only with needs, until, limit and assert")
	}
	b.addReason(clause, item)
	for _, e := range []*ir.Expr{clause.Expr, clause.Template} {
		clause.Serial = b.noteReads(e) || clause.Serial
	}

	hides := clause.Kind.Counts() && clause.Key == ""
	clause.Early = b.early && hides && !b.readsCall(clause.Template)
	switch clause.Kind {
	case table.ClauseRequire:
		b.assume = append(b.assume, clause.Expr)
	case table.ClauseEnsure:
		b.ensured = append(b.ensured, clause.Expr)
	case table.ClauseNeeds:
		if names := clause.Of.Names(); len(names) == 1 {
			b.needed[names[0]] = true
		}
	}
	mayRefuse := clause.Kind.Counts() || clause.Kind == table.ClauseRequire || clause.Kind == table.ClauseFetch
	b.early = b.early && (clause.Early || !mayRefuse)
	b.rule.Clauses = append(b.rule.Clauses, clause)
}

func (b *body) addReason(clause *ir.Clause, item *grammar.Item) {
	refuses := clause.Kind.Counts() || clause.Kind == table.ClauseRequire || clause.Kind == table.ClauseEnsure
	switch {
	case !refuses && item.Reason != nil && clause.Kind == table.ClauseConfirm:
		b.diags.Errorf(diag.MisplacedItem, item.Reason.Span, "confirm asks a question, and gives no reason").Helpf(`write it as: confirm "question" when CONDITION`)
	case !refuses && item.Reason != nil:
		b.diags.Errorf(diag.MisplacedItem, item.Reason.Span, "else goes only with needs, until, limit, require and ensure").
			Helpf(`to give a reason when a fetch fails, write "on error -> nil" after it, and then require a value`)
	case !refuses:
	case item.Reason != nil:
		env := b.before()
		if clause.Kind == table.ClauseEnsure {
			env = b.after()
		}
		if clause.Expr != nil {
			env = assuming(env, exprs.Not(clause.Expr))
		}
		clause.Template = exprs.Template(*item.Reason, env, b.diags)
		clause.Reveals = b.fetchedFor(clause.Template)
		if text := clause.Template.Tree; text != nil && text.Op == ir.OpConst {
			clause.Reason, clause.Template = cmp.Or(text.JSON().Text(), clause.Reason), nil
			clause.OwnReason = true
		}
	case strings.Contains(item.Doc, "{{") && b.step == nil:
		b.diags.Errorf(diag.PlainReason, item.Span, "a /// reason is plain text, so the model would see its {{ }} as they are").
			Helpf("write it after the clause: else %q", item.Doc)
	case item.Doc != "":
		clause.Reason, clause.OwnReason = item.Doc, true
	}
}

func assuming(env *exprs.Env, condition *ir.Expr) *exprs.Env {
	env.Assume = append(slices.Clip(env.Assume), condition)
	return env
}
