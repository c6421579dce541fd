package decls

import (
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
)

type function struct {
	exprs.Function
	syntax *grammar.Decl
}

func (s *Scope) declareFunction(decl *grammar.Decl) {
	name := decl.Fn.Name
	if exprs.IsBuiltin(name.Text) {
		s.diags.Errorf(diag.BadFunction, name.Span, "%s is a built-in function", name.Text).Helpf("choose another name")
	}
	s.functions.add(s, "fn", name, &function{syntax: decl, Function: exprs.Function{Name: name.Text, Span: name.Span, Result: invalid}})
}

func (s *Scope) checkSignature(f *function) {
	if f.syntax.Broken {
		return
	}
	syntax := f.syntax.Fn
	f.Params = s.record(syntax.Params, "parameter", nil).Fields
	f.Result, f.Body, f.Env = s.typeOf(syntax.Result), syntax.Body, *s.Env()
	for _, param := range syntax.Params {
		if param.Optional || param.Default != nil {
			s.diags.Errorf(diag.BadFunction, param.Span, "every argument of a function must be given").
				Helpf("to let it be absent, write %s: TYPE | null", param.Name.Text)
			f.Result = invalid
		}
	}
}

// Env returns what every expression of the package has in scope. The caller adds the names that it can read.
func (s *Scope) Env() *exprs.Env {
	return &exprs.Env{Uses: s.Package.Uses, Function: s.Function, FunctionNames: s.functions.names}
}

// Function returns the function that NAME or PACKAGE.NAME stands for, or nil. It reports nothing.
func (s *Scope) Function(name string) *exprs.Function {
	owner := s
	if prefix, rest, dotted := strings.Cut(name, "."); dotted {
		owner, _ = s.Import(prefix)
		name = rest
	}
	if owner == nil || owner.functions.byName[name].value == nil {
		return nil
	}
	return &owner.functions.byName[name].value.Function
}
