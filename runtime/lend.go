package runtime

import (
	"encoding/json"
	"errors"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// lender has the methods that Dendron's other packages need and users do not. Package internal/sibling documents them.
type lender struct{}

func init() { lent.Runtime = lender{} }

func (lender) KeepResults() Option { return func(o *options) { o.keepAll = true } }

func (lender) KeepRunning() Option { return func(o *options) { o.keepRunning = true } }

func (lender) WithoutAnswers() Option { return func(o *options) { o.noAnswers = true } }

func (lender) WithRefresh(refresh func(*Walk)) Option {
	return func(o *options) { o.refresh = refresh }
}

func (lender) WithSuppressed(suppressed func(step string) bool) Option {
	return func(o *options) { o.suppressed = suppressed }
}

func (lender) WithTrace(trace func(branch *table.Branch, holds bool)) Option {
	return func(o *options) { o.trace = trace }
}

func (lender) Rehearse(asks func(table.BoundClause, string)) Option {
	return func(o *options) { o.observeRules, o.rehearsal = true, asks }
}

func (lender) WrapApprover(wrap func(Approver) Approver) Option {
	return func(o *options) {
		if o.approver != nil {
			o.approver = wrap(o.approver)
		}
	}
}

func (lender) Unsettle(p *Pending, names ...string) { p.unsettle(names...) }

func (lender) Suspend(p *Pending) {
	p.walk.mu.Lock()
	defer p.walk.mu.Unlock()
	if p.ruling != nil && p.walk.running == p {
		p.ruling.suspend()
	}
}

func (lender) IsUnsettled(err error) bool { return errors.Is(err, errUnsettled) }

func (lender) BarredBy(refusal *CallError) []string {
	entries, _ := refusal.Cause.(barredBy) //nolint:errorlint // a wrapped one is that of a call within it
	return entries
}

func (lender) Panicked(in string, value any) *PanicError { return panicked(in, value) }

func (lender) CheckInput(tool Tool, input any) (jsonv.Value, error) {
	return checkParams(tool.row().Params, input)
}

func (lender) CheckResult(tool Tool, output any) (json.RawMessage, error) {
	result, out, err := readOutput(tool.row(), output, false)
	if out == "" {
		out = jsonv.Text(result.Text)
	}
	return json.RawMessage(out), err
}

func (lender) Discovers(tree *Tree) bool { return tree.outline.Discovers }

func (lender) BuiltinDefinition(p *Program, builtin *table.Builtin, provider Provider) Definition {
	return Definition(p.textsIn(provider.section()).At(builtin.Definition))
}
