package plan

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// This file adds to a way the calls that rules need. Their other clauses turn on data, or on calls outside the plan.

// ruleNeeds returns the needs of the rules that bind a hop: the package's, its trees' and its step's.
func (p *planner) ruleNeeds(h hop) (needs []*table.Clause) {
	nodes := p.start.Tree.Nodes
	all := []*table.Rules{p.program.Rules, nodes[0].Rules, nodes[h.step].Rules}
	for _, frame := range gate.FramesOf(p.start.Tree, h.step) {
		all = append(all, nodes[frame].Rules)
	}
	for _, rules := range all {
		for _, clause := range cmp.Or(rules.For(p.tool(h).Name), &table.Binding{}).Clauses {
			if clause.Kind == table.ClauseNeeds || clause.Kind == table.ClauseNeedsTried {
				needs = append(needs, clause.Clause)
			}
		}
	}
	return needs
}

func (p *planner) counts(need *table.Clause, node *table.Node) bool {
	return node.Kind == table.Step && (need.Of.Has(p.program.Tools[node.Tool].Name) || need.Of.Has(node.Watched))
}

// lastToMeetRule returns the latest call that meets a rule's need, or -1.
func (p *planner) lastToMeetRule(way []hop, need *table.Clause) int {
	for j, h := range slices.Backward(way) {
		if p.counts(need, p.node(h)) && (!h.fails || need.Kind == table.ClauseNeedsTried) {
			return j
		}
		if need.Key == "" && need.Since.Has(p.tool(h).Name) {
			break
		}
	}
	return -1
}

// addNeeded returns the way with one more tool that a rule needs, or nil if there is none to add.
func (p *planner) addNeeded(way []hop) []hop {
	for i, h := range way {
		for _, need := range p.ruleNeeds(h) {
			if p.lastToMeetRule(way[:i], need) >= 0 {
				continue
			}
			for _, tool := range p.toolsThatMeet(need, p.node(h).Tool) {
				for at := i; at >= 0; at-- {
					if longer := p.route(slices.Insert(p.toolsOf(way), at, tool)); longer != nil && p.meetsFirst(longer, need, h) {
						return longer
					}
				}
			}
		}
	}
	return nil
}

// meetsFirst reports whether a way meets a need before each call of the hop's tool.
func (p *planner) meetsFirst(way []hop, need *table.Clause, h hop) bool {
	for i, other := range way {
		if p.tool(other) == p.tool(h) && p.lastToMeetRule(way[:i], need) < 0 {
			return false
		}
	}
	return true
}

// toolsThatMeet returns the few tools that are worth calling for a need, readonly ones first.
func (p *planner) toolsThatMeet(need *table.Clause, needer int32) []int32 {
	var readonly, others []int32
	for i := range p.start.Tree.Nodes {
		switch node := &p.start.Tree.Nodes[i]; {
		case !p.counts(need, node) || node.Tool == needer || p.program.Tools[node.Tool].OnlyFetched:
		case p.program.Tools[node.Tool].ReadOnly:
			readonly = append(readonly, node.Tool)
		default:
			others = append(others, node.Tool)
		}
	}
	tools := slices.Concat(readonly, others)
	return tools[:min(len(tools), maxTried)]
}
