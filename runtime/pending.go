package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Pending is a call that has passed the gate. Run, Record or Fail ends it.
type Pending struct {
	walk      *Walk
	id        string
	tool      Tool
	digest    uint32
	step      int32
	node      *table.Node
	args      jsonv.Value // as expressions read them
	sent      jsonv.Value // as the tool gets them
	suggested string
	history   *stepHistory
	context   callContext

	admitted context.Context
	caller   *Pending    // the call that it runs within, if any
	watched  atomic.Bool // the calls within it report to the walk, so an unknown outcome need not bar them all
	resumed  atomic.Bool // it comes from a saved walk, and has not been given a context yet
	amended  bool        // its arguments are a hook's, and so include those that are pinned
	ruled    bool        // it has been admitted with a ruling, so the calls within it have one too
	hooks    *Hooks      // set once it has reached them
	aside    *aside      // set if the walk does not wait for it

	// The rest is only for rules. Every call pays for these fields, so what can be is in the ruling.
	around *surroundings
	ruling *ruling
	entry  *entry // in the session log of a durable run
}

// ID returns the id of the request, if it had one.
func (p *Pending) ID() string { return p.id }

// Tool returns the tool to run.
func (p *Pending) Tool() Tool { return p.tool }

// Args returns the final arguments: pinned, repaired, checked, and under their outside names.
func (p *Pending) Args() json.RawMessage { return json.RawMessage(p.sent) }

// Result is what a successful call gave.
type Result struct {
	Text     string   // for the model: a text result as it is, and any other as JSON
	JSON     bool     // Text is JSON
	Strays   bool     // the tool is @loose, and some part of Text is off its result type
	Value    any      // what the handler returned; nil when Repeated
	Labels   []string // that its branches set
	Repeated bool     // it was recorded for an earlier request with the same id
}

var errEnded = errors.New("the call has already ended")

// Record ends the call with a result that the caller got itself. It takes what a Runner may return.
func (p *Pending) Record(output any) (Result, error) {
	result, out, err := readOutput(p.tool.row(), output, false)
	return p.end(result, out, err)
}

// Fail ends the call with an error. The outcome is unknown if that is a time-out, a cancellation or
// ErrUnknownOutcome.
func (p *Pending) Fail(cause error) error {
	if cause == nil {
		cause = ErrUnknownOutcome
	}
	_, err := p.end(Result{}, "", cause)
	return err
}

func (p *Pending) end(result Result, out jsonv.Value, cause error) (Result, error) {
	outcome, err := p.walk.finish(p, &result, out, cause)
	if err != errEnded { //nolint:errorlint // never wrapped
		p.observe("", outcome, result, out, err)
	}
	return result, err
}

func outcomeOf(err error) Outcome {
	if err == nil {
		return Succeeded
	}
	timeout, ok := errors.AsType[interface {
		error
		Timeout() bool
	}](err)
	if ok && timeout.Timeout() || errors.Is(err, ErrUnknownOutcome) || errors.Is(err, context.Canceled) {
		return Unknown
	}
	return Failed
}

func (w *Walk) finish(p *Pending, result *Result, out jsonv.Value, cause error) (Outcome, error) {
	outcome := outcomeOf(cause)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case p.aside != nil && !p.aside.ended:
		p.aside.ended = true
	case w.running != p || w.judging != nil:
		*result = Result{}
		return outcome, errEnded
	}
	if p.ruling != nil {
		outcome, *result, out, cause = p.ruling.engine.screen(p, *result, out, cause)
	}
	if p.aside == nil {
		w.running = nil
	}
	p.settle(outcome)
	w.wakeWaiters()
	if outcome == Succeeded {
		return outcome, w.succeed(p, result, out)
	}
	if p.ruling != nil {
		p.ruling.engine.recordEnd(p, outcome, "", nil)
	}
	return outcome, w.fail(p, outcome, cause)
}

// isRead reports whether any expression reads the call once it has succeeded.
func (p *Pending) isRead() bool {
	return p.node.Keep|p.tool.row().Keep != 0 || p.walk.keepAll || len(p.node.Replaces) > 0 ||
		slices.ContainsFunc(p.node.Branches, func(b table.Branch) bool { return b.When != nil })
}

