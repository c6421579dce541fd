package runtime

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file works out the value of a rule's fetch, and makes the calls that it takes.
//
// A fetch is written as a flow's work is, but needs none of a flow's scheduling. Its blocks are evaluated in order from
// the answers so far, and each call that has no answer yet is noted, so that those of an each can be made side by side.

// Limits on the fetches for one call.
const (
	maxFetches       = 1000
	maxFetchesAtOnce = 8
)

// errFetchWanted ends a pass that has to wait for answers.
var errFetchWanted = errors.New("a fetch has no answer yet")

// fetches holds the calls that the gate makes itself to judge one call. Equal calls are made once.
type fetches struct {
	answers map[fetchCall]*fetchAnswer
	wanted  []*fetchAnswer
}

type fetchCall struct {
	tool Tool
	args jsonv.Value // canonical
}

type fetchAnswer struct {
	call *Pending
	done bool
	out  jsonv.Value
	err  error
}

// fetchError is a fetch that gave no value.
type fetchError struct {
	summary string // for the model
	cause   error
}

func (e *fetchError) Error() string { return e.cause.Error() }

func (e *fetchError) Unwrap() error { return e.cause }

var errTooManyFetches = &fetchError{
	summary: fmt.Sprintf("that takes more than the limit of %d look-ups", maxFetches),
	cause:   fmt.Errorf("its rules fetch more than %d times", maxFetches),
}

// evaluateBlock returns a block's value. Bound is the item of an each, or the error of an on error.
func (r *ruling) evaluateBlock(block *table.FlowBlock, bound jsonv.Value) (jsonv.Value, error) {
	defer func(outer int) { r.locals = r.locals[:outer] }(len(r.locals))
	if block.Binds != "" {
		r.locals = append(r.locals, jsonv.Member{Key: block.Binds, Value: bound})
	}
	var result jsonv.Value
	for i := range block.Nodes {
		node := &block.Nodes[i]
		value, err := r.evaluateNode(node)
		if err != nil && node.OnError != nil && isCatchable(err) {
			value, err = r.evaluateBlock(node.OnError, jsonv.Text(err.Error()))
		}
		if err != nil {
			return "", err
		}
		if !node.Unnamed {
			r.locals = append(r.locals, jsonv.Member{Key: node.Name, Value: value})
		}
		if int32(i) == block.Result {
			result = jsonv.Value(value.String())
		}
	}
	if block.Type != nil {
		return check.Result(block.Type, []byte(result))
	}
	return result, nil
}

// isCatchable reports whether an error is one that `on error` is about.
func isCatchable(err error) bool {
	return !errors.Is(err, errFetchWanted) && !errors.Is(err, errTooManyFetches) && !errors.Is(err, lent.ErrNoAnswer)
}

func (r *ruling) evaluateNode(node *table.FlowNode) (value jsonv.Value, err error) {
	if node.When != nil {
		if runs, err := node.When.Test(&r.scope); !runs {
			return jsonv.Null, err
		}
	}
	if node.Value != nil {
		value, err = node.Value.Evaluate(&r.scope)
	}
	switch {
	case err != nil:
		return "", err
	case node.Kind == table.FlowCall:
		return r.answerTo(node)
	case node.Kind == table.FlowEach:
		return r.evaluateEach(node.Body, value)
	case node.Kind == table.FlowRoute:
		return r.evaluateRoute(node.Arms)
	}
	return value, nil
}

func (r *ruling) evaluateEach(body *table.FlowBlock, list jsonv.Value) (jsonv.Value, error) {
	if list.Kind() != jsonv.ListKind {
		return "", fmt.Errorf("each needs a list, but got %s", list.Brief())
	}
	var values []jsonv.Value
	var waiting error
	for item := range list.Items() {
		value, err := r.evaluateBlock(body, item)
		if errors.Is(err, errFetchWanted) {
			waiting = err
		} else if err != nil {
			return "", err
		}
		values = append(values, value)
	}
	if waiting != nil {
		return "", waiting
	}
	return jsonv.List(values...), nil
}

