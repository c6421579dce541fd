package ir

import (
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// Selector names tools and steps. It is matched once sub-trees are copied in, so that it also covers theirs.
type Selector struct {
	All         bool
	Tags        []string
	ReadOnly    bool
	Destructive bool
	Via         []*table.Backend
	Tools       []*Tool
	Steps       []*Node // named with "as"
	Except      *Selector
}

// OnlyNames reports whether the selector is a plain list of tools and steps.
func (s *Selector) OnlyNames() bool { return !s.All && len(s.Tags) == 0 && !s.NeedsScan() }

// NeedsScan reports whether an index of names and tags cannot say what the selector picks.
func (s *Selector) NeedsScan() bool {
	return s.ReadOnly || s.Destructive || len(s.Via) > 0 || s.Except != nil
}

// PicksTool reports whether the selector picks a tool, wherever it is called.
func (s *Selector) PicksTool(tool *Tool) bool {
	return s.includes(tool) && (s.Except == nil || !s.Except.PicksTool(tool))
}

// PicksStep reports whether the selector picks a step, by its own name or by its tool.
func (s *Selector) PicksStep(step *Node) bool {
	return (s.includes(step.Tool) || slices.Contains(s.Steps, step)) && (s.Except == nil || !s.Except.PicksStep(step))
}

func (s *Selector) includes(tool *Tool) bool {
	return s.All || s.ReadOnly && tool.ReadOnly || s.Destructive && tool.Destructive ||
		tool.Via != nil && slices.Contains(s.Via, tool.Via.Backend) || slices.Contains(s.Tools, tool) ||
		slices.ContainsFunc(tool.Tags, func(tag string) bool { return slices.Contains(s.Tags, tag) })
}
