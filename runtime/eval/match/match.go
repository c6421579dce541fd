// Package match is the `matches` operator. It stands apart so that only programs that use it link regexp.
package match

import (
	"regexp"
	"sync"
)

// compiled is bounded by the program's source, since a pattern is always a literal.
var compiled sync.Map

// String reports whether the pattern, which the compiler has checked, matches anywhere in s.
func String(s, pattern string) bool {
	re, ok := compiled.Load(pattern)
	if !ok {
		re, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return re.(*regexp.Regexp).MatchString(s)
}
