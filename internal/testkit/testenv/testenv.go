// Package testenv finds what tests need from outside their own package: the checkout, the corpus and PostgreSQL.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// ModulePath is the import path of this module.
const ModulePath = "github.com/dendronc/dendron"

var root = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", ModulePath)
	cmd.Stderr = os.Stderr
	return cmd.Output()
})

// Root returns the absolute path of the checkout. Call it before changing the working folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatalf("finding the checkout: %v", err)
	}
	return strings.TrimSpace(string(dir))
}

// Corpus returns a path inside the folder of outside data that DENDRON_CORPUS names, and skips the test if it is unset.
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("DENDRON_CORPUS")
	if dir == "" {
		t.Skip("set DENDRON_CORPUS to the folder of real catalogs to run this test")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("DENDRON_CORPUS: %v", err)
	}
	return path
}

// Require returns an environment variable that a script in .ci/setup.d sets for integration tests.
// Without it the test is skipped, except under .ci/run, where that would hide a broken script.
func Require(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		if os.Getenv("DENDRON_INTEGRATION") != "" {
			t.Fatalf("no script in .ci/setup.d has set %s", name)
		}
		t.Skipf("set %s to run this test, or use `.ci/run integration`", name)
	}
	return value
}
