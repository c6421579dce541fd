package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/textfile"
)

// IsSource reports whether a file of this name is part of its folder's package. As in Go, a name that begins
// with "." or "_" is not; nor are the locks and backups that editors leave.
func IsSource(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".dendron") && !strings.ContainsAny(name[:1], "._#~")
}

// Read returns the text of a file that is not a source, from where the sources come from.
func Read(path string, options Options) (string, error) {
	return newFiles(options).read(path, textfile.NoLimit)
}

// files is the disk or an fs.FS, with an overlay on top.
type files struct {
	fsys    fs.FS                        // nil for the disk
	overlay map[string]map[string]string // by the identity of a folder, then by name
}

func newFiles(options Options) files {
	f := files{fsys: options.FS, overlay: map[string]map[string]string{}}
	for path, text := range options.Overlay {
		folder := f.identity(filepath.Dir(path))
		if f.overlay[folder] == nil {
			f.overlay[folder] = map[string]string{}
		}
		f.overlay[folder][filepath.Base(path)] = text
	}
	return f
}

// identity is the same for every path that leads to a folder.
func (f files) identity(dir string) string {
	if f.fsys != nil {
		return filepath.Clean(dir)
	}
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// join follows an import. Past a symbolic link, ".." leads from where the sources really are.
func (f files) join(dir, path string) string {
	plain, actual := filepath.Join(dir, path), filepath.Join(f.identity(dir), path)
	if f.identity(plain) == f.identity(actual) {
		return plain
	}
	return actual
}

// list returns the paths of a folder's sources, in order. There is at least one.
func (f files) list(dir string) ([]string, error) {
	var paths []string
	for name := range f.overlay[f.identity(dir)] {
		if IsSource(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	entries, err := f.readDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(paths) > 0:
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no folder %s", dir)
	case err != nil && IsSource(filepath.Base(dir)):
		return nil, fmt.Errorf("%s is a file; name its folder, %s", dir, filepath.Dir(dir))
	case err != nil:
		return nil, fmt.Errorf("cannot read the folder %s: %w", dir, cause(err))
	}
	for _, entry := range entries {
		if IsSource(entry.Name()) && !entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("there are no .dendron files in the folder %s", dir)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// foldersBeside returns what a misspelled dir may have meant.
func (f files) foldersBeside(dir string) (names []string) {
	entries, _ := f.readDir(filepath.Dir(dir)) // with none there is just no suggestion
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (f files) readDir(dir string) ([]fs.DirEntry, error) {
	if f.fsys != nil {
		return fs.ReadDir(f.fsys, filepath.ToSlash(dir))
	}
	return os.ReadDir(dir)
}

// read returns a file's text. It takes no more from the disk than it needs to see that the text is past maxSize,
// and leaves it to the caller to refuse that.
func (f files) read(path string, maxSize int) (string, error) {
	if len(f.overlay) > 0 {
		if text, ok := f.overlay[f.identity(filepath.Dir(path))][filepath.Base(path)]; ok {
			return textfile.Borrow([]byte(text))
		}
	}
	if f.fsys == nil {
		text, err := textfile.ReadAtMost(path, maxSize)
		if errors.Is(err, textfile.ErrTooLarge) {
			err = nil
		}
		return text, err
	}
	data, err := fs.ReadFile(f.fsys, filepath.ToSlash(path))
	if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}

// cause drops the operation and the path, for a message that already gives them.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
