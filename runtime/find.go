package runtime

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

// DefaultFindLimit is the number of matches that Walk.Find and find_tools give unless they are asked for another.
const DefaultFindLimit = 5

// Nearness settles close calls between tools; it is too weak to put a poor match above a good one.
const (
	boostNow  = 1.2
	boostNext = 1.1
	boostPast = 0.8
)

// Find is the search behind find_tools. It looks only among the tree's tools, favours those near the walk, and
// reveals the discover tools that it returns. It opens nothing else. With no Text it lists tools, nearest first.
//
// An argument that a step pins counts as one of q.Inputs. Filter and Boost must not use the walk.
func (w *Walk) Find(q Query) []Match {
	w.catchUp()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.find(&outlook{walk: w, tree: w.view()}, q, nil)
}

func (w *Walk) find(ahead *outlook, q Query, vector []float32) []Match {
	tree, asked := ahead.tree, q
	if q.Limit <= 0 {
		q.Limit = DefaultFindLimit
	}
	if w.tree.Name != "" {
		q.Inputs = nil
		q.Filter = func(tool Tool) bool {
			return tree.has(tool) && (asked.Inputs == nil || tree.runsWith(tool, asked.Inputs)) && (asked.Filter == nil || asked.Filter(tool))
		}
		q.Boost = func(tool Tool) float64 {
			if asked.Boost != nil {
				return asked.Boost(tool) * ahead.boost(tool)
			}
			return ahead.boost(tool)
		}
	}
	var matches []Match
	if strings.TrimSpace(q.Text) == "" {
		matches = tree.list(&q)
	} else {
		matches = w.program.appendSearch(make([]Match, 0, min(q.Limit, DefaultSearchLimit)), &q, vector)
	}
	for _, match := range matches {
		if tree.outline.Hidden[tree.outline.Slots[match.Tool.id]] {
			w.found.Add(match.Tool.id)
		}
	}
	return matches
}

// catchUp lets a learner bring the walk up to date. The walk is unlocked.
func (w *Walk) catchUp() {
	if w.refresh != nil {
		w.refresh(w)
	}
}

// list answers a query that has no words.
func (t *Tree) list(q *Query) (matches []Match) {
	for tool := range t.Tools() {
		if !q.allows(tool) {
			continue
		}
		if q.Boost == nil {
			matches = append(matches, Match{tool, 1})
		} else if score := q.Boost(tool); score > 0 {
			matches = append(matches, Match{tool, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches[:min(len(matches), q.Limit)]
}

func (t *Tree) runsWith(tool Tool, inputs []string) bool {
	return slices.ContainsFunc(t.outline.Steps[t.outline.Slots[tool.id]], func(step int32) bool {
		return tool.runsWith(inputs, t.table.Nodes[step].Pins)
	})
}

// Runnable yields the offered tools that need no argument but the inputs and those that the step pins.
func (w *Walk) Runnable(inputs ...string) iter.Seq[Tool] {
	w.mu.Lock()
	defer w.mu.Unlock()
	var tools []Tool
	for step := range w.offeredSteps {
		if tool := w.toolOf(step); tool.runsWith(inputs, w.tree.Nodes[step].Pins) {
			tools = append(tools, tool)
		}
	}
	return slices.Values(tools)
}

// outlook is what lies ahead of a locked walk. It explores the tree only if a tool that is out of turn comes up.
type outlook struct {
	walk    *Walk
	tree    *Tree
	reaches Reaches
	nearest []int32 // by slot: one more than the index in reaches of the first step on the tool
}

// way returns the index in o.reaches of the nearest step on one of the tree's tools, or -1.
func (o *outlook) way(tool Tool) int {
	slots := o.tree.outline.Slots
	if o.nearest == nil {
		o.reaches = o.walk.appendReachable(make(Reaches, 0, len(o.tree.table.Tools)), 0)
		o.nearest = make([]int32, len(o.tree.table.Tools))
		for i, reach := range slices.Backward(o.reaches) {
			o.nearest[slots[reach.Step.node().Tool]] = int32(i + 1)
		}
	}
	return int(o.nearest[slots[tool.id]]) - 1
}

func (o *outlook) boost(tool Tool) float64 {
	const fewOpen = 16 // Position.Find goes through all that is open
	w := o.walk
	if o.nearest == nil && len(w.position.Open) <= fewOpen {
		if step, ok := w.position.Find(w.tree, tool.id); ok && !w.closed(step) {
			return boostNow
		}
	}
	switch i := o.way(tool); {
	case i < 0:
		return boostPast
	case o.reaches[i].Hops == 1:
		return boostNow
	case o.reaches[i].Hops == 2:
		return boostNext
	}
	return 1
}

// directions tells a model how to reach a tool. It is empty if the tool is offered.
func (o *outlook) directions(tool Tool) string {
	w := o.walk
	refusal := w.whyNotOffered(tool)
	if refusal == nil {
		return ""
	}
	if _, visible := w.position.Find(w.tree, tool.id); visible {
		return "I" + refusal.Error()[1:] + "."
	}
	i := o.way(tool)
	if i < 0 {
		return "It is not offered, and no way leads to it from here."
	}
	const maxHops = 12
	path := o.reaches.Path(i)
	var b strings.Builder
	b.WriteString("It is not offered yet. The way to it: ")
	for hop, reach := range path {
		switch {
		case hop == maxHops-2 && len(path) > maxHops:
			b.WriteString(" -> ...")
		case hop < maxHops-2 || hop >= len(path)-2 || len(path) <= maxHops:
			o.writeHop(&b, reach)
		}
	}
	return b.String()
}

func (o *outlook) writeHop(b *strings.Builder, reach Reach) {
	if reach.OnError {
		b.WriteString(", on error")
	}
	if reach.When != "" {
		b.WriteString(", when " + reach.When)
	}
	if reach.From >= 0 {
		b.WriteString(" -> ")
	}
	b.WriteString(reach.Step.Tool().Alias())
	node := reach.Step.node()
	o.writeNeeds(b, node)
	if node.Hidden && !o.walk.found.Has(node.Tool) {
		b.WriteString(" (once " + o.walk.program.MetaName(FindTools) + " has found it)")
	}
}

func (o *outlook) writeNeeds(b *strings.Builder, node *table.Node) {
	for i := range node.Needs {
		if need := &node.Needs[i]; !o.walk.facts.Meets(need) {
			b.WriteString(" (needs " + need.Source + ")")
		}
	}
}
