package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
)

// view is what a search takes to be on offer at a position, before needs and limits are applied. It can hold more than
// the gate would offer there, because failures and hiding are blurred.
type view struct {
	steps []int32 // the steps that may be called
	ends  []int32 // the nodes at which the walk may finish
	// assumedFailures maps each node that is there only by blurring to the step whose failure would really open it.
	assumedFailures map[int32]int32
}

// viewOf returns the view of a position, and makes it on first use. While the focus tracks no failure and no hiding,
// views are the same for every search, and the prover keeps them.
func (s *search) viewOf(position int32) *view {
	views := &s.views
	if len(s.failures)+len(s.hidingTools) > 0 {
		views = &s.focusedViews
	}
	if missing := int(position) + 1 - len(*views); missing > 0 {
		*views = append(*views, make([]*view, missing)...)
	}
	if (*views)[position] == nil {
		(*views)[position] = s.newView(s.positions.values[position])
	}
	return (*views)[position]
}

func (s *search) newView(at gate.Position) *view {
	v := &view{}
	var listed, tools gate.Bits
	// add lists what a position offers. The cause is the step that is assumed to have failed, or 0 for none.
	add := func(at gate.Position, cause int32) {
		list := func(nodes *[]int32, n int32) {
			if !listed.Add(n) {
				return
			}
			*nodes = append(*nodes, n)
			if cause != 0 {
				if v.assumedFailures == nil {
					v.assumedFailures = map[int32]int32{}
				}
				v.assumedFailures[n] = cause
			}
		}
		for step := range at.Steps(s.tree) {
			tool := s.tree.Nodes[step].Tool
			// A failure can bring in steps that hide others, but cannot bring back a standing one that is hidden.
			if cause == 0 && s.hidingTools.Has(tool) && !tools.Add(tool) {
				if s.tree.Nodes[step].Standing {
					listed.Add(step)
				}
				continue
			}
			list(&v.steps, step)
		}
		for _, n := range at.Open {
			if gate.Ends(&s.tree.Nodes[n]) {
				list(&v.ends, n)
			}
		}
	}
	add(at, 0)
	// A step whose failure is not tracked brings its on error targets with it, and they bring theirs.
	for i := 0; i < len(v.steps); i++ { //nolint:intrange // the list grows
		step := v.steps[i]
		if node := &s.tree.Nodes[step]; len(node.OnError) > 0 && !s.failures.Has(step) {
			_ = s.route.Follow(s.tree, step, node.OnError, s.blurredChooser()) // a chooser gives no error
			add(gate.Position{Open: slices.Clone(s.route.Opened)}, step)
		}
	}
	return v
}
