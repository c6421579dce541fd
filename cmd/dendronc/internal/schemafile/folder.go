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
	text, err := textfile.Read(path)
	var findings []string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		findings = []string{"missing file"}
	case err != nil:
		return nil, err
	default:
		findings = compareText(text, current)
	}
	if f.Update && len(findings) > 0 {
		if !mayReplace(provider, text, current) {
			return nil, fmt.Errorf("%s is in the way: it is not a golden file as dendronc writes them; "+
				"give the goldens a folder of their own, or remove it", path)
		}
		if err := os.MkdirAll(f.Dir, 0o777); err != nil {
			return nil, err
		}
		if err := atomicfile.Write(path, Indent(withoutRepeats(current)), 0o666); err != nil {
			return nil, err
		}
	}
	for i, finding := range findings {
		findings[i] = path + ": " + finding
	}
	surplus, err := f.surplus(provider)
	return append(findings, surplus...), err
}

func compareText(text string, current jsonv.Value) []string {
	golden, err := parse(text)
	if err != nil {
		return []string{fmt.Sprintf("damaged file: %v", err)}
	}
	if pointsBack(golden) {
		current = withoutRepeats(current)
	}
	return compare(golden, current)
}

// surplus finds the goldens of trees that are gone.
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
		text, err := textfile.Read(path)
		if err != nil || !mayRemove(provider, text) {
			continue
		}
		finding := fmt.Sprintf("%s: surplus file: there is no tree %q", path, parts[1])
		if f.Update {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
			finding += ", so it was removed"
		}
		findings = append(findings, finding)
	}
	return findings, nil
}
