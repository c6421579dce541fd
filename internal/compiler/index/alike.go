package index

import (
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
)

// Two tools are alike if they share at least this part of all the terms in their names, tags and descriptions.
const minAlikeShare = 0.75

// Review warns of tools that are hard to tell apart, and of examples that find another tool first.
// The section is what Build returned for the tools.
func Review(tools []*ir.Tool, section string) diag.List {
	const maxRivals = 8 // searching for these spares comparing every pair
	index, c := search.Index(section), readCatalog(tools)
	var diags diag.List
	for i, tool := range tools {
		id, own := int32(i), c.leadingTerms(i)
		var warning *diag.Diagnostic
		index.Search(search.Query{
			Text:  tool.Outside + " " + tool.Doc,
			Limit: maxRivals,
			Allow: func(other int32) bool { return other < id },
		}, func(other int32, _ float32) {
			if overlap(own, c.leadingTerms(int(other))) < minAlikeShare {
				return
			}
			if warning == nil {
				warning = diags.Warnf(diag.AlikeTools, tool.Span, "%s is hard to tell from %s", tool.Name, tools[other].Name).
					Helpf("say in the descriptions when to use which")
			}
			warning.Notef(tools[other].Span, "the name and description of %s have nearly the same words", tools[other].Name)
		})
		reviewExamples(tools, id, index, &diags)
	}
	return diags
}

// leadingTerms returns the terms of a tool's name, tags and description.
func (c *catalog) leadingTerms(tool int) map[*term]bool {
	terms := map[*term]bool{}
	for _, u := range c.tools[tool] {
		if u.field() <= search.InDescription {
			terms[c.words[u.word()].term] = true
		}
	}
	return terms
}

func overlap(a, b map[*term]bool) float64 {
	shared := 0
	for t := range a {
		if b[t] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}

func reviewExamples(tools []*ir.Tool, id int32, index search.Index, diags *diag.List) {
	for _, example := range tools[id].Examples {
		index.Search(search.Query{Text: example, Limit: 1}, func(first int32, _ float32) {
			if first != id {
				diags.Warnf(diag.StrayExample, tools[id].Span, "the example %q of %s finds %s first", example, tools[id].Name, tools[first].Name).
					Notef(tools[first].Span, "%s is declared here", tools[first].Name).
					Helpf("put the words that set %s apart in its description", tools[id].Name)
			}
		})
	}
}
