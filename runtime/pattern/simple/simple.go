// Package simple checks the commonest patterns, such as ^ORD-[0-9]+$, from a table and with no regexp engine.
package simple

import (
	"errors"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Rule is a pattern that is anchored at the start, and in which taking as much as possible is never wrong.
type Rule struct {
	Source string
	Runs   []Run
	ToEnd  bool
}

// Run is fixed text, or else from Min to Max bytes of a set.
type Run struct {
	Text     string
	Set      string // ASCII ranges of three bytes each, such as "0-9a-f_-_"
	Min, Max int    // Max is negative if there is none
}

// Check returns an error if v is a string that does not match.
func (r *Rule) Check(v jsonv.Value) error {
	if v.Kind() != jsonv.StringKind || r.Match(v.Text()) {
		return nil
	}
	return Mismatch(r.Source)
}

// Mismatch is the error for a string that does not match a pattern.
func Mismatch(source string) error { return errors.New("must match the pattern " + source) }

// Match reports whether s matches.
func (r *Rule) Match(s string) bool {
	for i := range r.Runs {
		run := &r.Runs[i]
		n := len(run.Text)
		if !strings.HasPrefix(s, run.Text) {
			return false
		}
		for n < len(s) && n != run.Max && run.Has(s[n]) {
			n++
		}
		if n < run.Min {
			return false
		}
		s = s[n:]
	}
	return s == "" || !r.ToEnd
}

// Has reports whether c is in the run's set.
func (r *Run) Has(c byte) bool {
	for set := r.Set; len(set) >= 3; set = set[3:] {
		if set[0] <= c && c <= set[2] {
			return true
		}
	}
	return false
}
