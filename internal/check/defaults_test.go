package check_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/check"
)

func TestWhatDefaultsAddToACallIsBounded(t *testing.T) {
	item := `{s: string = "` + strings.Repeat("x", 1000) + `"}`
	list := func(count int) []byte { return []byte(`{"l":[{}` + strings.Repeat(`,{}`, count-1) + `]}`) }
	for _, typ := range []string{`[]` + item, `[](` + item + ` | {n: int})`, `[]{inner: ` + item + ` = {}}`} {
		record := params(t, "l: "+typ)
		if got, err := check.Args(record, list(16_000), nil); err != nil || len(got) < 16_000_000 {
			t.Errorf("%.20s within the limit: got %d bytes, %v", typ, len(got), err)
		}
		if got := outcome(check.Args(record, list(17_000), nil)); got != "would gain more than 16 MiB from defaults" {
			t.Errorf("%.20s as arguments: got %.100s", typ, got)
		}
		if got := outcome(check.Result(record, list(70_000))); got != "would gain more than 64 MiB from defaults" {
			t.Errorf("%.20s as a result: got %.100s", typ, got)
		}
	}
}
