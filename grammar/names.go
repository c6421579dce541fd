package grammar

import (
	"unicode"
	"unicode/utf8"
)

// IsIdentifier reports whether text can be written as a name: letters of any script, digits and underscores, with no
// digit first. Every identifier may name a field, a parameter or an enum's member.
func IsIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return startsName(first) && nameEnd(text, 0) == len(text)
}

// IsReservedType reports whether a type of this name would be read as a built-in type or a literal.
func IsReservedType(name string) bool {
	switch name {
	case "string", "int", "float", "bool", "json", "null", "true", "false":
		return true
	}
	return false
}

// IsReservedTool reports whether a tool of this name would be awkward in a tree: `-> done` always means the end, so
// that a step on such a tool must be written `-> done()`.
func IsReservedTool(name string) bool { return name == "done" }

func startsName(r rune) bool { return r == '_' || unicode.IsLetter(r) }

// nameEnd returns the end of the run of name characters that starts at i.
func nameEnd(text string, i int) int {
	for i < len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			if lower := c | 0x20; (lower < 'a' || lower > 'z') && c != '_' && !isDigit(c) {
				break
			}
			i++
			continue
		}
		// Many scripts write vowels as combining marks.
		r, size := utf8.DecodeRuneInString(text[i:])
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			break
		}
		i += size
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
