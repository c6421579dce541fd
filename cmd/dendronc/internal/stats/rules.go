package stats

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/distinct"
)

// RuleRow is what rules add to one tool.
type RuleRow struct {
	Name    string   `json:"name"`
	Clauses int      `json:"clauses"`
	Tokens  int      `json:"tokens"`  // of what its description says of them
	Fetches []string `json:"fetches"` // the tools that the gate may call to judge it
}

// rules returns a row for each tool that rules bind in a tree, or with nil where there is no tree.
func (c counter) rules(p *compiler.Program, tree *tables.Tree) (rows []RuleRow) {
	if p.Tables.Rules == nil {
		return nil
	}
	inForce := slices.Clone(p.Layout.Rules)
	if tree != nil {
		inForce = append(inForce, ir.RulesOf(tree.Nodes)...)
	}
	clauses := ir.ClausesByTool(distinct.Values(inForce))
	for _, shown := range p.Layout.Shown(tree) {
		if bound := clauses[shown.Tool]; bound != nil {
			rows = append(rows, RuleRow{shown.Tool.Outside, len(bound), c.count(shown.Rules), fetchedBy(bound)})
		}
	}
	return rows
}

func fetchedBy(clauses []*ir.Clause) []string {
	names := []string{}
	for _, clause := range clauses {
		if clause.Fetch == nil {
			continue
		}
		clause.Fetch.Walk(func(node *ir.FlowNode) {
			if node.Tool != nil {
				names = append(names, node.Tool.Outside)
			}
		})
	}
	return distinct.Values(names)
}
