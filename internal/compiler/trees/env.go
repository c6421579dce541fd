package trees

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// spot is where in a tree an expression stands.
type spot struct {
	*builder
	site *site
	sure sureSet
	more []gate.Bits
	// call resolves out, text, args and err.
	call func(name string) (exprs.Name, bool)
}

// maxAssumed bounds the conditions on the way to a step that narrow its types.
const maxAssumed = 8

var callNames = [...]string{"out", "text", "args", "err"}

func (p *spot) env() *exprs.Env {
	return &exprs.Env{Lookup: p.lookup, Calls: p.calls, Names: p.names, Assume: p.assumptions(p.site), Uses: p.scope.Package.Uses}
}

// before is the spot of a site's pins and prompts, and of a block's branches: out is the enclosing step's result.
func (b *builder) before(s *site) *spot {
	p := &spot{builder: b, site: s, sure: s.certain.open, more: []gate.Bits{s.certain.needed}}
	p.call = p.enclosingCall
	return p
}

// guarding is the spot of require and confirm, which see the call's own arguments.
func (b *builder) guarding(s *site, step *ir.Node) *spot {
	p := b.before(s)
	p.call = func(name string) (exprs.Name, bool) {
		return exprs.Name{Type: paramsOf(step), Place: ir.Place{Kind: ir.InArgs}}, name == "args"
	}
	return p
}

// after is the spot of a step's own branches.
func (b *builder) after(s *site, step *ir.Node, onError bool) *spot {
	p := b.guarding(s, step)
	args := p.call
	if !onError {
		p.more = append(p.more, s.certain.success)
	}
	p.call = func(name string) (exprs.Name, bool) {
		switch {
		case name == "err" && onError:
			return exprs.Name{Type: stringType(), Place: ir.Place{Kind: ir.InErr}}, true
		case name == "out" && !onError:
			return exprs.Name{Type: resultOf(step), Place: ir.Place{Kind: ir.InOut}}, true
		case name == "text" && !onError:
			return exprs.Name{Type: stringType(), Place: ir.Place{Kind: ir.InOut}, AsText: true}, true
		}
		return args(name)
	}
	return p
}

func (p *spot) enclosingCall(name string) (exprs.Name, bool) {
	child := p.site
	for child.parent != nil && child.parent.kind != table.Step {
		child = child.parent
	}
	step := child.parent
	if step == nil || name == "err" && !child.afterError || (name == "out" || name == "text") && child.afterError {
		return exprs.Name{}, false
	}
	found, proof := exprs.Name{Type: stringType(), AsText: name == "text"}, step.outVar
	part := table.KeepOut
	switch {
	case name == "out":
		found.Type = oneOf(step.nodes, resultOf)
	case name == "args" && child.afterError:
		found.Type, part = oneOf(step.nodes, paramsOf), table.KeepFailedArgs
	case name == "args":
		found.Type, part = oneOf(step.nodes, paramsOf), table.KeepArgs
	case name == "err":
		part = table.KeepErr
	}
	if child.afterError {
		proof = table.KeepErr.Var(step.outVar)
	}
	found.Place = ir.Place{Var: part.Var(step.outVar)}
	if len(step.nodes) > 0 && !p.isSure(proof) {
		found.Maybe = "a goto leads here without the call of " + step.nodes[0].Name
	}
	return found, true
}

func (p *spot) isSure(name string) bool {
	id, ok := p.vars[name]
	if !p.sure.reached || p.tree.Broken {
		return true // the mistake that cut it off is already reported
	}
	return ok && (p.sure.vars.Has(id) || slices.ContainsFunc(p.more, func(bits gate.Bits) bool { return bits.Has(id) }))
}

func (p *spot) lookup(name string) (exprs.Name, bool) {
	param, isParam := p.params[name]
	if slices.Contains(callNames[:], name) {
		// An agent's parameter may have such a name, and has it wherever no call does.
		if found, ok := p.call(name); ok || !isParam {
			return found, ok
		}
	}
	if isParam {
		return param, true
	}
	steps := p.stepsNamed(name)
	if len(steps) == 0 {
		return exprs.Name{Type: &ir.Type{Kind: ir.Invalid}}, p.lost[name] || p.gaps
	}
	found := exprs.Name{Type: oneOf(steps, resultOf), Place: ir.Place{Var: name}, Span: steps[0].Span, Decl: steps[0].Decl}
	if !p.isSure(name) {
		found.Maybe = "some path leads here without a successful call of " + name
	}
	return found, true
}