func (r *ruling) evaluateRoute(arms []table.FlowArm) (jsonv.Value, error) {
	for _, arm := range arms {
		if arm.When == nil {
			return r.evaluateBlock(arm.Body, "")
		}
		holds, err := arm.When.Test(&r.scope)
		if err != nil {
			return "", err
		}
		if holds {
			return r.evaluateBlock(arm.Body, "")
		}
	}
	return "", errors.New("no arm of its route holds")
}

func (r *ruling) answerTo(node *table.FlowNode) (jsonv.Value, error) {
	tool := r.by.program.tool(node.Tool)
	pins, err := table.AppendPins(nil, node.Args, &r.scope)
	if err != nil {
		return "", err
	}
	args, sent, err := check.Call(tool.row(), nil, pins, nil)
	if err != nil {
		return "", &fetchError{tool.Alias() + " cannot be called with these values", err}
	}
	key := fetchCall{tool, jsonv.Canonical(sent)}
	answer := r.answers[key]
	switch {
	case answer == nil && len(r.answers) == maxFetches:
		return "", errTooManyFetches
	case answer == nil:
		if r.answers == nil {
			r.answers = map[fetchCall]*fetchAnswer{}
		}
		answer = &fetchAnswer{call: &Pending{walk: r.by.walk, tool: tool, args: args, sent: sent, caller: r.call}}
		r.answers[key] = answer
		if r.by.walk.rehearsal != nil {
			answer.fetch() // its runner answers from memory, so the pass need not stop for it
		} else {
			r.wanted = append(r.wanted, answer)
		}
	}
	switch {
	case !answer.done:
		return "", errFetchWanted
	case answer.err != nil:
		return "", &fetchError{"looking it up with " + tool.Alias() + " failed", answer.err}
	}
	return answer.out, nil
}

// fetchWanted makes the calls that the last pass lacked. Nothing is locked.
func (r *ruling) fetchWanted() {
	wanted := r.wanted
	r.wanted = nil
	var others sync.WaitGroup
	queue := make(chan *fetchAnswer, len(wanted))
	for _, answer := range wanted {
		queue <- answer
	}
	close(queue)
	work := func() {
		for answer := range queue {
			answer.fetch()
		}
	}
	for range min(len(wanted), maxFetchesAtOnce) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	for _, answer := range wanted {
		event := Event{ID: r.call.id, Name: answer.call.tool.Name(), FetchedFor: r.call.tool.Name(), Outcome: outcomeOf(answer.err), Err: answer.err}
		for _, observe := range r.call.walk.observers {
			observe(event)
		}
		r.call.tellWitness(event, answer.call.sent, answer.out)
	}
}

func (a *fetchAnswer) fetch() {
	p := a.call
	p.admitted = p.caller.admitted
	p.context.pending.Store(p)
	var result Result
	a.err = p.admitted.Err()
	if a.err == nil {
		result, a.out, a.err = p.run(p.admitted)
	}
	a.out, a.done = resultValue(a.out, result), true
}

// runnerLacks reports whether a tool falls to a runner which says that it does not have it, as an adapter's can.
func (w *Walk) runnerLacks(id int32) bool {
	runner, ok := w.runner.(interface{ LacksTool(Tool) bool })
	tool := &w.program.Tools[id]
	return ok && tool.Func == nil && tool.Handler == nil && runner.LacksTool(w.program.tool(id))
}

// checkFetchable fails if a walk could never judge some call. One that was told to run nothing is only for looking at.
func (w *Walk) checkFetchable() error {
	for _, id := range w.program.Fetched {
		if tool := &w.program.Tools[id]; (!w.canRun(tool) || w.runnerLacks(id)) && !w.inert {
			return fmt.Errorf("a rule fetches %s, but %w", tool.Name, errNothingRuns)
		}
	}
	return nil
}
