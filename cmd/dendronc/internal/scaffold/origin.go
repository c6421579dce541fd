package scaffold

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
)

const (
	modulePath = "github.com/dendronc/dendron"
	toolPath   = modulePath + "/cmd/dendronc"

	// localVersion is what the go command itself requires of a module that a folder replaces.
	localVersion = "v0.0.0-00010101000000-000000000000"
)

// origin is the copy of Dendron that a new project builds against.
type origin struct {
	dir     string
	version string // localVersion for a clone
	sums    string // the go.sum lines of that version
}

// findOrigin returns the clone that the user names, or else the source of the running program.
func findOrigin(clone string) (origin, error) {
	if clone != "" {
		dir, err := filepath.Abs(clone)
		if err != nil || !isClone(dir) {
			return origin{}, fmt.Errorf("%s is not a clone of %s", clone, modulePath)
		}
		return origin{dir: dir, version: localVersion}, nil
	}
	// Only a module that the go command fetched has a checksum. A build in a clone may have a version too.
	if installed := runningModule(); installed.Sum != "" {
		return installedOrigin(installed)
	}
	// A build with -trimpath does not know its source, but often lies in its clone or is run from there.
	_, source, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	working, _ := os.Getwd()
	for _, start := range []string{source, program, working} {
		if !filepath.IsAbs(start) {
			continue
		}
		if dir, ok := findAbove(start, "go.mod"); ok && isClone(dir) {
			return origin{dir: dir, version: localVersion}, nil
		}
	}
	return origin{}, errors.New("cannot find the clone that this program was built from " +
		"(it has moved, or the build used -trimpath); name it with --clone DIR")
}

func runningModule() debug.Module {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == modulePath && info.Main.Replace == nil {
		return info.Main
	}
	return debug.Module{}
}

// installedOrigin finds a version in the module cache, where installing it left it.
func installedOrigin(installed debug.Module) (origin, error) {
	// The checksum database does not know the module. The checksum in this program stands in for it.
	out, err := goCommand(os.TempDir(), []string{"GONOSUMDB=" + modulePath}, "mod", "download", "-json", modulePath+"@"+installed.Version)
	var found struct{ Dir, Sum, GoModSum, Error string }
	if json.Unmarshal(out, &found) == nil && found.Error != "" {
		err = errors.New(found.Error)
	}
	if err == nil && found.Sum != installed.Sum {
		err = errors.New("its checksum is not the one that this program was built from")
	}
	if err != nil {
		return origin{}, fmt.Errorf("cannot get %s@%s; install it again, or name a clone with --clone DIR: %w", modulePath, installed.Version, err)
	}
	name := modulePath + " " + installed.Version
	return origin{found.Dir, installed.Version, fmt.Sprintf("%s %s\n%s/go.mod %s\n", name, found.Sum, name, found.GoModSum)}, nil
}

func isClone(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(data) == modulePath
}

// findAbove returns the nearest folder, from dir upwards, that holds a file of that name.
func findAbove(dir, name string) (string, bool) {
	for {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
