package schemafile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Folder is a folder of golden files: PROVIDER.json for the whole catalog, and PROVIDER.TREE.json for a tree.
type Folder struct {
	Dir    string
	Trees  []string // all that the package has; a file for any other tree is surplus
	Update bool     // mend each difference as well as finding it
}

// Check returns the differences between the golden files and one provider's current list. Each names its file.
// The tree is empty for the whole catalog.
func (f Folder) Check(provider, tree string, current jsonv.Value) ([]string, error) {
	path := filepath.Join(f.Dir, strings.TrimSuffix(provider+"."+tree, ".")+".json")
	findings, err := compareFile(path, current)
	if err != nil {
		return nil, err
	}
	if f.Update && len(findings) > 0 {
		if err := os.MkdirAll(f.Dir, 0o777); err != nil {
			return nil, err
		}
		if err := atomicfile.Write(path, Indent(current), 0o666); err != nil {
			return nil, err
		}
	}
	for i, finding := range findings {
		findings[i] = path + ": " + finding
	}
	surplus, err := f.surplus(provider)
	return append(findings, surplus...), err
}

func compareFile(path string, current jsonv.Value) ([]string, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return []string{"missing file"}, nil
	}
	if err != nil {
		return nil, err
	}
	golden, err := parse(text)
	if err != nil {
		return []string{fmt.Sprintf("damaged file: %v", err)}, nil
	}
	return compare(golden, current), nil
}

// surplus finds the goldens of trees that are gone. A file that holds anything but definitions is someone else's.
func (f Folder) surplus(provider string) (findings []string, err error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), ".")
		if len(parts) != 3 || parts[0] != provider || parts[2] != "json" || slices.Contains(f.Trees, parts[1]) {
			continue
		}
		path := filepath.Join(f.Dir, entry.Name())
		if !holdsDefinitions(path) {
			continue
		}
		if f.Update {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
		}
		findings = append(findings, fmt.Sprintf("%s: surplus file: there is no tree %q", path, parts[1]))
	}
	return findings, nil
}

func holdsDefinitions(path string) bool {
	text, err := textfile.Read(path)
	if err == nil {
		_, err = parse(text)
	}
	return err == nil
}
