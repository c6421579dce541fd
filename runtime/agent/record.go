package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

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
}

func (l *loop) recordTool(ctx context.Context, pending *runtime.Pending) (outcome, error) {
	var live *runtime.Result
	var liveErr error
	work := Work{Name: pending.ID() + " " + pending.Tool().Name(), Repeatable: pending.Tool().Repeatable(), Call: pending}
	kept, err := record(ctx, l.shared.recorder, work, func(ctx context.Context) (toolRecord, error) {
		if live == nil {
			live = new(runtime.Result)
			*live, liveErr = l.runTool(ctx, pending)
		}
		if call, ok := errors.AsType[*runtime.CallError](liveErr); ok && call.Outcome != runtime.Succeeded {
			return toolRecord{Failure: call.Cause.Error(), Unknown: call.Outcome == runtime.Unknown}, nil
		}
		if live.JSON {
			return toolRecord{Result: live.Text}, nil
		}
		return toolRecord{Result: string(jsonv.Text(live.Text))}, nil
	})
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
