// Proofs times the check of a large tree with assertions against building the Go that comes of it.
package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

const assertions = 50

func main() {
	measure.Main(func(r *measure.Report) {
		module := measure.Module()
		check := func(steps int) func() *exec.Cmd {
			dir := filepath.Join(module, fmt.Sprint("steps", steps))
			measure.WriteFile(filepath.Join(dir, "tree.dendron"), procedure(steps))
			return func() *exec.Cmd { return measure.Command(dir, measure.Dendronc(), "check", ".") }
		}
		small, large := check(1000), check(10_000)
		dir := filepath.Join(module, "steps1000")
		measure.Output(measure.Command(dir, measure.Dendronc(), "gen", "."))
		measure.Output(measure.Command(dir, "go", "build", "."))
		build := func() *exec.Cmd {
			// A changed file keeps this package, and only this one, from coming out of the build cache.
			measure.WriteFile(filepath.Join(dir, "fresh.go"), fmt.Sprintf("package procedure\n\nconst _ uint64 = %d\n", rand.Uint64()))
			return measure.Command(dir, "go", "build", ".")
		}
		s := measure.Commands(5, small, build, large)
		r.Compare("check of 1,000 steps and 50 assertions", s[0].Time, "go build of its package", s[1].Time, 10)
		r.AtMost("check of 10,000 steps, as a multiple of 1,000", measure.Count(s[2].Time.Value()/s[0].Time.Value()), measure.Count(12))
	})
}

// procedure writes a tree with a tool for each step: stages of four-way choices that loop back, fail over and
// lead on, under standing tools that withdraw what the assertions need.
func procedure(steps int) string {
	const perStage = 10
	catalog := measure.NewCatalog(steps + 2)
	var b strings.Builder
	b.WriteString(catalog.Source("procedure"))
	name := func(i int) string { return catalog[i].Name }
	edit, help := name(steps), name(steps+1)

	fmt.Fprintf(&b, "\ntree work {\n  always %s, %s\n", edit, help)
	for first := 0; first < steps; first += perStage {
		fmt.Fprintf(&b, "-> as stage%d {\n-> %s {\n  passed: when out.ok\n", first, name(first))
		for i := 1; i <= 4; i++ {
			fmt.Fprintf(&b, "  when out.count == %d -> %s {\n", i, name(first+i))
			fmt.Fprintf(&b, "    when out.ok -> %s { -> goto stage%d }\n", name(first+4+i), first)
			fmt.Fprintf(&b, "    else -> done\n    on error -> goto stage%d\n  }\n", first)
		}
		fmt.Fprintf(&b, "  -> %s {\n    needs %s.passed since %s\n", name(first+9), name(first), edit)
	}
	b.WriteString(strings.Repeat("}}}\n", steps/perStage))
	for i := range assertions {
		first := i * (steps / perStage) / assertions * perStage
		switch i % 3 {
		case 0:
			fmt.Fprintf(&b, "assert %s after %s.passed since %s\n", name(first+9), name(first), edit)
		case 1:
			fmt.Fprintf(&b, "assert %s after %s\n", name(steps-1), name(first+9))
		default:
			fmt.Fprintf(&b, "assert never %s after %s\n", name(first+5), name(first+perStage))
		}
	}
	return b.String() + "}\n"
}
