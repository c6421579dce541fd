package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	// Grace is how long a process that is stopping waits for calls that must not be made twice.
	Grace = 5 * time.Second

	maxIDLength = 200
	minLease    = 100 * time.Millisecond
)

// Why a worker cannot take a run.
var (
	ErrNoProgram = errors.New("the engine was opened with no program")
	ErrForeign   = errors.New("it belongs to another package")
)

// Worker is a program with all that runs it. It is safe for any number of goroutines.
type Worker struct {
	durable.Config                  // with its defaults filled in
	Observe        func(flow.Event) // nil if nobody listens

	executor executor
	limit    int
}

// NewWorker returns a worker for an engine that can store values of up to limit bytes.
func NewWorker(config durable.Config, limit int) *Worker {
	config.Lease = max(cmp.Or(config.Lease, durable.DefaultLease), minLease)
	if config.Warn == nil {
		config.Warn = func(string) {}
	}
	w := &Worker{Config: config, limit: limit}
	if config.Program != nil {
		// This comes first, so that the program's own asker wins.
		stored := []flow.Option{flow.WithAgents(agent.WithAsker(askLater))}
		w.executor = newExecutor(config.Program, config.Handlers, slices.Concat(stored, config.Options)).(executor)
		w.Observe = w.executor.WithObservers(nil)
	}
	return w
}

// Now returns the time by the program's clock.
func (w *Worker) Now() time.Time {
	if w.executor == nil {
		return time.Now().Round(0)
	}
	return w.executor.Now().Round(0)
}

func (w *Worker) tooLarge(what string, size int) error {
	return fmt.Errorf("%s has %d bytes, and this engine stores values of up to %d", what, size, w.limit)
}

// CheckID returns an error unless id can name a run.
func CheckID(id string) error {
	if id == "" || len(id) > maxIDLength || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) {
		return fmt.Errorf("the id of a run must be 1 to %d bytes of text, with no control characters", maxIDLength)
	}
	return nil
}

var errSession = errors.New("a durable run is a session by itself, and cannot be given another")

// Formats returns those in which a run of a flow can go on. A new run has the first.
func Formats(flow runtime.Tool) []int {
	switch {
	case !engine.HasRules(flow):
		return []int{Format}
	case sibling.Runtime.Binds(flow):
		return []int{RuledFormat}
	}
	return []int{RuledFormat, Format}
}

// CheckRules returns an error if the worker could not keep to its program's rules.
func (w *Worker) CheckRules() error {
	if w.Program == nil {
		return nil
	}
	if w.executor.HasSession() {
		return errSession
	}
	for tool := range w.Program.AllTools() {
		if sibling.Flow(tool) != nil && engine.HasRules(tool) {
			return w.executor.CheckFetches(tool)
		}
	}
	return nil
}

// CheckCaller returns an error if a run that is started or resumed with ctx would escape the rules around it.
func CheckCaller(ctx context.Context) error {
	if sibling.Runtime.UnderRules(ctx) {
		return durable.ErrUnderRules
	}
	return nil
}

// Begin returns the header of a new run.
func (w *Worker) Begin(id, name string, input any) (*Header, error) {
	tool, err := w.findFlow(name)
	if err = cmp.Or(err, CheckID(id)); err != nil {
		return nil, err
	}
	if w.executor.HasSession() {
		return nil, errSession
	}
	args, err := sibling.Runtime.CheckInput(tool, input)
	if err != nil {
		return nil, fmt.Errorf("flow %s: %w", tool, err)
	}
	if len(args) > w.limit {
		return nil, w.tooLarge("the input", len(args))
	}
	return &Header{
		Format: Formats(tool)[0], ID: id, Package: w.Program.Name(), Flow: tool.Name(), Fingerprint: sibling.Flow(tool).Fingerprint,
		At: w.Now(), Input: json.RawMessage(validText(args.String())),
	}, nil
}

