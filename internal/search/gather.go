package search

import (
	"math"
	"math/bits"

	"github.com/dendronc/dendron/runtime/table"
)

const (
	minCandidates = 32

	// A term is common if more than one tool in commonShare has it, and more than minCommon tools.
	commonShare = 32
	minCommon   = 64
	// A clause with so many rarer terms finds its candidates without its common ones.
	enoughRare = 3
)

// gather is the first pass. It fills s.candidates, and reports whether it left out any common term.
func (s *searcher) gather(q *Query, everyTerm bool) (skipped bool) {
	tools := s.tools.Len()
	s.sums, s.meanings, s.touched = grow(s.sums, tools), grow(s.meanings, tools), grow(s.touched, tools+1)
	common := max(tools/commonShare, minCommon)
	var rare [maxClauses]uint8
	for i := range s.asked {
		if a := &s.asked[i]; a.class == Content && a.how != Similar && a.postings != "" && a.postings.Len() <= common {
			for clauses := a.clauses; clauses != 0; clauses &= clauses - 1 {
				rare[bits.TrailingZeros8(clauses)]++
			}
		}
	}
	var needy uint8
	for clause, n := range rare {
		if n < enoughRare {
			needy |= 1 << clause
		}
	}

	count := 0
	for i := range s.asked {
		a := &s.asked[i]
		if everyTerm || a.postings.Len() <= common || a.clauses&needy != 0 && (a.factor > kinFactor || s.needed != Content) {
			count = s.addPostings(count, a.postings, a.weight/WeightUnit)
		} else {
			skipped = true
		}
		for related := a.related; related != ""; related = related[4:] {
			count = s.addMeaning(count, int32(first(related)>>8), a.factor/RelatedUnit*float32(first(related)&255))
		}
	}
	if q.Vector != nil {
		count = s.addVector(count, q.Vector)
	}
	s.choose(q, s.touched[:count])
	return skipped
}

// addPostings takes and returns the number of touched tools. The loop has no branch to mispredict.
func (s *searcher) addPostings(count int, postings table.Uint32s, unit float32) int {
	sums, touched := s.sums, s.touched
	for at := 0; at+4 <= len(postings); at += 4 {
		entry := first(postings[at : at+4])
		sum := sums[entry>>8]
		sums[entry>>8], touched[count] = sum+unit*float32(int32(entry&255)), int32(entry>>8)
		count += int((math.Float32bits(sum) - 1) >> 31) // one if the sum was zero
	}
	return count
}

func (s *searcher) addMeaning(count int, tool int32, gain float32) int {
	if s.sums[tool] == 0 {
		s.touched[count] = tool
		count++
	}
	s.sums[tool] += gain
	s.meanings[tool] += gain
	return count
}

// choose makes candidates of the allowed tools with the highest sums, and zeroes all sums. It finds the cut-off by
// counting sums into levels, which is several times faster than a heap.
func (s *searcher) choose(q *Query, touched []int32) {
	s.boosts = grow(s.boosts, len(s.touched))
	if q.Allow != nil || q.Boost != nil {
		touched = s.consult(q, touched)
	}
	s.levels = grow(s.levels, len(s.touched))
	levels, sums, meanings := s.levels[:len(touched)], s.sums, s.meanings
	var counts [256]int32
	for i, tool := range touched {
		total := sums[tool]
		if q.Boost != nil {
			total *= s.boosts[i]
		}
		levels[i] = level(total)
		counts[levels[i]]++
	}
	cutOff := len(counts) - 1
	for wanted := max(minCandidates, 2*q.Limit) - int(counts[cutOff]); wanted > 0 && cutOff > 0; wanted -= int(counts[cutOff]) {
		cutOff--
	}
	s.candidates = s.candidates[:0]
	for i, tool := range touched {
		if int(levels[i]) >= cutOff {
			c := candidate{tool: tool, meaning: meanings[tool], boost: 1}
			if q.Boost != nil {
				c.boost = s.boosts[i]
			}
			s.candidates = append(s.candidates, c)
		}
		sums[tool], meanings[tool] = 0, 0
	}
}

// consult keeps the tools that the caller allows, and notes their boosts.
func (s *searcher) consult(q *Query, touched []int32) []int32 {
	kept := touched[:0]
	for _, tool := range touched {
		if boost := q.boost(tool); boost > 0 {
			s.boosts[len(kept)], kept = boost, append(kept, tool)
		} else {
			s.sums[tool], s.meanings[tool] = 0, 0
		}
	}
	return kept
}

// level rises by 16 each time a sum doubles, from 1/32 up.
func level(total float32) uint8 {
	return uint8(min(max(int(math.Float32bits(total)>>19)-(127-5)<<4, 0), 255))
}
