package runtime

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dendronc/dendron/runtime/table"
)

// This file holds the bar on a tool whose outcome is unknown.
//
// A call can run a flow or an agent, which makes calls of its own. Each call finds the one that it runs within
// through its context. It is refused if a walk on that chain bars its tool, and an unknown outcome bars the tool in
// all of those walks. Tools go by name, since the walks may run different versions of a program.

var errUnsettled = fmt.Errorf("it is %w again: the outcome of an earlier call is unknown, and it is not safe to repeat", ErrNotOffered)

// barredBy is errUnsettled with the entries of the call's own walk that bar it, which a person could settle.
type barredBy []string

func (barredBy) Error() string { return errUnsettled.Error() }

func (barredBy) Unwrap() error { return errUnsettled }

// unsettledTools is one walk's bar. Calls within the walk use it from their own goroutines, so it has its own lock,
// and no other is taken while that is held.
type unsettledTools struct {
	*barList // own, or else the session's
	own      barList

	entered atomic.Bool // within may hold calls; most walks never need the lock
	mu      sync.Mutex
	within  map[*Pending]struct{} // calls that must not be repeated, running within the walk's own
}

// barsWithin also counts a call that has been given up and has not returned yet.
func (u *unsettledTools) barsWithin(name string, keys []keyValue) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	for call := range u.within {
		if call.admitted.Err() != nil && call.tool.Name() == name {
			return true
		}
	}
	return u.bars(name, keys)
}

func (u *unsettledTools) enter(call *Pending) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.within == nil {
		u.within = map[*Pending]struct{}{}
	}
	u.within[call] = struct{}{}
	u.entered.Store(true)
}

func (u *unsettledTools) leave(call *Pending) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.within, call)
}

// abandon returns the tools of the calls that are still running, now that the walk's own has ended.
func (u *unsettledTools) abandon() (names []string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for call := range u.within {
		names = append(names, call.barEntries()...)
	}
	u.within = nil
	u.entered.Store(false)
	return names
}

// callers yields the bar of each walk that the call runs within.
func (p *Pending) callers(yield func(*unsettledTools) bool) {
	for caller := p.caller; caller != nil; caller = caller.caller {
		// A flow's own calls have no walk.
		if caller.node != nil && !yield(&caller.walk.unsettled) {
			return
		}
	}
}

// isBarred reports whether the call's own walk bars it, or one that it runs within.
func (p *Pending) isBarred(keys []keyValue) bool {
	for bar := range p.callers {
		if bar.barsWithin(p.tool.Name(), keys) {
			return true
		}
	}
	if p.entry != nil && p.entry.replica.barred.bars(p.tool.Name(), keys) {
		return true
	}
	return p.node != nil && p.walk.unsettled.bars(p.tool.Name(), keys)
}

func (p *Pending) barEntries() []string {
	if p.ruling == nil {
		return []string{p.tool.Name()}
	}
	return barEntries(p.tool.Name(), p.ruling.keys)
}

// barsIfUnknown reports whether an unknown outcome bars the call's tool. A flow that no model has called is only a part
// of its run: the calls within it are barred as need be, and the other items of an each go on.
func (p *Pending) barsIfUnknown() bool {
	return !p.tool.Repeatable() && (!p.walk.ofFlow || p.tool.row().Flow == nil)
}

// enterCallers tells the walks around a call that it is about to run.
func (p *Pending) enterCallers() {
	if !p.barsIfUnknown() {
		return
	}
	for bar := range p.callers {
		bar.enter(p)
	}
}

// settle bars whatever a call that has ended leaves in doubt, in its own walk and in those around it.
func (p *Pending) settle(outcome Outcome) {
	var doubtful []string
	if p.node != nil && p.aside == nil && p.walk.unsettled.entered.Load() {
		doubtful = p.walk.unsettled.abandon()
	}
	if outcome == Unknown && p.barsIfUnknown() {
		doubtful = append(doubtful, p.barEntries()...)
	}
	if outcome == Unknown && !p.watched.Load() {
		for tool := range p.tool.within {
			if !tool.Repeatable() && !tool.isComposite() {
				doubtful = append(doubtful, tool.Name())
			}
		}
	}
	if doubtful != nil {
		p.unsettle(doubtful...)
	}
	for bar := range p.callers {
		bar.leave(p)
	}
}

// unsettle bars tools in the call's walk and in those that it runs within.
func (p *Pending) unsettle(names ...string) {
	p.watched.Store(true)
	if len(names) == 0 {
		return
	}
	if p.node != nil {
		p.walk.unsettled.add(names...)
	}
	for bar := range p.callers {
		bar.add(names...)
	}
}

// Unsettled returns the outside names of the tools that are barred within the call, wholly or for some key, in order.
func (p *Pending) Unsettled() []string {
	var names []string
	if p.node != nil {
		names = p.walk.Unsettled()
	}
	for bar := range p.callers {
		names = append(names, bar.list()...)
	}
	for i, entry := range names {
		names[i] = parseBarEntry(entry).tool
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Unsettled returns the outside names of the tools that are barred after an unknown outcome, in order.
// A tool with a declared key is barred for one value, and is given with it: `refund(order_id: "A")`.
func (w *Walk) Unsettled() []string { return slices.Clone(w.unsettled.list()) }

// Settle lets a tool be tried again after a call whose outcome was unknown. Use it once you have found out
// that trying again is safe. Name is the tool's, or what Unsettled returns.
func (w *Walk) Settle(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if tool, ok := w.program.Tool(name); ok {
		name = tool.Name()
	}
	settled := w.unsettled.remove(name)
	for _, h := range w.appendHistories(nil, nil) {
		h.settle(settled)
	}
}

func (lender) BarredWithin(w *Walk, tool Tool) (entries []string) {
	for inner := range tool.within {
		entries = append(entries, w.unsettled.barring(inner.Name(), nil)...)
	}
	return entries
}

func (lender) Bar(w *Walk, entries []string) { w.unsettled.add(entries...) }

// within yields the tools that a flow or an agent may call, however deep.
func (t Tool) within(yield func(Tool) bool) {
	seen := map[int32]bool{}
	for queue := t.appendCalled(nil); len(queue) > 0; queue = queue[1:] {
		tool := t.program.tool(queue[0])
		if seen[tool.id] {
			continue
		}
		seen[tool.id] = true
		queue = tool.appendCalled(queue)
		if !yield(tool) {
			return
		}
	}
}

// appendCalled appends the tools that a flow or an agent calls itself.
func (t Tool) appendCalled(tools []int32) []int32 {
	row := t.row()
	if row.Flow != nil {
		return appendFlowCalls(tools, row.Flow.Body)
	}
	if row.Agent != nil {
		if tree, _, err := t.program.tree(row.Agent.Tree); err == nil {
			return append(tools, tree.Tools...)
		}
	}
	return tools
}

func appendFlowCalls(tools []int32, block *table.FlowBlock) []int32 {
	if block == nil {
		return tools
	}
	for i := range block.Nodes {
		node := &block.Nodes[i]
		if node.Kind == table.FlowCall {
			tools = append(tools, node.Tool)
		}
		for _, arm := range node.Arms {
			tools = appendFlowCalls(tools, arm.Body)
		}
		tools = appendFlowCalls(appendFlowCalls(tools, node.Body), node.OnError)
	}
	return tools
}
