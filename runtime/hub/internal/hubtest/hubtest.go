// Package hubtest gives the scripts of a test a dendron command, with no need to build the whole of it.
package hubtest

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/dendronc/dendron/runtime/hub/client"
)

// Main is a TestMain that puts the test's own program on the PATH as dendron, with only send and status.
func Main(m *testing.M) {
	if filepath.Base(os.Args[0]) == "dendron" {
		os.Exit(client.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
	}
	dir, err := os.MkdirTemp("", "hubtest")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	path := dir + string(os.PathListSeparator) + os.Getenv("PATH")
	if err := errors.Join(err, os.Symlink(self, filepath.Join(dir, "dendron")), os.Setenv("PATH", path)); err != nil {
		log.Panic(err)
	}
	m.Run()
}
