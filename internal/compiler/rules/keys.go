package rules

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// keyUse is one per, with the tools on its sides. A call that lacks the key counts for every value of it.
// So each tool is in one of two lists, by whether that would let more calls through or fewer.
type keyUse struct {
	name     grammar.Name
	mustHave []*ir.Tool
	mayLack  []*ir.Tool
}

func (b *body) addKey(clause *ir.Clause, name grammar.Name) {
	clause.Key = name.Text
	clause.Source += " per " + name.Text
	clause.Reason += " for the same " + name.Text
	use := keyUse{name: name, mayLack: slices.Concat(b.rule.Tools, clause.Of.AllTools())}
	if clause.Kind == table.ClauseNeeds || clause.Kind == table.ClauseNeedsTried {
		use.mustHave, use.mayLack = use.mayLack, clause.Since.AllTools()
	}
	b.checkKey(use)
}

func (c *checker) checkAssertionKey(a *ir.Assertion) {
	inTree := func(selector ir.Selector) []*ir.Tool {
		return lists.Filter(c.calls(selector, a.Span).AllTools(), func(tool *ir.Tool) bool { return c.reached[tool] })
	}
	use := keyUse{
		name:     grammar.Name{Text: a.Key, Span: a.KeySpan},
		mustHave: slices.Concat(inTree(a.Subject), inTree(a.Need.Of)),
		mayLack:  inTree(a.Need.Since),
	}
	if a.Kind == ir.NeverAfter {
		use.mustHave, use.mayLack = use.mayLack, use.mustHave
	}
	c.checkKey(use)
	// Pins can hand a key on through steps that the assertion does not name.
	for _, step := range c.host.Steps() {
		if step.Keep&table.KeepArgs != 0 {
			c.scope.Key(step.Tool, a.Key)
		}
	}
}

func (c *checker) checkKey(use keyUse) {
	name := use.name
	var first *ir.Tool
	tools := distinct.Values(slices.Concat(use.mustHave, use.mayLack))
	mustHave := isAmong(use.mustHave)
	for _, tool := range tools {
		key := c.scope.Key(tool, name.Text)
		switch {
		case tool.Params.Kind == ir.Invalid || key != nil && key.Value.Tree == nil:
			return
		case key == nil && mustHave(tool):
			c.reportNoKey(use, tool, tool.Name+" has no key "+name.Text+", so its calls cannot be matched with others")
			return
		case key == nil:
		case first == nil:
			first = tool
		case !exprs.CanEqual(first.KeyNamed(name.Text).Value.Type, key.Value.Type):
			c.diags.Errorf(diag.BadKey, name.Span, "the key %s is %s in %s and %s in %s, so the two are never equal",
				name.Text, first.KeyNamed(name.Text).Value.Type, first.Name, key.Value.Type, tool.Name).
				Notef(key.Span, "it is declared here").Helpf("make them one type, as in: key %[1]s = string(args.%[1]s)", name.Text)
			return
		}
		if key != nil {
			c.scope.Package.Uses.Add(name.Span, key.Span, key.Value.Type)
		}
	}
	if first == nil && len(tools) > 0 {
		c.reportNoKey(use, tools[0], "none of these tools has a key "+name.Text)
	}
}

func (c *checker) reportNoKey(use keyUse, tool *ir.Tool, message string) {
	name := use.name
	d := c.diags.Errorf(diag.BadKey, name.Span, "%s", message).
		Notef(tool.Span, "a key is a required parameter, or is declared with key").
		Helpf("say which thing a call is about: extend %s { key %s = args.NAME }", tool.Name, name.Text)
	if tool.Params.FieldNamed(name.Text) == nil {
		names := tool.Params.FieldNames()
		for _, key := range tool.Keys {
			names = append(names, key.Name)
		}
		d.Suggest(name.Text, slices.Values(slices.DeleteFunc(names, func(key string) bool {
			return slices.ContainsFunc(use.mustHave, func(t *ir.Tool) bool { return t.KeyNamed(key) == nil && t.Params.FieldNamed(key) == nil })
		})))
	}
}
