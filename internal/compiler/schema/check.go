package schema

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/toolschema"
)

// Check reports what would make a provider refuse a request that holds all of these tools. Every other limit
// is met by an alias, by a description, or by leaving strict mode.
func Check(tools []ir.Shown, diags *diag.List) {
	var warning *diag.Diagnostic
	for _, api := range [...]toolschema.Provider{toolschema.OpenAIChat, toolschema.Gemini, toolschema.Anthropic} {
		switch limit, label := api.MaxTools(); {
		case len(tools) <= limit:
		case warning == nil:
			warning = diags.Warnf(diag.TooManyTools, tools[limit].Tool.Span,
				"%d tools are too many for one request: %s takes %d", len(tools), label, limit).
				Helpf("offer fewer at a time with a tree, or let the model search for them with `discover`")
		default:
			warning.Notef(grammar.Span{}, "%s takes %d", label, limit)
		}
	}
}
