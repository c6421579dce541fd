// Package watch follows the sources of a package and of those that it imports, for "gen --watch", the playground and the gateway.
//
// After each burst of file events it reads the imports again, adjusts the folders that it watches, and calls back.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/load"
)

// settleTime is how long the files must rest, since one save is often several events.
const settleTime = 50 * time.Millisecond

// Sources calls changed at once, and again after each change, until ctx ends. It then returns nil.
// The options that it passes hold the files that it has parsed, so a compile with them need not parse those again.
//
// Folders are watched and not files, so a save that replaces a file is seen, and so is a folder that comes back.
func Sources(ctx context.Context, dir string, changed func(load.Options)) error {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch files: %w", err)
	}
	defer notify.Close()
	w := &watcher{notify: notify, options: load.Options{Cache: &load.Cache{}}}
	settled := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-notify.Events:
			if w.matters(event) {
				settled.Reset(settleTime)
			}
		case <-notify.Errors: // events may have been lost
			settled.Reset(settleTime)
		case <-settled.C:
			if err := w.follow(dir); err != nil {
				return err
			}
			changed(w.options)
		}
	}
}

type watcher struct {
	notify  *fsnotify.Watcher
	options load.Options
	folders map[string]bool // that hold sources, or should
	paths   map[string]bool // those, the folders around them, and the files that sources link to
}

func (w *watcher) matters(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	isInput := w.folders[filepath.Dir(event.Name)] && (load.IsSource(name) || name == index.FileName)
	return event.Op != fsnotify.Chmod && (isInput || w.paths[event.Name])
}

// follow reads the imports until all are watched, since a file can change before its folder is.
func (w *watcher) follow(dir string) error {
	w.folders, w.paths = map[string]bool{}, map[string]bool{}
	for known := -1; known < len(w.paths); {
		known = len(w.paths)
		errs := []error{w.addFolder(dir)}
		packages, _ := load.Packages(dir, w.options, &diag.List{}) // the caller's compile reports the mistakes
		for _, pkg := range packages {
			for _, line := range pkg.Imports {
				errs = append(errs, w.addFolder(filepath.Join(resolve(pkg.Dir), line.Syntax.Path.Text)))
			}
			for _, file := range pkg.Files {
				errs = append(errs, w.addPath(resolve(file.Source.Name)))
			}
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	for _, folder := range w.notify.WatchList() {
		if !w.paths[folder] {
			_ = w.notify.Remove(folder) // at worst its events are still ignored
		}
	}
	return nil
}

func (w *watcher) addFolder(dir string) error {
	if err := w.addLinks(dir); err != nil {
		return err
	}
	dir = resolve(dir)
	w.folders[dir] = true
	if err := w.addPath(dir); err != nil {
		return err
	}
	return w.watch(dir)
}

// addLinks watches each link on the way to a folder, since a release is often deployed by pointing one elsewhere.
func (w *watcher) addLinks(dir string) error {
	path, err := filepath.Abs(dir)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, notLink := os.Readlink(path); notLink == nil {
			err = w.addPath(filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	return err
}

// addPath watches the folder that holds a path, or the nearest around it that exists.
func (w *watcher) addPath(path string) error {
	parent := filepath.Dir(path)
	w.paths[path], w.paths[parent] = true, true
	if _, err := os.Stat(parent); err != nil && parent != path {
		return w.addPath(parent)
	}
	return w.watch(parent)
}

func (w *watcher) watch(dir string) error {
	if err := w.notify.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	return nil
}

// resolve gives a path one spelling, as far as it exists.
func resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
