package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
)

func TestPathsStartFromTheHomeFolderWithNoShell(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())
	if err := os.WriteFile(filepath.Join(home, "a.dendron"), []byte("package p\ntool a()\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ line, want string }{
		{"serve ~ --store ~/kept/r.db --audit=~/audit.jsonl", "serving"},
		{"run ~ a --store ~/run.db", "this run has --id"},
		{"runs list --store ~/none.db", "no store at " + filepath.Join(home, "none.db")},
		{"hub ~ --addr 127.0.0.1:0 --tls-cert ~/cert.pem --tls-key ~/key.pem", filepath.Join(home, "cert.pem")},
		{"search ~ --queries ~/queries.txt", filepath.Join(home, "queries.txt")},
		{"serve ~ --store $HOME/r.db", "no shell has expanded $HOME"},
	} {
		_, output := clitest.Run(t.Context(), rootCommand(), "", strings.Fields(c.line)...)
		if !strings.Contains(output, c.want) {
			t.Errorf("%s: want %q in:\n%s", c.line, c.want, output)
		}
	}
	for _, name := range []string{"kept/r.db", "audit.jsonl", "run.db"} {
		if _, err := os.Stat(filepath.Join(home, name)); errors.Is(err, os.ErrNotExist) {
			t.Error(err)
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("the working folder got %v", made)
	}
}
