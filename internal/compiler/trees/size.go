package trees

import (
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Limits on all of a package's trees, with their sub-trees copied in. A selector makes a few words of source as
// large as the catalog, and one that follows another as large as its square.
const (
	maxPackageNodes = 1_000_000
	maxPackageLinks = 20_000_000
)

// usage is how much of those limits is spent.
type usage struct {
	nodes, links int
	trees        []*ir.Tree
	exceeded     bool
}

// fits measures the tree as soon as its structure is known, before any work that grows with its links.
func (b *builder) fits() bool {
	size, links := 0, 0
	for _, s := range b.sites {
		size += len(s.nodes)
		for _, standing := range s.always {
			links += len(s.nodes) * len(standing.nodes)
		}
		for _, a := range s.arms {
			if a.target != nil {
				links += len(s.nodes) * len(a.target.nodes)
			}
		}
		if len(s.nodes) > 0 && s.nodes[0].Callee != nil {
			size, links = size+s.nodes[0].Callee.Size-1, links+s.nodes[0].Callee.Links
		}
	}
	used, name, span := &b.used, b.tree.Name, b.tree.Span
	switch {
	case used.exceeded:
	case size > ir.MaxTreeNodes:
		b.diags.Errorf(diag.TreeTooLarge, span, "tree %s has more than the limit of %d nodes, with its sub-trees copied in", name, ir.MaxTreeNodes).
			Helpf("use a sub-tree once, and reach it again with goto")
	case used.nodes+size > maxPackageNodes:
		b.diags.Errorf(diag.TreeTooLarge, span, "with tree %s, the package's trees have more than the limit of %d nodes", name, maxPackageNodes).
			Helpf("each use of a sub-tree, a tag or * counts in full; narrow them, or split the package")
	case used.links+links > maxPackageLinks:
		b.diags.Errorf(diag.TreeTooLarge, span, "with tree %s, the package's trees have more than the limit of %d links between steps", name, maxPackageLinks).
			Helpf("put the steps that follow a tag or * in a block, as in `-> * { -> { -> * } }`")
	default:
		b.tree.Size, b.tree.Links = size, links
		used.nodes, used.links, used.trees = used.nodes+size, used.links+links, append(used.trees, b.tree)
		return true
	}
	used.exceeded = true
	return false
}

// leaveEmpty gives up on a tree. Once a limit is passed that goes for all of them, so that the refusal is quick.
func leaveEmpty(tree *ir.Tree) {
	tree.Nodes, tree.Assertions = []*ir.Node{{Kind: table.Block, Span: tree.Span}}, nil
	tree.Size, tree.Broken = 1, true
}
