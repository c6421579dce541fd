package journal

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/internal/callname"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Link is the way from an agent at work, or any step under rules, back to the scheduler of its run. Any error stops the agent.
type Link interface {
	// Progress is Record.Progress.
	Progress(ctx context.Context, key string) (Progress, error)

	// Report returns once Scheduler.Take has let the task go on, and the entry is stored.
	Report(ctx context.Context, report Report) error

	LogLink
}

// ErrUnwanted is the error of a Link whose task may not go on.
var ErrUnwanted = errors.New("the run no longer wants this step")

// recorder makes a step of each piece of one agent's work. An agent that needs a person is stopped, so that it holds
// no process, and is replayed once there is a decision. So is a GateStep, whose only work is its approvals.
type recorder struct {
	*Worker
	task   *Task
	link   Link
	emit   func(flow.Event) // of a GateStep; it may be nil
	ctx    context.Context  // ends when the agent is to stop with no result
	cancel context.CancelFunc

	unstopped context.Context // which cancel does not end

	clock   atomic.Pointer[time.Time] // when work last ended, which is the same in a replay
	current *Task                     // the work under way
	decided *durable.Decision         // about it
	asked   *Entry
}

type recorderKey struct{}

func newRecorder(ctx context.Context, w *Worker, task *Task, link Link) *recorder {
	r := &recorder{Worker: w, task: task, link: link, unstopped: ctx}
	r.ctx, r.cancel = context.WithCancel(context.WithValue(ctx, recorderKey{}, r))
	r.clock.Store(&task.Began)
	return r
}

// do carries out the task, and reports whether it was stopped with no result.
func (r *recorder) do(call flow.Call, emit func(flow.Event)) (result flow.Result, stopped bool) {
	switch task := r.task; {
	case task.Gate == "":
		result = r.executor.Execute(r.ctx, call, emit, r.options()...)
	case task.Kind == engine.GateStep:
		r.emit = emit
		result = r.executor.Admit(r.ctx, call, r.inLog(), runtime.WithApprover(r.approve))
	case task.Kind == engine.ResultStep:
		result = r.executor.ExecuteAdmitted(r.ctx, call, r.inLog(), call.Args, nil)
	case toolcall.IsModelAgent(task.Target):
		result = r.executor.ExecuteAdmitted(r.ctx, call, r.inLog(), jsonv.Value(task.Given), emit, r.options()...)
	default:
		// The call's result is worth storing even if the log has stopped the task on hearing of it.
		result = r.executor.ExecuteAdmitted(r.unstopped, call, r.inLog(), jsonv.Value(task.Given), emit)
		return result, result.Outcome == runtime.Refused && r.ctx.Err() != nil
	}
	return result, r.ctx.Err() != nil
}

func (r *recorder) options() []agent.Option {
	clock := runtime.WithClock(func() time.Time { return *r.clock.Load() })
	return []agent.Option{agent.WithRecorder(r.record), agent.WithApprover(r.approve), agent.WithWalkOptions(clock)}
}

// record is an agent.Recorder.
func (r *recorder) record(ctx context.Context, work agent.Work, do func(context.Context) ([]byte, error)) ([]byte, error) {
	if strings.HasSuffix(work.Name, " approval") && work.Call == nil {
		return do(ctx) // approve records it, along with what was approved
	}
	name := r.task.Key + "/" + strings.TrimPrefix(strings.TrimPrefix(work.Name, r.task.Call), "/")
	task := &Task{Step: engine.Step{Key: name, Node: r.task.Node, Repeatable: work.Repeatable}}
	if call := work.Call; call != nil {
		task.Writes = !work.Repeatable
		task.Target, task.Tool, task.Call, task.Args = call.Tool(), call.Tool().Name(), call.ID(), call.Args()
	}
	return r.keep(ctx, task, do)
}

