package decls

import (
	"maps"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

type prompt struct {
	ir.Prompt
	syntax *grammar.Decl
}

func (s *Scope) checkPromptParams(p *prompt) {
	p.Params = invalid
	if !p.syntax.Broken {
		p.Params = s.record(p.syntax.Prompt.Params, "parameter", nil)
	}
}

func (s *Scope) checkPromptText(p *prompt) {
	if p.syntax.Broken {
		p.Text = &ir.Expr{Type: invalid, Span: p.Span}
		return
	}
	names := Variables(p.Params)
	env := s.Env()
	env.Names = maps.Keys(names)
	env.Lookup = func(name string) (exprs.Name, bool) {
		found, ok := names[name]
		return found, ok
	}
	p.Text = exprs.Template(p.syntax.Prompt.Text, env, s.diags)
}

// Variables returns a record of parameters as an expression sees them, by their names in source.
func Variables(params *ir.Type) map[string]exprs.Name {
	names := make(map[string]exprs.Name, len(params.Fields))
	for _, field := range params.Fields {
		name := exprs.Name{Type: field.Type, Place: ir.Place{Kind: ir.InVar, Var: field.Outside}, Span: field.Span}
		if field.Optional && field.Default == "" && field.Type.Kind != ir.Invalid {
			name.Maybe = "it is an optional parameter"
		}
		names[field.Name] = name
	}
	return names
}
