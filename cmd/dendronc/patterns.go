package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/load"
)

const patternHelp = `

DIR/... stands for every package in DIR and below it. As in the go command, it leaves out folders that begin with
"." or "_", testdata, vendor, and other Go modules.`

func isPattern(arg string) bool { return filepath.Base(arg) == "..." }

// matchPackages returns the folders that an argument stands for, in order. A plain folder stands for itself.
// An error can come with the folders that could be read.
func matchPackages(arg string) ([]string, error) {
	if !isPattern(arg) {
		return []string{arg}, nil
	}
	files, err := matchSources(arg)
	var dirs []string
	for _, file := range files {
		dirs = append(dirs, filepath.Dir(file))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// matchSources returns the sources of the packages that a pattern matches. It is an error if there are none.
func matchSources(pattern string) ([]string, error) {
	root := filepath.Dir(filepath.Clean(pattern))
	if !isFolder(root) {
		return nil, fmt.Errorf("%s matches no package: there is no folder %s", pattern, root)
	}
	files, err := sourcesBelow(root, skippedByGo)
	if len(files) == 0 && err == nil {
		err = fmt.Errorf("%s matches no package: no folder that it covers has a .dendron file", pattern)
	}
	return files, err
}

// sourcesBelow returns the sources in root and in the folders below it that are not skipped.
// It goes on past a folder that it cannot read.
func sourcesBelow(root string, skipped func(dir string) bool) ([]string, error) {
	var files []string
	var unreadable []error
	// The separator makes the walk enter a root that is a symbolic link.
	root += string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			unreadable = append(unreadable, err)
		case entry.IsDir() && path != root && skipped(path):
			return fs.SkipDir
		case !entry.IsDir() && load.IsSource(entry.Name()):
			files = append(files, path)
		}
		return nil
	})
	return files, errors.Join(append(unreadable, err)...)
}

func isHidden(dir string) bool { return strings.ContainsAny(filepath.Base(dir)[:1], "._") }

// skippedByGo reports whether the go command's ./... would leave a folder out. Another module is left out here too,
// because it pins a dendronc of its own.
func skippedByGo(dir string) bool {
	name := filepath.Base(dir)
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return isHidden(dir) || name == "testdata" || name == "vendor" || err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
