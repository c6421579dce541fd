package prove

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// outcome is one way that the branches of a call can turn out.
type outcome struct {
	wishes   map[*fork]wishes
	breaks   bool // a condition fails
	labels   []string
	opened   []int32 // for on error branches
	position int32   // for others: where the walk goes, or stays
}

const stays = -1

// chooser is the world of a search. Run after run, it gives every possible set of answers for the decided branches.
type chooser struct {
	*focus
	spent    func(step int32) cases.Truth
	tape     []bool // the answers to give; past its end, true where that is possible
	used     int
	wishes   map[*fork]wishes
	fallible bool
}

func (c *chooser) Spent(step int32) bool { return c.spent(step) == cases.True }

func (c *chooser) spentness(branch *table.Branch) cases.Truth {
	switch {
	case gate.AllSpent(c.tree, branch, c.Spent):
		return cases.True
	case gate.AllSpent(c.tree, branch, func(step int32) bool { return c.spent(step) != cases.False }):
		return cases.Either
	}
	return cases.False
}

func (c *chooser) Enter(subtree int32) error {
	for _, pin := range c.source.Nodes[subtree].Pins {
		t := c.tables.Type(pin.Field.Type)
		c.fallible = c.fallible || pin.Value.CanFail || t.Limits != nil || t.Kind > table.Enum
	}
	return nil
}

func (c *chooser) Holds(_ int32, branch *table.Branch, _ bool) (bool, error) {
	c.fallible = c.fallible || branch.When != nil && c.tables.Origin(branch.When).CanFail
	if len(c.wishes) == 0 && !c.decided[branch] {
		return true, nil
	}
	arm := c.arms[branch]
	want := c.wishes[arm.fork]
	if want != nil && want[arm.index] != cases.Either || !c.decided[branch] {
		return want == nil || want[arm.index] != cases.False, nil
	}
	if want == nil {
		want = arm.fork.open()
		c.wishes[arm.fork] = want
	}
	possible := func(t cases.Truth) bool {
		want[arm.index] = t
		return arm.fork.allows(want, c.spentness)
	}
	taken := possible(cases.True)
	if taken && possible(cases.False) {
		if c.used == len(c.tape) {
			c.tape = append(c.tape, true)
		}
		taken = c.tape[c.used]
		c.used++
	}
	want[arm.index] = truth(taken)
	return taken, nil
}

// advance winds the tape to the next set of answers, and reports false after the last.
func (c *chooser) advance() bool {
	for len(c.tape) > 0 && !c.tape[len(c.tape)-1] {
		c.tape = c.tape[:len(c.tape)-1]
	}
	c.used = 0
	if len(c.tape) == 0 {
		return false
	}
	c.tape[len(c.tape)-1] = false
	return true
}

// outcomes lists how the start (step 0), a success or a failure can turn out.
func (c *chooser) outcomes(step int32, onError bool) ([]outcome, error) {
	branches := c.tree.Nodes[step].Branches
	if onError {
		branches = c.tree.Nodes[step].OnError
	}
	// Taking undecided branches allows more than not taking them, except that a walk that takes none stays in its
	// scope. So that case is tried apart.
	presets := []wishes{nil}
	f := c.forkOf(branches)
	if f != nil && !onError && step != 0 && slices.Contains(f.leadNowhere(), cases.False) && f.allows(f.leadNowhere(), c.spentness) {
		presets = append(presets, f.leadNowhere())
	}

	var all []outcome
	for _, preset := range presets {
		for more := true; more; more = c.advance() {
			if len(all) == MaxOutcomes {
				return nil, fmt.Errorf("%w: the branches of %s have more than the limit of %d outcomes that bear on it", ErrTooLarge, c.nameOf(step), MaxOutcomes)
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
	if c.fallible && step != 0 {
		o := c.outcome(step, onError, nil)
		o.breaks = true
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

// blurredOutcomes opens a block once for all the steps that only lead to it, as each of a hub's thousands may.
func (p *Prover) blurredOutcomes(step int32) []outcome {
	node := &p.tree.Nodes[step]
	block, shared := soleTarget(node.Branches)
	if shared {
		branch := &node.Branches[0]
		shared = step != 0 && branch.When == nil && !branch.Else && branch.Label == "" && len(node.Always) == 0 &&
			p.tree.Nodes[block].Kind == table.Block
	}
	if shared && p.entries[block] != nil {
		return p.entries[block]
	}
	outcomes, _ := p.blurredChooser().outcomes(step, false) // with nothing decided there are three at most
	if shared {
		p.entries[block] = outcomes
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