// advance keeps what is read of a call that has succeeded, and takes its branches.
func (w *Walk) advance(p *Pending, result *Result, out jsonv.Value) error {
	node := p.node
	w.world.begin(w.offerOf(p.step))
	w.keep(node, table.KeepOut, out)
	w.keep(node, table.KeepArgs, p.args)
	w.keepCall(node, p.args, out)
	w.noteUse(p)
	routeErr := w.follow(p.step, endedCall{node: node, args: p.args, out: out})
	if len(w.route.Labels) > 0 {
		p.history.Labels, result.Labels = slices.Clone(w.route.Labels), slices.Clone(w.route.Labels)
	}
	w.noteSuccess(p)
	return routeErr
}

func (w *Walk) succeed(p *Pending, result *Result, out jsonv.Value) error {
	if out == "" && p.isRead() {
		out = jsonv.Text(result.Text)
	}
	var routeErr error
	var labels []string
	if !p.isOfEarlierTask() {
		routeErr = w.advance(p, result, out)
		labels = p.history.Labels
	}
	if p.ruling != nil {
		p.ruling.engine.recordEnd(p, Succeeded, out, labels)
	}
	if routeErr != nil && p.ruling != nil && p.ruling.hides() {
		routeErr = table.Withheld{Text: "a condition on its result failed", Cause: routeErr} // its text may quote a hidden field
	}

	if routeErr == nil {
		w.answers.record(p, answer{Text: result.Text, JSON: result.JSON, Strays: result.Strays, Labels: labels})
		return nil
	}
	err := w.callError(p.tool.Alias(), Succeeded, routeErr)
	err.result = result.Text
	w.answers.record(p, answer{Text: result.Text, JSON: result.JSON, Strays: result.Strays, Cause: routeErr.Error()})
	return err
}

// fail leaves the offer as it is, and adds the step's on error branches.
func (w *Walk) fail(p *Pending, outcome Outcome, cause error) error {
	if node := p.node; len(node.OnError) > 0 && !p.isOfEarlierTask() {
		message := jsonv.Text(cause.Error())
		w.world.begin(w.offerOf(p.step))
		w.keep(node, table.KeepErr, message)
		w.keep(node, table.KeepFailedArgs, p.args)
		if err := w.follow(p.step, endedCall{node: node, args: p.args, err: message}); err != nil {
			cause = fmt.Errorf("%w; and %w", cause, err)
		}
	}
	w.answers.record(p, answer{Outcome: outcome, Cause: cause.Error()})
	return w.callError(p.tool.Alias(), outcome, cause)
}

// follow evaluates the branches of a call that has ended, and moves the walk along those that hold.
func (w *Walk) follow(step int32, call endedCall) error {
	failed := call.err != ""
	branches := call.node.Branches
	if failed {
		branches = call.node.OnError
	}
	scope := &w.world.scope
	scope.Args, scope.Out, scope.Err = call.args, call.out, call.err
	err := w.route.Follow(w.tree, step, branches, &w.world)
	w.move(step, failed)
	w.noteValues(call)
	scope.Args, scope.Out, scope.Err = "", "", "" // they may be large
	w.forgetWrites()
	return err
}

// observe tells the hooks and the observers how a call ended.
func (p *Pending) observe(name string, outcome Outcome, result Result, out jsonv.Value, err error) {
	if p.hooks != nil && p.hooks.After != nil {
		p.hooks.After(p.admitted, p.approval(), result, err)
	}
	if len(p.walk.observers) == 0 && p.ruling == nil {
		return
	}
	event := Event{ID: p.id, Name: name, Suggested: p.suggested, Outcome: outcome, Labels: result.Labels, Err: err}
	if p.tool != (Tool{}) {
		event.Name = p.tool.Name()
	}
	if p.node != nil {
		event.Step = p.node.Name
	}
	if p.ruled {
		event.Waived = p.ruling.waived
	}
	for _, observe := range p.walk.observers {
		observe(event)
	}
	if p.ruling != nil {
		p.tellWitness(event, p.sent, out)
	}
}
