package plan

import (
	"slices"

	"github.com/dendronc/dendron/runtime/internal/dryrun"
	"github.com/dendronc/dendron/runtime/table"
)

// maxEffort bounds the calls that all the searches of one plan try.
const maxEffort = 200_000

// hop is one call on a way through the tree.
type hop struct {
	step  int32
	fails bool
}

// route returns a shortest way that calls these tools in order, or nil. Calls on it fail only if they must.
func (p *planner) route(tools []int32) []hop {
	if way := p.search(tools, false); way != nil {
		return way
	}
	return p.search(tools, true)
}

// search goes breadth first through the states that the tree can be in, so the first way that it finds is shortest.
func (p *planner) search(tools []int32, withFailures bool) []hop {
	type visit struct {
		state  *dryrun.State
		way    []hop
		passed int // how many of the tools the way has called
	}
	type key struct {
		state  string
		passed int
	}
	queue, seen := []visit{{state: p.start}}, map[key]bool{}
	for ; len(queue) > 0 && p.effort < maxEffort; queue = queue[1:] {
		at := queue[0]
		if len(at.way)+len(tools)-at.passed > p.MaxSteps {
			continue
		}
		add := func(h hop, passed int, states ...*dryrun.State) {
			for _, state := range states {
				p.effort++
				if k := (key{state.Key(), passed}); !seen[k] {
					seen[k] = true
					queue = append(queue, visit{state, append(slices.Clip(at.way), h), passed})
				}
			}
		}
		for _, step := range p.moves(at.state, tools[at.passed]) {
			node, passed := &at.state.Tree.Nodes[step], at.passed
			if node.Tool == tools[passed] {
				passed++
			}
			if passed == len(tools) {
				return append(at.way, hop{step: step})
			}
			add(hop{step: step}, passed, at.state.Succeed(step)...)
			if withFailures && len(node.OnError) > 0 {
				add(hop{step, true}, passed, at.state.Fail(step))
			}
		}
	}
	return nil
}

// moves returns the callable steps that are on the wanted tool or that can change the offer, readonly ones first.
func (p *planner) moves(state *dryrun.State, wanted int32) []int32 {
	var readonly, others []int32
	for step := range state.Steps(state.Tree) {
		node := &state.Tree.Nodes[step]
		idle := node.Standing && len(node.Sets)+len(node.Branches)+len(node.OnError) == 0
		switch {
		case idle && node.Tool != wanted || state.Bar(step) != "":
		case p.program.Tools[node.Tool].ReadOnly:
			readonly = append(readonly, step)
		default:
			others = append(others, step)
		}
	}
	return append(readonly, others...)
}

// opener returns the index of the call after which the tree offers way[i], or -1 if it does so from the start. The
// conditions are what must hold for that offer.
func (p *planner) opener(way []hop, i int) (index int, conditions []string) {
	if p.Tree == "" {
		return -1, nil
	}
	standing := p.node(way[i]).Standing
	if standing && p.node(way[i]).Parent == 0 {
		return -1, nil
	}
	for j := i - 1; j >= -1; j-- {
		ahead, subject := p.tree.AppendReachable(nil, 1), "at the start"
		if j >= 0 {
			step, _ := p.tree.StepByID(int(way[j].step))
			ahead, subject = step.AppendReachable(nil, 1), "after "+step.Name()
		}
		for _, reach := range ahead {
			if reach.Step.ID() != int(way[i].step) {
				continue
			}
			if reach.OnError {
				conditions = append(conditions, p.node(way[j]).Name+" fails")
			}
			if reach.When != "" {
				conditions = append(conditions, reach.When+" "+subject)
			}
			return j, conditions
		}
	}
	return -1, nil
}

// lastToMeet returns the latest call that meets a need, or -1, and the condition of the label that the need asks for.
func (p *planner) lastToMeet(way []hop, need table.Need) (index int, conditions []string) {
	for j, h := range slices.Backward(way) {
		node := p.node(h)
		for _, fact := range need.Facts {
			if h.fails || !slices.Contains(node.Sets, fact) {
				continue
			}
			label := p.start.Tree.Facts[fact].Label
			for _, branch := range node.Branches {
				if label != "" && branch.Label == label && branch.When != nil {
					return j, []string{branch.When.Source + " after " + node.Name}
				}
			}
			return j, nil
		}
	}
	return -1, nil
}
