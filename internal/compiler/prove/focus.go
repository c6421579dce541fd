package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// focus is what a search tracks exactly. It blurs the rest, always towards allowing more.
type focus struct {
	*Prover
	facts    gate.Bits // others count as whatever lets a step run
	limits   []int32   // steps; others never run out, but their branches may count as false
	decided  map[*table.Branch]bool
	deciders gate.Bits // the nodes of the decided branches; other branches are all taken
	failures gate.Bits // steps; the on error branches of others are open with no failure
	hiding   gate.Bits // tools; steps on others do not hide each other
	changes  int
}

func newFocus(p *Prover) *focus { return &focus{Prover: p, decided: map[*table.Branch]bool{}} }

func (f *focus) note(changed bool) {
	if changed {
		f.changes++
	}
}

func (f *focus) decide(branch *table.Branch) {
	f.note(!f.decided[branch])
	f.decided[branch] = true
	f.deciders.Add(f.arms[branch].fork.node)
}

func (f *focus) trackNeed(need *table.Need) {
	labelled := false
	for _, fact := range need.Facts {
		f.note(f.facts.Add(fact))
		labelled = labelled || f.tree.Facts[fact].Label != ""
	}
	for n := 0; labelled && n < len(f.tree.Nodes); n++ {
		node := &f.tree.Nodes[n]
		for _, fact := range node.Sets {
			for i := range node.Branches {
				if label := node.Branches[i].Label; label != "" && label == f.tree.Facts[fact].Label && f.facts.Has(fact) {
					f.decide(&node.Branches[i])
				}
			}
		}
	}
}

// trackChain also tracks what lies behind a need, as far as each step has a single need of its own. Finding a long
// chain one search at a time would take cubic time, and unlike a wide set of needs it adds few states.
func (f *focus) trackChain(need *table.Need) {
	before := f.changes
	f.trackNeed(need)
	for n := 0; f.changes > before && n < len(f.tree.Nodes); n++ {
		node := &f.tree.Nodes[n]
		if len(node.Needs) == 1 && len(need.Facts) == 1 && slices.Contains(node.Sets, need.Facts[0]) {
			f.trackChain(&node.Needs[0])
			return
		}
	}
}

func (f *focus) trackLimit(step int32) {
	if f.tree.Nodes[step].Limit > 0 && !slices.Contains(f.limits, step) {
		f.limits = append(f.limits, step)
		f.changes++
	}
}

func (f *focus) trackFailure(step int32) { f.note(f.failures.Add(step)) }

// trackHiding must also decide every branch that can bring in a step on the tool, or a step that is open only by
// blurring would hide a real one.
func (f *focus) trackHiding(tool int32) {
	f.note(f.hiding.Add(tool))
	nodes := f.tree.Nodes
	var brings, scopes gate.Bits
	standing := 0
	for n := range int32(len(nodes)) {
		switch node := &nodes[n]; {
		case node.Kind != table.Step || node.Tool != tool:
		case node.Standing:
			standing++
			scopes.Add(node.Parent)
		default:
			brings.Add(n)
			f.trackLimit(n)
		}
	}
	for n := int32(1); standing > 1 && int(n) < len(nodes); n++ {
		for scope := gate.ScopeOf(f.tree, n); scope > 0; scope = nodes[scope].Scope {
			if scopes.Has(scope) {
				brings.Add(n)
				f.trackLimit(n)
				break
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for branch, arm := range f.arms {
			if slices.ContainsFunc(branch.Targets, brings.Has) {
				f.decide(branch)
				if arm.fork == f.forkOf(nodes[arm.fork.node].OnError) {
					f.trackFailure(arm.fork.node)
				}
				grew = nodes[arm.fork.node].Kind != table.Step && brings.Add(arm.fork.node) || grew
			}
		}
	}
}
