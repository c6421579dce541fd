package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// factBuilder turns needs and assertions into facts, and tells each step which facts it sets and clears.
type factBuilder struct {
	tree     *table.Tree
	sources  []*ir.Node
	steps    []int32
	byTool   map[*ir.Tool][]int32
	byTag    map[string][]int32
	bySource map[*ir.Node][]int32
	within   map[int32][]*ir.Tool // by step: what its agent or flow may call
	known    map[needKey]table.Need
}

// needKey lets needs that are spelled alike in one tree share their facts.
type needKey struct {
	tree     *ir.Tree
	source   string
	attempts bool
}

func (f *flattener) addFacts() {
	t := f.tree.Table
	b := newFactBuilder(f.tree)
	for _, c := range slices.Backward(f.copies) {
		for _, n := range c.source.Nodes[1:] {
			node := &t.Nodes[c.first+int32(n.Index)-1]
			node.Needs = lists.Map(n.Needs, func(need *ir.Need) table.Need { return b.need(c.source, need, false) })
		}
		for _, a := range c.source.Assertions {
			// Nothing around a sub-tree can make it finish, but an outer always can break its other assertions.
			if a.Kind == ir.BeforeDone && c.frame != 0 {
				continue
			}
			subjects := b.subjects(a, c)
			f.tree.Inside = append(f.tree.Inside, b.inside(a, subjects))
			t.Assertions = append(t.Assertions, table.Assertion{
				Source: a.Source, Nodes: subjects, Never: a.Kind == ir.NeverAfter,
				Need: b.need(c.source, a.Need, a.Kind == ir.NeverAfter),
			})
			f.tree.Assertions = append(f.tree.Assertions, a)
		}
	}
}

func newFactBuilder(tree *Tree) *factBuilder {
	b := &factBuilder{
		tree: tree.Table, sources: tree.Nodes, byTool: map[*ir.Tool][]int32{}, byTag: map[string][]int32{},
		bySource: map[*ir.Node][]int32{}, within: map[int32][]*ir.Tool{}, known: map[needKey]table.Need{},
	}
	for i, n := range tree.Nodes {
		if n.Kind != table.Step {
			continue
		}
		step := int32(i)
		b.steps = append(b.steps, step)
		b.bySource[n] = append(b.bySource[n], step)
		b.byTool[n.Tool] = append(b.byTool[n.Tool], step)
		if within := n.Tool.Within(); within != nil {
			b.within[step] = within
		}
		for _, tag := range n.Tool.Tags {
			b.byTag[tag] = append(b.byTag[tag], step)
		}
	}
	return b
}

// match returns the steps that a selector names, ascending.
func (b *factBuilder) match(s ir.Selector) (steps []int32) {
	if s.All || s.NeedsScan() {
		return lists.Filter(b.steps, func(step int32) bool { return s.PicksStep(b.sources[step]) })
	}
	steps = lists.FlatMap(s.Tags, func(tag string) []int32 { return b.byTag[tag] })
	for _, tool := range s.Tools {
		steps = append(steps, b.byTool[tool]...)
	}
	for _, step := range s.Steps {
		steps = append(steps, b.bySource[step]...)
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// enclosing returns the steps whose agents or flows may call a tool that a selector names, ascending.
// Such a call may or may not happen, so it counts as an attempt, and never as a success.
func (b *factBuilder) enclosing(s ir.Selector) (steps []int32) {
	for step, within := range b.within {
		if slices.ContainsFunc(within, s.PicksTool) {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	return steps
}

// attempting returns the steps that may attempt what a selector names, themselves or within, ascending.
func (b *factBuilder) attempting(s ir.Selector) []int32 {
	steps := append(b.match(s), b.enclosing(s)...)
	slices.Sort(steps)
	return slices.Compact(steps)
}

// inside returns the steps within which an assertion can break, whatever held before their call: they may call
// both its subject and something that withdraws the subject.
func (b *factBuilder) inside(a *ir.Assertion, subjects []int32) []int32 {
	withdrawing := b.enclosing(a.Need.Since)
	switch {
	case a.Kind == ir.NeverAfter:
		withdrawing = b.attempting(a.Need.Of)
	case a.Need.Label != "":
		withdrawing = append(withdrawing, b.enclosing(a.Need.Of)...)
	}
	return slices.DeleteFunc(b.enclosing(a.Subject), func(step int32) bool {
		return !slices.Contains(subjects, step) || !slices.Contains(withdrawing, step)
	})
}

func (b *factBuilder) subjects(a *ir.Assertion, c treeCopy) (nodes []int32) {
	if a.Kind != ir.BeforeDone {
		return slices.DeleteFunc(b.attempting(a.Subject), func(n int32) bool { return n < c.first || n >= c.end })
	}
	for n := range b.tree.Nodes {
		if gate.Ends(&b.tree.Nodes[n]) {
			nodes = append(nodes, int32(n))
		}
	}
	return nodes
}

func (b *factBuilder) need(tree *ir.Tree, need *ir.Need, attempts bool) table.Need {
	key := needKey{tree, need.Source, attempts}
	if known, ok := b.known[key]; ok {
		return known
	}
	row := table.Need{Source: need.Source}
	setters, since := b.match(need.Of), b.attempting(need.Since)
	if attempts {
		// Here a since opens the gate, so a call that may not happen cannot count.
		setters, since = b.attempting(need.Of), b.match(need.Since)
	}
	if need.Label == "" {
		row.Facts = []int32{b.fact(table.Fact{Attempt: attempts}, setters, since)}
	} else {
		row.Facts = b.labelFacts(need.Label, setters, since)
	}
	b.known[key] = row
	return row
}

// labelFacts makes a fact for each tool, since an attempt clears only that tool's labels.
func (b *factBuilder) labelFacts(label string, steps, since []int32) (facts []int32) {
	var tools []*ir.Tool
	setters := map[*ir.Tool][]int32{}
	for _, step := range steps {
		node := b.sources[step]
		if slices.ContainsFunc(node.Branches, func(branch *ir.Branch) bool { return branch.Label == label }) {
			if setters[node.Tool] == nil {
				tools = append(tools, node.Tool)
			}
			setters[node.Tool] = append(setters[node.Tool], step)
		}
	}
	for _, tool := range tools {
		facts = append(facts, b.fact(table.Fact{Label: label}, setters[tool], slices.Concat(since, b.attempting(ir.Selector{Tools: []*ir.Tool{tool}}))))
	}
	return facts
}

func (b *factBuilder) fact(fact table.Fact, setters, clearers []int32) int32 {
	id := int32(len(b.tree.Facts))
	b.tree.Facts = append(b.tree.Facts, fact)
	for _, step := range setters {
		b.tree.Nodes[step].Sets = append(b.tree.Nodes[step].Sets, id)
	}
	for _, step := range clearers {
		if clears := &b.tree.Nodes[step].Clears; len(*clears) == 0 || (*clears)[len(*clears)-1] != id {
			*clears = append(*clears, id)
		}
	}
	return id
}
