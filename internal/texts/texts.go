// Package texts joins, shortens and cleans the text of prompts, errors and reports.
package texts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Join is strings.Join without the empty parts. It may overwrite the slice.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Paragraphs puts a blank line between the parts that are not empty.
func Paragraphs(parts ...string) string { return Join("\n\n", parts...) }

// Truncate cuts a text of more than maxBytes, never inside a character, and marks the cut with an ellipsis.
func Truncate(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// IsPlain reports whether a text has only printable ASCII and line feeds. Most do, and need none of the slower cleaning.
func IsPlain(text string) bool {
	for i := range len(text) {
		if b := text[i]; (b < ' ' || b > '~') && b != '\n' {
			return false
		}
	}
	return true
}

// Printable writes line ends and all other invisible characters as Go's escapes. That keeps someone else's text from
// steering a terminal or hiding part of itself, and still shows what it held.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// ReplaceControls puts U+FFFD for each character that a terminal would obey or that would reorder the text, except a
// line feed. It is for text whose layout matters, where an escape would be too wide.
func ReplaceControls(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Few lists the first names, and says how many more there are.
func Few(names []string, maxNames int) string {
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return strings.Join(names, ", ")
}
