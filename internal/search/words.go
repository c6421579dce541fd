package search

import (
	"unicode"

	porter "github.com/blevesearch/go-porterstemmer"
)

// Terms calls yield with the stem of each word of text. Identifiers are split into their words.
func Terms(text string, yield func(string)) {
	var word []rune
	flush := func() {
		if len(word) > 0 {
			yield(string(porter.StemWithoutLowerCasing(word)))
		}
		word = word[:0]
	}
	lower := false
	for _, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !inWord || lower && unicode.IsUpper(r) {
			flush()
		}
		if lower = unicode.IsLower(r); inWord {
			word = append(word, unicode.ToLower(r))
		}
	}
	flush()
}
