// Gen measures dendronc gen on large catalogs of handler-backed tools, against go build of its output,
// and the size that a generated package adds to a program.
package main

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// linear is the most that a cost may grow with ten times the tools. It leaves room for noise and for caches.
const linear = 15

func main() {
	measure.Main(func(r *measure.Report) {
		smallGen, smallBuild := generateAndBuild(1_000, 3)
		largeGen, largeBuild := generateAndBuild(10_000, 1)

		r.Compare("gen, 1,000 tools", smallGen.Time, "go build of its output", smallBuild.Time, 1)
		r.Compare("gen, 10,000 tools", largeGen.Time, "go build of its output", largeBuild.Time, 1)
		r.Note("gen, 10,000 tools, peak memory", largeGen.Peak)
		r.AtMost("go build, 10,000 tools, peak memory", largeBuild.Peak, measure.Bytes(2e9))

		growth := func(name string, small, large measure.Quantity) {
			r.AtMost(name+", growth from 1,000 to 10,000 tools", measure.Count(large.Value()/small.Value()), measure.Count(linear))
		}
		growth("gen, CPU time", smallGen.CPU, largeGen.CPU)
		growth("gen, peak memory", smallGen.Peak, largeGen.Peak)
		growth("go build, CPU time", smallBuild.CPU, largeBuild.CPU)
		growth("go build, peak memory", smallBuild.Peak, largeBuild.Peak)

		added := sizeOf("walker") - sizeOf("plain")
		r.AtMost("size that examples/support adds to a program that uses encoding/json", measure.Bytes(float64(added)), measure.Bytes(1e6))
	})
}

// sizeOf builds one of the programs that codegen's tests keep for comparing sizes.
func sizeOf(name string) int64 {
	program := filepath.Join(measure.TempDir(), name)
	measure.Output(measure.Command(measure.Root(), "go", "build", "-o", program, "./codegen/internal/compiled/testdata/"+name))
	return measure.Must(os.Stat(program)).Size()
}

func generateAndBuild(tools, repeats int) (gen, build measure.Sample) {
	module := measure.Module()
	dir, source := filepath.Join(module, "catalog"), measure.NewCatalog(tools).Source("catalog")
	measure.Output(measure.Command(module, "go", "build", "github.com/dendronc/dendron/runtime", "embed"))

	s := measure.Commands(repeats,
		func() *exec.Cmd {
			measure.Check(os.RemoveAll(dir))
			measure.WriteFile(filepath.Join(dir, "catalog.dendron"), source)
			return measure.Command(dir, measure.Dendronc(), "gen", ".")
		},
		func() *exec.Cmd {
			measure.Output(measure.Command(dir, measure.Dendronc(), "gen", "."))
			// A file that is new each time keeps the build cache from answering.
			measure.WriteFile(filepath.Join(dir, "fresh.go"), "package catalog\n\n// "+rand.Text()+"\n")
			return measure.Command(dir, "go", "build", ".")
		})
	return s[0], s[1]
}
