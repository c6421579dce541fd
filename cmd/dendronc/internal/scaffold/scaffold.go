// Package scaffold writes the project that "dendronc init" starts people with.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/atomicfile"
)

//go:embed project
var project embed.FS

// Report says what Create did, even if it then failed.
type Report struct {
	Created []string
	Changed []string // the go.mod, go.sum and .gitattributes that were already there
	First   []string // commands that the user's set-up needs before "go generate", to be run in the new project
}

type file struct {
	name string
	text []byte
}

// Create writes a project into dir. It joins a Go module that holds dir, and otherwise starts one. The project builds
// against the given clone of Dendron or, if that is empty, against the source of the running program.
func Create(dir, clone string) (report Report, err error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return report, err
	}
	files, err := projectFiles()
	if err != nil {
		return report, err
	}
	if err := checkVacant(dir); err != nil {
		return report, err
	}
	// A project that is tried out inside a clone should not become part of Dendron.
	if root, ok := findAbove(abs, "go.mod"); ok && !isClone(root) {
		if err := report.join(root, clone); err != nil {
			return report, err
		}
		return report, report.create(dir, files)
	}
	m, err := newModule(abs)
	if err != nil {
		return report, err
	}
	moduleFiles, err := m.withDendron(clone)
	if err != nil {
		return report, err
	}
	if _, ok := findAbove(abs, "go.work"); ok && os.Getenv("GOWORK") != "off" {
		report.First = append(report.First, "go work use .")
	}
	return report, report.create(dir, append(moduleFiles, files...))
}

func projectFiles() (files []file, err error) {
	entries, err := project.ReadDir("project")
	for _, entry := range entries {
		text, err := project.ReadFile("project/" + entry.Name())
		if err != nil {
			return nil, err
		}
		files = append(files, file{strings.TrimSuffix(entry.Name(), ".txt"), text})
	}
	return files, err
}

// checkVacant refuses a folder whose sources would be overwritten, or would clash with the project's.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if slices.Contains([]string{".go", ".dendron"}, filepath.Ext(entry.Name())) {
			return fmt.Errorf("%s is already there, so nothing was written; give the project a folder of its own, such as %s",
				filepath.Join(dir, entry.Name()), filepath.Join(dir, "agent"))
		}
	}
	return nil
}

// withDendron returns the module's files, once it has the compiler as a tool. It keeps a version that it already has.
func (m *goModule) withDendron(clone string) ([]file, error) {
	if _, ok := m.required(modulePath); !ok {
		from, err := findOrigin(clone)
		if err != nil {
			return nil, err
		}
		if err := m.require(from); err != nil {
			return nil, err
		}
	}
	if err := m.mod.AddTool(toolPath); err != nil {
		return nil, err
	}
	return m.files()
}

// join adds the compiler to the module at root, as "go get -tool" would for a published one.
func (r *Report) join(root, clone string) error {
	m, err := readModule(root)
	if err != nil || m.hasTool() {
		return err
	}
	files, err := m.withDendron(clone)
	if err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(root, f.name)
		if err := atomicfile.Write(path, f.text, 0o666); err != nil {
			return err
		}
		r.Changed = append(r.Changed, path)
	}
	// The module's other requirements may bear on the same versions. Only the go command can settle that.
	if _, err := goCommand(root, nil, "list", "-mod=mod", "-deps", toolPath); err != nil {
		r.First = append(r.First, "go mod tidy")
	}
	if _, err := os.Stat(filepath.Join(root, "vendor", "modules.txt")); err == nil {
		r.First = append(r.First, "go mod vendor")
	}
	return nil
}

func (r *Report) create(dir string, files []file) error {
	for _, f := range files {
		if _, err := os.Lstat(filepath.Join(dir, f.name)); err == nil {
			return fmt.Errorf("%s is already there, so the project was not written", filepath.Join(dir, f.name))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := atomicfile.Write(path, f.text, 0o666); err != nil {
			return err
		}
		r.Created = append(r.Created, path)
	}
	return r.protectTables(dir)
}
