// Package gitfs reads the files of a git revision, and leaves the work tree and the index alone.
//
// Open lists the revision once with "git ls-tree". Contents are then read on demand from one "git cat-file" process.
package gitfs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"

	maxLinks = 40
)

func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", fmt.Errorf("git: %s", bytes.TrimPrefix(bytes.TrimSpace(exit.Stderr), []byte("fatal: ")))
	}
	return string(out), err
}

// Prefix returns the path of a folder from the top of its repository.
func Prefix(dir string) (string, error) {
	out, err := git(dir, "rev-parse", "--show-prefix")
	return path.Clean(strings.TrimSuffix(out, "\n")), err
}

// Resolve returns the id of a revision's top folder, in the repository that holds dir.
func Resolve(dir, revision string) (string, error) {
	if revision == "" || strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") {
		return "", fmt.Errorf("%q is not a revision", revision)
	}
	out, err := git(dir, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	if _, silent := errors.AsType[*exec.ExitError](err); silent {
		return "", errors.New("git has no such revision; a shallow clone may need to fetch it")
	}
	return strings.TrimSpace(out), err
}

// FS is one revision. It serves fs.ReadDir and fs.ReadFile, and follows links to files within the revision.
type FS struct {
	entries map[string]entry
	folders map[string][]fs.DirEntry

	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

type entry struct{ name, mode, id string }

func (e entry) Name() string               { return e.name }
func (e entry) IsDir() bool                { return e.mode == folderMode || e.mode == submoduleMode }
func (e entry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (e entry) Type() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir
	}
	return 0
}

// Open reads a revision of the repository that holds dir. The caller closes it.
func Open(dir, revision string) (*FS, error) {
	top, err := Resolve(dir, revision)
	if err != nil {
		return nil, err
	}
	listing, err := git(dir, "ls-tree", "-r", "-t", "-z", "--full-tree", top)
	if err != nil {
		return nil, err
	}
	f := &FS{entries: map[string]entry{".": {mode: folderMode}}, folders: map[string][]fs.DirEntry{}}
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			e := entry{path.Base(name), fields[0], fields[2]}
			f.entries[name] = e
			f.folders[path.Dir(name)] = append(f.folders[path.Dir(name)], e)
		}
	}
	f.cmd = exec.Command("git", "cat-file", "--batch")
	f.cmd.Dir = dir
	f.requests, err = f.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := f.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	f.answers = bufio.NewReader(answers)
	return f, f.cmd.Start()
}

// Close ends the git process.
func (f *FS) Close() error { return errors.Join(f.requests.Close(), f.cmd.Wait()) }

// Open is there only to make an fs.FS.
func (f *FS) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

func (f *FS) find(name string) (entry, error) {
	if !fs.ValidPath(name) {
		return entry{}, errors.New("it lies outside the repository")
	}
	if e, ok := f.entries[name]; ok {
		return e, nil
	}
	if _, err := f.ReadDir(path.Dir(name)); err != nil {
		return entry{}, err
	}
	return entry{}, fs.ErrNotExist
}

// ReadDir lists a folder.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	switch e, err := f.find(name); {
	case err != nil:
		return nil, err
	case e.mode == submoduleMode:
		return nil, fmt.Errorf("%s is a submodule, whose files the revision does not hold", name)
	case e.mode == linkMode: // ".." from there would lead elsewhere than on disk
		return nil, fmt.Errorf("%s is a symbolic link; name the folder that it leads to", name)
	case e.mode != folderMode:
		return nil, errors.New("it is not a folder")
	}
	return slices.SortedFunc(slices.Values(f.folders[name]), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), nil
}

// ReadFile returns a file as it was committed.
func (f *FS) ReadFile(name string) ([]byte, error) {
	for range maxLinks {
		e, err := f.find(name)
		if err != nil {
			return nil, err
		} else if e.IsDir() {
			return nil, errors.New("it is a folder")
		}
		data, err := f.blob(e.id)
		if err != nil || e.mode != linkMode {
			return data, err
		}
		name = path.Join(path.Dir(name), string(data))
		if path.IsAbs(string(data)) {
			name = string(data)
		}
	}
	return nil, errors.New("too many symbolic links")
}

func (f *FS) blob(id string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, err := fmt.Fprintln(f.requests, id); err != nil {
		return nil, err
	}
	header, err := f.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git answered %q", header)
	}
	data := make([]byte, size+1) // a line end follows
	_, err = io.ReadFull(f.answers, data)
	return data[:size], err
}
