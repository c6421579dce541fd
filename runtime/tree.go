package runtime

import (
	"iter"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

// Tree is one tree of a program, for looking at. It is safe for any number of goroutines.
type Tree struct {
	program         *Program
	table           *table.Tree
	outline         *table.Outline
	firstDefinition int
}

// Tree finds a tree by name. The tree "" offers every tool.
func (p *Program) Tree(name string) (*Tree, error) {
	t, first, err := p.tree(name)
	if err != nil {
		return nil, err
	}
	return p.newTree(t, first), nil
}

func (p *Program) newTree(t *table.Tree, firstDefinition int) *Tree {
	return &Tree{p, t, (*table.Program)(p).Outline(t), firstDefinition}
}

func (s *state) view() *Tree { return s.program.newTree(s.tree, s.firstDefinition) }

// Name returns the tree's name.
func (t *Tree) Name() string { return t.table.Name }

// Instructions returns the tree's doc comment, which tells a model how to go about it.
func (t *Tree) Instructions() string { return t.table.Description }

// Tools yields every tool that the tree can offer, in source order.
func (t *Tree) Tools() iter.Seq[Tool] {
	return func(yield func(Tool) bool) {
		for _, id := range t.table.Tools {
			if !yield(t.program.tool(id)) {
				return
			}
		}
	}
}

// View returns a tool less the arguments that the tree pins. It reports false if the tree cannot offer the tool.
func (t *Tree) View(tool Tool, level Level) (string, bool) {
	if !t.has(tool) {
		return "", false
	}
	return t.viewOf(tool.id, level), true
}

// AppendViews appends the view of each of Tools.
func (t *Tree) AppendViews(views []string, level Level) []string {
	return t.program.textsIn(level.section()).AppendRange(views, t.firstDefinition, len(t.table.Tools))
}

func (t *Tree) has(tool Tool) bool { return tool.program == t.program && t.outline.Slots[tool.id] >= 0 }

func (t *Tree) viewOf(tool int32, level Level) string {
	return t.program.textsIn(level.section()).At(t.firstDefinition + int(t.outline.Slots[tool]))
}

// Step finds the first step with a name. As in `extend tree`, "a.b" is a b that lies within an a.
func (t *Tree) Step(path string) (Step, bool) {
	outer, name := "", path
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		outer, name = path[:dot], path[dot+1:]
	}
	for _, n := range t.outline.Named[name] {
		if t.liesWithin(n, outer) {
			return Step{t, n}, true
		}
	}
	return Step{}, false
}

func (t *Tree) liesWithin(n int32, path string) bool {
	for path != "" && n != 0 {
		n = t.table.Nodes[n].Parent
		if dot := strings.LastIndexByte(path, '.'); t.table.Nodes[n].Name == path[dot+1:] {
			path = path[:max(dot, 0)]
		}
	}
	return path == ""
}

// BreadthFirst yields every step once, level by level as the tree is written.
func (t *Tree) BreadthFirst() iter.Seq[Step] { return t.steps(t.outline.Breadth) }

// DepthFirst yields every step once, each before those that are written in it.
func (t *Tree) DepthFirst() iter.Seq[Step] { return t.steps(t.outline.Depth) }

func (t *Tree) steps(order []int32) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, n := range order {
			if !yield(Step{t, n}) {
				return
			}
		}
	}
}

// StepByID finds a step by what its ID method returns.
func (t *Tree) StepByID(id int) (Step, bool) {
	if id < 0 || id >= len(t.table.Nodes) || t.table.Nodes[id].Kind != table.Step {
		return Step{}, false
	}
	return Step{t, int32(id)}, true
}

// Step is one place in a tree where a tool is called.
type Step struct {
	tree *Tree
	id   int32
}

// ID returns the step's place in its tree. It can change with a recompile.
func (s Step) ID() int { return int(s.id) }

// Name returns what expressions call the step: its tool's name, unless `as` gives another.
func (s Step) Name() string { return s.node().Name }

// Path returns the names of the steps and named blocks around the step, and its own, joined by dots.
func (s Step) Path() string {
	var names []string
	for n := s.id; n != 0; n = s.tree.table.Nodes[n].Parent {
		if name := s.tree.table.Nodes[n].Name; name != "" {
			names = append(names, name)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// Tool returns the tool that the step calls.
func (s Step) Tool() Tool { return s.tree.program.tool(s.node().Tool) }

// View returns the step's tool as the tree shows it.
func (s Step) View(level Level) string { return s.tree.viewOf(s.node().Tool, level) }

// Needs returns the items of the step's needs, as they are written.
func (s Step) Needs() []string {
	var needs []string
	for _, need := range s.node().Needs {
		needs = append(needs, need.Source)
	}
	return needs
}

func (s Step) String() string { return s.Name() }

func (s Step) node() *table.Node { return &s.tree.table.Nodes[s.id] }
