package exprs

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Guarded returns a copy of e that fails if it reads a part of a result that is off its type, which a @loose tool may
// give. Wanted is the part of e's own value that must be free of those.
//
// Every read of a result or a variable is guarded, wherever its value came from. The guard looks only for a mark, so
// it never fails on a value that fits.
func Guarded(e *ir.Expr, wanted table.Projection) *ir.Expr {
	if e.Tree == nil || len(e.Reads) == 0 {
		return e
	}
	reads := fieldsRead(e.Tree, wanted)
	guarded := *e
	guarded.Plan = e.Plan.Rewrite(func(n *ir.Term) *ir.Term {
		var variable string
		switch {
		case n.Op == ir.OpRead && MayHoldResult(n.Place):
			variable = n.Place.Var
		case n.Op == ir.OpCall && (n.Name == firstCalls || n.Name == lastCalls):
			variable = n.Args[0].Value.(string)
		default:
			return nil
		}
		return failing(callJSON("Scope.Described", n.Type, n, constant(string(reads[variable]))))
	})
	return &guarded
}

// MayHoldResult reports whether a tool's result can come to a place unchecked. Arguments and parameters are checked.
func MayHoldResult(place ir.Place) bool {
	_, isParam := table.ParamOf(place.Var)
	return place.Kind == ir.InOut || place.Kind == ir.InVar && !isParam
}
