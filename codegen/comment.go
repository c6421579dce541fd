package codegen

import (
	"go/doc/comment"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/internal/texts"
)

// docComment prints paragraphs as the comment of a top-level declaration, as gofmt leaves it.
func docComment(paragraphs ...string) string {
	text := escapeComment(strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n"))
	if text == "" {
		return ""
	}
	// Gofmt reads lists, headings, code and quotes into a doc comment, and can need more than one pass to settle.
	if strings.ContainsAny(text, "\n`'[#") {
		for range 5 {
			before := text
			text = strings.TrimSuffix(string(new(comment.Printer).Comment(new(comment.Parser).Parse(text))), "\n")
			if text == before {
				break
			}
		}
	}
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" || line[0] == '\t' {
			b.WriteString("//" + line + "\n")
		} else {
			b.WriteString("// " + line + "\n")
		}
	}
	return b.String()
}

// escapeComment escapes whatever Go's tools would reject in a comment or take for a directive.
func escapeComment(text string) string {
	if text == "" {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), "\n")
	for i, line := range lines {
		line = escapeInvisible(strings.TrimRightFunc(line, unicode.IsSpace))
		words := strings.TrimLeftFunc(line, unicode.IsSpace)
		if strings.HasPrefix(words, "+build") || strings.HasPrefix(words, "go:") {
			line = line[:len(line)-len(words)] + `\` + words
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

func escapeInvisible(line string) string {
	if texts.IsPlain(line) {
		return line
	}
	var b strings.Builder
	for _, r := range line {
		if isInvisible(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isInvisible(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\t'
	}
	return r == '\uFEFF' || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
