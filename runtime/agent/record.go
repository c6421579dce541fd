package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Recorder lets a durable engine run an agent again after a crash without doing anything twice. It calls do and
// keeps the bytes or, if it has kept them before, returns those.
//
// If work that is not Repeatable began and never ended, it should return runtime.ErrUnknownOutcome, which the model
// is told. Everything else in a run follows from what was kept, provided that the step callback and the clock do.
type Recorder func(ctx context.Context, work Work, do func(context.Context) ([]byte, error)) ([]byte, error)

// Work is one model call, tool call, approval or question.
type Work struct {
	Name       string // the same in every replay, and different for all other work
	Repeatable bool
	Call       *runtime.Pending // nil unless the work is a tool call; for reading only, as the run ends it
}

func record[T any](ctx context.Context, recorder Recorder, work Work, do func(context.Context) (T, error)) (value T, err error) {
	if recorder == nil {
		return do(ctx)
	}
	kept, err := recorder(ctx, work, func(ctx context.Context) ([]byte, error) {
		value, err := do(ctx)
		if err != nil {
			return nil, err
		}
		return exactJSON(value)
	})
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(kept, &value); err != nil {
		return value, fmt.Errorf("the record of %s is damaged: %w", work.Name, err)
	}
	return value, nil
}

// toolRecord is enough to end a call as it ended before.
type toolRecord struct {
	Result  string `json:"result,omitempty"` // as JSON
	Failure string `json:"failure,omitempty"`
	Unknown bool   `json:"unknown,omitempty"`
	// Unsettled holds the tools that were barred once it had ended, which a flow can add to even if it succeeds.
	Unsettled []string `json:"unsettled,omitempty"`
}

func (l *loop) recordTool(ctx context.Context, pending *runtime.Pending) (outcome, error) {
	var live *runtime.Result
	var liveErr error
	work := Work{Name: pending.ID() + " " + pending.Tool().Name(), Repeatable: pending.Tool().Repeatable(), Call: pending}
	kept, err := record(ctx, l.shared.recorder, work, func(ctx context.Context) (toolRecord, error) {
		if live == nil {
			live, l.shared.live = new(runtime.Result), true
			*live, liveErr = l.runTool(ctx, pending)
		}
		kept := toolRecord{Unsettled: l.walk.Unsettled()}
		switch call, failed := errors.AsType[*runtime.CallError](liveErr); {
		case failed && call.Outcome != runtime.Succeeded:
			kept.Failure, kept.Unknown = call.Cause.Error(), call.Outcome == runtime.Unknown
		case live.JSON:
			kept.Result = live.Text
		default:
			kept.Result = string(jsonv.Text(live.Text))
		}
		return kept, nil
	})
	if live == nil && err == nil {
		sibling.Runtime.Unsettle(pending, kept.Unsettled...)
	}
	switch {
	case live == nil && errors.Is(err, runtime.ErrUnknownOutcome):
		return outcome{err: pending.Fail(err)}, nil
	case err != nil:
		return outcome{}, halt{err}
	case live != nil:
		return outcomeOf(*live, liveErr), nil
	case kept.Result != "":
		return outcomeOf(pending.Record(json.RawMessage(kept.Result))), nil
	case kept.Unknown:
		return outcome{err: pending.Fail(inDoubt{errors.New(kept.Failure)})}, nil
	}
	return outcome{err: pending.Fail(errors.New(kept.Failure))}, nil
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
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s", call.Tool.Name(), call.Args))
	work := Work{Name: fmt.Sprintf("%s hooks %x", call.ID, sum[:6]), Repeatable: true}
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
		return nil, halt{err}
	case kept.Denied:
		return nil, runtime.ErrDenied
	case kept.Refusal != "":
		return nil, errors.New(kept.Refusal)
	case kept.Args != "":
		return json.RawMessage(kept.Args), nil
	}
	return call.Args, nil
}
