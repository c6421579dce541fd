// Package search ranks tools for a request, from an index that the compiler built and that is read in place.
package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// Index is the table.Search section of a program.
type Index string

// Query is one search.
type Query struct {
	Text  string
	Limit int
	Allow func(tool int32) bool    // applied before the cut-off; nil allows all
	Boost func(tool int32) float64 // multiplies a tool's score; nil is 1
}

// Hit is a tool that fits a query.
type Hit struct {
	Tool  int32
	Score float32
}

// Search appends the best tools for q to hits, best first.
func (x Index) Search(hits []Hit, q Query) []Hit {
	parts := table.Strings(x)
	scores := make([]float64, table.Uint32s(parts.At(0)).At(0))
	Terms(q.Text, func(term string) {
		postings := table.Uint32s(table.Index(parts.At(1)).Lookup(term))
		idf := math.Log(float64(len(scores)+1) / (float64(postings.Len()) + 0.5))
		for i := range postings.Len() {
			scores[postings.At(i)>>8] += idf * float64(postings.At(i)&255) / 255
		}
	})
	start := len(hits)
	for tool, score := range scores {
		if score > 0 && (q.Allow == nil || q.Allow(int32(tool))) {
			if q.Boost != nil {
				score *= q.Boost(int32(tool))
			}
			hits = append(hits, Hit{int32(tool), float32(score)})
		}
	}
	slices.SortStableFunc(hits[start:], func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), start+q.Limit)]
}
