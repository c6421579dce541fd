package toolschema

import (
	"strconv"
	"strings"
)

// isECMAPattern reports whether a pattern avoids what only RE2 reads, such as (?i) and \z.
func isECMAPattern(pattern string) bool {
	return !hasEscape(pattern, "AzQC") && !hasGroup(pattern, "imsUP-") &&
		!strings.Contains(pattern, `\x{`) && !strings.Contains(pattern, ":]]")
}

// isPlainPattern reports whether a pattern reads the same to whichever engine a provider validates it with.
func isPlainPattern(pattern string) bool {
	return isECMAPattern(pattern) && !hasEscape(pattern, "pPck123456789") && !hasGroup(pattern, "<=!") &&
		!strings.Contains(pattern, `\u{`) && !strings.Contains(pattern, "[^]") && !strings.Contains(pattern, "[]")
}

// isSimplePattern reports whether a pattern also compiles to a small grammar: no \b and no wide {n,m}.
func isSimplePattern(pattern string) bool {
	const maxLength, maxCount = 120, 40
	for _, part := range strings.Split(pattern, "{")[1:] {
		counts, _, _ := strings.Cut(part, "}")
		for count := range strings.SplitSeq(counts, ",") {
			if n, _ := strconv.Atoi(count); n > maxCount {
				return false
			}
		}
	}
	return len(pattern) <= maxLength && isPlainPattern(pattern) && !hasEscape(pattern, "bB")
}

func hasEscape(pattern, letters string) bool {
	for i := 0; i+1 < len(pattern); i++ {
		if pattern[i] == '\\' {
			i++
			if strings.IndexByte(letters, pattern[i]) >= 0 {
				return true
			}
		}
	}
	return false
}

// hasGroup reports whether "(?" is followed by one of the marks.
func hasGroup(pattern, marks string) bool {
	for {
		var found bool
		_, pattern, found = strings.Cut(pattern, "(?")
		if !found || pattern == "" {
			return false
		}
		if strings.IndexByte(marks, pattern[0]) >= 0 {
			return true
		}
	}
}
