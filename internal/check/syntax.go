package check

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/rawjson"
)

// This file refuses text that cannot be read at all, and says why.

// fault is why text could not be parsed.
type fault uint8

const (
	noFault fault = iota
	badSyntax
	badUnicode
	tooDeep
	repeatedKey // of the last node
)

// validate finds the faults that can be found before text is parsed.
func (c *checker) validate(raw string) fault {
	switch {
	case c.noteVariants: // the value has been checked already
		return noFault
	case !utf8.ValidString(raw) || c.repair && strings.Contains(raw, `\u`) && hasLoneSurrogate(raw):
		return badUnicode
	case !rawjson.Valid(raw):
		return badSyntax
	}
	return noFault
}

// hasLoneSurrogate looks for an escape such as \ud83d without its other half, which would reach a Go handler as U+FFFD.
func hasLoneSurrogate(raw string) bool {
	for {
		i := strings.IndexByte(raw, '\\')
		if i < 0 || i+2 > len(raw) {
			return false
		}
		first, used := escapedRune(raw[i:]), 2
		if utf16.IsSurrogate(first) && i+12 <= len(raw) {
			used = 12
			if utf16.DecodeRune(first, escapedRune(raw[i+6:])) == utf8.RuneError {
				return true
			}
		} else if utf16.IsSurrogate(first) {
			return strings.IndexByte(raw[i:], '"') >= 0 // or else the text was cut off between the halves
		}
		raw = raw[i+used:]
	}
}

// escapedRune reads a leading \uXXXX that may be a surrogate. It gives 0 for anything else.
func escapedRune(raw string) rune {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' || raw[2]|0x20 != 'd' {
		return 0
	}
	n, _ := strconv.ParseUint(raw[2:6], 16, 16) // bad digits are refused later, as bad syntax
	return rune(n)
}

func (c *checker) reportFault(f fault, raw, path string) bool {
	switch f {
	case badUnicode:
		return c.report(Problem{Path: path, Rule: "syntax", Message: "must be valid UTF-8, with no half of a surrogate pair"})
	case tooDeep:
		return c.report(Problem{Path: path, Rule: "depth", Message: "must be nested at most " + strconv.Itoa(MaxDepth) + " deep"})
	case repeatedKey:
		return c.report(Problem{Path: c.path(int32(len(c.nodes) - 1)), Rule: "duplicate", Message: "duplicate key; send it once"})
	}
	message := "not valid JSON"
	raw = strings.TrimRight(raw, "\r\n") // or a string that is cut off would be blamed on the line end after it
	switch bad, ok := errors.AsType[*json.SyntaxError](rawjson.SyntaxError(raw)); {
	case strings.TrimSpace(raw) == "":
		message += ": it is empty"
	case ok && strings.HasSuffix(bad.Error(), "exceeded max depth"):
		return c.reportFault(tooDeep, raw, path)
	case ok && strings.HasPrefix(bad.Error(), "unexpected end"):
		message += ": it is cut off after " + ending(raw)
	case ok:
		message += ": " + bad.Error() + ", at the end of " + ending(raw[:bad.Offset])
	}
	return c.report(Problem{Path: path, Rule: "syntax", Message: message})
}

// ending quotes the last few bytes of text.
func ending(text string) string {
	const maxLength = 40
	end := strings.Join(strings.Fields(strings.ToValidUTF8(text[max(0, len(text)-maxLength):], "")), " ")
	if len(text) > maxLength {
		end = "…" + end
	}
	if !strconv.CanBackquote(end) {
		return strconv.Quote(end)
	}
	return "`" + end + "`"
}
