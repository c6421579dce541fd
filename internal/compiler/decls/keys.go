package decls

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

func (s *Scope) checkKeys(t *tool) {
	for _, syntax := range t.keys {
		name := syntax.Name
		if first := t.KeyNamed(name.Text); first != nil {
			s.conflict(t, "the key "+name.Text, name.Span, first.Span)
			continue
		}
		key := &ir.Key{Name: name.Text, Span: name.Span, Declared: true}
		param := t.Params.FieldNamed(name.Text)
		switch {
		case syntax.Value != nil:
			key.Value = exprs.Value(*syntax.Value, nil, s.argsEnv(&t.Tool), s.diags)
		case t.Params.Kind == ir.Invalid:
			continue
		case param == nil:
			s.diags.Errorf(diag.BadKey, name.Span, "%s has no parameter %s", t.Name, name.Text).
				Helpf("say what the key is, as in: key %s = args.id", name.Text).Suggest(name.Text, slices.Values(t.Params.FieldNames()))
			continue
		case !alwaysHasValue(param):
			s.diags.Errorf(diag.BadKey, name.Span, "%s may be left out, so it cannot be a key by itself", name.Text).
				Helpf(`say what stands in for it, as in: key %[1]s = args.%[1]s ?? ""`, name.Text)
			continue
		default:
			s.Package.Uses.Add(name.Span, param.Span, param.Type)
			key.Value = s.paramKey(&t.Tool, param)
		}
		if key.Value.Tree != nil && key.Value.Tree.ReadsClock() {
			s.diags.Errorf(diag.BadKey, key.Value.Span, "a key cannot read the clock, or one thing would have many keys")
		}
		t.Keys = append(t.Keys, key)
	}
}

// Key returns the key of a tool that per can name, or nil if it has none. A parameter becomes a key when it is
// first asked for, so that calls are recorded under no more keys than some rule reads.
func (s *Scope) Key(tool *ir.Tool, name string) *ir.Key {
	if key := tool.KeyNamed(name); key != nil {
		return key
	}
	param := tool.Params.FieldNamed(name)
	if param == nil || !alwaysHasValue(param) {
		return nil
	}
	key := &ir.Key{Name: name, Span: param.Span, Value: s.paramKey(tool, param)}
	tool.Keys = append(tool.Keys, key)
	return key
}

func alwaysHasValue(param *ir.Field) bool { return !param.Optional || param.Default != "" }

func (s *Scope) paramKey(tool *ir.Tool, param *ir.Field) *ir.Expr {
	env := s.argsEnv(tool)
	env.Uses = nil
	return exprs.Value(grammar.Expr{Text: "args[\"" + param.Name + "\"]"}, nil, env, new(diag.List))
}

// argsEnv is the scope of the expressions in a tool's own block.
func (s *Scope) argsEnv(tool *ir.Tool) *exprs.Env {
	args := exprs.Name{Type: tool.Params, Place: ir.Place{Kind: ir.InArgs}, Span: tool.Span}
	env := s.Env()
	env.Lookup = func(name string) (exprs.Name, bool) { return args, name == "args" }
	env.Names = slices.Values([]string{"args"})
	return env
}
