package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// hasLooseTool reports whether a package, or one that it imports, has a tool whose results may be off their type.
// Only then do its expressions need guards.
func hasLooseTool(pkg *ir.Package, seen map[*ir.Package]bool) bool {
	if seen[pkg] {
		return false
	}
	seen[pkg] = true
	return slices.ContainsFunc(pkg.Tools, func(tool *ir.Tool) bool { return tool.Loose }) ||
		slices.ContainsFunc(pkg.Imports, func(imported *ir.Package) bool { return hasLooseTool(imported, seen) })
}

// MayReadStray reports whether an expression that is evaluated after a step's call could fail on a @loose result.
func (t *Tables) MayReadStray(tree *table.Tree, step int32, e *ir.Expr) bool {
	if !t.loose {
		return false
	}
	isLoose := func(node table.Node) bool { return node.Kind == table.Step && t.Program.Tools[node.Tool].Loose }
	return slices.ContainsFunc(e.Reads, func(place ir.Place) bool {
		if place.Kind == ir.InOut {
			return isLoose(tree.Nodes[step])
		}
		name, _ := table.SplitVar(place.Var)
		return exprs.MayHoldResult(place) && slices.ContainsFunc(tree.Nodes, func(node table.Node) bool {
			return (node.Name == name || node.Group == name) && isLoose(node)
		})
	})
}
