package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// This file holds the clauses that look at a call's result.

func (b *body) ensure(condition grammar.Expr) *ir.Clause {
	if i := slices.IndexFunc(b.rule.Tools, func(tool *ir.Tool) bool { return !tool.ReadOnly }); i >= 0 {
		b.diags.Errorf(diag.BadScreen, condition.Span, "ensure comes after the call, too late to stop %s, which is not readonly", b.rule.Tools[i].Name).
			Helpf("fetch the record, and check it with require")
	}
	return &ir.Clause{
		Kind: table.ClauseEnsure, Source: "ensure " + condition.Text, Reason: "its result is withheld: it requires " + condition.Text,
		Expr: exprs.Condition(condition, b.after(), b.diags),
	}
}

// hide returns one clause if the fields lie in the same places in the results of all the rule's tools. Otherwise the
// tools that agree get an inner rule, since a way to a field in one result can lead to something else in another.
func (b *body) hide(item *grammar.Item) (clauses []*ir.Clause) {
	var sources []string
	pathsOf := map[*ir.Tool][][]string{}
	for _, field := range item.Hide {
		sources = append(sources, field.String())
		if field.Parts[0].Text != "out" || len(field.Parts) == 1 {
			b.diags.Errorf(diag.BadScreen, field.Span, "hide takes fields of the result").Helpf("write it as: hide out.NAME")
			continue
		}
		for _, tool := range b.rule.Tools {
			paths := b.pathsIn(ir.ResultOf(tool), field.Parts[1:], map[*ir.Type]bool{})
			if len(paths) == 0 {
				b.reportNoField(tool, field)
				break
			}
			pathsOf[tool] = append(pathsOf[tool], paths...)
		}
	}
	alike := map[string]*ir.Rule{}
	for _, tool := range b.rule.Tools {
		paths := slices.CompactFunc(slices.SortedFunc(slices.Values(pathsOf[tool]), slices.Compare), slices.Equal)
		key := fmt.Sprintf("%q", paths)
		if alike[key] == nil {
			hide := &ir.Clause{Kind: table.ClauseHide, Source: "hide " + strings.Join(sources, ", "), Span: item.Span, Paths: paths}
			alike[key] = &ir.Rule{Name: b.rule.Name, Span: b.rule.Span, Clauses: []*ir.Clause{hide}}
			clauses = append(clauses, &ir.Clause{Kind: table.ClauseRule, Source: "rule " + b.rule.Name, Rule: alike[key]})
		}
		alike[key].Tools = append(alike[key].Tools, tool)
	}
	if len(clauses) == 1 {
		return clauses[0].Rule.Clauses
	}
	return clauses
}

// pathsIn returns each way to the named field in a value of type t, by outside names. It goes through lists and the
// variants of unions. Entered holds the types that it has gone through since the last name, as a type may hold itself.
func (b *body) pathsIn(t *ir.Type, names []grammar.Name, entered map[*ir.Type]bool) (paths [][]string) {
	t = t.Underlying()
	if len(names) == 0 || t.Kind == ir.Invalid {
		return [][]string{nil}
	}
	if entered[t] {
		return nil
	}
	entered[t] = true
	defer delete(entered, t)
	within := func(key string, rest [][]string) {
		for _, path := range rest {
			paths = append(paths, append([]string{key}, path...))
		}
	}
	name := names[0]
	switch field := t.FieldNamed(name.Text); {
	case field != nil:
		b.scope.Package.Uses.Add(name.Span, field.Span, field.Type)
		within(field.Outside, b.pathsIn(field.Type, names[1:], map[*ir.Type]bool{}))
	case t.Kind == ir.JSON:
		within(name.Text, b.pathsIn(t, names[1:], map[*ir.Type]bool{}))
	case t.Kind == ir.List:
		return b.pathsIn(t.Elem, names, entered)
	case t.Kind == ir.Map:
		// The name may be a field of each value, or one of the map's own keys.
		within("", b.pathsIn(t.Elem, names, entered))
		if len(paths) == 0 || t.Elem.Underlying().Kind == ir.JSON {
			within(name.Text, b.pathsIn(t.Elem, names[1:], map[*ir.Type]bool{}))
		}
	}
	for _, variant := range t.Variants {
		paths = append(paths, b.pathsIn(variant, names, entered)...)
	}
	return paths
}

func (b *body) reportNoField(tool *ir.Tool, field *grammar.Ref) {
	if tool.Result == nil {
		b.diags.Errorf(diag.BadScreen, field.Span, "%s returns text, which has no fields to hide", tool.Name).
			Helpf("give it a result type: extend %s -> { ... }", tool.Name)
		return
	}
	// The first name that leads nowhere is the slip, and the fields of what stands before it are the choices.
	t, name := tool.Result, field.Parts[1]
	for _, name = range field.Parts[1:] {
		if elem := t.Underlying().Elem; elem != nil {
			t = elem
		}
		next := t.FieldNamed(name.Text)
		if next == nil {
			break
		}
		t = next.Type
	}
	d := b.diags.Errorf(diag.BadScreen, name.Span, "the result of %s has no field %s", tool.Name, grammar.Ref{Parts: field.Parts[1:]})
	if names := t.FieldNames(); len(names) > 0 {
		d.Helpf("the fields there are %s", strings.Join(names, ", ")).Suggest(name.Text, slices.Values(names))
	}
}
