package journal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
)

// Scheduler drives the machine of one run from its record. Like the machine, it has no goroutine, clock or chance of
// its own, and is for one goroutine at a time.
//
// An engine carries out Turn, and then gives Take the reports that come, for as long as the scheduler is Busy.
type Scheduler struct {
	*Record
	worker  *Worker
	machine engine.Machine
	turn    Turn

	open     map[string]*engine.Step // given by the machine, and still wanted
	ready    []*engine.Step          // to be looked at in the next turn
	asleep   []*engine.Step          // time-outs, which do not run while the run is parked
	tasks    map[int]*engine.Step    // that are under way, by serial
	serials  map[*engine.Step]int
	serial   int
	timeouts int // how many of the tasks are time-outs
	draining bool

	blocked []blockedStep
	woken   *engine.Step // the last of those to be started again, until it has a verdict
}

// Turn is what an engine does next, in the order of its fields.
type Turn struct {
	Entries []Entry
	Events  []flow.Event
	Stop    []int // by serial
	Start   []Task
}

// Report is news of a task. With no serial, it is a Decided entry.
type Report struct {
	Serial int    `json:"serial"`
	Entry  *Entry `json:"entry,omitempty"` // nil if the task was interrupted
}

// ends reports whether this is the task's last report. An agent makes others as it works.
func (r Report) ends() bool { return r.Entry == nil || r.Entry.Within == "" || r.Entry.Kind == Asked }

// Schedule replays a record that is not closed. The first turn has the events so far.
func (w *Worker) Schedule(record *Record) (*Scheduler, error) {
	tool, err := w.flowOf(&record.Header)
	if err != nil {
		return nil, err
	}
	s := &Scheduler{
		Record: record, worker: w,
		open: map[string]*engine.Step{}, tasks: map[int]*engine.Step{}, serials: map[*engine.Step]int{},
	}
	// Escaped, the id of one run and the path of a node cannot spell a call of another.
	run := engine.Run{Flow: tool, ID: url.PathEscape(record.ID), Input: record.Input, Began: record.At, Ruled: record.Format == RuledFormat}
	run.Ended = lists.Map(record.ended, func(step *step) engine.Ended { return step.Ended.asEnded() })
	var emit func(flow.Event)
	if w.Observe != nil {
		emit = func(event flow.Event) { s.turn.Events = append(s.turn.Events, event) }
	}
	s.machine, err = replay(run, emit)
	if err != nil {
		return nil, err
	}
	s.collect()
	return s, nil
}

// Busy reports whether any task is under way.
func (s *Scheduler) Busy() bool { return len(s.tasks) > 0 }

// Wants reports whether a task is under way.
func (s *Scheduler) Wants(serial int) bool { return s.tasks[serial] != nil }

// Take enters a report, and tells whether its task may go on. It ignores one that comes too late.
func (s *Scheduler) Take(report Report) bool {
	step, e := s.tasks[report.Serial], report.Entry
	switch {
	case report.Serial == 0:
		s.decide(e)
		return false
	case step == nil:
		return false
	case e != nil && e.Kind == Noted:
		s.note(*e.Change)
		if step == s.woken {
			s.woken = nil
		}
		return !s.draining
	case !report.ends():
		if !s.draining || e.Kind != Started {
			s.enter(*e)
		}
		return !s.draining
	}
	s.forget(step)
	switch {
	case e == nil:
		s.ready = append(s.ready, step)
	case e.Kind == Asked:
		s.enter(*e)
	case e.Kind == Blocked:
		s.enter(*e)
		s.blocked = append(s.blocked, blockedStep{step, e.Turn})
	default:
		s.finish(*e)
	}
	return false
}

func (s *Scheduler) decide(e *Entry) {
	if waiting := s.waits[e.Key]; waiting != nil {
		s.enter(*e)
		s.noteDenial(waiting, e)
		s.ready, s.asleep = append(append(s.ready, s.open[waiting.first.Key]), s.asleep...), nil
	}
}

// Drain starts nothing more, and stops the tasks that lose nothing by it.
func (s *Scheduler) Drain() {
	s.draining = true
	for _, step := range s.underWay() {
		if step.Kind != engine.CallStep || step.Repeatable {
			s.stop(step)
		}
	}
}

// Abort fails the run.
func (s *Scheduler) Abort(cause error) {
	s.machine.Abort(cause)
	s.collect()
}

// Turn returns all that has come of the reports since the last one.
func (s *Scheduler) Turn(now time.Time) Turn {
	for i := 0; !s.draining && (i < len(s.ready) || s.wake()); i++ {
		if step := s.ready[i]; step != nil {
			s.advance(step, now)
		}
	}
	s.ready = s.ready[:0]
	switch {
	case s.closed != nil:
	case s.machine.Done():
		s.enter(s.closedEntry(now))
	case len(s.tasks) == s.timeouts && !s.draining:
		s.park(now)
	}
	turn := s.turn
	turn.Start = slices.DeleteFunc(turn.Start, func(task Task) bool { return !s.Wants(task.Serial) })
	s.turn = Turn{}
	return turn
}

