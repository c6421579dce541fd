//go:build integration

package editors_test

import (
	"archive/zip"
	"io/fs"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestExtensionHighlightsAndPackages(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "dendron.vsix")
	for _, args := range [][]string{{"ci", "--no-audit", "--no-fund"}, {"test"}, {"run", "package", "--", "--out", archive}} {
		npm := exec.CommandContext(t.Context(), "npm", args...)
		npm.Dir = "vscode"
		if out, err := npm.CombinedOutput(); err != nil {
			t.Fatalf("npm %v: %v\n%s", args, err, out)
		}
	}
	packaged, err := zip.OpenReader(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer packaged.Close()
	for _, name := range []string{"out/extension.js", "syntaxes/dendron.tmLanguage.json", "language-configuration.json"} {
		if _, err := fs.Stat(packaged, "extension/"+name); err != nil {
			t.Error(err)
		}
	}
}
