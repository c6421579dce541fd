package toolgen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
)

// Release 7f72aac's format 1 wrote the file.
func TestFormat1GeneratedToolRuns(t *testing.T) {
	file := filepath.Join(t.TempDir(), "learned.json")
	if err := os.WriteFile(file, storedtest.Read(t, "testdata/generated-1.json"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := call(t, open(t, file), `{"n": 21}`); err != nil || got != "42" {
		t.Errorf("got %q, %v", got, err)
	}
}
