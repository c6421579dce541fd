// Package gate is the transition function of a tree: what is offered at a position, and where a call leads.
//
// It knows nothing of values. A World answers for conditions, so that walks, which evaluate them, and proofs,
// which try every answer, move by the same code.
package gate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// Position is where a walk stands.
type Position struct {
	// Open holds the steps, blocks and places to finish that branches have opened, the suggestion first.
	Open []int32
	// Rest is a scope that stays in force though nothing in it may be open, or table.NoScope.
	Rest int32
}

// Move puts the position where a successful call of step leads. It reports false for a standing step that took
// no branch, which leaves the position alone.
func (p *Position) Move(t *table.Tree, step int32, opened []int32) bool {
	node := &t.Nodes[step]
	switch {
	case node.Standing && len(opened) == 0:
		return false
	case len(node.Always) > 0:
		p.Rest = step
	case len(opened) == 0:
		p.Rest = node.Scope
	default:
		p.Rest = table.NoScope
	}
	p.Open = append(p.Open[:0], opened...)
	return true
}

// Widen adds what a failed or denied call has opened. It goes first, and so hides what an earlier failure opened
// on the same tool.
func (p *Position) Widen(opened []int32) {
	var fresh Bits
	for _, n := range opened {
		fresh.Add(n)
	}
	p.Open = slices.Insert(slices.DeleteFunc(p.Open, fresh.Has), 0, opened...)
}

// Scopes appends the nodes whose Always and Prompts are in force, inner ones before those around them.
func (p *Position) Scopes(t *table.Tree, scopes []int32) []int32 {
	start := len(scopes)
	body := false
	enclose := func(scope int32) {
		body = body || scope != table.NoScope
		for ; scope > 0 && !slices.Contains(scopes[start:], scope); scope = t.Nodes[scope].Scope {
			scopes = append(scopes, scope)
		}
	}
	enclose(p.Rest)
	for _, n := range p.Open {
		enclose(ScopeOf(t, n))
	}
	slices.Sort(scopes[start:])
	slices.Reverse(scopes[start:])
	if body {
		scopes = append(scopes, 0)
	}
	return scopes
}

// ScopeOf returns the innermost scope that is in force while a node is open.
func ScopeOf(t *table.Tree, n int32) int32 {
	node := &t.Nodes[n]
	if node.Kind != table.Step && len(node.Always)+len(node.Prompts) > 0 {
		return n
	}
	return node.Scope
}

// Steps yields the open steps and then the standing ones. Of several on one tool, the first hides the others.
func (p *Position) Steps(t *table.Tree) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, n := range p.Open {
			if t.Nodes[n].Kind == table.Step && !yield(n) {
				return
			}
		}
		var few [8]int32
		for _, scope := range p.Scopes(t, few[:0]) {
			for _, n := range t.Nodes[scope].Always {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// Find returns the step that a call of tool would be: the first on that tool in Steps.
func (p *Position) Find(t *table.Tree, tool int32) (int32, bool) {
	for _, n := range p.Open {
		if node := &t.Nodes[n]; node.Tool == tool && node.Kind == table.Step {
			return n, true
		}
	}
	var few [8]int32
	for _, scope := range p.Scopes(t, few[:0]) {
		always := t.Nodes[scope].Always
		byTool := func(n, tool int32) int { return cmp.Compare(t.Nodes[n].Tool, tool) }
		if i, found := slices.BinarySearchFunc(always, tool, byTool); found {
			return always[i], true
		}
	}
	return 0, false
}

// Ends reports whether a walk may finish while a node is open. The end of a sub-tree only leads on.
func Ends(node *table.Node) bool { return node.Kind == table.Done && len(node.Branches) == 0 }

// State is all of a walk that bears on what it may do from here on.
type State struct {
	Tree *table.Tree
	Position
	Facts    Facts
	Attempts map[int32]int32 // by step
}

// FramesOf returns the sub-trees that a node lies in, the innermost first.
func FramesOf(t *table.Tree, n int32) (frames []int32) {
	for frame := t.Nodes[n].Frame; frame != 0; frame = t.Nodes[t.Nodes[frame].Parent].Frame {
		frames = append(frames, frame)
	}
	return frames
}

// RulesAround returns the rules that bind a step and all the calls within it, in the order in which they judge.
// Any of them may be nil.
func RulesAround(program *table.Program, t *table.Tree, step int32) []*table.Rules {
	all := []*table.Rules{program.Rules, t.Nodes[0].Rules}
	for _, frame := range slices.Backward(FramesOf(t, step)) {
		all = append(all, t.Nodes[frame].Rules)
	}
	return all
}
