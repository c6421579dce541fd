package search

import (
	"math"

	"github.com/dendronc/dendron/runtime/table"
)

const (
	minCandidates = 32

	// A term is common if more than one tool in commonShare has it, and more than minCommon tools.
	commonShare = 32
	minCommon   = 64
)

// gather is the first pass. It fills s.candidates, and reports whether it left out any common term.
func (s *searcher) gather(q *Query, everyTerm bool) (skipped bool) {
	tools := s.tools.Len()
	s.sums, s.meanings, s.touched = grow(s.sums, tools), grow(s.meanings, tools), grow(s.touched, tools+1)
	common := max(tools/commonShare, minCommon)
	// The postings of common terms are long, so they are skipped where rarer terms find a clause's candidates anyway.
	// Three rare terms are enough for that. Two fairly rare ones are enough to skip the very common terms.
	haveRare, haveFairlyRare := s.clausesWith(3, common), s.clausesWith(2, 4*common)

	count := 0
	for i := range s.asked {
		a := &s.asked[i]
		served := haveRare
		if a.postings.Len() > 4*common {
			served |= haveFairlyRare
		}
		switch {
		case a.class >= Filler: // it makes no tool fit
		case everyTerm || a.postings.Len() <= common || a.clauses&^served != 0 && (a.factor > kinFactor || s.needed != Content):
			count = s.addPostings(count, a.postings, a.weight/WeightUnit)
		default:
			skipped = true
		}
		for related := a.related; related != ""; related = related[4:] {
			e := firstEntry(related)
			count = s.addMeaning(count, e.id(), a.factor/RelatedUnit*e.weight())
		}
	}
	if q.Vector != nil {
		count = s.addVector(count, q.Vector)
	}
	s.choose(q, s.touched[:count])
	return skipped
}

// clausesWith returns a bit for each clause that has at least count rare content words. A word is rare if at most
// maxTools tools have it. The count is from 1 to 3.
func (s *searcher) clausesWith(count, maxTools int) uint8 {
	var atLeast [3]uint8
	for i := range s.asked {
		if a := &s.asked[i]; a.class == Content && a.how != Similar && a.postings != "" && a.postings.Len() <= maxTools {
			atLeast = [...]uint8{atLeast[0] | a.clauses, atLeast[1] | atLeast[0]&a.clauses, atLeast[2] | atLeast[1]&a.clauses}
		}
	}
	return atLeast[count-1]
}

// addPostings takes and returns the number of touched tools. The loop has no branch to mispredict.
func (s *searcher) addPostings(count int, postings table.Uint32s, unit float32) int {
	sums, touched := s.sums, s.touched
	for at := 0; at+4 <= len(postings); at += 4 {
		e := firstEntry(postings[at : at+4])
		sum := sums[e.id()]
		sums[e.id()] = sum + unit*e.weight()
		touched[count] = e.id()
		count += int((math.Float32bits(sum) - 1) >> 31) // one if the sum was zero
	}
	return count
}

// addMeaning credits a tool for being near the request in meaning. It takes and returns the number of touched tools.
func (s *searcher) addMeaning(count int, tool int32, gain float32) int {
	if s.sums[tool] == 0 {
		s.touched[count] = tool
		count++
	}
	s.sums[tool] += gain
	s.meanings[tool] += gain
	s.withMeaning = append(s.withMeaning, tool)
	return count
}

// contender is a tool that was among the best when choose came to it.
type contender struct {
	tool  int32
	boost float32
	level uint8
}

// choose makes candidates of the allowed tools with the highest sums, and zeroes all sums. It raises the cut-off by
// counting sums into levels, which is several times faster than a heap.
func (s *searcher) choose(q *Query, touched []int32) {
	var counts [256]int
	var cutOff uint8
	wanted := max(minCandidates, 2*q.Limit)
	if q.Allow == nil && q.Boost == nil {
		cutOff = s.firstCutOff(touched, wanted)
	}
	surplus, floor := -wanted, floorOf(cutOff)
	sums, contenders := s.sums, s.contenders[:0]
	for _, tool := range touched {
		sum := sums[tool]
		sums[tool] = 0
		if sum < floor {
			continue
		}
		c := contender{tool: tool, boost: q.boost(tool)}
		c.level = level(sum * c.boost)
		if c.boost == 0 || c.level < cutOff {
			continue
		}
		contenders = append(contenders, c)
		counts[c.level]++
		for surplus++; surplus >= counts[cutOff]; cutOff++ {
			surplus -= counts[cutOff]
		}
		if q.Boost == nil { // a boost could lift any sum
			floor = floorOf(cutOff)
		}
	}

	s.contenders, s.candidates = contenders, s.candidates[:0]
	for _, c := range contenders {
		if c.level >= cutOff {
			s.candidates = append(s.candidates, candidate{tool: c.tool, boost: c.boost, meaning: s.meanings[c.tool]})
		}
	}
	for _, tool := range s.withMeaning {
		s.meanings[tool] = 0
	}
	s.withMeaning = s.withMeaning[:0]
}

// firstCutOff returns a level that at least the wanted number of tools reach, and few more. It deals the first tools
// into groups, and counts only the best of each.
func (s *searcher) firstCutOff(touched []int32, wanted int) uint8 {
	var tops [128]float32
	for i, tool := range touched[:min(len(touched), 2048)] {
		tops[i%len(tops)] = higher(tops[i%len(tops)], s.sums[tool])
	}
	var counts [256]uint8
	for _, top := range &tops {
		counts[level(top)]++
	}
	cutOff := uint8(len(counts) - 1)
	for ; wanted > int(counts[cutOff]) && cutOff > 0; cutOff-- {
		wanted -= int(counts[cutOff])
	}
	return cutOff
}

// A level is the top bits of a float32, so it rises by 16 each time a sum doubles. The lowest is that of 1/32.
const (
	levelShift  = 19
	lowestLevel = (127 - 5) << (23 - levelShift)
)

func level(sum float32) uint8 {
	return uint8(min(max(int(math.Float32bits(sum)>>levelShift)-lowestLevel, 0), 255))
}

// floorOf returns the least sum that has a level.
func floorOf(level uint8) float32 {
	if level == 0 {
		return 0
	}
	return math.Float32frombits((uint32(level) + lowestLevel) << levelShift)
}
