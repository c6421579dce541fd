package mcp

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func randomValue(r *rand.Rand, depth int) any {
	text := func() string {
		return strings.Repeat([]string{"a", "é", "\x01", `"`, "😀"}[r.IntN(5)], r.IntN(1<<r.IntN(10)))
	}
	switch kind := r.IntN(4); {
	case depth > 0 && kind == 0:
		list := make([]any, r.IntN(12))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	case depth > 0 && kind == 1:
		object := map[string]any{}
		for range r.IntN(12) {
			object[text()] = randomValue(r, depth-1)
		}
		return object
	case kind == 2:
		return json.Number(strings.Repeat("9", 1+r.IntN(60)))
	}
	return text()
}

func TestShortenedJSONIsJSONWithinTheLimit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		whole, _ := json.MarshalIndent(randomValue(r, 4), "", " ")
		limit := minResultBytes + r.IntN(2000)
		if short := shortenText(string(whole), limit); len(short) > limit || !json.Valid([]byte(short)) || !utf8.ValidString(short) {
			t.Fatalf("to %d bytes, %s\nbecame %s", limit, whole, short)
		}
	}
}

func TestAQuestionShowsHiddenCharacters(t *testing.T) {
	if got := escapeHidden("é \u202eb\U000e0041"); got != `é \u202eb\udb40\udc41` {
		t.Error(got)
	}
}
