package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/callname"
	"github.com/dendronc/dendron/runtime/internal/exactjson"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
)

// Recorder lets a durable engine run an agent again after a crash without doing anything twice. It calls do and
// keeps the bytes or, if it has kept them before, returns those.
//
// If work that is not Repeatable began and never ended, it should return runtime.ErrUnknownOutcome, which the model
// is told. Everything else in a run follows from what was kept, provided that the step callback and the clock do.
type Recorder func(ctx context.Context, work Work, do func(context.Context) ([]byte, error)) ([]byte, error)

// Work is one model call, tool call, approval or question or, under rules, what one message offers.
type Work struct {
	Name       string // the same in every replay, and different for all other work
	Repeatable bool
	Call       *runtime.Pending // nil unless the work is a tool call; for reading only, as the run ends it
}

// record does work through a recorder, which may be nil, and keeps its value as JSON.
func record[T any](ctx context.Context, recorder Recorder, work Work, do func(context.Context) (T, error)) (value T, err error) {
	if recorder == nil {
		return do(ctx)
	}
	kept, err := recorder(ctx, work, func(ctx context.Context) ([]byte, error) {
		value, err := do(ctx)
		if err != nil {
			return nil, err
		}
		return exactjson.Marshal(value)
	})
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(kept, &value); err != nil {
		return value, fmt.Errorf("the record of %s is damaged: %w", work.Name, err)
	}
	return value, nil
}

// checkReplayable refuses a run whose replay would put its calls to rules again. One that had run could then be
// refused, and so be missing from the history.
func (c *config) checkReplayable(ctx context.Context, tool runtime.Tool) error {
	if c.recorder == nil || sibling.Runtime.StoresVerdicts(ctx) || !sibling.Runtime.Binds(tool) && !sibling.Runtime.UnderRules(ctx) {
		return nil
	}
	return fmt.Errorf("agent %s is under rules, whose verdicts a Recorder does not keep: use a Conversation, or call it from a durable flow", tool)
}

// recordTool runs a call through the recorder, or ends it as the recorder says that it ended before.
func (l *loop) recordTool(ctx context.Context, pending *runtime.Pending) (outcome, error) {
	var ran bool
	var result runtime.Result
	var callErr error
	work := Work{Name: pending.ID() + " " + pending.Tool().Name(), Repeatable: pending.Tool().Repeatable(), Call: pending}
	kept, err := record(ctx, l.shared.recorder, work, func(ctx context.Context) (toolcall.Record, error) {
		if !ran {
			ran, l.shared.live = true, true
			result, callErr = l.runTool(ctx, pending)
		}
		return toolcall.RecordOf(l.walk, pending, result, callErr), nil
	})
	switch {
	case !ran && errors.Is(err, runtime.ErrUnknownOutcome):
		return outcome{err: pending.Fail(err)}, nil
	case err != nil:
		return outcome{}, fatalError{err}
	case ran:
		return outcomeOf(result, callErr), nil
	}
	return outcomeOf(kept.Replay(pending)), nil
}

// offerRecord is all of a message to the model that depends on what the walk offered.
type offerRecord struct {
	Stuck    bool           `json:"stuck,omitempty"`
	Text     string         `json:"text,omitempty"`
	Added    []string       `json:"added,omitempty"`
	Removed  []string       `json:"removed,omitempty"`
	Reworded map[int]string `json:"reworded,omitempty"` // the answers to failed calls and to searches, by their places
	InView   []string       `json:"in_view,omitempty"`
	Told     *runtime.Told  `json:"told"`
}

// prepareAsRecorded is prepareMessage for a walk whose offer follows a history around it. In a replay that history
// already holds the later calls, so the offer cannot be worked out again.
func (l *loop) prepareAsRecorded(ctx context.Context) error {
	work := Work{Name: l.ID + "/" + strconv.Itoa(len(l.Messages)/2+1) + " offer", Repeatable: true}
	kept, err := record(ctx, l.shared.recorder, work, func(context.Context) (offerRecord, error) {
		err := l.describeChanges()
		offer := offerRecord{l.walk.Stuck(), l.Next.Text, l.Next.Added, l.Next.Removed, map[int]string{}, l.InView, l.Told}
		for i, result := range l.Next.Results {
			if meta, isMeta := l.shared.program.Meta(result.Name); result.Failed || isMeta && meta != runtime.CallTool {
				offer.Reworded[i] = result.Text
			}
		}
		return offer, err
	})
	if err != nil {
		return err
	}
	l.Next.Text, l.Next.Added, l.Next.Removed, l.InView = kept.Text, kept.Added, kept.Removed, kept.InView
	l.Told = cmp.Or(kept.Told, l.Told)
	l.guide.Told = l.Told
	for i := range l.Next.Results {
		l.Next.Results[i].Text = cmp.Or(kept.Reworded[i], l.Next.Results[i].Text)
	}
	return l.mayGoOn(ctx, kept.Stuck)
}

// hookRecord is what the hooks said of a call.
type hookRecord struct {
	Args    string `json:"args,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	Denied  bool   `json:"denied,omitempty"`
}

// recordingHooks returns a context whose hooks are not asked again about the calls that a replay goes over.
func (r *run) recordingHooks(ctx context.Context) context.Context {
	hooks := runtime.HooksOf(ctx)
	if hooks == nil || r.recorder == nil {
		return ctx
	}
	var recording runtime.Hooks
	if hooks.Before != nil {
		recording.Before = func(ctx context.Context, call runtime.Approval) (json.RawMessage, error) {
			return r.recordBefore(ctx, hooks, call)
		}
	}
	if hooks.After != nil {
		recording.After = func(ctx context.Context, call runtime.Approval, result runtime.Result, err error) {
			if r.live {
				hooks.After(ctx, call, result, err)
			}
		}
	}
	return runtime.WithHooks(ctx, &recording)
}

func (r *run) recordBefore(ctx context.Context, hooks *runtime.Hooks, call runtime.Approval) (json.RawMessage, error) {
	// The arguments are in the name, so that what was said of them cannot pass to others if the agent is changed.
	work := Work{Name: call.ID + " hooks " + callname.Of(call.Args, call.Tool.Name())[:12], Repeatable: true}
	kept, err := record(ctx, r.recorder, work, func(ctx context.Context) (hookRecord, error) {
		r.live = true
		args, err := hooks.Before(ctx, call)
		switch {
		case err != nil:
			return hookRecord{Refusal: cmp.Or(err.Error(), "a hook refused it"), Denied: errors.Is(err, runtime.ErrDenied)}, nil
		case bytes.Equal(args, call.Args):
			return hookRecord{}, nil
		}
		return hookRecord{Args: string(args)}, nil
	})
	switch {
	case err != nil:
		return nil, fatalError{err}
	case kept.Denied:
		return nil, runtime.ErrDenied
	case kept.Refusal != "":
		return nil, errors.New(kept.Refusal)
	case kept.Args != "":
		return json.RawMessage(kept.Args), nil
	}
	return call.Args, nil
}
