package tables

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// historyReads returns what some rules read of earlier calls.
func historyReads(rules []*ir.Rule) (reads table.Reads) {
	all := exprs.Reading{}
	for _, rule := range rules {
		for variable, read := range readingOf(rule) {
			if _, part := table.SplitHistoryVar(variable); part != 0 {
				all.Merge(read)
			}
		}
	}
	return lists.Map(slices.Sorted(maps.Keys(all)), func(variable string) table.Read { return all[variable] })
}

// readingOf goes from the last clause to the first, so that at each let it knows how much of that value is used.
func readingOf(rule *ir.Rule) exprs.Reading {
	var clauses []*ir.Clause
	for _, clause := range ir.ClausesOf(rule) {
		clauses = append(clauses, clause)
	}
	reading := exprs.Reading{}
	for _, clause := range slices.Backward(clauses) {
		wanted := table.Whole
		if clause.Kind == table.ClauseLet {
			reading.Merge(table.Read{Var: clause.Var, Only: table.NoFields})
			wanted = reading[clause.Var].Only
		}
		reading.Add(clause.Expr, wanted)
		reading.Add(clause.Template, table.Whole)
		if clause.Fetch != nil {
			clause.Fetch.Walk(func(node *ir.FlowNode) {
				for _, e := range node.Exprs() {
					reading.Add(e, table.Whole)
				}
			})
		}
	}
	return reading
}
