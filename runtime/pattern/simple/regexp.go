package simple

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Regexp is a @pattern that needs the engine. It is compiled on first use.
type Regexp struct {
	Source string

	once     sync.Once
	compiled *regexp.Regexp
	err      error
}

// Check returns an error if v is a string that does not match.
func (r *Regexp) Check(v jsonv.Value) error {
	if v.Kind() != jsonv.StringKind {
		return nil
	}
	r.once.Do(func() { r.compiled, r.err = pattern.Compile(r.Source) })
	if r.err != nil {
		return fmt.Errorf("cannot be checked against the pattern %s: %w", r.Source, r.err)
	}
	if !r.compiled.MatchString(v.Text()) {
		return mismatch(r.Source)
	}
	return nil
}

// operands holds the compiled patterns of Matches. The program's source bounds it, since each is a literal.
var operands sync.Map

// Matches reports whether a pattern in Go's syntax, which the compiler has checked, matches anywhere in s.
func Matches(s, source string) bool {
	compiled, known := operands.Load(source)
	if !known {
		compiled, _ = operands.LoadOrStore(source, regexp.MustCompile(source))
	}
	return compiled.(*regexp.Regexp).MatchString(s)
}
