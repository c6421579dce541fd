package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// sources holds the files of Dendron that a user's build can need, by their slash-separated paths.
type sources map[string][]byte

// checksumFile records what was copied, so that a refresh can tell whether it would overwrite somebody's work.
const checksumFile = "copy.sum"

// notes are written beside the sources. The attributes keep git from converting line ends, which would change the checksum.
var notes = sources{
	".gitattributes": []byte("* -text linguist-vendored linguist-generated\n"),
	"README.md": []byte(`# Dendron

A copy of Dendron's compiler and runtime, to which go.mod points. Commit it, and do not edit it.
To refresh it, run "dendronc init . --clone DIR" in the module that uses it.
`),
}

var (
	copiedFolders  = []string{"cmd/dendronc", "cmd/internal", "codegen", "compiler", "grammar", "internal", "runtime"}
	skippedFolders = []string{"internal/testkit", "runtime/hub/proto"}
)

// readSources reads a clone, an unpacked archive or an earlier copy. It takes only the kinds of file that it knows,
// because a clone may also hold its owner's binaries and secrets.
func readSources(dir string) (sources, error) {
	files, root := sources{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && !isCopiedFolder(name):
			return fs.SkipDir
		case !entry.IsDir() && isCopiedFile(name):
			files[name], err = fs.ReadFile(root, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	return files, nil
}

func isCopiedFolder(name string) bool {
	if isIgnored(path.Base(name)) || slices.Contains(skippedFolders, name) {
		return false
	}
	return slices.ContainsFunc(copiedFolders, func(copied string) bool {
		return strings.HasPrefix(name+"/", copied+"/") || strings.HasPrefix(copied, name+"/")
	})
}

func isCopiedFile(name string) bool {
	base := path.Base(name)
	if name == base {
		return name == "go.mod" || name == "go.sum" || name == "LICENSE"
	}
	if isIgnored(base) || strings.HasSuffix(base, "_test.go") {
		return false
	}
	return base == "go.mod" || path.Ext(base) == ".go" || strings.HasSuffix(path.Dir(name), "scaffold/project")
}

// isIgnored reports whether a file or folder of that name holds nothing that is built as part of its module.
func isIgnored(name string) bool {
	return name[0] == '.' || name[0] == '_' || name == "testdata" || name == "node_modules" || name == "vendor"
}

// modules returns the folder of each module, in order.
func (s sources) modules() []string {
	var dirs []string
	for name := range s {
		if path.Base(name) == "go.mod" {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return dirs
}

func (s sources) checksum() (string, error) {
	return dirhash.Hash1(slices.Collect(maps.Keys(s)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(s[name])), nil
	})
}

// copyTo makes dir a copy of the sources. It replaces only an earlier copy that nobody has edited.
func (s sources) copyTo(dir string) error {
	earlier, err := readEarlierCopy(dir)
	if err != nil {
		return err
	}
	sum, err := s.checksum()
	if err != nil {
		return err
	}
	for name := range earlier {
		if _, kept := s[name]; kept {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for _, files := range []sources{s, notes, {checksumFile: []byte(sum + "\n")}} {
		for name, text := range files {
			target := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, text, 0o666)); err != nil {
				return err
			}
		}
	}
	return nil
}

func readEarlierCopy(dir string) (sources, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	recorded, err := os.ReadFile(filepath.Join(dir, checksumFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a copy that init made, so nothing was written; move it away", dir)
	}
	if err != nil {
		return nil, err
	}
	earlier, err := readSources(dir)
	if err != nil {
		return nil, err
	}
	sum, err := earlier.checksum()
	if err == nil && sum != strings.TrimSpace(string(recorded)) {
		err = fmt.Errorf("%s has been edited since it was copied, so nothing was written; undo the edits, or move it away", dir)
	}
	return earlier, err
}

// copyFolder says where the module at root keeps its copy. The modules of a workspace must all point to the same one,
// so it lies beside go.work, unless that file is outside the module's repository, where colleagues will not have it.
func copyFolder(root string) string {
	if workspace, ok := findWorkspace(root); ok && !isClone(workspace) {
		ofModule, _ := findAbove(root, ".git")
		ofWorkspace, _ := findAbove(workspace, ".git")
		if ofModule == ofWorkspace {
			root = workspace
		}
	}
	return filepath.Join(root, "third_party", "dendron")
}