func (s *Scheduler) advance(step *engine.Step, now time.Time) {
	task := Task{Step: *step}
	known := s.steps[task.Key]
	if s.open[task.Key] == nil || s.serials[step] != 0 || known != nil && known.wait != nil {
		return
	}
	if task.Kind.IsTimer() {
		s.start(step, task)
		return
	}
	// An agent is replayed from the record of its work, and so does nothing twice.
	task.Repeatable = task.Repeatable || toolcall.IsModelAgent(task.Target)
	task.Began = now
	if known != nil {
		task.Began, task.Resumed = known.first.At, true
	}
	next := task.next(s.Progress(task.Key), now)
	if len(task.Args) > s.worker.limit {
		next = endedEntry(task.Key, failure(runtime.Refused, s.worker.tooLarge("its input", len(task.Args)), now))
	}
	switch next.Kind {
	case Ended:
		s.finish(next)
	case Started:
		s.start(step, task)
		fallthrough
	default:
		s.enter(next)
	}
}

func (s *Scheduler) finish(e Entry) {
	s.enter(e)
	delete(s.open, e.Key)
	s.machine.Finish(e.asEnded())
	s.collect()
}

// collect stops the steps that the machine has cancelled, and readies its new ones for the next turn.
func (s *Scheduler) collect() {
	start, cancelled := s.machine.Changes()
	for _, key := range cancelled {
		s.stop(s.open[key])
		delete(s.open, key)
		if known := s.steps[key]; known != nil && !s.machine.Done() {
			s.enter(Entry{Kind: Dropped, Key: key, At: s.ended[len(s.ended)-1].last.At})
		}
	}
	for _, released := range s.machine.Released() {
		s.note(lent.Change{Kind: lent.Ended, Call: released.Gate, Outcome: uint8(released.Outcome)})
	}
	for _, step := range start {
		s.open[step.Key] = step
	}
	s.ready = append(s.ready, start...)
}

// enter adds an entry to the record and to the next turn. The id of a new wait is the same in every replay.
func (s *Scheduler) enter(e Entry) {
	if e.Kind == Asked {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %d %q", s.ID, s.At.UnixNano(), s.asked, e.Key))
		e.Wait.ID = hex.EncodeToString(sum[:6])
	}
	s.add(e)
	s.turn.Entries = append(s.turn.Entries, e)
}

func (s *Scheduler) start(step *engine.Step, task Task) {
	s.serial++
	task.Serial, s.tasks[s.serial], s.serials[step] = s.serial, step, s.serial
	if step.Kind == engine.TimeoutStep {
		s.timeouts++
	}
	s.turn.Start = append(s.turn.Start, task)
}

func (s *Scheduler) stop(step *engine.Step) {
	if serial := s.serials[step]; serial != 0 {
		s.forget(step)
		s.turn.Stop = append(s.turn.Stop, serial)
	}
}

func (s *Scheduler) forget(step *engine.Step) {
	delete(s.tasks, s.serials[step])
	delete(s.serials, step)
	if step.Kind == engine.TimeoutStep {
		s.timeouts--
	}
}

func (s *Scheduler) underWay() []*engine.Step {
	return lists.Map(slices.Sorted(maps.Keys(s.tasks)), func(serial int) *engine.Step { return s.tasks[serial] })
}

// park notes that only a person can move the run on, and suspends its time-outs until one does.
func (s *Scheduler) park(now time.Time) {
	for _, timeout := range s.underWay() {
		s.stop(timeout)
		s.asleep = append(s.asleep, timeout)
	}
	if !s.parked {
		s.enter(Entry{Kind: Parked, At: now})
	}
}

func (s *Scheduler) closedEntry(now time.Time) Entry {
	value, err := s.machine.Result()
	if len(value) > s.worker.limit {
		err = s.worker.tooLarge("the flow's result", len(value))
	}
	if err == nil {
		return Entry{Kind: Closed, Value: json.RawMessage(validText(value.String())), At: now}
	}
	failed, _ := errors.AsType[*flow.Error](err)
	failed = cmp.Or(failed, &flow.Error{Outcome: runtime.Failed, Cause: err})
	return Entry{
		Kind: Closed, Node: failed.Node, Tool: failed.Tool, Effects: failed.Effects, More: failed.MoreEffects, At: now,
		Outcome: cmp.Or(failed.Outcome, runtime.Failed), Error: truncate(failed.Cause.Error()),
	}
}
