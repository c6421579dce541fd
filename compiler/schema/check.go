package schema

import (
	"strconv"

	"github.com/dendronc/dendron/compiler/diag"
	"github.com/dendronc/dendron/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// Check reports what would make a provider refuse a request that holds all of these tools. Every other limit
// is met by an alias, by a description, or by leaving strict mode.
func Check(tools []ir.Shown, diags *diag.List) {
	checkCount(tools, diags)
	checkAliases(tools, diags)
}

func checkCount(tools []ir.Shown, diags *diag.List) {
	var warning *diag.Diagnostic
	for _, section := range [...]table.Section{table.OpenAIChat, table.Gemini, table.Anthropic} {
		switch p := providerOf(section); {
		case len(tools) <= p.maxTools:
		case warning == nil:
			warning = diags.Warnf(diag.TooManyTools, tools[p.maxTools].Tool.Span,
				"%d tools are too many for one request: %s takes %d", len(tools), p.label, p.maxTools).
				Helpf("offer fewer at a time with a tree, or let the model search for them with `discover`")
		default:
			warning.Notes = append(warning.Notes, diag.Note{Message: p.label + " takes " + strconv.Itoa(p.maxTools)})
		}
	}
}

// checkAliases looks across packages; within one, AssignAliases has kept the names apart.
func checkAliases(tools []ir.Shown, diags *diag.List) {
	aliased := map[string]*ir.Tool{}
	for _, t := range tools {
		if t.Tool.Alias != "" {
			aliased[t.Tool.Alias] = t.Tool
		}
	}
	if len(aliased) == 0 {
		return
	}
	for _, t := range tools {
		name := shown(t.Tool.Outside, t.Tool.Alias, never)
		if other := aliased[name]; other != nil && other.Outside != t.Tool.Outside {
			diags.Errorf(diag.AliasClash, t.Tool.Span, "two tools would be shown to a model as %q", name).
				Notef(other.Span, "that is the alias of %q, a name that some providers refuse", other.Outside).
				Helpf("give one of them another name")
		}
	}
}
