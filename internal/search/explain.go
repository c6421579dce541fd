package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

// How is the way in which a word of a request leads to a tool.
type How uint8

// The ways.
const (
	Named How = iota
	SameWord
	Misspelled
	Similar
	Related
)

// Reason is one word of a request that leads to a tool.
type Reason struct {
	How     How
	Word    string // as the request has it
	Matched string // the catalog's word, if Misspelled or Similar
	Field   Field  // unless Related
	weight  float32
}

// Explain returns the words of text that lead to a tool, strongest first.
func (x Index) Explain(text string, tool int32) []Reason {
	s := newSearcher(x, text)
	var reasons []Reason
	for entries := table.Uint32s(s.tools.At(int(tool)))[4:]; entries != ""; entries = entries[4:] {
		e := firstEntry(entries)
		if slot := s.slots[e.term()]; slot != 0 {
			a := &s.asked[slot]
			reason := Reason{How: a.how, Word: a.source, Field: e.field(), weight: a.weight * e.weight() / WeightUnit}
			if a.how != SameWord {
				reason.Matched = s.list(PartShown).At(int(a.id))
			}
			reasons = append(reasons, reason)
		}
	}
	for _, a := range s.asked {
		for related := a.related; related != ""; related = related[4:] {
			if e := firstEntry(related); e.id() == tool {
				reasons = append(reasons, Reason{How: Related, Word: a.source, weight: a.factor * e.weight() / RelatedUnit})
			}
		}
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(a.How/Related, b.How/Related), cmp.Compare(b.weight, a.weight))
	})
	if at := slices.IndexFunc(s.named, func(n named) bool { return n.tool == tool }); at >= 0 {
		reasons = slices.Insert(reasons, 0, Reason{How: Named, Word: s.named[at].source})
	}
	var distinct []Reason // one for each word of the request
	for _, reason := range reasons {
		if !slices.ContainsFunc(distinct, func(r Reason) bool {
			return r.Word == reason.Word || r.How == Named && strings.Contains(r.Word, reason.Word)
		}) {
			reason.Word = strings.Clone(reason.Word) // out of the searcher's buffer
			distinct = append(distinct, reason)
		}
	}
	s.recycle()
	return distinct
}
