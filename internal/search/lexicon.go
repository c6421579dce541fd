package search

import (
	"math/bits"

	"github.com/dendronc/dendron/runtime/table"
)

// Lexicon maps words to numbers. It is a hash table of pairs: 32 more bits of the word's hash, and its number.
//
// Unlike a table.Index it keeps no keys, so a look-up touches one line of memory. The price is that about one unknown
// word in a billion is taken for a known one, which only a search can afford.
type Lexicon table.Uint32s

// PackLexicon builds a Lexicon from words and the number of each.
func PackLexicon(words []string, numbers []int32) Lexicon {
	pairs := make([]int32, 2<<bits.Len(uint(len(words)*3/2)))
	for i, word := range words {
		slot, check := slotOf(word, len(pairs)/2)
		for pairs[2*slot] != 0 {
			slot = (slot + 1) % (len(pairs) / 2)
		}
		pairs[2*slot], pairs[2*slot+1] = int32(check), numbers[i]
	}
	return Lexicon(table.PackUint32s(pairs))
}

func (l Lexicon) lookup(word string) (number int32, ok bool) {
	slots := len(l) / 8
	for slot, check := slotOf(word, slots); ; slot = (slot + 1) & (slots - 1) {
		pair := table.Uint32s(l[8*slot : 8*slot+8])
		if found := first(pair); found == check || found == 0 {
			return int32(first(pair[4:])), found != 0
		}
	}
}

// slotOf hashes with FNV-1a, which unlike maphash is the same in every process. A check is never zero.
func slotOf(word string, slots int) (slot int, check uint32) {
	h := uint64(14695981039346656037)
	for i := range len(word) {
		h = (h ^ uint64(word[i])) * 1099511628211
	}
	return int(uint32(h^h>>29)>>1) & (slots - 1), max(uint32(h>>32), 1)
}
