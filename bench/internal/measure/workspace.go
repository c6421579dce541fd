package measure

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

var (
	tempRoot string
	tempDir  = sync.OnceValue(func() string {
		tempRoot = Must(os.MkdirTemp("", "dendron-bench-"))
		return tempRoot
	})
	root = sync.OnceValue(func() string {
		return strings.TrimSpace(string(Output(Command("", "go", "list", "-m", "-f", "{{.Dir}}", testenv.ModulePath))))
	})
	dendronc = sync.OnceValue(func() string { return build("dendronc") })
	dendron  = sync.OnceValue(func() string { return build("dendron") })
)

// Root returns a path inside the checkout.
func Root(elem ...string) string { return filepath.Join(root(), filepath.Join(elem...)) }

// TempDir returns a new folder, which Main removes.
func TempDir() string { return Must(os.MkdirTemp(tempDir(), "")) }

func removeTempDirs() { _ = os.RemoveAll(tempRoot) }

// Module returns a new folder that holds the Go module example.com/app, which depends on the checkout.
func Module() string {
	dir := TempDir()
	Check(testenv.WireModule(dir, Root()))
	return dir
}

// WriteFile creates a file and its folders.
func WriteFile(path, content string) {
	Check(os.MkdirAll(filepath.Dir(path), 0o755))
	Check(os.WriteFile(path, []byte(content), 0o644))
}

// Dendronc returns the path of the compiler, built from the checkout.
func Dendronc() string { return dendronc() }

// Dendron returns the path of the dendron command, built from the checkout.
func Dendron() string { return dendron() }

// build keeps the binary in a fixed place, where the go command leaves it alone while it is up to date.
func build(name string) string {
	path := Root("bench", ".cache", "bin", name)
	Output(Command(Root(), "go", "build", "-o", path, "./cmd/"+name))
	return path
}

// Python returns the interpreter of a virtual environment that holds bench/AREA/requirements.txt.
// The environment is kept until that file changes.
func Python(area string) string {
	requirements := Root("bench", area, "requirements.txt")
	sum := sha256.Sum256(Must(os.ReadFile(requirements)))
	dir := Root("bench", ".venv", fmt.Sprintf("%s-%x", area, sum[:6]))
	python, installed := filepath.Join(dir, "bin", "python"), filepath.Join(dir, "installed")
	if _, err := os.Stat(installed); err != nil {
		fmt.Fprintln(os.Stderr, "installing", requirements)
		Output(Command("", "python3", "-m", "venv", "--clear", dir))
		Output(Command("", python, "-m", "pip", "install", "--quiet", "--requirement", requirements))
		WriteFile(installed, "")
	}
	return python
}
