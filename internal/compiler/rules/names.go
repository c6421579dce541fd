package rules

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// This file holds what a rule's expressions can read.

// local is a name from let or fetch.
type local struct {
	exprs.Name
	fetched []*ir.Tool // whose results go into its value
}

// before returns the scope of what is judged before the call.
func (b *body) before() *exprs.Env {
	env := b.scope.Env()
	env.Lookup, env.Calls, env.Names, env.Assume = b.lookup, b.lookupCalls, b.names, b.assume
	return env
}

// after returns the scope of an ensure, which also has the result.
func (b *body) after() *exprs.Env {
	env := b.before()
	env.Assume = slices.Concat(b.assume, b.ensured)
	env.Lookup = func(name string) (exprs.Name, bool) {
		switch name {
		case "out":
			return exprs.Name{Type: ir.ResultOf(b.rule.Tools...), Place: ir.Place{Kind: ir.InOut}}, true
		case "text":
			return exprs.Name{Place: ir.Place{Kind: ir.InOut}, AsText: true}, true
		}
		return b.lookup(name)
	}
	return env
}

func (b *body) lookup(name string) (exprs.Name, bool) {
	if name == "args" {
		if b.args == nil {
			b.args = ir.ParamsOf(b.rule.Tools...)
		}
		return exprs.Name{Type: b.args, Place: ir.Place{Kind: ir.InArgs}}, true
	}
	if found, ok := b.locals[name]; ok {
		return found.Name, true
	}
	if param, ok := b.host.Params()[name]; ok {
		return param, true
	}
	steps := b.host.StepsNamed(name)
	if len(steps) == 0 {
		return exprs.Name{Type: &ir.Type{Kind: ir.Invalid}}, b.host.HasGaps()
	}
	calls, _ := b.callsNamed(name)
	recorded := calls.Names()[0]
	found := exprs.Name{Type: ir.ResultOf(calls.AllTools()...), Place: ir.Place{Var: table.LatestVar(recorded)}, Span: steps[0].Span, Decl: steps[0].Decl}
	if !b.needed[recorded] {
		found.Maybe = "the rule can be met before a successful call of " + name + "; a line `needs " + name + "` above would see to that"
	}
	return found, true
}

func (b *body) lookupCalls(name string) (exprs.Name, bool) {
	calls, decl := b.callsNamed(name)
	if len(calls.AllTools()) == 0 {
		return exprs.Name{Type: &ir.Type{Kind: ir.Invalid}}, b.host.HasGaps()
	}
	return exprs.Name{Type: ir.CallsOf(calls.AllTools()...), Place: ir.Place{Var: table.CallsVar(calls.Names()[0])}, Span: decl}, true
}

// callsNamed resolves a name to the steps that have it from "as", or else to a tool. All are recorded under one name.
func (b *body) callsNamed(name string) (calls ir.Calls, decl grammar.Span) {
	for _, step := range b.host.StepsNamed(name) {
		if step.Name == step.Tool.Name {
			return ir.Calls{Tools: []*ir.Tool{step.Tool}}, step.Decl
		}
		calls.Steps, decl = append(calls.Steps, step.Watch()), step.Decl
	}
	// The package's own tools come first, so they win over an imported one of the same name.
	if i := slices.IndexFunc(b.all, func(tool *ir.Tool) bool { return tool.Name == name }); i >= 0 && calls.Steps == nil {
		return ir.Calls{Tools: b.all[i : i+1]}, b.all[i].Span
	}
	return calls, decl
}

func (b *body) names(yield func(string) bool) {
	names := slices.AppendSeq([]string{"args"}, maps.Keys(b.values()))
	for _, step := range b.host.Steps() {
		if step.Tree == b.host.Tree {
			names = append(names, step.Name)
		}
	}
	slices.Values(names)(yield)
}

// values returns the names that a new one may not hide.
func (b *body) values() map[string]exprs.Name {
	values := maps.Clone(b.host.Params())
	for name, found := range b.locals {
		values[name] = found.Name
	}
	return values
}

func (b *body) let(let *grammar.Let) *ir.Clause {
	value := exprs.Value(let.Value, nil, b.before(), b.diags)
	b.declare(let.Name, value.Type, b.fetchedFor(value))
	return &ir.Clause{Kind: table.ClauseLet, Source: "let " + let.Name.Text + " = " + let.Value.Text, Var: let.Name.Text, Expr: value}
}

func (b *body) declare(name grammar.Name, t *ir.Type, fetched []*ir.Tool) {
	if other, taken := b.values()[name.Text]; taken {
		b.diags.Errorf(diag.RuleNameTaken, name.Span, "the name %s is already taken", name.Text).
			Notef(other.Span, "it is given here").Helpf("a name is set once; choose another")
		return
	}
	if slices.Contains([]string{"args", "out", "text", "err", "true", "false", "nil", "null"}, name.Text) {
		b.diags.Errorf(diag.RuleNameTaken, name.Span, "%s already has a meaning in expressions", name.Text).Helpf("choose another name")
		return
	}
	b.locals[name.Text] = local{exprs.Name{Type: t, Place: ir.Place{Var: name.Text}, Span: name.Span}, fetched}
}

// fetchedFor returns the tools whose fetched results go into an expression.
func (b *body) fetchedFor(e *ir.Expr) []*ir.Tool {
	return distinct.Values(lists.FlatMap(e.Reads, func(place ir.Place) []*ir.Tool { return b.locals[place.Var].fetched }))
}

// readsCall reports whether an expression, which may be nil, depends on the call that is being judged.
func (b *body) readsCall(e *ir.Expr) bool {
	return e != nil && slices.ContainsFunc(e.Reads, func(place ir.Place) bool {
		_, isLocal := b.locals[place.Var]
		return isLocal || place.Kind != ir.InVar
	})
}

// noteReads has the history keep what an expression, which may be nil, reads of it. It reports whether there is any.
func (b *body) noteReads(e *ir.Expr) (readsHistory bool) {
	if e == nil {
		return false
	}
	for _, place := range e.Reads {
		name, part := table.SplitHistoryVar(place.Var)
		if part == 0 {
			continue
		}
		readsHistory = true
		for _, tool := range b.all {
			if tool.Outside == name {
				tool.Keep |= part
			}
		}
		for _, step := range b.host.Steps() {
			if step.Watched == name {
				step.Tool.Keep |= part
			}
		}
	}
	return readsHistory
}
