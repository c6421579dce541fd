package scaffold

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// goModule is a go.mod and its go.sum, in memory.
type goModule struct {
	mod  *modfile.File
	sums string
}

func readModule(dir string) (*goModule, error) {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse(path, data, nil)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &goModule{mod, string(sums)}, nil
}

// newModule names a module after its folder. The prefix keeps "log" or "context" apart from the standard library.
func newModule(dir string) (*goModule, error) {
	path := "example.com/" + filepath.Base(dir)
	if module.CheckPath(path) != nil {
		path = "example.com/agent"
	}
	m := &goModule{mod: new(modfile.File)}
	return m, m.mod.AddModuleStmt(path)
}

func (m *goModule) required(path string) (string, bool) {
	for _, r := range m.mod.Require {
		if r.Mod.Path == path {
			return r.Mod.Version, true
		}
	}
	return "", false
}

func (m *goModule) hasTool() bool {
	return slices.ContainsFunc(m.mod.Tool, func(t *modfile.Tool) bool { return t.Path == toolPath })
}

// require adds Dendron and what dendronc is built from, with their checksums, so that the go command has
// nothing to look up. It lowers no version.
func (m *goModule) require(from origin) error {
	dendron, err := readModule(from.dir)
	if err != nil {
		return err
	}
	if m.mod.Go == nil || version.Compare("go"+m.mod.Go.Version, "go"+dendron.mod.Go.Version) < 0 {
		err = m.mod.AddGoStmt(dendron.mod.Go.Version)
	}
	m.mod.AddNewRequire(modulePath, from.version, false)
	if from.version == localVersion {
		err = errors.Join(err, m.mod.AddReplace(modulePath, "", from.dir, ""))
	}
	needed := modulesOfCompiler()
	for _, r := range dendron.mod.Require {
		switch have, ok := m.required(r.Mod.Path); {
		case ok && semver.Compare(have, r.Mod.Version) < 0:
			err = errors.Join(err, m.mod.AddRequire(r.Mod.Path, r.Mod.Version))
		case !ok && slices.Contains(needed, r.Mod.Path):
			m.mod.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
		}
	}
	m.mod.SetRequireSeparateIndirect(slices.Clone(m.mod.Require))

	var lines []string
	for line := range strings.Lines(m.sums + "\n" + dendron.sums + "\n" + from.sums) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line+"\n")
		}
	}
	slices.Sort(lines)
	m.sums = strings.Join(slices.Compact(lines), "")
	return err
}

// modulesOfCompiler leaves out the SDKs and drivers that only the optional parts of the runtime need.
func modulesOfCompiler() []string {
	paths := []string{"github.com/inconshreveable/mousetrap", "golang.org/x/sys"} // linked on some systems only
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			paths = append(paths, dep.Path)
		}
	}
	return paths
}

func (m *goModule) files() ([]file, error) {
	m.mod.Cleanup()
	text, err := m.mod.Format()
	return []file{{"go.mod", text}, {"go.sum", []byte(m.sums)}}, err
}

// goCommand returns the go command's standard output, even if it fails.
func goCommand(dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), append(env, "GOWORK=off")...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}
