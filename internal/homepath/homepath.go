// Package homepath reads paths that no shell has seen, such as those in an MCP client's configuration.
package homepath

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Expand replaces a leading "~" with the user's home folder.
//
// It refuses a path that starts with anything else that is meant for a shell, such as "$HOME/" or "~bob/", unless a
// folder has that name. Taken as it stands, the path would make one.
func Expand(path string) (string, error) {
	first, rest, hasFolder := strings.Cut(filepath.ToSlash(path), "/")
	if first != "~" {
		if hasFolder && strings.IndexAny(first, "~$%") == 0 && !exists(first) {
			return "", fmt.Errorf("no shell has expanded %s; start the path with ~/ for your home folder, or write it in full", first)
		}
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %s: %w", path, err)
	}
	expanded := filepath.Join(home, rest)
	// A store in a folder called "~" must not silently give way to an empty one, which would repeat finished calls.
	if exists(path) && !exists(expanded) {
		return "", fmt.Errorf("%s means %s, which does not exist, but a folder called ~ here has it; move it there, or write ./%[1]s", path, expanded)
	}
	return expanded, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
