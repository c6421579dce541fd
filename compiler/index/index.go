// Package index builds the tables that internal/search reads.
package index

import (
	"strings"

	"github.com/dendronc/dendron/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime/table"
)

// Vectors holds what `dendron embed` computed for a package.
type Vectors struct{}

// Build returns the table.Search section for tools. Vectors may be nil.
func Build(tools []*ir.Tool, _ *Vectors) string {
	lists := map[string][]int32{}
	for id, tool := range tools {
		counts := map[string]int{}
		text := append([]string{tool.Outside, tool.Doc}, tool.Tags...)
		text = append(append(text, tool.Examples...), tool.Notes...)
		search.Terms(strings.Join(text, " "), func(term string) { counts[term]++ })
		for term, n := range counts {
			lists[term] = append(lists[term], int32(id<<8|255*n/(n+1)))
		}
	}
	postings := make(map[string]table.Uint32s, len(lists))
	for term, list := range lists {
		postings[term] = table.PackUint32s(list)
	}
	count := table.PackUint32s([]int32{int32(len(tools))})
	return string(table.PackStrings([]string{string(count), string(table.PackIndex(postings))}))
}
