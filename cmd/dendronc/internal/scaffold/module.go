package scaffold

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path"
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
	dir  string
	mod  *modfile.File
	sums string
}

func readModule(dir string) (*goModule, error) {
	name := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse(name, data, nil)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &goModule{dir, mod, string(sums)}, nil
}

// newModule names a module after its folder. The prefix keeps "log" or "context" apart from the standard library.
func newModule(dir string) (*goModule, error) {
	name := "example.com/" + filepath.Base(dir)
	if module.CheckPath(name) != nil {
		name = "example.com/agent"
	}
	m := &goModule{dir: dir, mod: new(modfile.File)}
	return m, m.mod.AddModuleStmt(name)
}

// versions returns what the module requires, by path. The Go version is under "go".
func (m *goModule) versions() map[string]string {
	versions := map[string]string{}
	if m.mod.Go != nil {
		versions["go"] = m.mod.Go.Version
	}
	for _, r := range m.mod.Require {
		versions[r.Mod.Path] = r.Mod.Version
	}
	return versions
}

func (m *goModule) raisedFrom(before map[string]string) []string {
	var raised []string
	for name, now := range m.versions() {
		if old := before[name]; old != "" && old != now && !isDendron(name) {
			raised = append(raised, fmt.Sprintf("%s from %s to %s", name, old, now))
		}
	}
	slices.Sort(raised)
	return raised
}

func isDendron(name string) bool { return strings.HasPrefix(name+"/", modulePath+"/") }

func (m *goModule) hasTool() bool {
	return slices.ContainsFunc(m.mod.Tool, func(t *modfile.Tool) bool { return t.Path == toolPath })
}

// require adds Dendron and what dendronc is built from, with their checksums, so that the go command has
// nothing to look up. It raises a version only to what Dendron requires, as the go command would, and lowers none.
func (m *goModule) require(from origin) error {
	dendron, err := readModule(from.dir)
	if err != nil {
		return err
	}
	if m.mod.Go == nil || version.Compare("go"+m.mod.Go.Version, "go"+dendron.mod.Go.Version) < 0 {
		err = m.mod.AddGoStmt(dendron.mod.Go.Version)
	}
	have, needed := m.versions(), modulesOfCompiler()
	if have[modulePath] == "" {
		m.mod.AddNewRequire(modulePath, from.version, false)
	}
	for _, r := range dendron.mod.Require {
		old := have[r.Mod.Path]
		switch {
		case old != "" && semver.Compare(old, r.Mod.Version) < 0:
			err = errors.Join(err, m.mod.AddRequire(r.Mod.Path, r.Mod.Version))
		case old == "" && slices.Contains(needed, r.Mod.Path):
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

// modulesOfCompiler leaves out what only Dendron's tests and the optional parts of its runtime need.
func modulesOfCompiler() []string {
	paths := []string{"github.com/inconshreveable/mousetrap", "golang.org/x/sys"} // linked on some systems only
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			paths = append(paths, dep.Path)
		}
	}
	return paths
}

// pointTo replaces each of Dendron's modules by its folder in the copy. A line for a module that is not required costs
// nothing, and lets "go mod tidy" find that module once it is imported.
func (m *goModule) pointTo(copyDir string, modules []string) error {
	relative, err := filepath.Rel(m.dir, copyDir)
	if err != nil {
		return err
	}
	for _, r := range m.mod.Replace {
		if isDendron(r.Old.Path) {
			err = errors.Join(err, m.mod.DropReplace(r.Old.Path, r.Old.Version))
		}
	}
	m.mod.Cleanup()
	block := &modfile.LineBlock{Token: []string{"replace"}}
	for _, dir := range modules {
		target := path.Join(filepath.ToSlash(relative), dir)
		if !modfile.IsDirectoryPath(target) {
			target = "./" + target
		}
		// AddReplace would give each line a paragraph of its own.
		block.Line = append(block.Line, &modfile.Line{Token: []string{path.Join(modulePath, dir), "=>", modfile.AutoQuote(target)}, InBlock: true})
	}
	m.mod.Syntax.Stmt = append(m.mod.Syntax.Stmt, block)
	return err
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
