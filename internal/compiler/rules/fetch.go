package rules

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/flows"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/table"
)

func (b *body) fetch(fetch *grammar.Fetch) *ir.Clause {
	block := flows.CheckFetch(fetch, b.before(), b.values(), b.scope, b.diags)
	b.refuseFlowOptions(fetch)
	var fetched []*ir.Tool
	block.Walk(func(node *ir.FlowNode) {
		if node.Tool != nil {
			b.checkFetched(node)
			fetched = append(fetched, node.Tool)
		}
		for _, e := range node.Exprs() {
			b.noteReads(e)
			fetched = append(fetched, b.fetchedFor(e)...)
		}
	})
	b.declare(fetch.Name, block.Result.Type, distinct.Values(fetched))
	return &ir.Clause{Kind: table.ClauseFetch, Source: fetch.Span.Text(), Var: fetch.Name.Text, Fetch: block, Serial: true}
}

// refuseFlowOptions leaves a fetch those options that decide its value. The others are about scheduling a run.
func (b *body) refuseFlowOptions(fetch *grammar.Fetch) {
	grammar.Inspect(fetch, func(node any) bool {
		var span grammar.Span
		switch node := node.(type) {
		case *grammar.FlowOption:
			if node.When == nil && node.Recovery == nil {
				span = node.Span
			}
		case *grammar.Recovery:
			if node.OnError == nil {
				span = node.Span
			}
		case *grammar.Each:
			if node.Limit != nil {
				span = node.Limit.Span
			}
		}
		if span.Source != nil {
			b.diags.Errorf(diag.BadFetch, span, "a fetch takes only the options when and on error").
				Helpf("to bound how long it takes, give the tool a timeout")
		}
		return true
	})
}

func (b *body) checkFetched(node *ir.FlowNode) {
	switch tool := node.Tool; {
	case tool.Params.Kind == ir.Invalid:
	case tool.Composite():
		b.diags.Errorf(diag.BadFetch, node.Span, "%s is made of other calls, and the gate fetches only single tools", tool.Name).
			Helpf("fetch those tools, each on a line of its own")
	case !tool.ReadOnly:
		b.diags.Errorf(diag.BadFetch, node.Span, "%s is not readonly, and judging a call must change nothing", tool.Name).
			Helpf("if it only reads, say so: extend %s { readonly }", tool.Name)
	case tool.Confirm.Needed:
		b.diags.Errorf(diag.BadFetch, node.Span, "%s needs approval, so the gate cannot call it unasked", tool.Name).
			Notef(tool.Span, "it is declared here")
	}
}
