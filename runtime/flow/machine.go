package flow

import (
	"container/heap"
	"fmt"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// MaxNodes is the most nodes that one run may start, counting those of every item of an each.
const MaxNodes = 10_000_000

// machine decides what runs when in one run, and does nothing itself. It has no goroutine, clock or chance of its own, so
// the same input and the same results in the same order always give the same steps and events.
//
// An engine starts each step that Next gives, stops each that Cancelled gives, and hands results to Finish until
// Done. A machine is for one goroutine at a time.
type machine struct {
	program *runtime.Program
	id      string
	emit    func(Event)
	now     time.Time
	clock   func() time.Time
	stale   bool // now has to be read from clock again

	ruled, admitted bool // as in setup

	root      table.FlowBlock // of one node, which calls the flow
	rootNode  [1]table.FlowNode
	top       *task
	frames    int
	ready     readyTasks
	steps     queue[*step]
	cancelled queue[*step]
	released  queue[release]
	spare     []step
	started   int
	scope     table.Scope
	pins      []jsonv.Member
	small     struct { // so that a small run allocates none of those lists
		ready   [10]*task
		steps   [10]*step
		pins    [4]jsonv.Member
		effects [10]Effect
	}

	effects effectLog
	done    bool
	result  jsonv.Value
	err     error
}

// setup is what a run starts from.
type setup struct {
	ID    string      // unique to the run; the ids of its calls begin with it
	Input any         // the flow's generated input struct, a json.RawMessage or a map[string]any
	At    time.Time   // what now() gives until a step ends
	Emit  func(Event) // may be nil; it must not use the machine

	// clock stands in for At in a run that is neither recorded nor watched, to spare each step a look at the time.
	clock    func() time.Time
	admitted bool // by the walk of which the flow is a step
	ruled    bool // each call has a GateStep, which sees to its approval too
}

// release is the end of an attempt that has a GateStep. The engine must tell the rules of it before it starts another
// step, unless they have seen the call end.
type release struct {
	gate    *step
	outcome runtime.Outcome
}

// newMachine starts a run. It fails only if the input does not fit the flow.
func newMachine(tool runtime.Tool, setup setup) (*machine, error) {
	args, err := sibling.Runtime.CheckInput(tool, setup.Input)
	if err != nil {
		return nil, fmt.Errorf("flow %s: %w", tool, err)
	}
	m := &machine{program: tool.Program(), id: setup.ID, emit: setup.Emit, now: setup.At, clock: setup.clock, stale: true}
	m.ruled, m.admitted = setup.ruled, setup.admitted
	m.rootNode[0] = table.FlowNode{Kind: table.FlowCall, Tool: int32(tool.ID()), Repeatable: tool.Repeatable()}
	m.root.Nodes = m.rootNode[:]
	m.ready, m.steps.items, m.pins = m.small.ready[:0], m.small.steps[:0], m.small.pins[:0]
	m.effects.succeeded = m.small.effects[:0]
	m.top = &m.newFrame(nil, &m.root).tasks[0]
	m.top.attempt = 1
	call := checkedCall{Tool: tool, Args: args}
	if m.program.Tools[tool.ID()].Confirm.Needed && !setup.admitted {
		call, err = checkCall(tool, []byte(args), nil, m.top.frame)
		if err != nil {
			return nil, fmt.Errorf("flow %s: %w", tool, err)
		}
	}
	m.emitPlan(tool)
	m.top.try(call)
	m.startReady()
	return m, nil
}

// Next returns a step to start, or nil if no more is ready. It gives each step once.
func (m *machine) Next() *step {
	for {
		step := m.steps.pop()
		if step == nil {
			return nil
		}
		if step.state == queued {
			step.state = taken
			return step
		}
	}
}

// Cancelled returns a step from Next whose result is no longer wanted, or nil. It gives each such step once.
func (m *machine) Cancelled() *step { return m.cancelled.pop() }

// Finish records how a step ended. It ignores one that has ended or been cancelled.
func (m *machine) Finish(step *step, result Result) {
	if step.state != taken {
		return
	}
	step.state = ended
	if result.At.After(m.now) {
		m.now = result.At
	}
	m.effects.add(step, result.Outcome)
	step.task.stepEnded(step, &result)
	m.startReady()
}

// Abort fails the run and cancels its steps. No `on error` sees the cause.
func (m *machine) Abort(cause error) {
	if !m.done {
		m.top.halt()
		m.end("", &Error{Outcome: runtime.Unknown, Cause: cause})
	}
}

// Done reports whether the run has ended. Cancelled may still have steps to give.
func (m *machine) Done() bool { return m.done }

// Result returns the checked result of a run that is done. Its error is an *Error.
func (m *machine) Result() (jsonv.Value, error) { return m.result, m.err }

// Effects reports whether the run made, or may have made, a call that must not be made twice.
func (m *machine) Effects() bool { return m.top.effects > 0 }

// startReady starts every ready task. What is left afterwards waits for a step.
func (m *machine) startReady() {
	for len(m.ready) > 0 && !m.done {
		t := heap.Pop(&m.ready).(*task)
		m.started++
		if m.started > MaxNodes {
			m.Abort(fmt.Errorf("it started more than %d nodes", MaxNodes))
		} else if !t.frame.stopped {
			m.stale = true // one node reads the clock once, so that the arms of a route cover every case
			t.start()
		}
	}
}

func (m *machine) end(result jsonv.Value, err *Error) {
	m.done, m.result = true, result
	event := Event{Type: WorkflowComplete, At: m.now, Result: result}
	if err != nil {
		err.Effects, err.MoreEffects = slices.Concat(m.effects.unknown, m.effects.succeeded), m.effects.more
		m.err, event.Type, event.Error = err, WorkflowError, err.Error()
	}
	if m.emit != nil {
		m.emit(event)
	}
}

// issue queues a step. Steps are allocated a few at a time, since a run has many.
func (m *machine) issue(s step) *step {
	if len(m.spare) == 0 {
		m.spare = make([]step, min(len(s.task.frame.tasks), 32))
	}
	issued := &m.spare[0]
	*issued, m.spare = s, m.spare[1:]
	t := s.task
	issued.attempt, issued.timed = t.attempt, t.frame.timed || t.node.Timeout > 0
	issued.guarded = issued.timed || t.frame.guarded
	m.steps.push(issued)
	return issued
}

func (m *machine) cancel(step *step) {
	if step == nil {
		return
	}
	if step.state == taken {
		m.cancelled.push(step)
		m.effects.add(step, runtime.Unknown)
	}
	step.state = ended
}

// readyTasks is a heap in the order of the plan, so that work which needs no engine happens in that order.
type readyTasks []*task

func (r readyTasks) Len() int      { return len(r) }
func (r readyTasks) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r *readyTasks) Push(t any)   { *r = append(*r, t.(*task)) }

func (r readyTasks) Less(i, j int) bool {
	a, b := r[i], r[j]
	switch {
	case a.rank != b.rank:
		return a.rank < b.rank
	case a.frame != b.frame:
		return a.frame.serial < b.frame.serial
	}
	return a.index < b.index
}

func (r *readyTasks) Pop() any {
	last := len(*r) - 1
	t := (*r)[last]
	(*r)[last], *r = nil, (*r)[:last]
	return t
}

type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) len() int    { return len(q.items) - q.head }
func (q *queue[T]) push(item T) { q.items = append(q.items, item) }

// pop returns the zero value if the queue is empty.
func (q *queue[T]) pop() (item T) {
	if q.len() == 0 {
		return item
	}
	item, q.items[q.head] = q.items[q.head], item
	q.head++
	if q.head == len(q.items) {
		q.items, q.head = q.items[:0], 0
	}
	return item
}
