// Package folders finds .dendron sources on disk: below a folder, or by a pattern such as ./... in the manner of the
// go command. A package is any folder that holds a source. Symbolic links to folders are not followed.
package folders

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/lists"
)

// IsPattern reports whether an argument is of the form DIR/...
func IsPattern(arg string) bool { return filepath.Base(arg) == "..." }

// MatchPackages returns the folders that an argument stands for, in order. A plain folder stands for itself.
// An error can come with the folders that could be read.
func MatchPackages(arg string) ([]string, error) {
	if !IsPattern(arg) {
		return []string{arg}, nil
	}
	files, err := MatchSources(arg)
	dirs := lists.Map(files, filepath.Dir)
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// MatchSources returns the sources of the packages that a pattern matches. It is an error if there are none.
func MatchSources(pattern string) ([]string, error) {
	root := filepath.Dir(filepath.Clean(pattern))
	if !Exists(root) {
		return nil, fmt.Errorf("%s matches no package: there is no folder %s", pattern, root)
	}
	files, err := SourcesBelow(root, skippedByGo)
	if len(files) == 0 && err == nil {
		err = fmt.Errorf("%s matches no package: no folder that it covers has a .dendron file", pattern)
	}
	return files, err
}

// SourcesBelow returns the sources in root and in the folders below it that are not skipped.
// It goes on past a folder that it cannot read.
func SourcesBelow(root string, skipped func(dir string) bool) ([]string, error) {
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

// IsHidden reports whether a folder's name begins with "." or "_".
func IsHidden(dir string) bool { return strings.ContainsAny(filepath.Base(dir)[:1], "._") }

// skippedByGo reports whether the go command's ./... would leave a folder out. Another module is left out here too,
// because it pins a dendronc of its own.
func skippedByGo(dir string) bool {
	name := filepath.Base(dir)
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return IsHidden(dir) || name == "testdata" || name == "vendor" || err == nil
}

// Exists reports whether path leads to a folder.
func Exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
