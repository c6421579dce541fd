package homepath_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/homepath"
)

func TestExpand(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())
	for _, dir := range []string{"~/left.db", "$real"} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{"~": home, "~/": home, "~/a/r.db": filepath.Join(home, "a", "r.db")} {
		if got, err := homepath.Expand(path); got != want || err != nil {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
	for _, path := range []string{"", "-", "~r.db", "./~/left.db", "a/~/b", "$real/r.db", "HEAD~1:a/b", ":memory:", "postgres://host/~"} {
		if got, err := homepath.Expand(path); got != path || err != nil {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{
		"$HOME/r.db":         "no shell has expanded $HOME",
		"${HOME}/r.db":       "no shell has expanded ${HOME}",
		"%USERPROFILE%/r.db": "no shell has expanded %USERPROFILE%",
		"~bob/r.db":          "no shell has expanded ~bob",
		"~/left.db":          "move it there, or write ./~/left.db",
	} {
		if got, err := homepath.Expand(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}

	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	if got, err := homepath.Expand("~/r.db"); err == nil {
		t.Errorf("with no home folder: got %q", got)
	}
}
