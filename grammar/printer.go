package grammar

import (
	"strings"

	"github.com/dendronc/dendron/internal/lists"
)

const (
	indentUnit = "  "
	// lineWidth is where lists built by hand are broken. Parsed ones keep their author's choice.
	lineWidth = 100
)

// printer lays out lists and weaves the comments back in by their offsets.
type printer struct {
	out       []byte
	lineStart int
	indent    int
	// unfinished is where the last expression that ends in an operator ended; it must not run on into the next line.
	unfinished int

	source   *Source
	comments []Span // not yet printed
	at       int    // how far into the source the printing has come

	trying   bool // a list is being tried on one line
	overflow bool // and does not fit
	unbroken bool // a line may be of any length
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = lists.AppendText(p.out, text)
	}
}

func (p *printer) parsed(span Span) bool { return span.Source != nil && span.Source == p.source }

func (p *printer) reach(span Span, offset int) {
	if p.parsed(span) {
		p.at = max(p.at, offset)
	}
}

func (p *printer) leaf(text string, span Span) {
	p.write(text)
	p.reach(span, span.End)
}

// newline starts a line, after an empty one if asked.
func (p *printer) newline(blank bool) {
	if len(p.out) == 0 {
		return
	}
	p.overflow = p.trying
	if blank {
		p.write("\n")
	}
	p.write("\n")
	p.lineStart = len(p.out)
	for range p.indent {
		p.write(indentUnit)
	}
}

// linesBefore counts the line ends in the space before an offset, and returns where that space starts.
func (p *printer) linesBefore(offset int) (lines, start int) {
	start = len(strings.TrimRightFunc(p.source.Text[:offset], isSpace))
	return strings.Count(p.source.Text[start:offset], "\n"), start
}

func (p *printer) startsLine(span Span) bool {
	if !p.parsed(span) {
		return false
	}
	lines, _ := p.linesBefore(span.Start)
	return lines > 0
}

// followsBlank reports whether an empty line precedes an item, or its /// comment if it has one.
func (p *printer) followsBlank(offset int, documented bool) bool {
	for {
		lines, start := p.linesBefore(offset)
		if !documented {
			return lines > 1
		}
		above := strings.TrimLeft(p.source.Text[strings.LastIndexByte(p.source.Text[:start], '\n')+1:start], " \t")
		if !isDocComment(above) {
			return lines > 1
		}
		offset = start - len(above)
	}
}

// nextToken returns the offset of the first token from i on that is no separator.
func (p *printer) nextToken(i int) int {
	for text := p.source.Text; i < len(text); {
		switch n := spaceAt(text, i); {
		case n > 0:
			i += n
		case isSeparator(text[i : i+1]):
			i++
		case strings.HasPrefix(text[i:], "//"):
			i = lineEnd(text, i)
		default:
			return i
		}
	}
	return i
}

func (p *printer) commentBefore(offset int) bool {
	return len(p.comments) > 0 && p.comments[0].Start < offset
}

// flush prints the comments before an offset. If an item follows, a stray /// would become its description, so it is
// turned into a plain comment. It reports whether the list is still without a line of its own.
func (p *printer) flush(offset int, first, itemFollows bool) bool {
	for mayTrail := len(p.out) > 0; p.commentBefore(offset); mayTrail = false {
		comment := p.comments[0]
		p.comments = p.comments[1:]
		lines, start := p.linesBefore(comment.Start)
		trails := mayTrail && lines == 0
		if trails {
			p.write(strings.Repeat(" ", max(1, comment.Start-start)))
		} else {
			p.newline(!first && lines > 1)
			first = false
		}
		text := strings.TrimRightFunc(comment.Text(), isSpace)
		if isDocComment(text) && (trails || itemFollows) {
			p.write("// ")
		}
		p.write(text)
	}
	return first
}
