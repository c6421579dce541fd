package flows

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Bounds on the work that one route takes: the earlier arms that narrow an arm's types, and the arms that are
// tested for being dead.
const (
	maxAssumed = 16
	maxTested  = 64
)

func (n *node) checkRoute(route *grammar.Route) {
	n.Kind = table.FlowRoute
	outside := n.assume
	var types []*ir.Type
	for i, syntax := range route.Arms {
		arm, body := ir.FlowArm{}, n.newBlock(n, n.want)
		if syntax.When != nil {
			arm.When = exprs.Condition(*syntax.When, n.env(), n.diags)
			body.assume = assuming(n.assume, arm.When)
			if i < maxAssumed {
				n.assume = assuming(n.assume, exprs.Not(arm.When))
			}
		}
		if syntax.Label != nil {
			arm.Label = syntax.Label.Text
		}
		body.fillOutcome(syntax.Then)
		arm.Body = body.finish()
		n.Arms, types = append(n.Arms, arm), append(types, arm.Body.Result.Type)
	}
	n.assume = outside
	if len(types) == 0 {
		n.diags.Errorf(diag.RouteCase, route.Span, "this route has no arms").Helpf("write them as `when CONDITION -> ...` and `else -> ...`")
		types = append(types, invalidType())
	} else {
		n.checkCases(route)
	}
	n.Type = exprs.Join(types...)
}

func assuming(known []*ir.Expr, more *ir.Expr) []*ir.Expr {
	if more.Tree == nil {
		return known
	}
	return append(slices.Clip(known), more)
}

// checkCases refuses an arm that can never be the first true one, and a route in which none may be true.
func (n *node) checkCases(route *grammar.Route) {
	var conds []*ir.Expr
	for i, arm := range n.Arms {
		switch {
		case arm.When == nil && i < len(n.Arms)-1:
			n.diags.Errorf(diag.DeadArm, route.Arms[i+1].Span, "this arm can never be taken: it comes after the else").Helpf("put the else last")
			return
		case arm.When == nil:
		case arm.When.Tree == nil:
			return
		default:
			conds = append(conds, arm.When)
		}
	}
	solver, want := cases.New(conds), make([]cases.Truth, len(conds))
	for i, cond := range conds {
		want[i] = cases.True
		if i < maxTested {
			if _, possible := solver.Solve(want); !possible {
				n.diags.Errorf(diag.DeadArm, cond.Span, "this arm can never be taken: its condition is false, or an earlier arm's is true")
			}
		}
		want[i] = cases.False
	}
	if len(conds) < len(n.Arms) {
		return
	}
	witness, possible := solver.Solve(want)
	if !possible {
		return
	}
	keyword := grammar.Span{Source: route.Span.Source, Start: route.Span.Start, End: route.Span.Start + len("route")}
	if text := witness.String(); text != "" {
		n.diags.Errorf(diag.RouteCase, keyword, "this route has no arm for when %s", text).Helpf("add an arm for that case, or an else")
	} else {
		n.diags.Errorf(diag.RouteCase, keyword, "this route may have no true arm").Helpf("add an else")
	}
}
