package atomicfile_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/atomicfile"
)

func TestKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	err := errors.Join(atomicfile.Write(file, []byte("old"), 0o600), os.Chmod(file, 0o666), os.Symlink(file, link),
		atomicfile.Write(link, []byte("new"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file); string(got) != "new" {
		t.Errorf("the link's target holds %q", got)
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o666 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("left behind: %v", entries)
	}
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	if err := atomicfile.Write(link, []byte("new"), 0o600); err == nil {
		t.Error("a link that leads nowhere was replaced")
	}
}

func TestReadersSeeWholeFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not replace an open file")
	}
	const size = 1 << 18
	path := filepath.Join(t.TempDir(), "file")
	done := make(chan error)
	go func() {
		var err error
		for i := range 10 {
			err = errors.Join(err, atomicfile.Write(path, bytes.Repeat([]byte{byte(i)}, size), 0o644))
		}
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if err != nil {
				t.Fatal(err)
			}
			return
		default:
			if got, err := os.ReadFile(path); err == nil && (len(got) != size || got[0] != got[size-1]) {
				t.Errorf("read a partial file of %d bytes", len(got))
			}
		}
	}
}

func TestErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "file")
	err := atomicfile.Write(path, nil, 0o644)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v", err)
	}
}
