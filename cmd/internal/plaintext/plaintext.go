// Package plaintext makes users' text fit to show in a line of a report or a diagram.
package plaintext

import (
	"strings"

	"github.com/dendronc/dendron/internal/texts"
)

// Line puts text on one line, with nothing that a terminal would obey or that would reorder what is around it.
func Line(text string) string { return texts.ReplaceControls(strings.Join(strings.Fields(text), " ")) }

// Brief is Line, cut to maxLength characters.
func Brief(text string, maxLength int) string {
	line := []rune(Line(text))
	if len(line) > maxLength {
		return string(line[:maxLength-1]) + "…"
	}
	return string(line)
}
