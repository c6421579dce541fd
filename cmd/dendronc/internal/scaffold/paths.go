package scaffold

import (
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isSameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// isClone reports whether dir is the root of Dendron's source, be it a clone, an unpacked archive or a copy.
func isClone(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(data) == modulePath
}

// findAbove returns the nearest folder, from dir upwards, that holds a file of that name.
func findAbove(dir, name string) (string, bool) {
	for !exists(filepath.Join(dir, name)) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

// findWorkspace returns the folder of the go.work file that applies in dir.
func findWorkspace(dir string) (string, bool) {
	if os.Getenv("GOWORK") == "off" {
		return "", false
	}
	return findAbove(dir, "go.work")
}
