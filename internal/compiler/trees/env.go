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
	env := p.scope.Env()
	env.Lookup, env.Calls, env.Names, env.Assume = p.lookup, p.calls, p.names, p.assumptions(p.site)
	return env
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
		return exprs.Name{Type: ir.ParamsOf(toolsOf(step)...), Place: ir.Place{Kind: ir.InArgs}}, name == "args"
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
			return exprs.Name{Type: ir.ResultOf(toolsOf(step)...), Place: ir.Place{Kind: ir.InOut}}, true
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
		found.Type = ir.ResultOf(toolsOf(step.nodes...)...)
	case name == "args" && child.afterError:
		found.Type, part = ir.ParamsOf(toolsOf(step.nodes...)...), table.KeepFailedArgs
	case name == "args":
		found.Type, part = ir.ParamsOf(toolsOf(step.nodes...)...), table.KeepArgs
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
	found := exprs.Name{Type: ir.ResultOf(toolsOf(steps...)...), Place: ir.Place{Var: name}, Span: steps[0].Span, Decl: steps[0].Decl}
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
	return exprs.Name{Type: ir.CallsOf(toolsOf(steps...)...), Place: ir.Place{Var: table.KeepCalls.Var(name)}, Span: steps[0].Span, Decl: steps[0].Decl}, true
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

// toolsOf passes over nil, which stands for a step whose tool is unknown.
func toolsOf(steps ...*ir.Node) (tools []*ir.Tool) {
	for _, step := range steps {
		if step != nil {
			tools = append(tools, step.Tool)
		}
	}
	return tools
}
