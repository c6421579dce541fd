package host_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/internal/compiler"
)

func TestFlowProgress(t *testing.T) {
	program, err := compiler.Compile(`package work
		flow f(n: int) -> int {
			half @name("ha\u001blf") = 1 % n on error -> 0
			return route { big: when half > 0 -> 1; else -> 2 }
		}`)
	if err != nil {
		t.Fatal(err)
	}
	for format, part := range map[string]string{
		"text": "; falling back\n✓ ha\\x1blf\n→ route: route\n→ route: else\n✓ route\n",
		"json": `{"type":"workflow_complete","data":2}` + "\n",
		"auto": "",
	} {
		var shown strings.Builder
		events, err := host.Progress(format, &shown)
		if err != nil {
			t.Fatal(err)
		}
		h, err := host.Open(t.Context(), program, host.Config{Events: events})
		if err != nil {
			t.Fatal(err)
		}
		result, err := h.Run(t.Context(), host.Job{Name: "f", Input: []byte(`{"n":0}`)})
		text := regexp.MustCompile(` \(\w+s\)`).ReplaceAllString(shown.String(), "")
		if string(result) != "2" || err != nil || !strings.HasSuffix(text, part) || (text == "") != (part == "") {
			t.Errorf("%s: got %s, %v after:\n%s", format, result, err, text)
		}
	}
	if _, err := host.Progress("loud", nil); err == nil {
		t.Error("an unknown format was taken")
	}
}
