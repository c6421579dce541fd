package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// paths is a tree as a graph of what can follow what, if every branch held. Each node has two vertices: its own
// index for when it is open, and one after all of those for when its standing steps are in force.
type paths struct {
	tree     *table.Tree
	jumpedTo gate.Bits // nodes that a branch written elsewhere opens
	acyclic  gate.Bits // vertices that no cycle leads to
}

func newPaths(tree *table.Tree) *paths {
	p := &paths{tree: tree}
	for n := range int32(len(tree.Nodes)) {
		node := &tree.Nodes[n]
		for _, branch := range slices.Concat(node.Branches, node.OnError) {
			for _, target := range branch.Targets {
				if node.Kind != table.Done && tree.Nodes[target].Parent != n {
					p.jumpedTo.Add(target)
				}
			}
		}
	}
	p.findAcyclic()
	return p
}

func (p *paths) inForce(scope int32) int32 { return int32(len(p.tree.Nodes)) + scope }

// appendNext appends the vertices that follow one. With failing, a step can only fail.
func (p *paths) appendNext(next []int32, vertex int32, failing bool) []int32 {
	if scope := vertex - p.inForce(0); scope >= 0 {
		node := &p.tree.Nodes[scope]
		if scope > 0 {
			next = p.appendScope(next, node.Scope)
		}
		return append(next, node.Always...)
	}
	next = appendTargets(next, p.tree.Nodes[vertex].OnError)
	next = p.appendScope(next, gate.ScopeOf(p.tree, vertex))
	if failing {
		return next
	}
	return p.afterSuccess(next, vertex)
}

// afterSuccess appends the vertices that a successful call of a step, or the opening of another node, leads to.
func (p *paths) afterSuccess(next []int32, n int32) []int32 {
	return appendTargets(p.afterAnyBranch(next, n), p.tree.Nodes[n].Branches)
}

// afterAnyBranch appends the scope that is in force after a call of a step, whichever branch it takes.
func (p *paths) afterAnyBranch(next []int32, n int32) []int32 {
	if len(p.tree.Nodes[n].Always) > 0 {
		return p.appendScope(next, n)
	}
	return p.appendScope(next, p.tree.Nodes[n].Scope)
}

func (p *paths) appendScope(next []int32, scope int32) []int32 {
	if scope == table.NoScope {
		return next
	}
	return append(next, p.inForce(scope))
}

func appendTargets(next []int32, branches []table.Branch) []int32 {
	for _, branch := range branches {
		next = append(next, branch.Targets...)
	}
	return next
}

// findAcyclic takes away the vertices that nothing leads to, again and again.
func (p *paths) findAcyclic() {
	ways := make([]int32, 2*len(p.tree.Nodes))
	var next, free []int32
	for vertex := range int32(len(ways)) {
		next = p.appendNext(next[:0], vertex, false)
		for _, to := range next {
			ways[to]++
		}
	}
	for vertex, count := range ways {
		if count == 0 {
			free = append(free, int32(vertex))
		}
	}
	for ; len(free) > 0; free = free[1:] {
		p.acyclic.Add(free[0])
		next = p.appendNext(next[:0], free[0], false)
		for _, to := range next {
			ways[to]--
			if ways[to] == 0 {
				free = append(free, to)
			}
		}
	}
}

// mayRecur reports false for a step that can succeed only once in a walk. It spares most trees any search.
func (p *paths) mayRecur(step int32) bool {
	return p.tree.Nodes[step].Limit != 1 && !p.acyclic.Has(step)
}

// reach reports whether one of the goals lies ahead of start, on a way where the step avoided never succeeds.
// Zero avoids nothing.
func (p *paths) reach(start, goals []int32, avoided int32) bool {
	// A node leads to all that is written in it, so reaching one around a goal is enough. That spares the search
	// the thousands of branches that a hub can have.
	var wanted, seen gate.Bits
	for _, goal := range goals {
		for n := goal; (n != avoided || n == 0) && wanted.Add(n); n = p.tree.Nodes[n].Parent {
			if p.tree.Nodes[n].Standing {
				wanted.Add(p.inForce(p.tree.Nodes[n].Parent))
			}
		}
	}
	if slices.ContainsFunc(start, wanted.Has) {
		return true
	}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		vertex, known := queue[0], len(queue)
		if !seen.Add(vertex) {
			continue
		}
		queue = p.appendNext(queue, vertex, avoided != 0 && vertex == avoided)
		if slices.ContainsFunc(queue[known:], wanted.Has) {
			return true
		}
	}
	return false
}
