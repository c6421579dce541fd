package flow

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// task is one node in one frame.
type task struct {
	frame *frame
	node  *table.FlowNode
	value jsonv.Value
	step  *step // its call, approval or wait to retry
	extra *extra

	index   int32
	rank    int32 // the index of the node of the flow's body that holds it
	waits   int32
	attempt int32
	effects int32 // calls in it that must not be made twice, and may have taken effect
	done    bool
}

// extra holds the fields that most tasks do not need, so that a plain call stays small.
type extra struct {
	waiters    []*task // in frames further in
	frames     []*frame
	timeout    *step
	gate       *step       // of the attempt under way, if the run is under rules
	call       checkedCall // kept for another attempt
	inputs     jsonv.Value
	items      []jsonv.Value // of an each; its result takes an item's place
	next, open int           // items
	size       int           // of their results
	began      time.Time
	recovering bool
}

func (t *task) needExtra() *extra {
	if t.extra == nil {
		t.extra = &extra{}
	}
	return t.extra
}

func (t *task) inputs() jsonv.Value {
	if t.node.Gathers {
		return t.needExtra().inputs
	}
	return t.frame.inputs
}

func (t *task) scope() *table.Scope {
	scope := &t.frame.machine.scope
	scope.Memory, scope.Args = t.frame, t.inputs()
	return scope
}

// start begins a task whose inputs are all there.
func (t *task) start() {
	node := t.node
	runs, err := node.Kind != table.FlowDisabled, error(nil)
	if node.When != nil {
		scope := t.scope()
		scope.Args = t.frame.inputs
		runs, err = node.When.Test(scope)
		if !runs && err == nil {
			t.emit(Event{Type: NodeSkip, Reason: Excluded})
		}
	}
	if !runs && err == nil {
		t.end(jsonv.Null)
		return
	}
	if node.Kind == table.FlowBypassed {
		t.emit(Event{Type: NodeSkip, Reason: Bypassed})
	}
	if node.Gathers && err == nil {
		err = t.gather()
	}
	t.attempt = 1
	if node.Kind == table.FlowCall && err == nil {
		t.startCall()
		return
	}
	t.emitStart("")
	if err == nil {
		err = t.startWork()
	}
	if err != nil {
		t.failWith(runtime.Refused, err)
	}
}

func (t *task) gather() error {
	scope := t.scope()
	scope.Args = t.frame.inputs
	inputs, err := table.AppendPins(nil, t.node.With, scope)
	t.extra.inputs = jsonv.Object(slices.DeleteFunc(inputs, func(m jsonv.Member) bool { return m.Value.IsNull() })...)
	return err
}

func (t *task) startWork() error {
	value := jsonv.Null
	if t.node.Value != nil {
		var err error
		value, err = t.node.Value.Evaluate(t.scope())
		if err != nil {
			return err
		}
	}
	switch t.node.Kind {
	case table.FlowRoute:
		return t.startRoute()
	case table.FlowEach:
		return t.startEach(value)
	case table.FlowBypassed:
		checked, err := check.Result(t.node.Type, []byte(value.String()))
		if err == nil {
			t.succeed(checked)
		}
		return err
	default:
		t.succeed(jsonv.Value(value.String()))
		return nil
	}
}

func (t *task) startRoute() error {
	for i := range t.node.Arms {
		arm := &t.node.Arms[i]
		if arm.When != nil {
			if holds, err := arm.When.Test(t.scope()); err != nil {
				return err
			} else if !holds {
				continue
			}
		}
		t.emitRoute(arm)
		t.setTimeout(t.node.Timeout)
		t.enter(t.inner(arm.Body))
		return nil
	}
	return errors.New("no arm of the route is true")
}

// enter begins the task's one frame.
func (t *task) enter(f *frame) {
	t.needExtra().frames = []*frame{f}
	f.begin()
}

func (t *task) startEach(list jsonv.Value) error {
	if list.Kind() != jsonv.ListKind {
		return fmt.Errorf("each needs a list, but got %s", list.Brief())
	}
	x := t.needExtra()
	x.items = slices.Collect(list.Items())
	x.open = len(x.items)
	if x.open == 0 {
		t.succeed("[]")
		return nil
	}
	t.setTimeout(t.node.Timeout)
	x.frames = make([]*frame, min(x.open, int(t.node.Limit)))
	for slot := range x.frames {
		t.startItem(slot)
	}
	return nil
}

func (t *task) startItem(slot int) {
	x, f := t.extra, t.inner(t.node.Body)
	f.item, f.slot, f.bound = x.next, slot, x.items[x.next]
	x.frames[slot] = f
	x.next++
	f.begin()
}

func (t *task) itemEnded(f *frame, value jsonv.Value) {
	x := t.extra
	x.items[f.item], x.frames[f.slot] = value, nil
	x.open--
	x.size += len(value)
	switch {
	case x.size > check.MaxResultSize:
		t.failWith(runtime.Failed, fmt.Errorf("its results are larger than %d MiB", check.MaxResultSize>>20))
	case x.open == 0:
		t.succeed(jsonv.List(x.items...))
	case x.next < len(x.items):
		t.startItem(f.slot)
	}
}

func (t *task) succeed(value jsonv.Value) {
	if x := t.extra; x != nil {
		t.frame.machine.cancel(x.timeout)
		x.frames, x.items = nil, nil
	}
	t.leaveGate(runtime.Succeeded)
	t.emitComplete(value)
	t.end(value)
}

// end gives the task its value, and releases the tasks that wait for it.
func (t *task) end(value jsonv.Value) {
	f := t.frame
	t.value, t.done, t.step = value, true, nil
	if f.owner == nil {
		f.machine.end(value, nil)
		return
	}
	for _, i := range t.node.Feeds {
		f.tasks[i].release()
	}
	if t.extra != nil {
		for _, waiter := range t.extra.waiters {
			waiter.release()
		}
		t.extra = nil
	}
	f.open--
	if f.open == 0 {
		f.end()
	}
}

// halt cancels whatever is going on in the task.
func (t *task) halt() {
	m := t.frame.machine
	outcome := t.outcomeIfHalted()
	m.cancel(t.step)
	if x := t.extra; x != nil {
		m.cancel(x.timeout)
		for _, f := range x.frames {
			if f != nil {
				f.stop()
			}
		}
		x.frames, x.items = nil, nil
	}
	t.leaveGate(outcome)
}
