package auto_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/store/auto"
)

func TestOnlyAPathMakesAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{"", "mysql://me:hunter2@127.0.0.1/db", "postgres:/me:hunter2@127.0.0.1", "host=127.0.0.1 password=hunter2"} {
		if _, err := auto.Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", location, err)
		}
	}
	for _, location := range []string{":memory:", "walks.db"} {
		s, err := auto.Open(t.Context(), location)
		if err == nil {
			err = s.Close()
		}
		if err != nil {
			t.Errorf("%q: %v", location, err)
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 1 || files[0].Name() != "walks.db" {
		t.Errorf("made %v", files)
	}
}

func TestAPathMayStartAtTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())
	s, err := auto.Open(t.Context(), "~/walks.db")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := os.Stat(filepath.Join(home, "walks.db")); err != nil {
		t.Error(err)
	}
}
