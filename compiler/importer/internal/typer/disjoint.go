package typer

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxProofDepth is how far into records a difference is looked for.
const maxProofDepth = 3

// allDisjoint reports whether no value can meet two of the arms, so that oneOf means the same as a union.
// It errs towards false.
func (d *Document) allDisjoint(arms []*ir.Type) bool {
	seen := map[jsonv.Value]bool{}
	var literals, others []*ir.Type
	for _, arm := range arms {
		if arm.Kind != ir.Literal {
			others = append(others, arm)
			continue
		}
		if seen[arm.Value] {
			return false
		}
		seen[arm.Value], literals = true, append(literals, arm)
	}
	p := prover{Document: d, budget: 10 * maxSteps}
	for i, a := range others {
		for _, b := range slices.Concat(literals, others[:i]) {
			if !p.disjoint(a, b, 0) {
				return false
			}
		}
	}
	return true
}

type prover struct {
	*Document
	budget int
}

// alternatives appends what a type stands for, through names and unions. An unfinished type may be anything.
func alternatives(t *ir.Type, found []*ir.Type) []*ir.Type {
	switch {
	case t == nil || len(found) > maxSteps:
		return append(found, &ir.Type{Kind: ir.JSON})
	case t.Kind == ir.Named:
		return alternatives(t.Decl.Type, found)
	case t.Kind != ir.Union:
		return append(found, t)
	}
	for _, variant := range t.Variants {
		found = alternatives(variant, found)
	}
	return found
}

func (p *prover) disjoint(a, b *ir.Type, depth int) bool {
	others := alternatives(b, nil)
	for _, x := range alternatives(a, nil) {
		for _, y := range others {
			p.budget--
			if p.budget < 0 || !p.apart(x, y, depth) && !p.apart(y, x, depth) {
				return false
			}
		}
	}
	return true
}

// apart looks for a reason in a why b has none of its values.
func (p *prover) apart(a, b *ir.Type, depth int) bool {
	switch {
	case isNever(a) || kindsOfType(a)&kindsOfType(b) == 0:
		return true
	case b.Kind == ir.JSON:
		return false
	case a.Kind == ir.Literal:
		return !p.accepts(b, a.Value)
	case a.Kind == ir.Enum:
		return !slices.ContainsFunc(a.Members, func(m *ir.Member) bool { return p.accepts(b, jsonv.Text(m.Outside)) })
	case a.Limits.HasMaxLen && a.Limits.MaxLen < b.Limits.MinLen, below(a.Limits, b.Limits):
		return true
	case depth == maxProofDepth:
		return false
	case a.Kind == ir.List:
		return a.Limits.MinLen > 0 && p.disjoint(a.Elem, b.Elem, depth+1)
	}
	return slices.ContainsFunc(a.Fields, func(f *ir.Field) bool {
		if !f.Required() {
			return false
		}
		if b.Kind == ir.Map {
			return p.disjoint(f.Type, b.Elem, depth+1)
		}
		p.budget -= len(b.Fields) / 16
		i := slices.IndexFunc(b.Fields, func(g *ir.Field) bool { return g.Outside == f.Outside })
		return i < 0 && !b.Open || i >= 0 && p.disjoint(f.Type, b.Fields[i].Type, depth+1)
	})
}

// below reports whether one range of numbers ends before another begins.
func below(a, b ir.Limits) bool {
	end, start := a.Max+a.Below, b.Min+b.Above // one of each pair is empty
	if end == "" || start == "" {
		return false
	}
	order := jsonv.CompareNumbers(end, start)
	return order < 0 || order == 0 && (a.Below != "" || b.Above != "")
}

func kindsOfType(t *ir.Type) kinds {
	switch {
	case t.Kind == ir.Record || t.Kind == ir.Map:
		return objects
	case t.Kind == ir.List:
		return lists
	case t.Kind == ir.Null:
		return nulls
	case t.Kind == ir.JSON:
		return anything
	case t.Kind == ir.String || t.Kind == ir.Enum || t.Value.Kind() == jsonv.StringKind:
		return texts
	case t.Kind == ir.Bool || t.Value.Kind() == jsonv.BoolKind:
		return booleans
	}
	return numbers
}
