package flow

import (
	"cmp"
	"container/heap"
	"fmt"
	"strconv"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// frame is one run of a block. It is the memory of the expressions in it.
type frame struct {
	machine *machine
	block   *table.FlowBlock
	owner   *task  // nil for the frame that calls the flow
	outer   *frame // whose names it can read; nil for the body of a flow
	tasks   []task
	open    int // tasks that have not ended
	serial  int

	params []jsonv.Member // of a flow
	bound  jsonv.Value    // what block.Binds names
	inputs jsonv.Value    // args: from the nearest with, or else the flow's
	item   int            // its place in the list of an each
	slot   int            // its place among its owner's frames

	attempt  int32 // of its owner
	fallback bool
	stopped  bool
	guarded  bool // it can be stopped while the run goes on
	timed    bool // by a time-out
}

func (m *machine) newFrame(owner *task, block *table.FlowBlock) *frame {
	m.frames++
	f := &frame{machine: m, block: block, owner: owner, tasks: make([]task, len(block.Nodes)), open: len(block.Nodes), serial: m.frames}
	for i := range f.tasks {
		t := &f.tasks[i]
		t.frame, t.node, t.index, t.rank = f, &block.Nodes[i], int32(i), int32(i)
		if owner != nil && owner != m.top {
			t.rank = owner.rank
		}
	}
	if owner != nil {
		f.attempt, f.timed = owner.attempt, owner.timed()
		f.guarded = f.timed || owner.frame.guarded || owner.node.OnError != nil || owner.node.Retries > 0
	}
	return f
}

// inner makes a frame for a block that is written inside the task's node.
func (t *task) inner(block *table.FlowBlock) *frame {
	f := t.frame.machine.newFrame(t, block)
	f.outer, f.inputs = t.frame, t.inputs()
	return f
}

// begin has each task wait for what it needs, and readies the others.
func (f *frame) begin() {
	for i := range f.tasks {
		t := &f.tasks[i]
		t.waits = t.node.Waits
		for _, ref := range t.node.Outer {
			holder := f
			for range ref.Up {
				holder = holder.outer
			}
			if needed := &holder.tasks[ref.Node]; !needed.done {
				t.waits++
				needed.needExtra().waiters = append(needed.needExtra().waiters, t)
			}
		}
		if t.waits == 0 {
			heap.Push(&f.machine.ready, t)
		}
	}
}

func (t *task) release() {
	t.waits--
	if t.waits == 0 {
		heap.Push(&t.frame.machine.ready, t)
	}
}

// end hands the block's value to its owner, now that every task has ended.
func (f *frame) end() {
	value := f.tasks[f.block.Result].value
	if f.block.Type != nil {
		if path, found := table.Whole.FindStray(value); found && f.outer == nil {
			// Its calls have run, so it must not look as if they had not.
			f.owner.failWith(runtime.Unknown, fmt.Errorf("its result has the wrong type: a reply was not as described, at result%s", path))
			return
		}
		var err error
		value, err = check.Result(f.block.Type, []byte(value))
		if err != nil {
			f.owner.failWith(runtime.Failed, fmt.Errorf("its result has the wrong type: %w", err))
			return
		}
	} else if f.outer == nil {
		value = `""` // a flow that returns nothing
	}
	if f.owner.node.Kind == table.FlowEach && !f.fallback {
		f.owner.itemEnded(f, value)
		return
	}
	if f.outer == nil && f.owner.gate() != nil {
		f.owner.step = f.machine.issue(step{Kind: engine.ResultStep, call: checkedCall{Tool: f.owner.tool(), Args: value}, task: f.owner})
		return
	}
	f.owner.succeed(value)
}

func (f *frame) stop() {
	f.stopped = true
	for i := range f.tasks {
		if t := &f.tasks[i]; !t.done {
			t.halt()
		}
	}
}

// Var implements table.Memory.
func (f *frame) Var(name string) jsonv.Value {
	param, isParam := table.ParamOf(name)
	for ; ; f = f.outer {
		if !isParam {
			if i, ok := f.block.Find(name); ok {
				return f.tasks[i].value
			}
			if f.block.Binds == name {
				return f.bound
			}
		}
		if f.outer == nil {
			break
		}
	}
	for _, member := range f.params {
		if member.Key == param {
			return member.Value
		}
	}
	return ""
}

// Now implements table.Memory.
func (f *frame) Now() time.Time {
	m := f.machine
	if m.clock != nil && m.stale {
		m.now, m.stale = m.clock(), false
	}
	return m.now
}

// appendPath appends the way to a task from the flow's body. With forEvents, it uses the nodes' outside names, and is
// the same for every attempt.
func (t *task) appendPath(path []byte, forEvents bool) []byte {
	start := len(path)
	if f := t.frame; f.owner != nil && f.owner != f.machine.top {
		path = f.owner.appendPath(path, forEvents)
		if !forEvents {
			path = appendAttempt(path, f.attempt)
		}
		if f.fallback {
			path = append(path, ":error"...)
		} else if f.owner.node.Kind == table.FlowEach {
			path = append(strconv.AppendInt(append(path, '['), int64(f.item), 10), ']')
		}
	}
	if len(path) > start && t.node.Name != "" {
		path = append(path, '/')
	}
	if forEvents {
		return append(path, cmp.Or(t.node.ID, t.node.Name)...)
	}
	return append(path, t.node.Name...)
}

func (t *task) id() string {
	if t.frame.owner == t.frame.machine.top {
		return cmp.Or(t.node.ID, t.node.Name)
	}
	return string(t.appendPath(make([]byte, 0, 64), true))
}
