package hidden

import (
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// This file words the mistakes.

// report is a mistake in an expression, which many passes and starts may find.
type report struct {
	expr *ir.Expr
	code diag.Code
}

// refuse reports the first field of v, if it has any. The message takes that as its last argument.
// It returns a diagnostic in any case, so that notes can follow.
func (c *checker) refuse(code diag.Code, e *ir.Expr, v value, format string, args ...any) *diag.Diagnostic {
	if len(v) == 0 || c.reported[report{e, code}] {
		return &diag.Diagnostic{}
	}
	c.reported[report{e, code}] = true
	return c.diags.Errorf(code, e.Span, format, append(args, v[0].field+" of "+v[0].tool.Name)...).Notef(v[0].clause.Span, "it is hidden here")
}

const printOthers = "print only fields that are not hidden, each by its name; a condition may test a hidden one"

func (c *checker) refusePrint(template *ir.Expr, kind string, text value) {
	c.refuse(diag.HiddenShown, template, text.present(), "a model reads this %s, which could print the hidden %s", kind).Helpf(printOthers)
}

func (c *checker) refusePromptArgument(arg ir.Pin, prompt *ir.Prompt, text value) {
	c.refuse(diag.HiddenShown, arg.Value, text.present(), "through this argument, prompt %s could print the hidden %s", prompt.Name).
		Notef(prompt.Text.Span, "the prompt prints from %s", arg.Field.Name).Helpf(printOthers)
}

const readOutside = "a flow gets results without their hidden fields; use the field in a rule, or pin it on a step of a tree"

func (c *checker) refuseRead(e *ir.Expr, missed value) {
	c.refuse(diag.HiddenRemoved, e, missed, "this reads the hidden %s, which is gone once a flow has had the result").Helpf(readOutside)
}

// checkArguments keeps hidden fields from an agent or a flow, and refuses a record that lacks one where another tool needs it.
func (c *checker) checkArguments(tool *ir.Tool, pins []ir.Pin, args value) {
	for _, pin := range pins {
		v := args.at(member(pin.Field.Outside))
		if tool.Composite() {
			c.refuse(diag.HiddenShown, pin.Value, v.present(), "%s could show or return this argument, which may hold the hidden %s", tool.Name).
				Helpf("give an agent or a flow only the fields that are not hidden, or an id by which it can look the record up")
			continue
		}
		needed := v.lacking().changed(func(m *mark) bool { return withOptional(pin.Field.Type, value{*m}.paths()) != pin.Field.Type })
		c.refuse(diag.HiddenRemoved, pin.Value, needed, "%s needs a field that is gone from this argument: the hidden %s", tool.Name).Helpf(readOutside)
	}
}