func (r *recorder) keep(ctx context.Context, task *Task, do func(context.Context) ([]byte, error)) ([]byte, error) {
	var p Progress
	err := r.ctx.Err()
	if err == nil && r.task.Resumed {
		p, err = r.link.Progress(r.ctx, task.Key)
	}
	if err == nil && p.Ended == nil {
		p.Ended, err = r.carryOut(ctx, task, p, do)
	}
	if err != nil {
		r.cancel()
		return nil, err
	}
	r.clock.Store(&p.Ended.At)
	if p.Ended.Outcome != runtime.Succeeded {
		return nil, errors.New(p.Ended.Error)
	}
	return p.Ended.Value, nil
}

func (r *recorder) carryOut(ctx context.Context, task *Task, p Progress, do func(context.Context) ([]byte, error)) (*Entry, error) {
	r.current, r.decided = task, nil
	if task.Call != "" && task.Kind == engine.CallStep {
		switch next := task.next(p, r.Now()); {
		case next.Kind == Asked:
			return nil, r.suspend(next)
		case next.Kind == Ended:
			return r.report(asToolRecord(next))
		case !task.Repeatable:
			if _, err := r.report(next); err != nil {
				return nil, err
			}
		}
	} else if p.Decision != nil {
		r.decided = p.Decision.Decision
	}
	kept, err := do(ctx)
	result := flow.Result{Value: jsonv.Value(kept), At: r.Now()}
	if err != nil {
		// A failure is kept too, since a delegate's is told to the model above it.
		result = failure(runtime.Failed, err, result.At)
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	ended := r.endedEntry(task.Key, result)
	ended.Tool = task.Tool
	return r.report(ended)
}

// asToolRecord turns what a person has said of an interrupted call into the record that the agent would have kept of it.
func asToolRecord(e Entry) Entry {
	kept := toolcall.Record{Result: string(e.Value), Failure: e.Error}
	e.Outcome, e.Value, e.Error = runtime.Succeeded, Encode(kept), ""
	return e
}

func (r *recorder) report(e Entry) (*Entry, error) {
	e.Within = r.task.Key
	return &e, r.link.Report(r.ctx, Report{r.task.Serial, &e})
}

func (r *recorder) suspend(asked Entry) error {
	asked.Within, r.asked = r.task.Key, &asked
	r.cancel()
	return r.ctx.Err()
}

// approve puts the arguments and the question in the key, so that an approval cannot pass to other ones.
func (r *recorder) approve(ctx context.Context, call runtime.Approval) (bool, error) {
	task := &Task{Step: engine.Step{Kind: engine.ApprovalStep, Node: r.task.Node, Call: call.ID, Tool: call.Tool.Name(), Args: call.Args}}
	about := []string{call.ID, task.Tool}
	if call.Question != "" {
		about = append(about, call.Question)
	}
	task.Key = r.task.Key + "/approval " + callname.Of(call.Args, about...)[:24]
	kept, err := r.keep(ctx, task, func(ctx context.Context) ([]byte, error) {
		if r.decided != nil {
			return json.Marshal(r.decided.Action == durable.Approve)
		}
		args := jsonv.Value(call.Args)
		if r.emit != nil {
			r.emit(flow.Event{Type: flow.ApprovalRequired, At: r.Now(), Node: task.Node, Tool: task.Tool, Args: args, Text: call.Question})
		}
		result := r.executor.Approve(ctx, flow.Call{ID: call.ID, Tool: call.Tool, Args: args}, call.Question)
		if undecided(result) {
			asked := task.ask(durable.Approval, "", r.Now())
			asked.Wait.Confirm, asked.Change = truncate(call.Question), r.denialOf(call)
			return nil, r.suspend(asked)
		}
		return json.Marshal(result.Outcome == runtime.Succeeded)
	})
	return string(kept) == "true", err
}

// askLater is the agent.Asker of a program that has none.
func askLater(ctx context.Context, question agent.Question) (string, error) {
	r, _ := ctx.Value(recorderKey{}).(*recorder)
	switch {
	case r == nil || r.current == nil || r.current.Call != "": // the agent is in a flow that an agent has called
		return "", agent.ErrPause
	case r.decided != nil:
		return r.decided.Text, nil
	}
	asked := r.current.ask(durable.Question, "", r.Now())
	asked.Wait.Question = &question
	return "", r.suspend(asked)
}
