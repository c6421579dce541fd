package search

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// candidate is a tool in the second pass.
type candidate struct {
	tool           int32
	entries        table.Uint32s
	perName        float32 // the share of its name for each unit of rarity
	boost, meaning float32
	whole          float32             // its score for the whole request
	clauses        [maxClauses]float32 // its score for each clause
	fits           bool                // it has a word of the class that the request needs
}

// rank is the second pass. It fills s.order with the candidates that fit.
//
// A tool's score is partly for the whole request and partly for the clause that it answers best. Short clauses are
// scaled up toward the best one, so that the many tools near a long clause do not crowd out the answer to a short one.
func (s *searcher) rank() {
	clauses := min(s.clauses, maxClauses)
	var scales [maxClauses]float32
	for i := range s.candidates { // in a loop of their own, these reads of memory overlap
		c := &s.candidates[i]
		c.entries = table.Uint32s(s.tools.At(int(c.tool)))
		c.perName = RarityUnit / float32(max(first(c.entries), 1))
	}
	for i := range s.candidates {
		c := &s.candidates[i]
		s.score(c)
		for clause, score := range c.clauses[:clauses] {
			scales[clause] = higher(scales[clause], score)
		}
	}
	best := slices.Max(scales[:])
	for clause, top := range scales[:clauses] {
		if top > 0 {
			scales[clause] = float32(math.Sqrt(float64(best / top)))
		}
	}
	s.fillInMeaning()
	s.order = s.order[:0]
	for i := range s.candidates {
		c := &s.candidates[i]
		if !c.fits && c.meaning < minMeaning {
			continue
		}
		var clauseScore float32
		for clause, scale := range scales[:clauses] {
			clauseScore = higher(clauseScore, scale*c.clauses[clause])
		}
		s.order = append(s.order, newRanked(c.tool, c.boost*((1-clauseShare)*c.whole+clauseShare*clauseScore+c.meaning)))
	}
}

// higher is max for scores, which are never negative. It needs no branch, as max does to look out for NaN.
func higher(a, b float32) float32 {
	return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b)))
}

// score adds up the weights of the terms that a candidate shares with the request. Neighbors earn a bonus, and the sum
// grows with the share of the tool's name that they cover.
func (s *searcher) score(c *candidate) {
	// Picking out the matches first, with no branch, spares a misprediction for each.
	entries, matches, slots, count := c.entries, &s.matches, s.slots, 0
	for at := 4; at+4 <= len(entries); at += 4 {
		matches[uint8(count)] = int32(at)
		count += (int(slots[firstEntry(entries[at:at+4]).term()]) + 255) >> 8
	}

	var name float32
	var clauseNames [maxClauses]float32
	last, lastAt := &s.asked[0], int32(-1)
	for _, at := range matches[:count] {
		e := firstEntry(entries[at:])
		slot := slots[e.term()]
		a := &s.asked[slot]
		score, covered := a.weight*e.weight()*(1.0/WeightUnit), float32(0)
		if last.next == slot && lastAt == at-4 {
			score += pairBonus * (a.weight + last.weight)
		}
		if e.field() == InName {
			covered = a.weight * c.perName
		}
		c.whole += score
		name += covered
		c.fits = c.fits || a.class <= s.needed
		for clauses := a.clauses; clauses != 0; clauses &= clauses - 1 {
			clause := bits.TrailingZeros8(clauses) % maxClauses
			c.clauses[clause] += score
			clauseNames[clause] += covered
		}
		last, lastAt = a, at
	}
	if name > 0 {
		c.whole *= 1 + nameBonus*name
		for clause, covered := range clauseNames[:min(s.clauses, maxClauses)] {
			c.clauses[clause] *= 1 + nameBonus*covered
		}
	}
}
