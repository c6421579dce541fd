package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// clashFinder finds pairs of steps on one tool that can be offered together, where a call could mean either. At each
// fork it collects the steps that each branch can bring on offer, and asks whether the branches of two steps on one
// tool can both be taken.
type clashFinder struct {
	*Prover
	diags         *diag.List
	shared        gate.Bits // the steps that share their tool with another step
	leadsToShared gate.Bits // the nodes that can bring one of those on offer with no successful call
	reported      gate.Bits
	checked       gate.Bits // the targets that have been checked as the only one of a fork, which need no second check
}

// offering is a step that a branch can bring on offer.
type offering struct {
	step       int32
	branch     int
	afterError bool
}

// rivals are the offerings of one tool at one fork. Their conditions are kept as a group, so that a long list of
// exclusive branches is not compared pair by pair.
type rivals struct {
	all, unconditional []offering
	conditions         cases.Group
}

// add returns the earlier offerings that o may come together with.
func (r *rivals) add(f *fork, o offering) []offering {
	earlier := r.all
	r.all = append(r.all, o)
	cond, ok := slices.BinarySearch(f.whens, o.branch)
	if !ok {
		r.unconditional = append(r.unconditional, o)
		return earlier
	}
	r.conditions.Solver = f.solver()
	if r.conditions.Add(cond) {
		return r.unconditional
	}
	return earlier
}

func (p *Prover) checkClashes(diags *diag.List) {
	c := &clashFinder{Prover: p, diags: diags}
	nodes := p.tree.Nodes
	type use struct {
		tool     int32
		standing bool
	}
	first := map[use]int32{}
	for n := range int32(len(nodes)) {
		if node := &nodes[n]; node.Kind == table.Step {
			if other, ok := first[use{node.Tool, node.Standing}]; ok {
				c.shared.Add(other)
				c.shared.Add(n)
			} else {
				first[use{node.Tool, node.Standing}] = n
			}
		}
	}
	if len(c.shared) == 0 {
		return
	}
	c.findLeadsToShared()
	for n := range nodes {
		for _, f := range []*fork{p.forkOf(nodes[n].Branches), p.forkOf(nodes[n].OnError)} {
			if f != nil && !f.invalid {
				c.checkFork(f)
			}
		}
	}
}

// eachOpenedBy visits what an open node can bring on offer with no successful call: a block's targets and standing
// steps, or a step's on error targets.
func (c *clashFinder) eachOpenedBy(n int32, visit func(target int32, afterError bool)) {
	node := &c.tree.Nodes[n]
	branches := node.OnError
	if node.Kind != table.Step {
		branches = node.Branches
		for _, step := range node.Always {
			visit(step, false)
		}
	}
	for _, branch := range branches {
		for _, target := range branch.Targets {
			visit(target, node.Kind == table.Step)
		}
	}
}

// findLeadsToShared works backwards from the shared steps, so that checkFork can skip the rest of the tree.
func (c *clashFinder) findLeadsToShared() {
	sources := make([][]int32, len(c.tree.Nodes))
	var queue []int32
	for n := range int32(len(sources)) {
		c.eachOpenedBy(n, func(target int32, _ bool) { sources[target] = append(sources[target], n) })
		if c.shared.Has(n) && c.leadsToShared.Add(n) {
			queue = append(queue, n)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, n := range sources[queue[i]] {
			if c.leadsToShared.Add(n) {
				queue = append(queue, n)
			}
		}
	}
}

func (c *clashFinder) checkFork(f *fork) {
	if target, sole := soleTarget(f.branches); sole && !c.checked.Add(target) {
		return
	}
	byTool := map[int32]*rivals{}
	for i, branch := range f.branches {
		var seen gate.Bits
		var visit func(n int32, afterError bool)
		visit = func(n int32, afterError bool) {
			if !c.leadsToShared.Has(n) || !seen.Add(n) {
				return
			}
			if c.shared.Has(n) {
				o, tool := offering{n, i, afterError}, c.tree.Nodes[n].Tool
				if byTool[tool] == nil {
					byTool[tool] = &rivals{}
				}
				for _, other := range byTool[tool].add(f, o) {
					c.checkPair(f, other, o)
					if c.reported.Has(n) {
						break
					}
				}
			}
			c.eachOpenedBy(n, func(target int32, viaError bool) { visit(target, afterError || viaError) })
		}
		for _, target := range branch.Targets {
			visit(target, false)
		}
	}
}

func (c *clashFinder) checkPair(f *fork, a, b offering) {
	if c.reported.Has(b.step) || !c.ambiguous(a, b) {
		return
	}
	if a.branch == b.branch {
		// Two steps behind one branch are checked at the later fork where their ways part. That leaves one case
		// for here: a step, and another that its own failure opens.
		if a.afterError || !b.afterError || !c.failureOpens(a.step, b.step) {
			return
		}
	} else {
		want := f.noWishes()
		want[a.branch], want[b.branch] = cases.True, cases.True
		if !f.allows(want, c.maybeSpent) {
			return
		}
	}
	c.reported.Add(b.step)
	first, second := c.source.Nodes[a.step], c.source.Nodes[b.step]
	c.diags.Errorf(diag.OfferedTogether, second.Span, "two steps on %s can be offered together", second.Tool.Name).
		Notef(first.Span, "this is the other").
		Helpf("make their conditions exclusive, or keep one and reach it with goto")
}

// ambiguous leaves out the pairs for which the rules already say which step a call means.
func (c *clashFinder) ambiguous(a, b offering) bool {
	x, y := &c.tree.Nodes[a.step], &c.tree.Nodes[b.step]
	switch {
	case a.step == b.step, x.Standing != y.Standing, a.afterError && b.afterError:
		return false
	case x.Standing:
		nested := c.within(x.Parent, y.Parent) || c.within(y.Parent, x.Parent)
		return !nested && (!isBare(x) || !isBare(y) || x.Hidden != y.Hidden)
	}
	return true
}

// isBare reports whether a step adds nothing to its tool. It does not matter which of two such steps a call means.
func isBare(step *table.Node) bool {
	return len(step.Pins)+len(step.Needs)+len(step.Requires)+len(step.Prompts)+len(step.Branches)+len(step.OnError) == 0 &&
		step.Confirm == nil && step.Limit == 0 && step.Rules == nil
}

// failureOpens reports whether a failure of step can bring other on offer.
func (c *clashFinder) failureOpens(step, other int32) bool {
	var seen gate.Bits
	var visit func(n int32, _ bool)
	visit = func(n int32, _ bool) {
		if seen.Add(n) {
			c.eachOpenedBy(n, visit)
		}
	}
	visit(step, false)
	return seen.Has(other)
}
