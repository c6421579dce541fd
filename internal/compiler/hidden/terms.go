package hidden

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file follows marks through one expression.
//
// A test gives nothing away here: neither a comparison nor what it chooses, filters or sorts is marked by what it
// tests. A function that this file does not know marks its result with all that its arguments hold.

// scope gives what an expression reads.
type scope struct {
	args, out value
	variable  func(name string) value
}

// evaluation is one pass over an expression.
type evaluation struct {
	scope
	locals map[string]value

	read   value // the hidden fields in all that it has read
	missed value // the removed fields that it has asked for
	uses   bool  // it has done more with a marked value than take a part of it
}

func (e *evaluation) term(n *ir.Term) value {
	switch n.Op {
	case ir.OpRead:
		return e.place(n.Place)
	case ir.OpLocal, ir.OpForce:
		return e.locals[n.Name]
	case ir.OpLet, ir.OpLazy:
		return e.with(n.Name, e.term(n.Args[0]), n.Args[1])
	}
	if n.Loops() {
		return e.loop(n)
	}
	args := make([]value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = e.term(arg)
		e.uses = e.uses || len(args[i]) > 0 && (i > 0 || !takesPart(n))
	}
	switch {
	case !slices.ContainsFunc(args, func(v value) bool { return len(v) > 0 }):
		return nil
	case n.Op == ir.OpCompare || n.Op == ir.OpIn || n.Op == ir.OpCall && n.Rep == ir.AsBool && n.Name != "Value.Bool":
		return nil
	case n.Op == ir.OpIf:
		return join(args[1], args[2])
	case n.Op == ir.OpCoalesce:
		return join(nil, args...)
	}
	return e.call(n, args)
}

func (e *evaluation) place(place ir.Place) (v value) {
	switch place.Kind {
	case ir.InArgs:
		v = e.args
	case ir.InOut:
		v = e.out
	case ir.InVar:
		v = e.variable(place.Var)
	case ir.InErr: // the model has been given it
	}
	e.read = join(e.read, v.derived())
	return v
}

// with evaluates a term with a variable set.
func (e *evaluation) with(name string, v value, body *ir.Term) value {
	outer := e.locals[name]
	e.locals[name] = v
	result := e.term(body)
	e.locals[name] = outer
	return result
}

func (e *evaluation) loop(n *ir.Term) value {
	list, lambda := e.term(n.Args[0]), n.Args[1]
	each := e.with(lambda.Args[1].Name, list.at(anyItem), lambda.Args[0])
	e.uses = e.uses || len(each) > 0
	switch n.Name {
	case "eval.Any", "eval.All":
		return nil
	case "eval.Count", "eval.FindIndex":
		return list.outline()
	case "eval.Filter":
		return list.rearranged()
	case "eval.Find":
		return list.at(anyItem)
	case "Work.Map", "Work.MapIndexed":
		return join(list.outline(), each.under(anyItem))
	}
	return join(list, each).derived()
}

func (e *evaluation) call(n *ir.Term, args []value) (result value) {
	first := args[0]
	if takesPart(n) {
		part := e.part(first, n.Args[1])
		if !slices.ContainsFunc(n.Type.Alternatives(), hasParts) {
			part = part.outline()
		}
		return join(part, args[1].derived())
	}
	switch n.Name {
	case "eval.First", "eval.Last":
		return first.at(anyItem)
	case "eval.Len", "eval.TypeOf":
		return first.outline()
	case "eval.Reverse", "eval.Uniq", "eval.Sort":
		return first.rearranged()
	case "eval.Slice":
		return join(first.rearranged(), args[1].derived(), args[2].derived())
	case "Work.Append":
		return join(nil, args...).rearranged()
	case "eval.Flatten":
		return first.flattened()
	case "eval.Keys":
		return join(first.outline(), first.at(step{kind: toKeys}).under(anyItem))
	case "eval.Values":
		return join(first.outline(), first.at(anyMember).under(anyItem))
	case "eval.Group":
		return join(first.rearranged().under(anyMember), args[1].derived().under(step{kind: toKeys}))
	case "eval.Only":
		return first
	case "Work.Zip":
		for i, list := range args {
			result = join(result, list.outline(), list.at(anyItem).under(anyItem, step{kind: toItem, index: i}))
		}
	case "Work.List":
		for i, item := range args {
			result = join(result, item.under(step{kind: toItem, index: i}))
		}
	case "Work.Record":
		for i := 0; i < len(args); i += 2 {
			result = join(result, args[i+1].under(member(n.Args[i].JSON().Text())))
		}
	default:
		return join(nil, args...).derived()
	}
	return result
}

func takesPart(n *ir.Term) bool {
	return slices.Contains([]string{"Value.Field", "eval.Member", "eval.Item", "eval.Get", "eval.Index"}, n.Name)
}

// part returns the member or the item of v that a key picks.
func (e *evaluation) part(v value, key *ir.Term) value {
	var fixed jsonv.Value
	if key.Op == ir.OpConst {
		fixed = key.JSON()
	}
	switch {
	case fixed.Kind() == jsonv.StringKind:
		return v.at(member(fixed.Text())).changed(func(m *mark) bool {
			missed := m.removed && len(m.path) == 0
			if missed {
				e.missed = e.missed.with(*m)
			}
			return !missed
		})
	case key.Op == ir.OpConst && key.Rep == ir.AsInt && fixed.Int() >= 0:
		return v.at(step{kind: toItem, index: int(fixed.Int())})
	case key.Rep == ir.AsInt:
		return v.at(anyItem)
	}
	return join(v.at(anyItem), v.at(anyMember))
}

func hasParts(t *ir.Type) bool {
	kind := t.Underlying().Kind
	return kind == ir.JSON || kind >= ir.List
}
