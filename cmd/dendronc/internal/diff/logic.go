package diff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// cond is a formula of a logic. Formulas that are built alike are equal, so most questions need no solver.
// Its negative is its opposite.
type cond int32

const (
	always cond = 1
	never       = -always
)

const (
	maxFormula   = 200_000    // atoms and operators in one question
	maxEffort    = 20_000_000 // and in all of a tree's
	solverEffort = 20         // what a question costs however small it is
)

// logic holds formulas. Where it cannot tell, it says that a formula may hold.
type logic struct {
	formulas []formula
	ids      map[string]cond
	possible map[cond]bool
	effort   int
}

// formula is an atom, or else all of its parts.
type formula struct {
	atom  *ir.Term
	parts []cond
	size  int
}

var (
	boolType  = &ir.Type{Kind: ir.Bool}
	countType = &ir.Type{Kind: ir.Int, Limits: ir.Limits{Min: "0"}}
)

func newLogic() *logic {
	return &logic{formulas: make([]formula, 2), ids: map[string]cond{}, possible: map[cond]bool{always: true, never: false}}
}

func (l *logic) intern(key string, f formula) cond {
	if l.ids[key] == 0 {
		l.ids[key] = cond(len(l.formulas))
		l.formulas = append(l.formulas, f)
	}
	return l.ids[key]
}

func (l *logic) formula(c cond) *formula { return &l.formulas[max(c, -c)] }

func (l *logic) and(conds ...cond) cond {
	var few [8]cond
	parts := slices.DeleteFunc(append(few[:0], conds...), func(c cond) bool { return c == always })
	slices.Sort(parts)
	parts = slices.Compact(parts)
	key, size := append(make([]byte, 0, 64), '&'), 1
	for _, c := range parts {
		if _, opposed := slices.BinarySearch(parts, -c); opposed || c == never {
			return never
		}
		key = append(strconv.AppendInt(key, int64(c), 36), ' ')
		size = min(size+l.formula(c).size, maxFormula)
	}
	switch len(parts) {
	case 0:
		return always
	case 1:
		return parts[0]
	}
	if known := l.ids[string(key)]; known != 0 {
		return known
	}
	return l.intern(string(key), formula{parts: slices.Clone(parts), size: size})
}

func (l *logic) or(conds ...cond) cond {
	opposites := make([]cond, 0, 8)
	for _, c := range conds {
		opposites = append(opposites, -c)
	}
	return -l.and(opposites...)
}

func (l *logic) atom(t *ir.Term) cond { return l.intern(t.Key(), formula{atom: t, size: 1}) }

// unknown is a condition of which nothing is known but its name.
func (l *logic) unknown(name string) cond {
	return l.atom(&ir.Term{Op: ir.OpLocal, Name: name, Rep: ir.AsBool, Type: boolType})
}

func (l *logic) atLeast(counter string, n int32) cond {
	count := &ir.Term{Op: ir.OpLocal, Name: counter, Rep: ir.AsInt, Type: countType}
	return l.atom(&ir.Term{
		Op: ir.OpLocal, Name: fmt.Sprint(counter, " >= ", n), Rep: ir.AsBool, Type: boolType,
		Test: &ir.Test{Subject: count, Op: ">=", Values: []jsonv.Value{jsonv.Int(int64(n))}},
	})
}

// holds is the formula of a condition, given that it does not fail.
func (l *logic) holds(t *ir.Term) cond {
	switch t.Op {
	case ir.OpNot:
		return -l.holds(t.Args[0])
	case ir.OpAnd:
		return l.and(l.holds(t.Args[0]), l.holds(t.Args[1]))
	case ir.OpOr:
		return l.or(l.holds(t.Args[0]), l.holds(t.Args[1]))
	}
	return l.atom(t)
}

// fails is the formula of an expression's failure at run time. Its term is t.
func (l *logic) fails(e *ir.Expr, t *ir.Term) cond {
	if !e.CanFail {
		return never
	}
	if c := l.termFails(t); c != never {
		return c
	}
	return l.unknown("fails " + t.Key())
}

