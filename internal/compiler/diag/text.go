package diag

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/texts"
)

// A source line is clipped to this many characters on each side of the place that it marks.
const maxBefore, maxAfter = 80, 100

// Text renders the diagnostics in their order, each with its source line, its notes and its help.
func (l List) Text() string { return l.render(palette{}) }

// ColorText is Text with the colors of an ANSI terminal.
func (l List) ColorText() string {
	return l.render(palette{err: "\x1b[1;31m", warning: "\x1b[1;33m", aside: "\x1b[1;36m", reset: "\x1b[0m"})
}

type palette struct{ err, warning, aside, reset string }

type printer struct {
	strings.Builder
	palette
}

func (l List) render(colors palette) string {
	p := &printer{palette: colors}
	for _, d := range l {
		p.diagnostic(d)
	}
	return p.String()
}

func (p *printer) diagnostic(d *Diagnostic) {
	color := p.err
	if d.Warning {
		color = p.warning
	}
	p.entry("", d.Span, color, d.Severity()+" "+d.Code.String(), d.Message)
	for _, note := range d.Notes {
		p.entry("  ", note.Span, p.aside, "note", note.Message)
	}
	if d.Help != "" {
		p.entry("  ", grammar.Span{}, p.aside, "help", d.Help)
	}
}

// entry prints a message and the line that it is about. Only a diagnostic's first line begins at the margin.
func (p *printer) entry(indent string, span grammar.Span, color, label, message string) {
	p.WriteString(indent)
	if span.Source != nil {
		p.WriteString(forTerminal(span.String()) + ": ")
	}
	fmt.Fprintf(p, "%s%s:%s %s\n", color, label, p.reset, strings.ReplaceAll(forTerminal(message), "\n", "\n    "))
	if span.Source != nil {
		p.excerpt(span, color)
	}
}

func (p *printer) excerpt(span grammar.Span, color string) {
	text := span.Source.Text
	start := min(span.Start, len(text))
	number := span.Position().Line
	line := span.Source.Line(number)
	before := forTerminal(lastChars(text[line.Start:start], maxBefore))
	rest := firstChars(text[start:line.End], maxAfter)
	marked := rest[:min(max(span.End-start, 0), len(rest))]

	gutter := max(4, len(strconv.Itoa(number))+1)
	fmt.Fprintf(p, "%*d | %s\n", gutter, number, strings.TrimRight(before+forTerminal(rest), " "))
	carets := strings.Repeat("^", cmp.Or(cells(forTerminal(marked)), 1))
	fmt.Fprintf(p, "%*s | %*s%s%s%s\n", gutter, "", cells(before), "", color, carets, p.reset)
}

func firstChars(s string, limit int) string {
	for i := range s {
		limit--
		if limit < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

func lastChars(s string, limit int) string {
	for end := len(s); end > 0; limit-- {
		if limit == 0 {
			return "…" + s[end:]
		}
		_, size := utf8.DecodeLastRuneInString(s[:end])
		end -= size
	}
	return s
}

// cells returns the width of s on a terminal.
func cells(s string) (n int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// forTerminal gives tabs a fixed width, so that carets line up, and keeps source text from steering the terminal.
func forTerminal(s string) string { return texts.ReplaceControls(strings.ReplaceAll(s, "\t", "    ")) }
