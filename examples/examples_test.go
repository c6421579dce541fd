package examples_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/dendronc/dendron/compiler"
)

func TestTestBlocks(t *testing.T) {
	dirs, err := filepath.Glob("*/*.dendron")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for i, path := range dirs {
		dirs[i] = filepath.Dir(path)
	}
	for _, dir := range slices.Compact(dirs) {
		t.Run(dir, func(t *testing.T) {
			p, err := compiler.Load(dir, compiler.Options{})
			if err == nil {
				err = p.Test(nil).Failures().Err()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}
