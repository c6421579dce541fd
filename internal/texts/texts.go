// Package texts joins and shortens the text of prompts and errors.
package texts

import (
	"slices"
	"strings"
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
