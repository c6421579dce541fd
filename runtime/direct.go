package runtime

import (
	"context"
	"errors"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lends a walk's checks to package runtime/flow, whose calls belong to no tree and may run at once.

func (lender) CheckCall(tool Tool, raw []byte, pins []jsonv.Member, memory table.Memory) (sent jsonv.Value, confirm bool, err error) {
	row := tool.row()
	args, sent, err := check.Call(row, raw, pins, nil)
	confirm = row.Confirm.Needed
	if err == nil && confirm && row.Confirm.When != nil {
		confirm, err = needsApproval(&row.Confirm, row.Params, &table.Scope{Args: args, Memory: memory})
	}
	return sent, confirm, err
}

func (lender) UnderRules(ctx context.Context) bool { return surroundingsOf(Calling(ctx)) != nil }

type directFunc = func(ctx context.Context, id string, tool Tool, args jsonv.Value) (jsonv.Value, Outcome, error)

func (lender) Direct(p *Program, handlers any, runner Runner) (directFunc, Runner) {
	// This walk has no tree, and only says what runs each tool.
	w := &Walk{handlers: handlers, state: state{program: p}}
	w.runner = runner
	if w.runner == nil {
		w.runner, _ = handlers.(Runner)
	}
	if w.runner == nil {
		w.runner, _ = p.Backends.(Runner)
	}
	return w.runDirect, w.runner
}

func (w *Walk) runDirect(ctx context.Context, id string, tool Tool, args jsonv.Value) (jsonv.Value, Outcome, error) {
	if !w.canRun(tool.row()) {
		return "", Refused, errNothingRuns
	}
	p := &Pending{walk: w, id: id, tool: tool, args: args, sent: args, admitted: ctx, caller: Calling(ctx)}
	p.context.pending.Store(p)
	if p.isBarred(nil) {
		return "", Refused, errUnsettled
	}
	if w.program.Rules != nil || surroundingsOf(p.caller) != nil {
		return "", Refused, errors.New("a flow cannot run under rules")
	}
	p.enterCallers()
	result, out, err := p.run(ctx)
	if ctx.Err() != nil {
		p.settle(Unknown) // the flow has given it up, and will not hear how it ended
	} else {
		p.settle(outcomeOf(err))
	}
	if err == nil && out == "" {
		out = jsonv.Text(result.Text)
	}
	return out, outcomeOf(err), err
}
