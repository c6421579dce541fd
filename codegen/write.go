package codegen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/gitmarks"
	"github.com/dendronc/dendron/runtime/table"
)

// Difference is one way in which a folder departs from the generated files.
type Difference struct {
	Path  string
	State State
}

// State says what is wrong with a file.
type State string

// The states of a file that is not as it should be.
const (
	Stale   State = "stale"
	Missing State = "missing"
	Surplus State = "surplus" // generated earlier, and no longer needed
)

// Compare returns the differences between dir and the files, in the order of their paths.
// It is an error if a file that dendronc did not write stands in the place of one.
func (files Files) Compare(dir string) ([]Difference, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	var differences []Difference
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		switch old, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			differences = append(differences, Difference{path, Missing})
		case err != nil:
			errs = append(errs, err)
		case !hasHeader(old) && !isDamagedTable(path, old):
			errs = append(errs, fmt.Errorf("%s is in the way: dendronc did not write it, and needs its name; rename or remove it", path))
		case !sameContent(name, old, files[name]):
			differences = append(differences, Difference{path, Stale})
		}
	}
	for _, name := range fileNames {
		path := filepath.Join(dir, name)
		if files[name] == nil && startsWithHeader(path) {
			differences = append(differences, Difference{path, Surplus})
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Path, b.Path) })
	return differences, errors.Join(errs...)
}

// Write makes dir hold the files. It touches only what differs, and nothing if Compare fails.
func (files Files) Write(dir string) error {
	differences, err := files.Compare(dir)
	if err != nil {
		return err
	}
	return files.Mend(differences)
}

// Mend writes or removes the file of each difference that Compare has found.
func (files Files) Mend(differences []Difference) error {
	// Each write waits for the disk, so they go at once.
	var writes errgroup.Group
	for _, d := range differences {
		writes.Go(func() error {
			if d.State == Surplus {
				return os.Remove(d.Path)
			}
			return atomicfile.Write(d.Path, files[filepath.Base(d.Path)], 0o644)
		})
	}
	return writes.Wait()
}

func sameContent(name string, old, generated []byte) bool {
	return bytes.Equal(old, generated) || filepath.Ext(name) == ".go" && bytes.Equal(asWritten(old), generated)
}

// fileNames are the only names that dendronc writes or removes. A header alone proves nothing, since people copy it.
var fileNames = []string{
	apiFile, typesFile, tablesFile, sectionsFile,
	// Earlier releases wrote these.
	"dendron_tools.gen.go", "dendron_prompts.gen.go", "dendron_trees.gen.go", "dendron_agents.gen.go", "dendron_flows.gen.go",
	"dendron_sources.bin",
}

// isGenerated reports whether dendronc wrote a file.
func isGenerated(name string, content []byte) bool {
	return slices.Contains(fileNames, name) && hasHeader(content)
}

// isDamagedTable reports whether a file is a generated package's table that has lost its header to git, or to a cut.
func isDamagedTable(path string, content []byte) bool {
	text := string(content)
	cutInHeader := text == table.PackedHeader[:min(len(text), len(table.PackedHeader))]
	damaged := cutInHeader || gitmarks.IsLFSPointer(text) || gitmarks.HasConflict(text)
	return damaged && filepath.Ext(path) == ".bin" && startsWithHeader(filepath.Join(filepath.Dir(path), apiFile))
}

// maxHeaderSize is enough bytes for either header.
const maxHeaderSize = 64

func hasHeader(content []byte) bool {
	start := asWritten(content[:min(len(content), maxHeaderSize)])
	return bytes.HasPrefix(start, []byte(header)) || bytes.HasPrefix(start, []byte(table.PackedHeader))
}

// asWritten undoes the line ends and the byte-order mark that a checkout or an editor may have given to Go source.
func asWritten(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}

// startsWithHeader reads only the start of a file, which may be a large one of the user's.
func startsWithHeader(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, maxHeaderSize)
	n, _ := file.ReadAt(start, 0)
	return hasHeader(start[:n])
}
