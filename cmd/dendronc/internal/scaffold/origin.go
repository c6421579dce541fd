package scaffold

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

const (
	modulePath = "github.com/dendronc/dendron"
	toolPath   = modulePath + "/cmd/dendronc"

	// localVersion is what Dendron's own modules require of each other between releases.
	localVersion = "v0.0.0"
)

// origin is the Dendron that a project builds against.
type origin struct {
	dir     string
	version string // localVersion for a clone
	sums    string // the go.sum lines of that version
}

// findOrigin returns the clone that the user names, or else the source of the running program.
func findOrigin(options Options) (origin, error) {
	if options.Clone != "" {
		dir, err := filepath.Abs(options.Clone)
		if err != nil || !isClone(dir) {
			return origin{}, fmt.Errorf("%s is not a clone of %s", options.Clone, modulePath)
		}
		return origin{dir: dir, version: localVersion}, nil
	}
	if options.Release != "" {
		return download(options.Release, "")
	}
	// Only a module that the go command fetched has a checksum. A build in a clone may have a version too.
	if installed := runningModule(); installed.Sum != "" {
		return download(installed.Version, installed.Sum)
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

// download fetches a version, or finds it in the module cache. A program that "go install" built knows the checksum,
// which then stands in for the checksum database, since that does not know a module from a private address.
func download(version, knownSum string) (origin, error) {
	var env []string
	if knownSum != "" {
		env = []string{"GONOSUMDB=" + modulePath}
	}
	out, err := goCommand(os.TempDir(), env, "mod", "download", "-json", modulePath+"@"+version)
	var found struct{ Dir, Sum, GoModSum, Error string }
	if json.Unmarshal(out, &found) == nil && found.Error != "" {
		err = errors.New(found.Error)
	}
	if err == nil && knownSum != "" && found.Sum != knownSum {
		err = errors.New("its checksum is not the one that this program was built from")
	}
	if err != nil {
		return origin{}, fmt.Errorf("cannot get %s@%s; let the go command reach it, or name a clone with --clone DIR: %w", modulePath, version, err)
	}
	name := modulePath + " " + version
	return origin{found.Dir, version, fmt.Sprintf("%s %s\n%s/go.mod %s\n", name, found.Sum, name, found.GoModSum)}, nil
}
