package lsp

import (
	"unicode/utf16"

	"github.com/dendronc/dendron/grammar"
)

// The protocol counts lines from 0, and columns in UTF-16 code units.

func offsetOf(source *grammar.Source, at position) int {
	line := source.Line(int(at.Line) + 1)
	units := 0
	for i, r := range line.Text() {
		if units >= int(at.Character) {
			return line.Start + i
		}
		units += utf16.RuneLen(r)
	}
	return line.End
}

func positionOf(source *grammar.Source, offset int) position {
	line := source.Position(offset).Line
	units := 0
	for _, r := range source.Text[source.Line(line).Start:offset] {
		units += utf16.RuneLen(r)
	}
	return position{Line: uint32(line - 1), Character: uint32(units)}
}

func rangeOf(span grammar.Span) textRange {
	return textRange{Start: positionOf(span.Source, span.Start), End: positionOf(span.Source, span.End)}
}

func (s *server) locationOf(span grammar.Span) location {
	return location{URI: s.uriOf(span.Source.Name), Range: rangeOf(span)}
}

// place is a span in a form that can be compared between compiles.
type place struct {
	path       string
	start, end int
}

func placeOf(span grammar.Span) place {
	if span.Source == nil {
		return place{}
	}
	return place{span.Source.Name, span.Start, span.End}
}

// touches reports whether a range is in the place, or next to it as a cursor may be.
func (p place) touches(other place) bool {
	return p.path == other.path && p.start <= other.end && other.start <= p.end
}

// cursor returns the place of a position, and false if its file is not open.
func (s *server) cursor(params *parameters) (place, bool) {
	path := params.path()
	d := s.documents[path]
	if d == nil {
		return place{}, false
	}
	offset := offsetOf(d.source, params.Position)
	return place{path, offset, offset}, true
}
