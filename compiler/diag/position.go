package diag

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/grammar"
)

// Position is a place in a source. Lines and columns count from 1, and columns count characters.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Locator turns offsets into positions. It reads each source once. The zero value is ready.
type Locator struct {
	lineStarts map[*grammar.Source][]int
}

// Position returns the position of a byte offset.
func (l *Locator) Position(source *grammar.Source, offset int) Position {
	offset = min(offset, len(source.Text))
	line, start, _ := l.line(source, offset)
	return Position{Line: line, Column: 1 + utf8.RuneCountInString(source.Text[start:offset])}
}

// line returns the number and the bounds of the line that holds offset.
func (l *Locator) line(source *grammar.Source, offset int) (number, start, end int) {
	starts := l.startsOf(source)
	number, _ = slices.BinarySearch(starts, offset+1)
	if number == len(starts) {
		return number, starts[number-1], len(source.Text)
	}
	return number, starts[number-1], starts[number] - 1
}

func (l *Locator) startsOf(source *grammar.Source) []int {
	if starts, ok := l.lineStarts[source]; ok {
		return starts
	}
	starts := []int{0}
	for line := range strings.Lines(source.Text) {
		if strings.HasSuffix(line, "\n") {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	if l.lineStarts == nil {
		l.lineStarts = map[*grammar.Source][]int{}
	}
	l.lineStarts[source] = starts
	return starts
}
