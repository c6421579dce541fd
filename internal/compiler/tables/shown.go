package tables

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Shown returns a tree's tools as a model sees them, in the order of Table.Tools. With nil, it returns every tool.
func (t *Tables) Shown(tree *Tree) []ir.Shown {
	if tree == nil {
		shown := make([]ir.Shown, len(t.Tools))
		for i, tool := range t.Tools {
			shown[i] = ir.Shown{Tool: tool, Rules: t.told(tool, nil, nil), Params: tool.Params, Result: t.hidden.Shown(nil, tool)}
		}
		return shown
	}
	return t.shown(tree, (*table.Tool).HidesPin)
}

// Unpinned is Shown without the pinned arguments that a model may have to name.
func (t *Tables) Unpinned(tree *Tree) []ir.Shown {
	return t.shown(tree, func(*table.Tool, *table.Pin) bool { return true })
}

// shown drops the arguments that every step hides, and makes optional the others that some step pins.
func (t *Tables) shown(tree *Tree, hides func(*table.Tool, *table.Pin) bool) []ir.Shown {
	steps := map[int32][]*table.Node{}
	for n := range tree.Table.Nodes {
		if node := &tree.Table.Nodes[n]; node.Kind == table.Step {
			steps[node.Tool] = append(steps[node.Tool], node)
		}
	}
	shown := make([]ir.Shown, len(tree.Table.Tools))
	for i, id := range tree.Table.Tools {
		hiding := map[string]int{} // for each pinned argument, how many steps hide it
		for _, step := range steps[id] {
			for _, pin := range step.Pins {
				count := hiding[pin.Name]
				if hides(&t.Program.Tools[id], &pin) {
					count++
				}
				hiding[pin.Name] = count
			}
		}
		tool := t.Tools[id]
		shown[i] = ir.Shown{Tool: tool, Rules: t.told(tool, tree, steps[id]), Params: withoutHidden(tool.Params, hiding, len(steps[id])), Result: t.hidden.Shown(tree.Source, tool)}
	}
	return shown
}

func withoutHidden(params *ir.Type, hiding map[string]int, steps int) *ir.Type {
	if len(hiding) == 0 {
		return params
	}
	shown := *params.Underlying()
	shown.Fields = nil
	for _, field := range params.Underlying().Fields {
		switch count, pinned := hiding[field.Outside]; {
		case !pinned:
			shown.Fields = append(shown.Fields, field)
		case count < steps:
			optional := *field
			optional.Optional, optional.Default = true, ""
			shown.Fields = append(shown.Fields, &optional)
		}
	}
	return &shown
}
