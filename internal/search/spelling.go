package search

import (
	"math/bits"
	"unicode/utf8"

	"github.com/dendronc/dendron/runtime/table"
)

const minSpelled = 4

// CanBeMisspelled reports whether a word is one that can have typos: it is not very short, a number, or Chinese or its like.
func CanBeMisspelled(word string) bool {
	return len(word) >= minSpelled && word[0] > '9' && word[0] < 0xE0
}

// SpellingKey groups words by their first byte and their length.
func SpellingKey(initial byte, length int) [2]byte { return [2]byte{initial, byte(length)} }

// Letters returns the set of a word's bytes, which rules out most words as the correction of a typo in one step.
func Letters(word string) uint32 {
	var set uint32
	for i := range len(word) {
		set |= 1 << (word[i] & 31)
	}
	return set
}

// correct returns the catalog's word that is nearest to a misspelled one, or "".
//
// Short words have many neighbors that are other words, not typos. So a word of five letters may differ by one
// edit and one of nine by two, but one of four only by a letter left out or two letters swapped.
func (p *parts) correct(word string) string {
	edits := 1
	if len(word) >= 9 {
		edits = 2
	}
	letters, spelled := Letters(word), p.list(PartSpelled)
	best, fewest := "", edits+1
	try := func(initial byte, length, maxDiffering int) {
		key := SpellingKey(initial, length)
		for list := table.Uint32s(p.spelling.Lookup(view(key[:]))); len(list) >= 8; list = list[8:] {
			if bits.OnesCount32(first(list)^letters) > maxDiffering {
				continue
			}
			other := spelled.At(list.At(1))
			for fewest > 1 && withinEdits(word, other, fewest-1) { // a list has its commonest words first
				best, fewest = other, fewest-1
			}
		}
	}
	if len(word) > minSpelled {
		try(word[0], len(word), 2*edits)
	} else {
		try(word[0], len(word), 0)
	}
	try(word[1], len(word), 0) // the first two letters may be swapped
	for d := 1; d <= edits; d++ {
		try(word[0], len(word)+d, 2*edits)
		if len(word)-d > minSpelled {
			try(word[0], len(word)-d, 2*edits)
		}
	}
	return best
}

// withinEdits reports whether so many insertions, deletions, changes and swaps of neighbors turn a into b.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || edits == 0 {
		return max(len(a), len(b)) <= edits
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return swapped && withinEdits(a[2:], b[2:], edits-1) ||
		withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}

// Kin yields the terms that start as stem does, such as "financi" for "financ" and "repositori" for "repo", each
// with the share of the longer stem that the two have in common, in 255ths. The stem sorts at place `at`.
func Kin(sorted table.Strings, stem string, at int, yield func(term int32, share int)) {
	const (
		minPrefix = 4 // characters, if one stem is the start of the other
		minShared = 6 // if both go on
		reach     = 12
	)
	length := utf8.RuneCountInString(stem)
	if length < minPrefix || stem[0] <= '9' {
		return
	}
	visit := func(term int) bool {
		other, n := sorted.At(term), 0
		for n < len(stem) && n < len(other) && stem[n] == other[n] {
			n++
		}
		shared := utf8.RuneCountInString(stem[:n])
		if shared < minPrefix {
			return false
		}
		if other != stem && (n == len(stem) || n == len(other) || shared >= minShared) {
			yield(int32(term), 255*shared/max(length, utf8.RuneCountInString(other), shared))
		}
		return true
	}
	for term := at - 1; term >= max(at-reach, 0); term-- {
		if !visit(term) {
			break
		}
	}
	for term := at; term < min(at+reach, sorted.Len()); term++ {
		if !visit(term) {
			break
		}
	}
}
