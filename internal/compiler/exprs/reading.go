package exprs

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file works out which fields of a variable expressions read, so that a walk can drop the others.
//
// It goes from each result to its operands, carrying the part of the result that is wanted. An operation that only
// picks or rearranges passes that on. Any other reads its operands whole, so a new function is safe without being listed.

// Reading is what some expressions read, by variable.
type Reading map[string]table.Read

// Add notes what an expression, which may be nil, must read to give the wanted part of its result.
func (r Reading) Add(e *ir.Expr, wanted table.Projection) {
	if e == nil || e.Tree == nil {
		return
	}
	variables := fieldsRead(e.Tree, wanted)
	delete(variables, "")
	for variable, only := range variables {
		read := table.Read{Var: variable, Only: only}
		read.Last, read.Tail = tailRead(e.Plan, variable)
		r.Merge(read)
	}
}

// Merge notes one more read.
func (r Reading) Merge(read table.Read) {
	if earlier, ok := r[read.Var]; ok {
		read = read.Union(earlier)
	}
	r[read.Var] = read
}

// fieldsRead returns what a term reads of each variable, and under "" what it reads of out.
func fieldsRead(n *ir.Term, wanted table.Projection) map[string]table.Projection {
	fields := fieldFinder{variables: map[string]table.Projection{}, locals: map[string]table.Projection{}}
	fields.visit(n, wanted)
	return fields.variables
}

type fieldFinder struct{ variables, locals map[string]table.Projection }

func widen(reads map[string]table.Projection, name string, by table.Projection) {
	if earlier, ok := reads[name]; ok {
		by = by.Union(earlier)
	}
	reads[name] = by
}

func (f fieldFinder) visit(n *ir.Term, wanted table.Projection) {
	if of, name, ok := n.Field(); ok {
		f.visit(of, wanted.Under(name))
		return
	}
	switch {
	case n.Op == ir.OpRead && (n.Place.Kind == ir.InVar || n.Place.Kind == ir.InOut):
		widen(f.variables, n.Place.Var, wanted)
	case n.Op == ir.OpLocal:
		widen(f.locals, n.Name, wanted)
	case n.Op == ir.OpLet:
		f.visit(n.Args[0], f.readOf(n.Name, n.Args[1], wanted))
	case n.Loops():
		f.visitLoop(n, wanted)
	default:
		for i, arg := range n.Args {
			f.visit(arg, operandRead(n, i, wanted))
		}
	}
}

// readOf visits the body in which a local is bound, and returns what that reads of the local.
func (f fieldFinder) readOf(local string, body *ir.Term, wanted table.Projection) table.Projection {
	outer, shadows := f.locals[local]
	f.locals[local] = table.NoFields
	f.visit(body, wanted)
	read := f.locals[local]
	delete(f.locals, local)
	if shadows {
		f.locals[local] = outer
	}
	return read
}

func (f fieldFinder) visitLoop(n *ir.Term, wanted table.Projection) {
	body, item := n.Args[1].Args[0], n.Args[1].Args[1].Name
	ofBody, ofItems := table.Whole, table.Whole
	switch n.Name {
	case "Work.Map", "Work.MapIndexed":
		ofBody, ofItems = wanted, table.NoFields
	case "eval.Filter", "eval.Find":
		ofItems = wanted
	case "eval.Any", "eval.All", "eval.Count", "eval.FindIndex":
		ofItems = table.NoFields
	}
	f.visit(n.Args[0], ofItems.Union(f.readOf(item, body, ofBody)))
}

// operandRead returns what an operation reads of one operand.
func operandRead(n *ir.Term, operand int, wanted table.Projection) table.Projection {
	switch {
	case n.Op == ir.OpCoalesce, n.Op == ir.OpIf && operand > 0:
		return wanted
	case n.Op != ir.OpCall:
		return table.Whole
	}
	onList := operand == 0 && classOf(n.Args[0].Type) == listClass
	switch n.Name {
	case "Value.IsNull", "eval.TypeOf":
		return table.NoFields
	case "Work.Append", "Work.Zip":
		return wanted
	case "eval.Only":
		for shape := range n.Args[1].JSON().Items() {
			if tag := shape.Field("tag"); tag != "" {
				wanted = withTag(wanted, tag.Text())
			}
		}
		return wanted
	case "eval.Len":
		if onList {
			return table.NoFields
		}
	case "eval.Item", "eval.Get", "eval.First", "eval.Last", "eval.Slice", "eval.Reverse", "eval.Flatten", "eval.Sort":
		if onList {
			return wanted
		}
	}
	return table.Whole
}

// withTag adds a field at every level, since eval.Only tells the variants of a union by it.
func withTag(wanted table.Projection, tag string) table.Projection {
	tagged := wanted.Union(table.Whole.Under(tag))
	for name := range jsonv.Value(wanted).Members() {
		field, _ := wanted.Field(name)
		tagged = tagged.Union(withTag(field, tag).Under(name))
	}
	return tagged
}
