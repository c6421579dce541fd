package index

import (
	"strings"

	"github.com/dendronc/dendron/compiler/diag"
	"github.com/dendronc/dendron/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
)

// Two tools are alike if each scores at least this share of the other's score on the other's own words.
const alikeShare = 0.8

// Review warns of tools that are hard to tell apart, and of examples that find another tool first.
// The section is what Build returned for the tools.
func Review(tools []*ir.Tool, section string) diag.List {
	const rivals = 5
	index, splitter := search.Index(section), NewSplitter()
	rivalry := map[[2]int32]bool{}
	var diags diag.List
	for i, tool := range tools {
		id, scores := int32(i), map[int32]float32{}
		var found []int32
		// As one clause with no name in it, every word counts as it is.
		var words strings.Builder
		splitter.Split(tool.Outside+" "+tool.Doc, func(w search.Word) { words.WriteString(w.Text + " ") })
		index.Search(search.Query{Text: words.String() + "the", Limit: rivals}, func(other int32, score float32) {
			found, scores[other] = append(found, other), score
		})
		var warning *diag.Diagnostic
		for _, other := range found {
			if other == id || scores[other] < alikeShare*scores[id] {
				continue
			}
			if rivalry[[2]int32{id, other}] = true; rivalry[[2]int32{other, id}] {
				if warning == nil {
					warning = diags.Warnf(diag.AlikeTools, tool.Span, "%s is hard to tell from %s", tool.Name, tools[other].Name).
						Helpf("say in the descriptions when to use which")
				}
				warning.Notef(tools[other].Span, "the name and description of %s have nearly the same words", tools[other].Name)
			}
		}
		reviewExamples(tools, id, index, &diags)
	}
	return diags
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
