// Package words cuts identifiers into their words, for Go names, imported names and plans.
//
// Two packages have rules of their own. Search also cuts at digits and folds accents, in one pass with no allocation.
// Package setting reads only ASCII letters, and cuts APIKey in two, to tell which names are those of secrets.
package words

import (
	"iter"
	"strings"
	"unicode"
)

// Runs returns the runs of letters, digits and combining marks in text.
func Runs(text string) []string { return strings.FieldsFunc(text, isSeparator) }

// Cut yields the Runs of a name, each cut again before a capital that follows a character for which endsWord holds.
func Cut(name string, endsWord func(rune) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run := range strings.FieldsFuncSeq(name, isSeparator) {
			start, mayEnd := 0, false
			for i, r := range run {
				if mayEnd && unicode.IsUpper(r) {
					if !yield(run[start:i]) {
						return
					}
					start = i
				}
				mayEnd = endsWord(r)
			}
			if !yield(run[start:]) {
				return
			}
		}
	}
}

// Lower returns the words of a name in small letters: orderId and ORDER_ID both give "order" and "id".
func Lower(name string) []string {
	var all []string
	for word := range Cut(name, unicode.IsLower) {
		all = append(all, strings.ToLower(word))
	}
	return all
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}
