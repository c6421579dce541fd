package pattern

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// The sets that ECMA-262 defines differently from RE2, written for use inside brackets.
const (
	spaces    = `\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	nonSpaces = `\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	lineEnds   = `\n\r\x{2028}\x{2029}`
	everything = `\x00-\x{10ffff}`
)

// toRE2 respells what the two syntaxes write or mean differently, and leaves the rest for RE2 to judge.
func toRE2(source string) string {
	var out strings.Builder
	inClass, dotAll := false, false
	for rest := source; rest != ""; {
		text, used := rest[:1], 1
		switch c := rest[0]; {
		case c == '\\' && len(rest) > 1:
			text, used = escape(rest, inClass)
		case inClass && strings.HasPrefix(rest, "[:") && strings.Contains(rest, ":]"):
			used = strings.Index(rest, ":]") + 2
			text = rest[:used]
		case inClass:
			inClass = c != ']'
		case strings.HasPrefix(rest, "[]"):
			text, used = "[^"+everything+"]", 2
		case strings.HasPrefix(rest, "[^]"):
			text, used = "["+everything+"]", 3
		case c == '[':
			inClass = true
		case strings.HasPrefix(rest, "(?"):
			flags := rest[2 : len(rest)-len(strings.TrimLeft(rest[2:], "imsU"))]
			dotAll = dotAll || strings.Contains(flags, "s")
		case c == '.' && !dotAll:
			text = "[^" + lineEnds + "]"
		}
		out.WriteString(text)
		rest = rest[used:]
	}
	return out.String()
}

// escape translates the escape that starts s, and says how many bytes it took.
func escape(s string, inClass bool) (text string, used int) {
	switch c := s[1]; {
	case c == 's':
		return set(spaces, inClass), 2
	case c == 'S':
		return set(nonSpaces, inClass), 2
	case c == 'b' && inClass:
		return codePoint('\b'), 2
	case c == 'c' && len(s) > 2 && 'a' <= s[2]|0x20 && s[2]|0x20 <= 'z':
		return codePoint(rune(s[2] % 32)), 3
	case c == 'Q':
		quoted, _, _ := strings.Cut(s, `\E`)
		return quoted + `\E`, min(len(quoted)+2, len(s))
	case strings.HasPrefix(s, `\u{`):
		return `\x`, 2
	case c == 'u':
		first, ok := codeUnit(s)
		if !ok {
			break
		}
		if second, ok := codeUnit(s[6:]); ok && utf16.DecodeRune(first, second) != '\uFFFD' {
			return codePoint(utf16.DecodeRune(first, second)), 12
		}
		return codePoint(first), 6
	case c == 'p' || c == 'P':
		for _, property := range [...]string{"{Script=", "{sc=", "{General_Category=", "{gc="} {
			if strings.HasPrefix(s[2:], property) {
				return s[:3], 2 + len(property)
			}
		}
	}
	return s[:2], 2
}

func set(members string, inClass bool) string {
	if inClass {
		return members
	}
	return "[" + members + "]"
}

// codeUnit reads a leading \uXXXX.
func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

func codePoint(r rune) string { return `\x{` + strconv.FormatInt(int64(r), 16) + `}` }
