package runtime

import (
	"context"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lends a walk's checks to package runtime/flow, whose calls belong to no tree and may run at once.

// Flow returns the tool's table if it is a flow, and otherwise nil. Package runtime/flow runs it.
func (t Tool) Flow() *table.Flow { return t.row().Flow }

// Checked is a call whose arguments have passed the checks of a walk.
type Checked struct {
	Tool    Tool
	Args    jsonv.Value // as the tool gets them
	Confirm bool        // it may run only once it is approved
}

// Check checks a call whose arguments are raw, with pins added. Memory gives `confirm when` its clock.
func (t Tool) Check(raw []byte, pins []jsonv.Member, memory table.Memory) (call Checked, err error) {
	row := t.row()
	args, sent, err := check.Call(row, raw, pins, nil)
	call = Checked{Tool: t, Args: sent, Confirm: row.Confirm.Needed}
	if err == nil && call.Confirm && row.Confirm.When != nil {
		call.Confirm, err = needsApproval(&row.Confirm, row.Params, &table.Scope{Args: args, Memory: memory})
	}
	return call, err
}

// CheckInput checks the arguments of a run. Input is as params is for Program.Start.
func (t Tool) CheckInput(input any) (jsonv.Value, error) { return checkParams(t.row().Params, input) }

// Direct runs calls outside any walk, any number at a time.
type Direct struct{ walk Walk }

// Direct returns a Direct that runs calls as a walk with these handlers would. A nil runner is none.
func (p *Program) Direct(handlers any, runner Runner) *Direct {
	d := &Direct{Walk{handlers: handlers, state: state{program: p}}}
	if d.walk.runner = runner; runner == nil {
		d.walk.runner, _ = handlers.(Runner)
	}
	if d.walk.runner == nil {
		d.walk.runner, _ = p.Backends.(Runner)
	}
	return d
}

// Runner returns what runs the tools that have no method. It may be nil.
func (d *Direct) Runner() Runner { return d.walk.runner }

// Run runs a call, and gives its checked result as JSON. The caller sees to approval.
func (d *Direct) Run(ctx context.Context, id string, call Checked) (jsonv.Value, Outcome, error) {
	tool := call.Tool.row()
	if !d.walk.canRun(tool) {
		return "", Refused, errNothingRuns
	}
	p := &Pending{walk: &d.walk, id: id, tool: call.Tool, args: call.Args, sent: call.Args, admitted: ctx, caller: Calling(ctx)}
	p.context.pending.Store(p)
	if p.barredByCaller() {
		return "", Refused, errUnsettled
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
