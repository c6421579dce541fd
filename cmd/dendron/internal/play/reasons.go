package play

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// watchConditions has each branch's condition note the values that it reads, so that the page can say why it held.
func (v *version) watchConditions() {
	watched := map[*table.Expr]bool{nil: true}
	for _, tree := range v.program.Layout.Trees {
		for branch := range tree.Branches {
			if when := branch.When; !watched[when] {
				watched[when] = true
				holds, term := when.Holds, v.program.Origin(when).Tree
				when.Holds = func(scope *table.Scope) bool {
					v.read = appendReads(nil, term, scope)
					return holds(scope)
				}
			}
		}
	}
}

// appendReads words the value of each name, or chain of fields, in a term.
func appendReads(reads []string, term *ir.Term, scope *table.Scope) []string {
	if value, ok := valueOf(term, scope); ok && term.Text != nil {
		if read := term.Text() + " is " + value.Brief(); !slices.Contains(reads, read) {
			reads = append(reads, read)
		}
		return reads
	}
	for _, arg := range term.Args {
		reads = appendReads(reads, arg, scope)
	}
	return reads
}

func valueOf(term *ir.Term, scope *table.Scope) (jsonv.Value, bool) {
	if of, field, ok := term.Field(); ok {
		record, ok := valueOf(of, scope)
		if !ok || record.Kind() != jsonv.ObjectKind {
			return "", ok && record.IsNull()
		}
		return record.Field(field), true
	}
	if term.Op == ir.OpCall && term.Name == "Value.Plain" {
		return valueOf(term.Args[0], scope)
	}
	if term.Op != ir.OpRead {
		return "", false
	}
	return [...]jsonv.Value{ir.InVar: scope.Var(term.Place.Var), ir.InOut: scope.Out, ir.InArgs: scope.Args, ir.InErr: scope.Err}[term.Place.Kind], true
}

func paramPlace(field *ir.Field) ir.Place { return ir.Place{Var: table.ParamVar(field.Outside)} }
