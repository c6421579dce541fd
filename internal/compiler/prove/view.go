package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
)

// view is what a search takes to be on offer at a position.
type view struct {
	steps []int32
	ends  []int32
	// unearned maps each node that is there only by blurring to the step whose failure would really open it.
	unearned map[int32]int32
}

func (s *search) viewOf(position int32) *view {
	views := &s.views
	if len(s.failures)+len(s.hiding) > 0 {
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
	add := func(at gate.Position, cause int32) {
		list := func(nodes *[]int32, n int32) {
			if !listed.Add(n) {
				return
			}
			*nodes = append(*nodes, n)
			if cause != 0 {
				if v.unearned == nil {
					v.unearned = map[int32]int32{}
				}
				v.unearned[n] = cause
			}
		}
		for step := range at.Steps(s.tree) {
			tool := s.tree.Nodes[step].Tool
			// A failure can bring in steps that hide others, but cannot bring back a standing one that is hidden.
			if cause == 0 && s.hiding.Has(tool) && !tools.Add(tool) {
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
	for i := 0; i < len(v.steps); i++ { //nolint:intrange // the list grows
		step := v.steps[i]
		if node := &s.tree.Nodes[step]; len(node.OnError) > 0 && !s.failures.Has(step) {
			_ = s.route.Follow(s.tree, step, node.OnError, s.blurredChooser()) // a chooser gives no error
			add(gate.Position{Open: slices.Clone(s.route.Opened)}, step)
		}
	}
	return v
}
