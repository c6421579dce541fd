// Package golden compares a test's output with files kept in the repository.
// Running the tests with DENDRON_UPDATE=1 rewrites those files instead.
package golden

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const howToRefresh = "run the test with DENDRON_UPDATE=1 to accept the new output"

// Updating reports whether golden files are being rewritten.
func Updating() bool { return os.Getenv("DENDRON_UPDATE") == "1" }

// Check fails the test unless the file at path holds exactly got.
func Check[T ~string | ~[]byte](t testing.TB, path string, got T) {
	t.Helper()
	want, err := os.ReadFile(path)
	switch {
	case err == nil && string(want) == string(got):
	case Updating():
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(got), 0o644)); err != nil {
			t.Errorf("refreshing a golden file: %v", err)
		}
	case err != nil:
		t.Errorf("%v; %s", err, howToRefresh)
	default:
		diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n"))
		t.Errorf("%s differs (-want +got); %s\n%s", path, howToRefresh, diff)
	}
}

// CheckDir fails the test unless dir holds exactly the given files, which are keyed by slash-separated relative path.
func CheckDir[T ~string | ~[]byte](t testing.TB, dir string, got map[string]T) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(got)) {
		Check(t, filepath.Join(dir, filepath.FromSlash(name)), got[name])
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, expected := got[name]; err != nil || entry.IsDir() || expected {
			return err
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if Updating() {
			return os.Remove(path)
		}
		t.Errorf("%s is no longer produced; %s", path, howToRefresh)
		return nil
	})
	if err != nil {
		t.Errorf("listing golden files in %s: %v", dir, err)
	}
}
