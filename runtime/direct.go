package runtime

import (
	"context"
	"errors"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lends a walk's checks to package runtime/flow, whose calls belong to no tree and may run at once.
// Under rules each of them has a walk of its own, with one step. Otherwise they need none.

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

func (lender) StoresVerdicts(ctx context.Context) bool {
	caller := Calling(ctx)
	return caller != nil && caller.entry != nil
}

func (lender) SessionOf(opts []Option) *Session {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	return o.session
}

func (lender) Binds(flow Tool) bool {
	if flow.program.Rules == nil {
		return false
	}
	for tool := range flow.within {
		if tool.isBound() {
			return true
		}
	}
	return flow.isBound()
}

// isBound reports whether a tool has a package's rule, a declared key, or a tree with rules.
func (t Tool) isBound() bool {
	row := t.row()
	if row.Agent != nil {
		tree, _, err := t.program.tree(row.Agent.Tree)
		if err == nil && slices.ContainsFunc(tree.Nodes, func(node table.Node) bool { return node.Rules != nil }) {
			return true
		}
	}
	return t.program.Rules.For(row.Name) != nil || slices.ContainsFunc(row.Keys, func(key table.Key) bool { return key.Declared })
}

func (lender) WalkOf(tool Tool, handlers any, opts ...Option) (*Walk, error) {
	w, err := tool.program.newWalk("", handlers, opts)
	if err != nil {
		return nil, err
	}
	only := []table.Node{{Kind: table.Block, Always: []int32{1}}, {Name: tool.Name(), Tool: tool.id, Standing: true}}
	w.tree, w.ruleHistory = &table.Tree{Params: w.tree.Params, Tools: []int32{tool.id}, Nodes: only}, nil
	w.ofFlow, w.noAnswers = true, true
	w.position.Move(w.tree, 0, nil)
	return w, w.checkFetchable()
}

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
	if w.program.Rules.For(tool.Name()) != nil || surroundingsOf(p.caller) != nil {
		return "", Refused, errors.New("it is under rules, so it can be called only through a walk")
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
