//go:build integration

package main

import (
	"os/exec"
	"strings"
	"testing"
)

// A project that pins dendronc takes on the root module's graph. One dependency that lists its own tools in go.mod
// can add hundreds of modules to it, with no import to show for them.
func TestModuleGraphIsSmall(t *testing.T) {
	const maxModules = 69 // which leaves one for the project itself
	list := exec.Command("go", "list", "-m", "all")
	list.Env = append(list.Environ(), "GOWORK=off")
	list.Stderr = t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(out), "\n"); count > maxModules {
		t.Errorf("the root module's graph has %d modules, want at most %d:\n%s", count, maxModules, out)
	}
}
