package search

import (
	"math"
	"slices"
	"sync"
)

// Query is one search.
type Query struct {
	Text   string
	Limit  int
	Vector []float32                // the embedding of Text, if there is one; its length is the index's Dimensions
	Allow  func(tool int32) bool    // applied before the cut-off; nil allows all
	Boost  func(tool int32) float64 // multiplies a tool's score; nil is 1
}

// boost returns zero for a tool that the caller rules out.
func (q *Query) boost(tool int32) float32 {
	if q.Allow != nil && !q.Allow(tool) {
		return 0
	}
	if q.Boost == nil {
		return 1
	}
	if boost := q.Boost(tool); boost > 0 {
		return float32(min(max(boost, 1e-6), 1e6))
	}
	return 0
}

// searcher holds the buffers of one search.
type searcher struct {
	request
	sums        []float32 // for each tool
	meanings    []float32 // the part of each sum that is from related words and from the vector
	touched     []int32   // the tools whose sums are not zero
	withMeaning []int32   // and those whose meanings are not
	contenders  []contender
	candidates  []candidate
	matches     [maxTerms + 1]int32 // where in one tool's entries the request's terms are
	order       []ranked
	centered    []float32
}

// ranked is a tool and its score, packed so that the best sorts first, and then the earliest in the program.
type ranked uint64

func newRanked(tool int32, score float32) ranked {
	return ranked(^math.Float32bits(score))<<32 | ranked(tool)
}

func (r ranked) tool() int32 { return int32(r) }

func (r ranked) score() float32 { return math.Float32frombits(^uint32(r >> 32)) }

var searchers sync.Pool

func newSearcher(x Index, text string) *searcher {
	s, ok := searchers.Get().(*searcher)
	if !ok {
		s = new(searcher)
	}
	s.read(x, text)
	return s
}

// recycle is never deferred: after a panic in a caller's function the buffers are not zero, and must not be used again.
func (s *searcher) recycle() {
	s.release()
	searchers.Put(s)
}

// Search yields the best tools for q, best first. Tools with equal scores keep their order in the program.
func (x Index) Search(q Query, yield func(tool int32, score float32)) {
	if q.Limit <= 0 {
		return
	}
	s := newSearcher(x, q.Text)
	q.Limit = min(q.Limit, s.tools.Len())
	skipped := s.gather(&q, false)
	s.rank()
	if skipped && len(s.order) < q.Limit {
		s.gather(&q, true)
		s.rank()
	}
	s.putNamedFirst(&q)
	for _, r := range best(s.order, q.Limit) {
		yield(r.tool(), r.score())
	}
	s.recycle()
}

// best sorts the first limit of order. Picking them one by one has no branch to mispredict, and wins for a few.
func best(order []ranked, limit int) []ranked {
	limit = min(limit, len(order))
	if limit > 16 {
		slices.Sort(order)
		return order[:limit]
	}
	for i := range limit {
		least := order[i]
		for j := i + 1; j < len(order); j++ {
			least, order[j] = min(least, order[j]), max(least, order[j])
		}
		order[i] = least
	}
	return order[:limit]
}

// putNamedFirst lifts the tools that the request names above all others, however those are boosted.
func (s *searcher) putNamedFirst(q *Query) {
	if len(s.named) == 0 {
		return
	}
	top := float32(1)
	for _, r := range s.order {
		top = max(top, r.score())
	}
	for _, n := range s.named {
		if q.boost(n.tool) == 0 {
			continue
		}
		lifted := newRanked(n.tool, top*(1+float32(n.rank)/4))
		if at := slices.IndexFunc(s.order, func(r ranked) bool { return r.tool() == n.tool }); at >= 0 {
			s.order[at] = min(s.order[at], lifted)
		} else {
			s.order = append(s.order, lifted)
		}
	}
}
