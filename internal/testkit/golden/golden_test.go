package golden_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/golden"
)

type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func TestCheckDir(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DENDRON_UPDATE", "1")
	golden.CheckDir(t, dir, map[string]string{"dropped": "x"})
	golden.CheckDir(t, dir, map[string]string{"same": "a\n", "sub/changed": "old\n", "surplus": "c\n"})

	t.Setenv("DENDRON_UPDATE", "")
	r := &recorder{TB: t}
	golden.CheckDir(r, dir, map[string]string{"same": "a\n", "sub/changed": "new\n", "missing": "d\n"})
	want := []string{"missing", "changed differs", "surplus is no longer produced"}
	if len(r.failures) != len(want) {
		t.Fatalf("got failures %q, want one for each of %q", r.failures, want)
	}
	for i, part := range want {
		if !strings.Contains(r.failures[i], part) {
			t.Errorf("failure %q does not mention %q", r.failures[i], part)
		}
	}
}
