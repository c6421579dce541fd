package gate

import (
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// Facts are those of a tree's facts that hold.
type Facts struct{ Bits }

// Attempt records that step is about to run, whatever comes of it.
func (f *Facts) Attempt(t *table.Tree, step int32) {
	node := &t.Nodes[step]
	for _, fact := range node.Clears {
		f.Remove(fact)
	}
	for _, fact := range node.Sets {
		if t.Facts[fact].Attempt {
			f.Add(fact)
		}
	}
}

// Succeed records that step succeeded and set labels.
func (f *Facts) Succeed(t *table.Tree, step int32, labels []string) {
	for _, fact := range t.Nodes[step].Sets {
		if label := t.Facts[fact].Label; label == "" || slices.Contains(labels, label) {
			f.Add(fact)
		}
	}
}

// Meets reports whether a need is met.
func (f *Facts) Meets(need *table.Need) bool { return slices.ContainsFunc(need.Facts, f.Has) }

// Unmet returns the first need that hides a step, or nil.
func (f *Facts) Unmet(step *table.Node) *table.Need {
	for i := range step.Needs {
		if !f.Meets(&step.Needs[i]) {
			return &step.Needs[i]
		}
	}
	return nil
}

// Forbids reports whether offering a node would break an assertion. Facts say nothing of one that has Rules.
func (f *Facts) Forbids(a *table.Assertion, node int32) bool {
	return a.Rules == nil && f.Meets(&a.Need) == a.Never && a.IsAbout(node)
}
