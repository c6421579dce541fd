package grammar

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const blockQuote = `"""`

// SpanOf returns where the bytes Text[start:end] were written, allowing for escapes and dropped indentation.
func (s *String) SpanOf(start, end int) Span {
	raw := s.Span.Text()
	if raw == "" {
		return s.Span
	}
	span, done := s.Span, 0
	span.Start, span.End = span.Start+1, span.Start+1
	eachRun(raw, func(text string, from, to int) bool {
		// Offsets inside an escape go to its edges.
		place := func(offset int) int {
			if to-from == len(text) || offset == done {
				return s.Span.Start + from + min(offset-done, len(text))
			}
			return s.Span.Start + to
		}
		if start >= done {
			span.Start = place(start)
		}
		if end > done {
			span.End = place(end)
		}
		done += len(text)
		return done <= max(start, end)
	})
	span.End = max(span.End, span.Start)
	return span
}

// unquote decodes a string token. It also returns the offset of the first bad escape, or -1.
func unquote(raw string) (text string, bad int) {
	if !strings.HasPrefix(raw, blockQuote) && !strings.Contains(raw, `\`) {
		return raw[1 : len(raw)-1], -1
	}
	var decoded strings.Builder
	bad = eachRun(raw, func(text string, _, _ int) bool {
		decoded.WriteString(text)
		return true
	})
	return decoded.String(), bad
}

// eachRun yields a string token's text in runs, each with the range of raw that it came from.
// It returns the offset of the first bad escape, or -1.
func eachRun(raw string, yield func(text string, from, to int) bool) int {
	end := len(raw) - 1
	switch {
	case strings.HasPrefix(raw, blockQuote):
		eachBlockLine(raw, yield)
		return -1
	case raw[0] == '`':
		yield(raw[1:end], 1, end)
		return -1
	}
	for i := 1; i < end; {
		text, _, _ := strings.Cut(raw[i:end], `\`)
		size := len(text)
		if size == 0 {
			text, size = escapeAt(raw[i:end])
			if size == 0 {
				return i
			}
		}
		if !yield(text, i, i+size) {
			break
		}
		i += size
	}
	return -1
}

// escapeAt decodes one of JSON's escapes, or \'. The size is 0 for any other.
func escapeAt(s string) (text string, size int) {
	if len(s) < 2 {
		return "", 0
	}
	if i := strings.IndexByte(`"\/'bfnrt`, s[1]); i >= 0 {
		return "\"\\/'\b\f\n\r\t"[i : i+1], 2
	}
	r, ok := codeUnitAt(s)
	if !ok {
		return "", 0
	}
	if !utf16.IsSurrogate(r) {
		return string(r), 6
	}
	low, _ := codeUnitAt(s[6:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		return "", 0
	}
	return string(r), 12
}

func codeUnitAt(s string) (rune, bool) {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// eachBlockLine yields the lines of a """ string, less their common indentation and a blank first and last line.
func eachBlockLine(raw string, yield func(text string, from, to int) bool) {
	from, to := len(blockQuote), len(raw)-len(blockQuote)
	first, rest, several := strings.Cut(raw[from:to], "\n")
	if !several {
		yield(first, from, to)
		return
	}
	if last := strings.LastIndexByte(raw, '\n'); isBlank(raw[last+1 : to]) {
		to = last
	}
	next := min(from+len(first)+1, to)
	if !isBlank(first) && !yield(raw[from:next], from, next) {
		return
	}
	indent := commonIndent(rest)
	for line := range strings.Lines(raw[next:to]) {
		text, indented := strings.CutPrefix(line, indent)
		if !indented {
			text = strings.TrimLeft(line, " \t")
		}
		next += len(line)
		if !yield(text, next-len(text), next) {
			return
		}
	}
}

func commonIndent(text string) string {
	common, found := "", false
	for line := range strings.SplitSeq(text, "\n") {
		own := indentOf(line)
		if own == line {
			continue
		}
		if !found {
			common, found = own, true
		}
		n := 0
		for n < len(common) && n < len(own) && common[n] == own[n] {
			n++
		}
		common = common[:n]
	}
	return common
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func isBlank(text string) bool { return strings.TrimLeft(text, " \t") == "" }

// quote writes any text as a one-line string. Bytes that are not UTF-8 become U+FFFD.
func quote(text string) string {
	var quoted strings.Builder
	quoted.Grow(len(text) + 2)
	quoted.WriteByte('"')
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			quoted.WriteByte('\\')
			quoted.WriteByte(`"\nrt`[i])
		case isHidden(r):
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}

// isHidden reports whether a character must be escaped, because editors would change it or it would disguise the line.
func isHidden(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\t' && r != '\n'
	}
	return unicode.IsControl(r) || r == '\ufeff' || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// hasHidden passes over printable ASCII, which nearly all text is, without decoding it.
func hasHidden(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return strings.ContainsFunc(text[i:], isHidden)
		}
	}
	return false
}

// docLine decodes one /// comment. A string that touches the slashes and fills the line is read with its escapes.
func docLine(comment string) string {
	line := strings.TrimRight(comment[len("///"):], " \t\r")
	if strings.HasPrefix(line, `"`) {
		if k, end := quotedAt(line, 0, kindString); k == kindString && end == len(line) {
			if text, bad := unquote(line); bad < 0 {
				return text
			}
		}
	}
	if first, size := utf8.DecodeRuneInString(line); isSpace(first) {
		return line[size:]
	}
	return line
}

// docComment is the inverse of docLine.
func docComment(line string) string {
	switch {
	case line == "":
		return "///"
	case isBlank(line[len(line)-1:]) || hasHidden(line) || !utf8.ValidString(line):
		return "///" + quote(line)
	}
	return "/// " + line
}
