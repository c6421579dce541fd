package index

import (
	"math"

	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime/table"
)

// count returns what one use of a word counts for.
func count(field search.Field) int64 {
	switch field {
	case search.InName, search.InTags:
		return nameCount
	case search.InParameters:
		return parameterCount
	case search.InExamples:
		return exampleCount
	}
	return 100
}

type postings struct {
	rarities []int32   // for each term
	terms    [][]int32 // for each term, a search.Entry for each tool that has it
	tools    []string  // a search.Tool for each tool
}

// tally is one term of one tool.
type tally struct {
	term       int32
	field      search.Field
	own, added int64 // uses in the declaration itself, and in examples and notes
}

// weigher computes BM25 weights. Examples and notes do not count toward a tool's length.
type weigher struct {
	*catalog
	termOf  []int32 // for each word
	places  []int32 // for each term, its place in tallies plus one
	tallies []tally
}

func weigh(c *catalog) *postings {
	w := &weigher{catalog: c, termOf: make([]int32, len(c.words)), places: make([]int32, len(c.terms))}
	for i, word := range c.words {
		if word.term != nil {
			w.termOf[i] = word.term.id
		}
	}
	p, meanLength := w.survey()
	var row []int32
	for tool := range c.tools {
		length, exampleWords := w.tally(tool)
		lengthNorm := 100 - lengthEffect + lengthEffect*length/meanLength
		kept := 100 - maxExampleDiscount*exampleWords/(exampleWords+exampleHalf)
		row = append(row[:0], 0)
		for _, t := range w.tallies {
			frequency := 100*t.own/lengthNorm + t.added
			weight := int(search.WeightUnit * kept * frequency * (saturation + 100) / (frequency + saturation) / (100 * 100))
			if t.field == search.InName {
				row[0] += p.rarities[t.term]
			}
			row = append(row, search.ToolEntry(t.term, t.field, weight))
			p.terms[t.term] = append(p.terms[t.term], search.Entry(int32(tool), weight))
		}
		p.tools[tool] = string(table.PackUint32s(row))
	}
	return p
}

// survey works out the rarities, makes room for the postings, and returns the mean length of a tool.
func (w *weigher) survey() (*postings, int64) {
	declared, exemplified := make([]int, len(w.terms)), make([]int, len(w.terms))
	var lengths int64
	withExamples := 0
	for tool := range w.tools {
		length, exampleWords := w.tally(tool)
		lengths += length
		withExamples += int(min(exampleWords, 1))
		for _, t := range w.tallies {
			if t.field == search.InExamples {
				exemplified[t.term]++
			} else {
				declared[t.term]++
			}
		}
	}
	tools := len(w.tools)
	p := &postings{make([]int32, len(w.terms)), make([][]int32, len(w.terms)), make([]string, tools)}
	for id, t := range w.terms {
		p.terms[id] = make([]int32, 0, declared[id]+exemplified[id])
		// A word that many examples use would be in the other tools' examples too, if they had any.
		having := min(tools, declared[id]+exemplified[id]*tools/max(withExamples, min(tools, 20), 1))
		p.rarities[id] = rarity(having, tools)
		if t.filler {
			p.rarities[id] = fillerRarity
		}
	}
	return p, max(lengths/int64(max(tools, 1)), 1)
}

func rarity(having, tools int) int32 {
	return max(1, int32(math.Round(search.RarityUnit*math.Log(float64(2*tools+2)/float64(2*having+1)))))
}

// tally fills w.tallies with the terms of one tool.
func (w *weigher) tally(tool int) (length, exampleWords int64) {
	w.tallies = w.tallies[:0]
	for _, u := range w.tools[tool] {
		term, field := w.termOf[u.word()], u.field()
		if w.places[term] == 0 {
			w.tallies = append(w.tallies, tally{term: term, field: field})
			w.places[term] = int32(len(w.tallies))
		}
		t := &w.tallies[w.places[term]-1]
		if field < search.InExamples {
			t.own += count(field)
			length += count(field)
		} else {
			t.added += count(field)
		}
		if field == search.InExamples {
			exampleWords++
		}
	}
	for _, t := range w.tallies {
		w.places[t.term] = 0
	}
	return length, exampleWords
}
