package diff

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/cmd/dendronc/internal/folders"
	"github.com/dendronc/dendron/cmd/dendronc/internal/gitfs"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
)

// version is a folder on disk, or else a revision with or without a path.
type version struct {
	folder         string
	revision, path string
	hasPath        bool
}

// Load compiles two versions of a package. Each is a folder, a git revision, or REVISION:PATH as git spells it.
// A revision with no path takes that of the other version, or else that of the working folder.
func Load(before, after string) (old, updated *compiler.Program, err error) {
	a, err := parseVersion(before)
	if err != nil {
		return nil, nil, err
	}
	b, err := parseVersion(after)
	if err != nil {
		return nil, nil, err
	}
	var oldErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		old, oldErr = a.compile(b)
	}()
	updated, err = b.compile(a)
	<-done
	if err == nil {
		err = oldErr
	}
	return old, updated, err
}

func parseVersion(arg string) (version, error) {
	revision, folder, hasPath := strings.Cut(arg, ":")
	inGit := version{revision: revision, path: folder, hasPath: hasPath}
	switch {
	case filepath.IsAbs(arg) || strings.HasPrefix(arg, ".") || strings.HasSuffix(revision, "/") || load.IsSource(filepath.Base(arg)):
		return version{folder: arg}, nil // no revision is spelled so
	case !folders.Exists(arg):
		return inGit, nil
	case !isRevision(revision):
		return version{folder: arg}, nil
	}
	entries, err := os.ReadDir(arg)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return load.IsSource(entry.Name()) }) {
		return version{}, fmt.Errorf("%[1]s is both a folder and a git revision; write ./%[1]s or %[1]s~0", arg)
	}
	return inGit, err
}

func isRevision(name string) bool {
	_, err := gitfs.Resolve(".", name)
	return err == nil
}

func (v version) compile(other version) (*compiler.Program, error) {
	if v.folder != "" {
		return compiler.Load(v.folder, compiler.Options{})
	}
	repository, folder := ".", "./"
	switch {
	case v.hasPath:
		folder = v.path
	case other.hasPath:
		folder = other.path
	case other.folder != "":
		repository = other.folder
		if !folders.Exists(repository) {
			return other.compile(v) // for its error
		}
	}
	files, err := gitfs.Open(repository, v.revision)
	if err != nil {
		return nil, fmt.Errorf("%q is no folder, and cannot be read as a revision: %w", v.revision, err)
	}
	defer files.Close()
	if first, _, _ := strings.Cut(folder, "/"); first == "." || first == ".." {
		prefix, err := gitfs.Prefix(repository)
		if err != nil {
			return nil, err
		}
		folder = path.Join(prefix, folder)
	}
	program, diags, err := compiler.Analyze(path.Clean(folder), compiler.Options{FS: files})
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", v.revision, err)
	}
	v.label(program.Syntax)
	return program, diags.Err()
}

// label puts the revision before the name of each file, which may since have changed on disk.
func (v version) label(root *load.Package) {
	for _, pkg := range root.WithImports() {
		for _, file := range pkg.Files {
			file.Source.Name = v.revision + ":" + filepath.ToSlash(file.Source.Name)
		}
	}
}
