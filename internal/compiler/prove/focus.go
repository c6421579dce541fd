package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// focus is the part of a tree that a search tracks exactly. The rest is blurred, which always allows a walk more than
// it could really do. Each field says what is assumed of the things that it leaves out.
type focus struct {
	*Prover
	// ledger is nil unless the proof goes by rules too.
	ledger *ledger
	// facts are remembered in a history. A need that names any other fact counts as met.
	facts gate.Bits
	// ruleFacts are those of the facts that the ledger has added.
	ruleFacts []int32
	// limits are the steps whose attempts are counted. Any other step never runs out, and yet a branch that leads
	// to it may count as false, as it would if the step had run out.
	limits []int32
	// branches are tried both as taken and as not taken, where their conditions allow. Any other is always taken.
	branches map[*table.Branch]bool
	// branchNodes are the nodes that those branches belong to.
	branchNodes gate.Bits
	// failures are the steps that must fail to open their on error targets. Those of any other step are open
	// whenever the step is.
	failures gate.Bits
	// hidingTools are the tools of which only the first step at a position is offered, as in the gate. All the
	// steps on any other tool are offered.
	hidingTools gate.Bits
	// changes counts the additions, so that a caller can tell whether a replay has added anything.
	changes int
}

func newFocus(p *Prover) *focus { return &focus{Prover: p, branches: map[*table.Branch]bool{}} }

func (f *focus) countIf(changed bool) {
	if changed {
		f.changes++
	}
}

func (f *focus) trackBranch(branch *table.Branch) {
	f.countIf(!f.branches[branch])
	f.branches[branch] = true
	f.branchNodes.Add(f.branchRefs[branch].fork.node)
}

// trackNeed tracks the facts that can meet a need. A fact with a label is set only when a branch with that label is
// taken, so those branches are tracked too.
func (f *focus) trackNeed(need *table.Need) {
	labelled := false
	for _, fact := range need.Facts {
		f.countIf(f.facts.Add(fact))
		labelled = labelled || f.tree.Facts[fact].Label != ""
	}
	for n := 0; labelled && n < len(f.tree.Nodes); n++ {
		for _, fact := range f.tree.Nodes[n].Sets {
			if f.facts.Has(fact) {
				f.trackLabel(int32(n), f.tree.Facts[fact].Label)
			}
		}
	}
}

func (f *focus) trackLabel(step int32, label string) {
	branches := f.tree.Nodes[step].Branches
	for i := range branches {
		if label != "" && branches[i].Label == label {
			f.trackBranch(&branches[i])
		}
	}
}

// trackChain tracks a need, then the need of the step that meets it, and so on for as long as each step has a single
// need. Finding a long chain one search at a time would take cubic time, and unlike a wide set of needs a chain adds
// few states.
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

func (f *focus) trackFailure(step int32) { f.countIf(f.failures.Add(step)) }

// trackHiding makes the first step on a tool hide the others. Hiding takes something away, so a step that is open only
// by blurring must not hide a real one. Every branch, limit and failure that can bring a step on the tool into a
// position is therefore tracked as well.
func (f *focus) trackHiding(tool int32) {
	f.countIf(f.hidingTools.Add(tool))
	nodes := f.tree.Nodes
	var brings gate.Bits // the nodes whose opening can bring in a step on the tool
	var scopes gate.Bits // the nodes that have a standing step on it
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
	// Of several standing steps, the one that is offered depends on the scopes of the open nodes.
	for n := int32(1); standing > 1 && int(n) < len(nodes); n++ {
		for scope := gate.ScopeOf(f.tree, n); scope > 0; scope = nodes[scope].Scope {
			if scopes.Has(scope) {
				brings.Add(n)
				f.trackLimit(n)
				break
			}
		}
	}
	// Work backwards through blocks, to the steps whose branches start each chain.
	for grew := true; grew; {
		grew = false
		for branch, ref := range f.branchRefs {
			if slices.ContainsFunc(branch.Targets, brings.Has) {
				f.trackBranch(branch)
				if ref.fork == f.forkOf(nodes[ref.fork.node].OnError) {
					f.trackFailure(ref.fork.node)
				}
				if nodes[ref.fork.node].Kind != table.Step && brings.Add(ref.fork.node) {
					grew = true
				}
			}
		}
	}
}
