package tables

import "github.com/dendronc/dendron/compiler/ir"

// Shown returns a tree's tools as a model sees them, in the order of Table.Tools. With nil, it returns every tool.
func (t *Tables) Shown(tree *Tree) []ir.Shown {
	if tree == nil {
		shown := make([]ir.Shown, len(t.Tools))
		for i, tool := range t.Tools {
			shown[i] = ir.Shown{Tool: tool, Params: tool.Params}
		}
		return shown
	}
	steps := map[*ir.Tool][]*ir.Node{}
	for _, node := range tree.Nodes {
		steps[node.Tool] = append(steps[node.Tool], node)
	}
	shown := make([]ir.Shown, len(tree.Table.Tools))
	for i, id := range tree.Table.Tools {
		tool := t.Tools[id]
		shown[i] = ir.Shown{Tool: tool, Params: unpinned(tool.Params, steps[tool])}
	}
	return shown
}

// unpinned drops the arguments that every step pins, and makes optional those that only some do.
func unpinned(params *ir.Type, steps []*ir.Node) *ir.Type {
	pinned := map[*ir.Field]int{}
	for _, step := range steps {
		for _, pin := range step.Pins {
			pinned[pin.Field]++
		}
	}
	if len(pinned) == 0 {
		return params
	}
	shown := *params.Underlying()
	shown.Fields = nil
	for _, field := range params.Underlying().Fields {
		switch pinned[field] {
		case 0:
			shown.Fields = append(shown.Fields, field)
		case len(steps):
		default:
			optional := *field
			optional.Optional, optional.Default = true, ""
			shown.Fields = append(shown.Fields, &optional)
		}
	}
	return &shown
}
