package grammar

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is the text of one file, with no byte-order mark and with "\n" for every line end.
type Source struct {
	Name string
	Text string

	indexed sync.Once
	starts  []int
}

// Span is a range of bytes in a source.
type Span struct {
	Source     *Source
	Start, End int
}

// Text returns the bytes that the span covers; none if it has no source.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Position returns where the span starts.
func (s Span) Position() Position {
	if s.Source == nil {
		return Position{}
	}
	return s.Source.Position(s.Start)
}

// String returns file:line:column.
func (s Span) String() string {
	if s.Source == nil {
		return "-"
	}
	at := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, at.Line, at.Column)
}

// Position is a place as people count it: from 1, with columns in characters.
type Position struct {
	Line, Column int
}

// Position returns the line and column of a byte offset.
func (s *Source) Position(offset int) Position {
	offset = min(max(offset, 0), len(s.Text))
	starts := s.lineStarts()
	line, _ := slices.BinarySearch(starts, offset+1)
	return Position{Line: line, Column: utf8.RuneCountInString(s.Text[starts[line-1]:offset]) + 1}
}

// Line returns a line, counted from 1, without its line end. Past the last line it is empty.
func (s *Source) Line(number int) Span {
	starts := s.lineStarts()
	line := Span{Source: s, Start: len(s.Text), End: len(s.Text)}
	if number >= 1 && number <= len(starts) {
		line.Start = starts[number-1]
		if number < len(starts) {
			line.End = starts[number] - 1
		}
	}
	return line
}

func (s *Source) lineStarts() []int {
	s.indexed.Do(func() {
		offset := 0
		for line := range strings.SplitSeq(s.Text, "\n") {
			s.starts = append(s.starts, offset)
			offset += len(line) + 1
		}
	})
	return s.starts
}
