package prove

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// outcome is one way that the branches of a call can turn out.
type outcome struct {
	wishes         map[*fork]wishes // what was chosen at each fork, which a replay must repeat
	conditionFails bool             // evaluating a condition gives an error, so no branch is taken
	labels         []string         // those of the branches that were taken
	opened         []int32          // after a failure: the nodes that are added to the position
	position       int32            // after a success: where the walk goes, or stays
}

// stays is the position of an outcome that does not move the walk.
const stays = -1

// chooser is the gate.World of a search: where a real walk evaluates a condition, it chooses an answer. A blurred
// branch is taken. A tracked branch that can go both ways is a choice, and the gate is run once for each combination of
// choices, depth first.
type chooser struct {
	*focus
	spent   func(step int32) cases.Truth
	answers []bool           // to the choices of this run, in order; a choice beyond them is first answered true
	used    int              // how many answers this run has given
	wishes  map[*fork]wishes // what this run has settled so far
	step    int32            // whose call is being followed
	canFail bool             // some run has met a condition or a pin whose evaluation can give an error
}

func (c *chooser) Spent(step int32) bool { return c.spent(step) == cases.True }

// branchSpent is the spentFunc for the history that the chooser works in.
func (c *chooser) branchSpent(branch *table.Branch) cases.Truth {
	switch {
	case gate.AllSpent(c.tree, branch, c.Spent):
		return cases.True
	case gate.AllSpent(c.tree, branch, func(step int32) bool { return c.spent(step) != cases.False }):
		return cases.Either
	}
	return cases.False
}

// Enter notes whether the parameters of a sub-tree could fail to be evaluated, or to fit their types.
func (c *chooser) Enter(subtree int32) error {
	for _, pin := range c.source.Nodes[subtree].Pins {
		t := c.tables.Type(pin.Field.Type)
		c.canFail = c.canFail || c.mayFail(pin.Value) || t.Limits != nil || t.Kind > table.Enum
	}
	return nil
}

func (c *chooser) mayFail(e *ir.Expr) bool {
	return e.CanFail || c.tables.MayReadStray(c.tree, c.step, e)
}

// Holds answers for one branch, in keeping with the answers that this run has given for the others of its fork.
func (c *chooser) Holds(_ int32, branch *table.Branch, _ bool) (bool, error) {
	c.canFail = c.canFail || branch.When != nil && c.mayFail(c.tables.Origin(branch.When))
	if len(c.wishes) == 0 && !c.branches[branch] {
		return true, nil
	}
	ref := c.branchRefs[branch]
	want := c.wishes[ref.fork]
	if want != nil && want[ref.index] != cases.Either || !c.branches[branch] {
		return want == nil || want[ref.index] != cases.False, nil
	}
	if want == nil {
		want = ref.fork.noWishes()
		c.wishes[ref.fork] = want
	}
	possible := func(t cases.Truth) bool {
		want[ref.index] = t
		return ref.fork.allows(want, c.branchSpent)
	}
	taken := possible(cases.True)
	if taken && possible(cases.False) {
		if c.used == len(c.answers) {
			c.answers = append(c.answers, true)
		}
		taken = c.answers[c.used]
		c.used++
	}
	want[ref.index] = truth(taken)
	return taken, nil
}

// advance moves on to the next combination of answers, by turning the last true into false and forgetting those after
// it. It reports false when all have been tried.
func (c *chooser) advance() bool {
	for len(c.answers) > 0 && !c.answers[len(c.answers)-1] {
		c.answers = c.answers[:len(c.answers)-1]
	}
	c.used = 0
	if len(c.answers) == 0 {
		return false
	}
	c.answers[len(c.answers)-1] = false
	return true
}

// outcomes lists how the start (step 0), a success or a failure can turn out.
func (c *chooser) outcomes(step int32, onError bool) ([]outcome, error) {
	c.step = step
	branches := c.tree.Nodes[step].Branches
	if onError {
		branches = c.tree.Nodes[step].OnError
	}
	// Taking a blurred branch allows more than not taking it, with one exception: a walk that takes no branch at all
	// stays in its scope, and keeps that scope's standing steps. So that case is tried separately.
	presets := []wishes{nil}
	f := c.forkOf(branches)
	if f != nil && !onError && step != 0 && slices.Contains(f.wishNoTarget(), cases.False) && f.allows(f.wishNoTarget(), c.branchSpent) {
		presets = append(presets, f.wishNoTarget())
	}

	var all []outcome
	for _, preset := range presets {
		for more := true; more; more = c.advance() {
			if len(all) == maxOutcomes {
				return nil, fmt.Errorf("%w: the branches of %s have more than the limit of %d outcomes that bear on it", errTooLarge, c.nameOf(step), maxOutcomes)
			}
			c.wishes = map[*fork]wishes{}
			if preset != nil {
				c.wishes[f] = slices.Clone(preset)
			}
			if step == 0 {
				_ = c.route.Start(c.tree, c) // a chooser gives no error
			} else {
				_ = c.route.Follow(c.tree, step, branches, c)
			}
			o := c.outcome(step, onError, c.route.Opened)
			o.wishes, o.labels = c.wishes, slices.Clone(c.route.Labels)
			all = append(all, o)
		}
	}
	if c.canFail && step != 0 {
		o := c.outcome(step, onError, nil)
		o.conditionFails = true
		all = append(all, o)
	}
	return all, nil
}

func (c *chooser) outcome(step int32, onError bool, opened []int32) outcome {
	if onError {
		return outcome{opened: slices.Clone(opened), position: stays}
	}
	var moved gate.Position
	if !moved.Move(c.tree, step, opened) {
		return outcome{position: stays}
	}
	return outcome{position: c.positions.of(moved)}
}

// blurredOutcomes lists how a success of step turns out with every branch blurred. Steps that only lead to one block
// share that block's outcomes, since a hub may have thousands that all lead back to the same one.
func (p *Prover) blurredOutcomes(step int32) []outcome {
	node := &p.tree.Nodes[step]
	block, shared := soleTarget(node.Branches)
	if shared {
		branch := &node.Branches[0]
		shared = step != 0 && branch.When == nil && !branch.Else && branch.Label == "" && len(node.Always) == 0 &&
			p.tree.Nodes[block].Kind == table.Block
	}
	if shared && p.blockOutcomes[block] != nil {
		return p.blockOutcomes[block]
	}
	outcomes, _ := p.blurredChooser().outcomes(step, false) // with no branch tracked there are three at most
	if shared {
		p.blockOutcomes[block] = outcomes
	}
	return outcomes
}

// soleTarget returns the target of a list of branches that has just one.
func soleTarget(branches []table.Branch) (int32, bool) {
	if len(branches) != 1 || len(branches[0].Targets) != 1 {
		return 0, false
	}
	return branches[0].Targets[0], true
}

// blurredChooser takes every branch and knows nothing of limits.
func (p *Prover) blurredChooser() *chooser {
	return &chooser{focus: &focus{Prover: p}, spent: func(int32) cases.Truth { return cases.Either }}
}
