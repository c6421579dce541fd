package flowgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/internal/dryrun"
	"github.com/dendronc/dendron/runtime/table"
)

// sequence makes a block's nodes run one at a time: as they are written, but each after those that it reads.
// A walk takes one call at a time anyway, and this way the order that is checked is the order that runs.
func sequence(block *ir.FlowBlock) {
	written := slices.SortedStableFunc(slices.Values(block.Nodes), func(a, b *ir.FlowNode) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	waiting := lists.Set(written)
	block.Nodes = nil
	var place func(node *ir.FlowNode)
	place = func(node *ir.FlowNode) {
		if !waiting[node] {
			return
		}
		delete(waiting, node)
		(&ir.FlowBlock{Nodes: []*ir.FlowNode{node}}).Walk(func(inner *ir.FlowNode) {
			for _, need := range inner.Needs {
				place(need)
			}
		})
		if last := len(block.Nodes) - 1; last >= 0 && !slices.Contains(node.Needs, block.Nodes[last]) {
			node.Needs = append(node.Needs, block.Nodes[last])
		}
		block.Nodes, node.Limit = append(block.Nodes, node), 1
		for _, inner := range node.Blocks() {
			sequence(inner)
		}
	}
	for _, node := range written {
		place(node)
	}
}

// maxEffort bounds the work of following one flow.
const maxEffort = 200_000

// path is one way through the flow so far, with each place where the tree may then stand.
type path struct {
	states []*dryrun.State
	calls  []string
}

// follower takes every way through a flow: each arm, each node run or skipped, each failure that is handled, and
// each list with no item, one and two. A call is a mistake if, on some way, no result could make the tree offer it.
type follower struct {
	*checker
	effort int
	err    error
}

func (c *checker) checkOrder(flow *ir.Tool) error {
	if c.Tree == "" {
		return nil
	}
	f := &follower{checker: c}
	ends, _ := f.block(flow.Flow.Body, []path{{states: []*dryrun.State{c.start}}})
	for _, end := range ends {
		if f.err == nil && !slices.ContainsFunc(end.states, (*dryrun.State).MayFinish) {
			return fmt.Errorf("%s: the flow can end %s, where tree %s may not finish%s", flow.Span, end.where(), c.Tree, f.offer(end))
		}
	}
	return f.err
}

func (f *follower) block(block *ir.FlowBlock, paths []path) (passed, failed []path) {
	for _, node := range block.Nodes {
		var more []path
		paths, more = f.node(node, paths)
		failed = f.join(failed, more)
	}
	return paths, failed
}

func (f *follower) node(node *ir.FlowNode, before []path) (passed, failed []path) {
	f.spend()
	if f.err != nil {
		return nil, nil
	}
	through := func(block *ir.FlowBlock, from []path) []path {
		after, failures := f.block(block, from)
		passed, failed = f.join(passed, after), f.join(failed, failures)
		return after
	}
	if node.Value != nil && node.Value.CanFail {
		failed = before
	}
	switch node.Kind {
	case table.FlowCall:
		for _, p := range before {
			success, failure := f.call(node, p)
			passed, failed = f.join(passed, []path{success}), f.join(failed, []path{failure})
		}
	case table.FlowRoute:
		for _, arm := range node.Arms {
			through(arm.Body, before)
		}
	case table.FlowEach:
		passed = before
		through(node.Body, through(node.Body, before))
	default:
		passed = before
	}
	if node.OnError != nil {
		handled := failed
		failed = nil
		through(node.OnError, handled)
	}
	if node.When != nil {
		passed = f.join(passed, before)
	}
	return passed, failed
}

func (f *follower) call(node *ir.FlowNode, p path) (success, failure path) {
	tool, _ := f.Program.Tool(node.Tool.Outside)
	why := "it is not offered there"
	for _, state := range p.states {
		for step := range state.Steps(state.Tree) {
			if int(state.Tree.Nodes[step].Tool) != tool.ID() {
				continue
			}
			if bar := state.Bar(step); bar != "" {
				why = bar
				continue
			}
			success.states, failure.states = append(success.states, state.Succeed(step)...), append(failure.states, state.Fail(step))
		}
	}
	if success.states == nil && f.err == nil {
		f.err = fmt.Errorf("%s: tree %s would refuse %s %s: %s%s", node.Span, f.Tree, node.Tool.Name, p.where(), why, f.offer(p))
	}
	success.calls, failure.calls = append(slices.Clip(p.calls), node.Tool.Name), append(slices.Clip(p.calls), node.Tool.Name+" (failed)")
	success.states, failure.states = distinct.By(success.states, f.stateKey), distinct.By(failure.states, f.stateKey)
	return success, failure
}

func (f *follower) spend() {
	f.effort++
	if f.effort > maxEffort && f.err == nil {
		f.err = errors.New("the flow has too many ways through it to check; make it simpler")
	}
}

func (f *follower) stateKey(state *dryrun.State) string {
	f.spend()
	return state.Key()
}

func (f *follower) join(paths, more []path) []path {
	if len(paths) == 0 || len(more) == 0 || f.err != nil {
		return slices.Concat(paths, more)
	}
	return distinct.By(slices.Concat(paths, more), func(p path) string {
		keys := lists.Map(p.states, f.stateKey)
		slices.Sort(keys)
		return strings.Join(keys, "|")
	})
}

func (p path) where() string {
	if p.calls == nil {
		return "before any other call"
	}
	return "after " + strings.Join(p.calls, ", ")
}

// offer names what could be called at the end of a path.
func (f *follower) offer(p path) string {
	var offered []string
	for _, state := range p.states {
		for step := range state.Steps(state.Tree) {
			if tool := int(state.Tree.Nodes[step].Tool); state.Bar(step) == "" && f.names[tool] != "" {
				offered = append(offered, f.names[tool])
			}
		}
	}
	if offered == nil {
		return ""
	}
	slices.Sort(offered)
	return "; it may offer " + strings.Join(slices.Compact(offered), ", ")
}
