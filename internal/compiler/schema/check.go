package schema

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Check reports what would make a provider refuse a request that holds all of these tools. Every other limit
// is met by an alias, by a description, or by leaving strict mode.
func Check(tools []ir.Shown, diags *diag.List) {
	var warning *diag.Diagnostic
	for _, section := range [...]table.Section{table.OpenAIChat, table.Gemini, table.Anthropic} {
		switch p := providerOf(section); {
		case len(tools) <= p.maxTools:
		case warning == nil:
			warning = diags.Warnf(diag.TooManyTools, tools[p.maxTools].Tool.Span,
				"%d tools are too many for one request: %s takes %d", len(tools), p.label, p.maxTools).
				Helpf("offer fewer at a time with a tree, or let the model search for them with `discover`")
		default:
			warning.Notef(grammar.Span{}, "%s takes %d", p.label, p.maxTools)
		}
	}
}
