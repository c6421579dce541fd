package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// reachability finds the steps that some walk may call. It opens nodes from the start of the tree, and holds a step
// back until the steps found so far can meet its needs. It never takes a fact away, so it may count a step that a since
// keeps out of reach. But a step that it leaves out is surely unreachable.
type reachability struct {
	tree    *table.Tree
	dead    map[*table.Branch]bool
	opened  gate.Bits
	called  gate.Bits
	facts   gate.Facts
	queue   []int32
	waiting map[int32][]int32 // by fact: open steps whose needs it may meet
}

func (p *Prover) checkReach(dead map[*table.Branch]bool, diags *diag.List) {
	r := &reachability{tree: p.tree, dead: dead, waiting: map[int32][]int32{}}
	r.open(0)
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		r.visit(r.queue[0])
	}
	for n := range int32(len(p.tree.Nodes)) {
		node := &p.tree.Nodes[n]
		if node.Kind != table.Step || node.Frame != 0 || r.called.Has(n) {
			continue
		}
		source := p.source.Nodes[n]
		// What stands below an unreachable step or a dead branch has that as its cause, which is already reported.
		if r.opened.Has(n) {
			i := slices.IndexFunc(node.Needs, func(need table.Need) bool { return !r.facts.Meets(&need) })
			diags.Errorf(diag.UnreachableStep, source.Needs[i].Span, "nothing reaches %s: it needs %s, which cannot come first", p.nameOf(n), node.Needs[i].Source)
		} else if node.Standing && r.called.Has(node.Parent) {
			diags.Errorf(diag.UnreachableStep, source.Span, "nothing reaches %s: the walk never moves to %s", p.nameOf(n), p.nameOf(node.Parent)).
				Helpf("give that step a branch, such as `-> done`")
		}
	}
}

func (r *reachability) open(n int32) {
	if r.opened.Add(n) {
		r.queue = append(r.queue, n)
	}
}

func (r *reachability) visit(n int32) {
	node := &r.tree.Nodes[n]
	if need := r.facts.Unmet(node); need != nil {
		for _, fact := range need.Facts {
			r.waiting[fact] = append(r.waiting[fact], n)
		}
		return
	}
	if !r.called.Add(n) {
		return
	}
	for _, fact := range node.Sets {
		if r.facts.Add(fact) {
			r.queue = append(r.queue, r.waiting[fact]...)
		}
	}
	if moves := r.follow(node.Branches); moves || !node.Standing {
		for _, step := range node.Always {
			r.open(step)
		}
	}
	r.follow(node.OnError)
}

// follow opens the targets of the branches that are not dead, and reports whether any branch has a target.
func (r *reachability) follow(branches []table.Branch) (leadsOn bool) {
	for i := range branches {
		for _, target := range branches[i].Targets {
			leadsOn = true
			if !r.dead[&branches[i]] {
				r.open(target)
			}
		}
	}
	return leadsOn
}
