package grammar

import (
	"slices"
	"sort"
	"strings"
)

// style is how a kind of list is written.
type style struct {
	open, close string
	separator   string // on one line
	padded      bool   // on one line, a space inside each bracket
	optional    bool   // left out when empty, unless the author wrote it
	maxInline   int    // when built by hand, the most items on one line
}

var (
	parens         = style{open: "(", close: ")", separator: ", ", maxInline: lineWidth}
	optionalParens = style{open: "(", close: ")", separator: ", ", maxInline: lineWidth, optional: true}
	listBrackets   = style{open: "[", close: "]", separator: ", ", maxInline: lineWidth}
	objectBraces   = style{open: "{", close: "}", separator: ", ", maxInline: lineWidth}
	recordBraces   = style{open: "{", close: "}", separator: ", ", maxInline: lineWidth, padded: true}
	body           = style{open: "{", close: "}", separator: "; ", padded: true}
	spacedBody     = style{open: " {", close: "}", separator: "; ", padded: true}
	optionalBody   = style{open: " {", close: "}", separator: "; ", padded: true, optional: true}
	clauseBody     = style{open: " {", close: "}", separator: "; ", padded: true, optional: true, maxInline: 1}
)

// list prints items in brackets, on one line or one to a line.
func list[T construct](p *printer, s style, items []T, item func(T)) {
	closer := -1 // its offset, if the list was parsed
	if len(items) > 0 {
		if last := items[len(items)-1].node().Span; p.parsed(last) {
			closer = p.nextToken(last.End)
		}
	} else if p.at > 0 {
		if opener := p.nextToken(p.at); strings.HasPrefix(p.source.Text[opener:], strings.TrimSpace(s.open)) {
			closer = p.nextToken(opener + 1)
		}
	}
	if len(items) == 0 && closer < 0 && s.optional {
		return
	}
	p.write(s.open)
	if !inline(p, s, items, item, closer) && !p.overflow {
		p.indent++
		p.flush(closer, lines(p, items, item, false), false)
		p.indent--
		p.newline(false)
	}
	p.write(s.close)
	if closer >= 0 && strings.HasPrefix(p.source.Text[closer:], s.close) {
		p.at = max(p.at, closer+1)
	}
}

// inline prints the items on the current line, if that is where they belong.
func inline[T construct](p *printer, s style, items []T, item func(T), closer int) bool {
	broken := slices.ContainsFunc(items, func(it T) bool { return docOf(it) != "" || p.startsLine(it.node().Span) })
	broken = broken || closer >= 0 && p.commentEnds(closer) || closer < 0 && len(items) > s.maxInline
	if broken {
		p.overflow = p.trying
		return false
	}
	before := *p
	p.trying = p.trying || closer < 0 && len(items) > 0
	for i, it := range items {
		switch {
		case i > 0:
			p.write(s.separator)
		case s.padded:
			p.write(" ")
		}
		p.overflow = p.overflow || p.trying && p.full()
		if p.overflow {
			break
		}
		item(it)
	}
	if s.padded && len(items) > 0 {
		p.write(" ")
	}
	if p.trying && !before.trying && (p.overflow || p.full()) {
		*p = before
		return false
	}
	p.trying = before.trying
	return true
}

// commentEnds reports whether a comment is the last thing before a closing bracket.
func (p *printer) commentEnds(closer int) bool {
	_, end := p.linesBefore(closer)
	i := sort.Search(len(p.comments), func(i int) bool { return p.comments[i].End >= end })
	return i < len(p.comments) && p.comments[i].Start < closer
}

func (p *printer) full() bool { return !p.unbroken && len(p.out)-p.lineStart > lineWidth }

// lines prints one item to a line. It reports whether there was none.
func lines[T construct](p *printer, items []T, item func(T), spaced bool) bool {
	first := true
	for _, it := range items {
		span, doc, blank := it.node().Span, docOf(it), spaced
		if p.parsed(span) {
			first, blank = p.flush(span.Start, first, true), p.followsBlank(span.Start, doc != "")
		}
		p.newline(blank && !first)
		first = false
		if doc != "" {
			for line := range strings.SplitSeq(doc, "\n") {
				p.write(docComment(line))
				p.newline(false)
			}
		}
		item(it)
		if p.unfinished > 0 && p.unfinished == len(p.out) {
			p.write(";")
		}
	}
	return first
}

func docOf(item any) string {
	if item, ok := item.(documented); ok {
		return *item.doc()
	}
	return ""
}

// series prints items with an operator between them, breaking the line where the author did or where it is full.
func series[T any](p *printer, operator string, items []T, span func(T) Span, item func(T)) {
	indent := p.indent
	for i, it := range items {
		if i > 0 {
			p.operator(operator, span(it), indent)
		}
		item(it)
	}
	p.indent = indent
}

func (p *printer) operator(operator string, next Span, indent int) {
	breaks := p.startsLine(next) || !p.parsed(next) && p.full()
	if p.parsed(next) && operator == "|" {
		_, start := p.linesBefore(next.Start)
		breaks = breaks || p.startsLine(Span{Source: p.source, Start: start - 1})
	}
	if operator == "+" || operator == "|" && !breaks {
		p.write(" ")
	}
	if operator != "|" || !breaks {
		p.write(operator)
	}
	if !breaks {
		p.write(" ")
		return
	}
	p.indent = indent + 1
	if p.parsed(next) {
		p.flush(next.Start, true, true)
	}
	p.newline(false)
	if operator == "|" {
		p.write("| ")
	}
}

func spanOf[T construct](item T) Span { return item.node().Span }

// commas prints a keyword and its items, if there are any.
func commas[T construct](p *printer, prefix string, items []T, item func(T)) {
	p.word(len(items) > 0, prefix)
	series(p, ",", items, spanOf, item)
}