func (p *spot) calls(name string) (exprs.Name, bool) {
	steps := p.stepsNamed(name)
	if len(steps) == 0 {
		return exprs.Name{Type: &ir.Type{Kind: ir.Invalid}}, p.lost[name] || p.gaps
	}
	call := &ir.Type{Kind: ir.Record, Fields: []*ir.Field{
		{Name: "args", Outside: "args", Type: oneOf(steps, paramsOf)},
		{Name: "out", Outside: "out", Type: oneOf(steps, resultOf)},
	}}
	return exprs.Name{Type: &ir.Type{Kind: ir.List, Elem: call}, Place: ir.Place{Var: table.KeepCalls.Var(name)}, Span: steps[0].Span, Decl: steps[0].Decl}, true
}

func (p *spot) names(yield func(string) bool) {
	var names []string
	for _, name := range callNames {
		if _, ok := p.call(name); ok {
			names = append(names, name)
		}
	}
	names = slices.AppendSeq(names, maps.Keys(p.params))
	for _, name := range slices.AppendSeq(names, maps.Keys(p.named)) {
		if _, ok := p.lookup(name); ok && !yield(name) {
			return
		}
	}
}

func (b *builder) stepsNamed(name string) (steps []*ir.Node) {
	for _, s := range b.named[name] {
		for _, node := range s.nodes {
			if node.Kind == table.Step && node.Name == name {
				steps = append(steps, node)
			}
		}
	}
	return steps
}

// assumptions returns conditions that held on the way to a site, so that `when out.eta != nil` lets a pin read it.
// Each is checked again as the site would read it, which is from the variable and not from the call just made.
func (b *builder) assumptions(s *site) []*ir.Expr {
	if s.assuming || s.jumpedTo || s.parent == nil {
		return s.assumed
	}
	s.assuming = true
	s.assumed = b.assumptions(s.parent)
	env := b.before(s).env()
	conds, held := s.conditions()
	for _, cond := range conds {
		var discard diag.List
		if e := exprs.Condition(cond, env, &discard); e.Type.Kind != ir.Invalid {
			if !held {
				e = exprs.Not(e)
			}
			s.assumed = append(slices.Clip(s.assumed[max(0, len(s.assumed)-maxAssumed):]), e)
		}
	}
	return s.assumed
}

// conditions returns what must have held, or for an else what must not have, for a site to be opened.
func (s *site) conditions() (conds []grammar.Expr, held bool) {
	if s.opener == nil || s.opener.syntax == nil {
		return nil, false
	}
	if when := s.opener.syntax.When; when != nil {
		return []grammar.Expr{*when}, true
	}
	for _, a := range s.parent.arms {
		if when := a.syntax.When; s.opener.syntax.Else && when != nil && !a.onError() && len(conds) < maxAssumed {
			conds = append(conds, *when)
		}
	}
	return conds, false
}

func stringType() *ir.Type { return &ir.Type{Kind: ir.String} }

func paramsOf(step *ir.Node) *ir.Type {
	if step == nil {
		return &ir.Type{Kind: ir.Invalid}
	}
	return step.Tool.Params
}

func resultOf(step *ir.Node) *ir.Type {
	switch {
	case step == nil:
		return &ir.Type{Kind: ir.Invalid}
	case step.Tool.Result == nil:
		return stringType()
	}
	return step.Tool.Result
}

// oneOf returns the type of a value that any of several steps may have given.
func oneOf(steps []*ir.Node, typeOf func(*ir.Node) *ir.Type) *ir.Type {
	if len(steps) == 0 {
		return typeOf(nil)
	}
	if !slices.ContainsFunc(steps, func(step *ir.Node) bool { return step.Tool != steps[0].Tool }) {
		return typeOf(steps[0])
	}
	var variants []*ir.Type
	seen := map[string]bool{}
	for _, step := range steps {
		parts := []*ir.Type{typeOf(step)}
		if parts[0].Kind == ir.Union {
			parts = parts[0].Variants
		}
		for _, t := range parts {
			if text := t.String(); !seen[text] {
				seen[text] = true
				variants = append(variants, t)
			}
		}
	}
	if len(variants) == 1 {
		return variants[0]
	}
	return &ir.Type{Kind: ir.Union, Variants: variants}
}
