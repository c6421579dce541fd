package decls

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Arguments matches values to the parameters of owner, and has check check each. With nil for params, it checks
// only the values.
func (s *Scope) Arguments(args []*grammar.Arg, params *ir.Type, owner string, check func(value grammar.Expr, want *ir.Type) *ir.Expr) (pins []ir.Pin) {
	for _, arg := range args {
		field, want := params.FieldNamed(arg.Name.Text), invalid
		switch {
		case params == nil || params.Kind == ir.Invalid:
		case field == nil:
			s.diags.Errorf(diag.UnknownArgument, arg.Name.Span, "%s has no parameter %s", owner, arg.Name.Text).Suggest(arg.Name.Text, slices.Values(params.FieldNames()))
		case slices.ContainsFunc(pins, func(pin ir.Pin) bool { return pin.Field == field }):
			s.diags.Errorf(diag.RepeatedItem, arg.Name.Span, "%s is given twice", arg.Name.Text)
		default:
			want = exprs.Argument(field)
			s.Package.Uses.Add(arg.Name.Span, field.Span, field.Type)
		}
		value := check(arg.Value, want)
		if want.Kind != ir.Invalid {
			pins = append(pins, ir.Pin{Field: field, Value: value})
		}
	}
	return pins
}

// RequireArguments reports the parameters that need a value and have none, for a call that no model completes.
func (s *Scope) RequireArguments(args []*grammar.Arg, params *ir.Type, owner string, call grammar.Span) {
	if slices.ContainsFunc(args, func(arg *grammar.Arg) bool { return params.FieldNamed(arg.Name.Text) == nil }) {
		return // the misspelled one is likely the missing one
	}
	var missing []string
	for _, field := range params.Underlying().Fields {
		given := slices.ContainsFunc(args, func(arg *grammar.Arg) bool { return arg.Name.Text == field.Name })
		if !given && field.Required() {
			missing = append(missing, field.Name)
		}
	}
	if len(missing) > 0 {
		s.diags.Errorf(diag.MissingArgument, call, "%s needs a value for %s", owner, strings.Join(missing, " and ")).
			Notef(params.FieldNamed(missing[0]).Span, "it is declared here, with no default")
	}
}