func (l *logic) termFails(t *ir.Term) cond {
	switch {
	case t.Fails:
		return l.unknown("fails " + t.Key())
	case t.Op == ir.OpAnd:
		return l.or(l.termFails(t.Args[0]), l.and(l.holds(t.Args[0]), l.termFails(t.Args[1])))
	case t.Op == ir.OpOr:
		return l.or(l.termFails(t.Args[0]), l.and(-l.holds(t.Args[0]), l.termFails(t.Args[1])))
	}
	parts := lists.Map(t.Args, l.termFails)
	if c := l.or(parts...); c == never || t.Op == ir.OpNot || t.Op == ir.OpCompare || t.Op == ir.OpIn {
		return c
	}
	return l.unknown("fails " + t.Key())
}

func (l *logic) implies(a, b cond) bool { return !l.may(l.and(a, -b)) }

// followsFrom reports whether c holds wherever all that is given does.
func (l *logic) followsFrom(given []cond, c cond) bool {
	return slices.Contains(given, c) || l.implies(l.and(given...), c)
}

func (l *logic) equivalent(a, b cond) bool { return l.implies(a, b) && l.implies(b, a) }

// may is false only if the formula cannot hold.
func (l *logic) may(c cond) bool {
	possible, ok := l.possible[c]
	if !ok {
		size := l.formula(c).size
		l.effort += size + solverEffort
		possible = size >= maxFormula || l.effort > maxEffort ||
			cases.New([]*ir.Expr{{Tree: l.term(c), Condition: true}}).Possible([]cases.Truth{cases.True})
		l.possible[c] = possible
	}
	return possible
}

func (l *logic) term(c cond) *ir.Term {
	f := l.formula(c)
	switch {
	case c < 0:
		return &ir.Term{Op: ir.OpNot, Args: []*ir.Term{l.term(-c)}}
	case f.atom != nil:
		return f.atom
	}
	return l.conjunction(f.parts)
}

func (l *logic) conjunction(parts []cond) *ir.Term {
	if len(parts) == 1 {
		return l.term(parts[0])
	}
	half := len(parts) / 2
	return &ir.Term{Op: ir.OpAnd, Args: []*ir.Term{l.conjunction(parts[:half]), l.conjunction(parts[half:])}}
}

// approval says when a call is put to the approver, and when the rule itself fails, which refuses the call.
type approval struct {
	asks, fails cond
	source      string
}

func (l *logic) approval(c ir.Confirm, term func(*ir.Expr) *ir.Term) approval {
	switch {
	case !c.Needed:
		return approval{never, never, "never"}
	case c.When == nil:
		return approval{always, never, "always"}
	}
	t := term(c.When)
	fails := l.fails(c.When, t)
	return approval{l.or(l.holds(t), fails), fails, "when " + quote(c.When.Source)}
}

// compareApprovals compares the confirm of a tool or of a step. Rules holds the new clauses that bind all of its calls.
func (l *logic) compareApprovals(a, b approval, rules []clause) (Class, string) {
	asks, refuses := l.asking(rules)
	changed := fmt.Sprintf("approval was asked %s, and is now asked %s", a.source, b.source)
	switch {
	case a.asks != never && b.asks == never && asks == never:
		return Widening, "no longer needs approval"
	case !l.implies(a.asks, b.asks) || !l.implies(a.fails, b.fails):
		if l.implies(a.asks, l.or(b.asks, asks, refuses)) && l.implies(a.fails, l.or(b.fails, refuses)) {
			return Safe, "a rule now asks for approval in its place"
		} else if a.source == b.source {
			return Widening, "approval is asked " + a.source + ", which may hold in fewer cases than before"
		}
		return Widening, changed
	case a.asks == never && b.asks != never:
		return Safe, "now needs approval"
	case !l.implies(b.asks, a.asks):
		return Safe, changed
	}
	return Safe, ""
}
