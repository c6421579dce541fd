package runtime

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// pass finds the call's step, pins and checks its arguments, and puts them to the rules and the step's guards. It
// changes nothing in the walk, and reports whether the call needs approval.
func (w *Walk) pass(p *Pending, raw []byte, willRun bool) (confirm bool, err error) {
	if len(w.observers) > 0 {
		if step, ok := w.suggestion(); ok {
			p.suggested = w.tree.Nodes[step].Name
		}
	}
	step, ok := w.position.Find(w.tree, p.tool.id)
	if !ok {
		return false, errNotAtThisStep
	}
	p.step = step
	if engine := w.engineIn(p.around); engine != nil {
		engine.open(p)
	}
	pins, err := w.checkCall(p, raw, willRun)
	if err != nil && p.ruling != nil && !errors.Is(err, errUnsettled) {
		return false, cmp.Or(p.ruling.engine.refuseEarly(p), err)
	}
	if err != nil {
		return false, err
	}
	// The step's guards wait for nothing, so they are judged while the walk is surely locked. A rule's reason still
	// comes before theirs.
	confirm, err = w.meetsGuards(p, pins)
	if confirm && w.rehearsal != nil {
		w.rehearsal(table.BoundClause{}, "")
	}
	if p.ruling == nil {
		return confirm, err
	}
	if err := p.ruling.engine.judge(p, pins); err != nil {
		return false, err
	}
	return confirm || p.ruling.asks, err
}

// checkCall sees that the call's step is offered, and gives the call its final arguments.
func (w *Walk) checkCall(p *Pending, raw []byte, willRun bool) (pins []jsonv.Member, err error) {
	if err := w.whyBarred(p.step, w.treeBarOn(p.step)); err != nil {
		return nil, err
	}
	p.node = &w.tree.Nodes[p.step]
	if p.ruling == nil && p.isBarred(nil) {
		return nil, errUnsettled
	}
	if willRun && !w.canRun(p.tool.row()) {
		return nil, errNothingRuns
	}
	w.world.begin(w.offerOf(p.step))
	pins, err = evaluatePins(p.node.Pins, w.world.at(p.step))
	if err != nil {
		return nil, err
	}
	var index *table.ArgIndex
	if p.ruling != nil {
		index = &w.argIndex
	}
	args, sent, err := check.IndexedCall(p.tool.row(), raw, pins, (*pinPolicy)(p), index)
	if err != nil {
		return nil, err
	}
	p.args, p.sent = args, sent
	return pins, nil
}

// meetsGuards goes on with the judgement that checkCall has begun.
func (w *Walk) meetsGuards(p *Pending, pins []jsonv.Member) (confirm bool, err error) {
	tool, scope := p.tool.row(), w.world.at(p.step)
	scope.Args = p.args
	if err := meetsRequires(p.node.Requires, tool.Params, pins, scope); err != nil {
		return false, err
	}
	confirm, err = needsApproval(cmp.Or(p.node.Confirm, &tool.Confirm), tool.Params, scope)
	if need := w.outdatedNeed(p.node); need != nil {
		return false, fmt.Errorf("it needs %s, which a later call has met than the one that it would act on", need.Source)
	}
	return confirm, err
}

// Expressions read a float as a float64, but a back end gets its digits. Where the two differ, a guard judges both.

// meetsRequires returns the reason of the first require that the arguments in scope do not meet. A pinned float is
// judged only as a float64, so that it still equals the value that it came from.
func meetsRequires(requires []table.Require, params *table.Type, pins []jsonv.Member, scope *table.Scope) error {
	if len(requires) == 0 {
		return nil
	}
	written := check.AsWritten(params, scope.Args, pins)
	for _, require := range requires {
		holds, err := require.When.Test(scope)
		if holds && written != "" {
			holds, err = testWith(written, require.When, scope)
		}
		if err != nil {
			return err
		}
		if !holds {
			return errors.New(reasonOf(require))
		}
	}
	return nil
}

// needsApproval reports whether a rule wants a person to approve the arguments in scope.
func needsApproval(rule *table.Confirm, params *table.Type, scope *table.Scope) (bool, error) {
	if !rule.Needed || rule.When == nil {
		return rule.Needed, nil
	}
	needed, err := rule.When.Test(scope)
	if needed || err != nil {
		return needed, err
	}
	if written := check.AsWritten(params, scope.Args, nil); written != "" {
		return testWith(written, rule.When, scope)
	}
	return false, nil
}

func testWith(args jsonv.Value, condition *table.Expr, scope *table.Scope) (bool, error) {
	checked := scope.Args
	scope.Args = args
	holds, err := condition.Test(scope)
	scope.Args = checked
	return holds, err
}