func (w *Worker) findFlow(name string) (runtime.Tool, error) {
	if w.Program == nil {
		return runtime.Tool{}, ErrNoProgram
	}
	return engine.FindFlow(w.Program, name)
}

// flowOf returns the flow of a run, if the program has it as it was when the run began.
func (w *Worker) flowOf(h *Header) (runtime.Tool, error) {
	tool, err := w.findFlow(h.Flow)
	switch {
	case w.Program != nil && w.Program.Name() != h.Package:
		err = fmt.Errorf("%w: %s, not %s", ErrForeign, h.Package, w.Program.Name())
	case w.Program != nil && (err != nil || sibling.Flow(tool).Fingerprint != h.Fingerprint):
		err = fmt.Errorf("%w; finish it with the source that %s had then, or delete it", flow.ErrChanged, h.Flow)
	case w.Program != nil && !slices.Contains(Formats(tool), h.Format):
		change := map[int]string{Format: "it is now under rules, which have no record of the run", RuledFormat: "it is no longer under rules"}[h.Format]
		err = fmt.Errorf("%w: %s; finish it with the source that %s had then, or delete it", flow.ErrChanged, change, h.Flow)
	}
	return tool, err
}

// MayResume returns an error unless a stored run is the one that is wanted, and is over or fits the program.
// Wanted is nil if any will do.
func (w *Worker) MayResume(r *Record, wanted *Header) (err error) {
	if wanted != nil {
		err = r.same(wanted)
	}
	if err == nil && !r.Over() {
		_, err = w.flowOf(&r.Header)
	}
	return err
}

// Do carries out a task that is not a timer, and returns its last report. Emit may be nil.
func (w *Worker) Do(ctx context.Context, task Task, link Link, emit func(flow.Event)) Report {
	if task.Target == (runtime.Tool{}) {
		task.Target, _ = w.Program.Tool(task.Tool) // it came as JSON; the flow's fingerprint covers its name
	}
	call := flow.Call{ID: task.Call, Node: task.Node, Attempt: task.Attempt, Tool: task.Target, Args: jsonv.Value(task.Args)}
	var result flow.Result
	switch {
	case task.Kind == engine.ApprovalStep:
		result = w.executor.Approve(ctx, call, "")
		if undecided(result) && ctx.Err() == nil {
			return Report{task.Serial, new(task.ask(durable.Approval, "", w.Now()))}
		}
	case task.Gate != "" || toolcall.IsModelAgent(task.Target):
		r := newRecorder(ctx, w, &task, link)
		defer r.cancel()
		var stopped bool
		result, stopped = r.do(call, emit)
		if stopped {
			return Report{task.Serial, r.asked}
		}
	default:
		result = w.executor.Execute(ctx, call, emit)
	}
	if result.Outcome != runtime.Succeeded && ctx.Err() != nil {
		return Report{Serial: task.Serial} // the call did not fail; it was stopped
	}
	return Report{task.Serial, new(w.endedEntry(task.Key, result))}
}

// undecided reports whether there was no approver, or one that could not say.
func undecided(approval flow.Result) bool {
	return approval.Outcome != runtime.Succeeded && approval.Outcome != runtime.Denied
}

func (w *Worker) endedEntry(key string, result flow.Result) Entry {
	if len(result.Value) > w.limit {
		// The call has been made, so it must not count as one that is safe to retry.
		result = failure(runtime.Unknown, w.tooLarge("its result", len(result.Value)), result.At)
	}
	result.Error = truncate(result.Error)
	return endedEntry(key, result)
}

// Complete calls the hooks for the end of a run.
func (w *Worker) Complete(ctx context.Context, r *Record) {
	result, err := r.Result()
	w.executor.Complete(ctx, jsonv.Value(result), err)
}

// IsOutcome reports whether an error is one from Record.Result, which may be nil.
func IsOutcome(err error) bool {
	return err == nil || errors.As(err, new(*flow.Error)) || errors.As(err, new(*durable.Paused))
}

// About names the run in an error that is not nil.
func About(id string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("run %q: %w", id, err)
}
