package pattern

import (
	"strings"
	"testing"
)

func TestValid(t *testing.T) {
	for source, want := range map[string]string{
		`(?!a)`: "lookaround", `(?<=a)b`: "lookaround", `(a)\1`: "backreferences", `a{1,5000}`: "at most 1000", `(a`: "missing closing )",
	} {
		if err := Valid(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
