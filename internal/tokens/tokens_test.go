package tokens_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/tokens"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]int{
		"":            0,
		"hello world": 2,
		"\xff":        1,
		`{"type":"string","description":"hello world"}`: 10,
		strings.Repeat("x", 20_000):                     2500,
	} {
		if got := tokens.Count(text); got != want {
			t.Errorf("Count(%.40q) = %d, want %d", text, got, want)
		}
	}
	if got := tokens.Count("<|endoftext|>"); got < 2 {
		t.Errorf("a special token's spelling counted as %d", got)
	}
}
