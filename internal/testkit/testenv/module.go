package testenv

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// UserModule is the module path of every Module.
const UserModule = "example.com/app"

// Module is a user's Go module in a temporary folder. It depends on the checkout, and `go tool dendronc` works in it.
type Module struct {
	Dir string
	t   testing.TB
}

// NewModule creates an empty Module that is removed when the test ends.
func NewModule(t testing.TB) *Module {
	t.Helper()
	m := &Module{Dir: t.TempDir(), t: t}
	if err := WireModule(m.Dir, Root(t)); err != nil {
		t.Fatal(err)
	}
	return m
}

// WireModule writes go.mod and go.sum into dir for a module that depends on the checkout at root.
// They repeat the checkout's requirements, so the go command has nothing to look up on the network.
func WireModule(dir, root string) error {
	mod, modErr := os.ReadFile(filepath.Join(root, "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := errors.Join(modErr, sumErr); err != nil {
		return err
	}
	file, err := modfile.Parse("go.mod", mod, nil)
	if err != nil {
		return err
	}
	err = errors.Join(
		file.AddModuleStmt(UserModule),
		file.AddRequire(ModulePath, "v0.0.0"),
		file.AddReplace(ModulePath, "", root, ""),
		file.AddTool(ModulePath+"/cmd/dendronc"),
	)
	if err != nil {
		return fmt.Errorf("editing go.mod: %w", err)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(file.Syntax), 0o644),
		os.WriteFile(filepath.Join(dir, "go.sum"), sum, 0o644),
	)
}

// Write creates a file, and its folders, at a slash-separated path inside the module.
func (m *Module) Write(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.Dir, filepath.FromSlash(name))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		m.t.Fatal(err)
	}
}

// Command prepares a command that runs in the module.
func (m *Module) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), name, args...)
	cmd.Dir = m.Dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	return cmd
}

// Go runs the go command in the module and returns its standard output. A failure ends the test.
func (m *Module) Go(args ...string) string {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.Command("go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
