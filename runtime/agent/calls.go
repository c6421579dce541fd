package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/table"
)

// outcome is how a call ended. Its error is for the model.
type outcome struct {
	text string
	err  error
}

func outcomeOf(result runtime.Result, err error) outcome { return outcome{result.Text, err} }

func refuse(name, format string, args ...any) outcome {
	return outcome{err: fmt.Errorf("%s was refused: %w", name, fmt.Errorf(format, args...))}
}

// answerCalls answers, in order, those calls of the latest reply that have no answer yet.
func (l *loop) answerCalls(ctx context.Context) error {
	for calls := l.reply().Calls; len(l.Next.Results) < len(calls); {
		if err := ctx.Err(); err != nil {
			return err
		}
		call, attempted := calls[len(l.Next.Results)], false
		o, err := l.answer(ctx, call, &attempted)
		if err != nil {
			return err
		}
		result := model.Result{ID: call.ID, Name: call.Name, Text: o.text, Failed: o.err != nil}
		l.lastErr = o.err
		if o.err != nil {
			result.Text = o.err.Error()
		}
		l.Next.Results = append(l.Next.Results, result)
		if attempted {
			if err := l.shared.checkpoint(ctx); err != nil {
				return err
			}
		}
		l.emit(update{kind: Answered, call: call, text: result.Text, failed: result.Failed})
	}
	return nil
}

func (l *loop) isFinish(name string) bool {
	return l.agent.Finish != nil && name == l.agent.Finish.Name
}

// answer sets attempted if something happened that must not happen twice. After an error the call is still open.
func (l *loop) answer(ctx context.Context, call model.Call, attempted *bool) (o outcome, err error) {
	if l.CutOff {
		return refuse(call.Name, "your reply was cut off at the limit of its length, so none of its calls ran. Make it shorter"), nil
	}
	request, err := l.shared.program.Unwrap(runtime.Request{ID: l.callID(), Name: call.Name, Args: []byte(call.Args)})
	switch {
	case err != nil:
		return outcome{err: err}, nil
	case l.isFinish(request.Name):
		return l.finish(string(request.Args)), nil
	case l.outOfSteps() && l.walk.Running() == nil:
		return refuse(request.Name, "no more tools can be used. %s", l.howToFinish()), nil
	}

	ctx, end := l.shared.trace(ctx, Activity{Kind: ToolActivity, Agent: l.Agent, Tool: request.Name, CallID: call.ID, Args: call.Args})
	defer func() { end(func(a *Activity) { a.Result, a.Err = o.text, errors.Join(o.err, err) }) }()
	if ask := l.agent.Ask; ask != nil && request.Name == ask.Name {
		*attempted = true
		return l.question(ctx, request)
	}
	if _, meta := l.shared.program.Meta(request.Name); meta {
		return outcomeOf(l.guide.Do(ctx, request)), nil
	}
	return l.callTool(ctx, request, attempted)
}

func (l *loop) finish(args string) outcome {
	name := l.agent.Finish.Name
	switch {
	case len(l.Next.Results) < len(l.reply().Calls)-1:
		return refuse(name, "other calls came after it. Call it again, by itself, once you have their results")
	case slices.ContainsFunc(l.Next.Results, func(r model.Result) bool { return r.Failed }):
		return refuse(name, "an earlier call of this reply did not succeed. Take that into account, and call it again")
	case !l.walk.MayFinish():
		return refuse(name, "%s", l.notFinished())
	}
	result, err := checkResult(l.agent, args)
	if err != nil {
		return refuse(name, "%w", err)
	}
	l.Result = result
	return outcome{text: "The result was delivered."}
}

func (l *loop) callTool(ctx context.Context, request runtime.Request, attempted *bool) (outcome, error) {
	pending := l.walk.Running()
	if pending != nil && (l.Delegate == nil || !toolcall.IsModelAgent(pending.Tool())) {
		*attempted, l.Delegate = true, nil
		return outcome{err: pending.Fail(once.ErrAbandoned)}, nil
	}
	if pending == nil {
		var err error
		pending, err = l.walk.Admit(l.shared.recordingHooks(ctx), request)
		switch refusal, _ := errors.AsType[*runtime.CallError](err); {
		case err == nil:
		case errors.As(err, new(fatalError)):
			return outcome{}, fatalError{refusal.Cause}
		case refusal != nil && refusal.Outcome == runtime.Denied:
			*attempted = true
			return outcome{err: err}, nil
		case errors.Is(err, ErrPause) && l.shared.mayPause():
			return outcome{}, ErrPause
		case ctx.Err() != nil:
			return outcome{}, ctx.Err()
		default:
			return outcome{err: err}, nil
		}
	}
	*attempted = true
	tool := pending.Tool()
	if toolcall.IsModelAgent(tool) {
		return l.delegate(ctx, pending)
	}
	l.Effects = l.Effects || !tool.Repeatable()
	// Stored as running first, so that nobody who finds it after a crash runs it again.
	if err := l.shared.checkpoint(ctx); err != nil {
		return outcome{}, err
	}
	if l.shared.recorder != nil {
		return l.recordTool(ctx, pending)
	}
	return outcomeOf(l.runTool(ctx, pending)), nil
}

// withholdUnsettled keeps the model from being offered what a walk around this one would refuse.
func (l *loop) withholdUnsettled(ctx context.Context) {
	caller := runtime.Calling(ctx)
	if caller == nil {
		return
	}
	for _, name := range caller.Unsettled() {
		// A tool with a declared key is barred only for some values, which the gate sees to.
		if tool, ok := l.shared.program.Tool(name); ok && !slices.ContainsFunc(sibling.Row(tool).Keys, func(k table.Key) bool { return k.Declared }) {
			l.walk.Withhold(tool)
		}
	}
}

func (l *loop) runTool(ctx context.Context, pending *runtime.Pending) (result runtime.Result, err error) {
	if sibling.Agent(pending.Tool()) == nil {
		return pending.Run(ctx)
	}
	defer func() {
		if value := recover(); value != nil {
			err = pending.Fail(sibling.Runtime.Panicked("agent "+pending.Tool().Name(), value))
		}
	}()
	output, err := l.shared.command(pending.Context(ctx), pending.Tool(), pending.Args())
	if err != nil {
		return result, pending.Fail(err)
	}
	return pending.Record(output)
}

// delegate runs another agent inside this one's state, so that it can pause and resume along with it.
func (l *loop) delegate(ctx context.Context, pending *runtime.Pending) (_ outcome, err error) {
	resumed, within := l.Delegate != nil, pending.Context(ctx)
	if !resumed {
		l.Delegate, err = l.shared.begin(within, pending.Tool(), pending.Args(), pending.ID())
		if err != nil {
			return outcome{err: pending.Fail(err)}, nil
		}
	}
	delegate := l.Delegate
	err = l.shared.advance(within, pending.Tool(), delegate, resumed)
	l.Effects = l.Effects || delegate.Effects
	if err != nil && (ctx.Err() != nil || errors.Is(err, ErrPause) || errors.As(err, new(fatalError))) {
		return outcome{}, err
	}
	l.Delegate = nil
	if err != nil {
		return outcome{err: pending.Fail(delegate.doubtIfEffects(err))}, nil
	}
	return outcomeOf(pending.Record(json.RawMessage(delegate.Result))), nil
}
