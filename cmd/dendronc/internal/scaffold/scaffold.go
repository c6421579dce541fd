// Package scaffold is the body of "dendronc init". It adds Dendron to a Go module, which it starts if there is none,
// and writes a sample program into a folder that has no sources yet.
//
// Nothing that it writes depends on the machine. A released Dendron becomes a plain requirement. One that was built
// from source has no address that others could fetch it from, so it is copied into the module, and go.mod points to
// the copy by relative paths.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/internal/atomicfile"
)

//go:embed project
var project embed.FS

// Options choose the Dendron that a module gets. By default it is the one that the running program was built from.
type Options struct {
	Clone   string // a folder of Dendron's source, which also replaces the Dendron that a module already has
	Release string // the version of the running program, if it is a released binary
}

// Report says what Create did, even if it then failed.
type Report struct {
	Created   []string
	Changed   []string // the go.mod, go.sum and .gitattributes that were already there
	Copied    string   // the folder into which Dendron's source was copied
	Raised    []string // the requirements that went up, as "PATH from OLD to NEW"
	First     []string // commands that the user's set-up needs before anything is built
	HasSample bool
}

// Create sets up dir. It joins a Go module that holds dir, and otherwise starts one.
func Create(dir string, options Options) (Report, error) {
	var report Report
	abs, err := filepath.Abs(dir)
	if err != nil {
		return report, err
	}
	occupied, err := hasSources(abs)
	if err != nil {
		return report, err
	}
	root, inModule := findAbove(abs, "go.mod")
	switch {
	case inModule && !isClone(root):
		err = report.joinModule(root, options)
	case inModule && (occupied || root == abs):
		err = fmt.Errorf("%s is part of Dendron itself, so nothing was written; name a new folder", dir)
	default:
		// A project that is tried out inside a clone does not become part of Dendron.
		err = report.startModule(dir, abs, options)
	}
	if err != nil {
		return report, err
	}
	if !occupied {
		if err := report.writeSample(dir); err != nil {
			return report, err
		}
	}
	return report, report.protectTables(dir)
}

// hasSources reports whether there is Go or Dendron source in dir or below it. Other modules do not count.
func hasSources(dir string) (bool, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	found := false
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || isIgnored(entry.Name()) || exists(filepath.Join(dir, name, "go.mod"))):
			return fs.SkipDir
		case filepath.Ext(name) == ".go" || filepath.Ext(name) == ".dendron":
			found = true
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("reading %s: %w", dir, err)
	}
	return found, nil
}

func (r *Report) startModule(dir, abs string, options Options) error {
	if sums := filepath.Join(dir, "go.sum"); exists(sums) {
		return fmt.Errorf("%s is already there, but no go.mod, so nothing was written", sums)
	}
	m, err := newModule(abs)
	if err != nil {
		return err
	}
	if err := r.addDendron(m, options); err != nil {
		return err
	}
	if err := r.writeModule(m, dir); err != nil {
		return err
	}
	workspace, ok := findWorkspace(abs)
	switch {
	case ok && isClone(workspace):
		text := "// This keeps the project out of the workspace of the Dendron clone around it.\ngo " + m.mod.Go.Version + "\n\nuse .\n"
		return r.write(filepath.Join(dir, "go.work"), []byte(text))
	case ok:
		r.First = append(r.First, "go work use .")
	}
	return nil
}

// joinModule adds the compiler to the module at root, as "go get -tool" would for a published one.
func (r *Report) joinModule(root string, options Options) error {
	m, err := readModule(root)
	if err != nil || m.hasTool() && options.Clone == "" {
		return err
	}
	before := m.versions()
	if err := r.addDendron(m, options); err != nil {
		return err
	}
	if err := r.writeModule(m, root); err != nil {
		return err
	}
	// The module's other requirements may bear on the same versions. Only the go command can settle that.
	_, err = goCommand(root, nil, "list", "-mod=mod", "-deps", toolPath)
	hadDendron, vendored := before[modulePath] != "", exists(filepath.Join(root, "vendor", "modules.txt"))
	// Code that an older Dendron generated may import a package that is gone, which stops tidy and vendor without -e.
	if hadDendron && vendored {
		r.First = append(r.First, "go mod tidy -e", "go mod vendor -e")
	}
	if hadDendron {
		r.First = append(r.First, "go generate ./...")
	}
	// Code that already used Dendron may import parts that need more than the compiler does.
	if err != nil || hadDendron {
		r.First = append(r.First, "go mod tidy")
	}
	if vendored {
		r.First = append(r.First, "go mod vendor")
	}
	settled, err := readModule(root)
	if err != nil {
		return err
	}
	r.Raised = settled.raisedFrom(before)
	if _, ok := findWorkspace(root); ok && settled.versions()["go"] != before["go"] {
		r.First = append([]string{"go work use"}, r.First...) // This raises the workspace's own go line.
	}
	return nil
}

// addDendron gives the module the compiler as a tool. Unless a clone is named, it keeps a Dendron that is already there.
func (r *Report) addDendron(m *goModule, options Options) error {
	if err := m.mod.AddTool(toolPath); err != nil {
		return err
	}
	if m.versions()[modulePath] != "" && options.Clone == "" {
		return nil
	}
	copyDir := copyFolder(m.dir)
	if options.Clone == "" && isClone(copyDir) {
		options.Clone = copyDir
	}
	from, err := findOrigin(options)
	if err != nil {
		return err
	}
	if err := m.require(from); err != nil || from.version != localVersion {
		return err
	}
	files, err := readSources(from.dir)
	if err != nil {
		return err
	}
	if !isSameFolder(from.dir, copyDir) {
		if err := files.copyTo(copyDir); err != nil {
			return err
		}
		r.Copied = copyDir
	}
	return m.pointTo(copyDir, files.modules())
}

func (r *Report) writeModule(m *goModule, dir string) error {
	m.mod.Cleanup()
	text, err := m.mod.Format()
	if err != nil {
		return err
	}
	if err := r.write(filepath.Join(dir, "go.mod"), text); err != nil {
		return err
	}
	return r.write(filepath.Join(dir, "go.sum"), []byte(m.sums))
}

func (r *Report) writeSample(dir string) error {
	entries, err := project.ReadDir("project")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		text, err := project.ReadFile("project/" + entry.Name())
		if err != nil {
			return err
		}
		if err := r.write(filepath.Join(dir, strings.TrimSuffix(entry.Name(), ".txt")), text); err != nil {
			return err
		}
	}
	r.HasSample = true
	return nil
}

// write saves a file, and reports it as created or changed.
func (r *Report) write(path string, text []byte) error {
	list := &r.Created
	if exists(path) {
		list = &r.Changed
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(path, text, 0o666); err != nil {
		return err
	}
	*list = append(*list, path)
	return nil
}
