package flows

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// CheckFetch checks the work of a rule's fetch, and returns it as a block that yields its value.
// Around is the rule's scope. Taken holds those of its names that the work may not use for its own values.
func CheckFetch(fetch *grammar.Fetch, around *exprs.Env, taken map[string]exprs.Name, scope *decls.Scope, diags *diag.List) *ir.FlowBlock {
	args, _ := around.Lookup("args")
	c := &checker{scope: scope, diags: diags, flow: &ir.Tool{Params: args.Type}, params: taken, around: around}
	body := c.newBlock(nil, nil)
	body.assume = around.Assume
	item := &grammar.FlowItem{Node: fetch.Node, Return: true, Work: fetch.Work, Options: fetch.Options}
	body.fill([]*grammar.FlowItem{item})
	return body.finish()
}
