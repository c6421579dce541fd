// Package nearmiss finds the name that a wrong one was meant to be.
package nearmiss

import (
	"iter"
	"unicode"
)

// maxNameLength bounds the cost of one comparison. Nobody retypes a longer name.
const maxNameLength = 128

// Nearest returns the candidate that wrong is likeliest to be a slip for. Case, "_" and "-" count for nothing,
// and one edit is allowed for every three characters, up to three. The order of the candidates does not matter.
func Nearest(wrong string, candidates iter.Seq[string]) (nearest string, ok bool) {
	if len(wrong) > maxNameLength {
		return "", false
	}
	target := fold(nil, wrong)
	most := min(len(target)/3, 3)
	var folded []rune
	var rows editRows
	for candidate := range candidates {
		if candidate == wrong || len(candidate) > maxNameLength {
			continue
		}
		folded = fold(folded[:0], candidate)
		edits := rows.distance(target, folded, most)
		if edits < most || edits == most && (!ok || candidate < nearest) {
			nearest, most, ok = candidate, edits, true
		}
	}
	return nearest, ok
}

func fold(into []rune, name string) []rune {
	for _, r := range name {
		if r != '_' && r != '-' {
			into = append(into, unicode.ToLower(r))
		}
	}
	return into
}

// editRows are the last three rows of the table of edit distances.
type editRows [3][maxNameLength + 1]int

// distance counts the insertions, deletions, replacements and swaps that turn a into b. It gives up past most.
func (rows *editRows) distance(a, b []rune, most int) int {
	if len(a) > len(b)+most || len(b) > len(a)+most {
		return most + 1
	}
	older, above, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		least := row[0]
		for j := range b {
			edits := above[j]
			if a[i] != b[j] {
				edits = 1 + min(above[j], above[j+1], row[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				edits = min(edits, older[j-1]+1)
			}
			row[j+1] = edits
			least = min(least, edits)
		}
		if least > most {
			return least
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
