// Command flows measures what running a node in memory costs, and how compiling a flow grows with its size.
//
// Each figure is the median of single runs. Every node adds one to a number.
// Dendron's also checks its arguments and its result, and gets an idempotency key.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
)

const (
	small, large = 10, 10_000
	header       = "package graphs\n\ntool inc(n: int) -> int\n\n"
)

func main() {
	measure.Main(func(r *measure.Report) {
		timer, python := buildTimer(), measure.Python("flows")
		for _, shape := range []string{"chain", "fan"} {
			for _, size := range []int{small, large} {
				var ours, eino []measure.Quantity
				runs := withEino(shape, size)
				for range 3 {
					ours, eino = append(ours, seconds(timer, shape, strconv.Itoa(size))), append(eino, quickest(runs))
					if eino[0].Value() > float64(time.Second) {
						break
					}
				}
				mantis := seconds(python, measure.Root("bench", "flows", "mantis_peer.py"), shape, strconv.Itoa(size))
				name, own := fmt.Sprintf("time per node, %s of %d", shape, size), measure.Median(ours).Per(size)
				r.Compare(name, own, "Eino graph", measure.Median(eino).Per(size), 2)
				r.Compare(name, own, "Mantis", mantis.Per(size), 20)
			}
			compileTime(r, shape)
		}
	})
}

// quickest times each function for a short while, or once if it is slow, and returns the best median.
func quickest(runs []func()) measure.Quantity {
	var medians []time.Duration
	for _, run := range runs {
		var times []time.Duration
		for began := time.Now(); time.Since(began) < 300*time.Millisecond; {
			start := time.Now()
			run()
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		medians = append(medians, times[len(times)/2])
	}
	return measure.Duration(slices.Min(medians))
}

func seconds(program string, args ...string) measure.Quantity {
	out := measure.Output(measure.Command("", program, args...))
	return measure.Seconds(measure.Must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64)))
}

func compileTime(r *measure.Report, shape string) {
	compile := func(size int) func() {
		text := header + source(shape, size)
		return func() { measure.Must(compiler.Compile(text)) }
	}
	s := measure.Funcs(compile(large/10), compile(large))
	r.Note(fmt.Sprintf("compile a %s of %d", shape, large), s[1].Time)
	r.AtMost(fmt.Sprintf("CPU time to compile a %s, %d nodes over %d", shape, large, large/10), measure.Count(s[1].CPU.Value()/s[0].CPU.Value()), measure.Count(15))
}

// buildTimer generates the flows as a user would, and builds the program that times them.
func buildTimer() string {
	dir := measure.Module()
	text := header + source("chain", small) + source("chain", large) + source("fan", small) + source("fan", large)
	measure.WriteFile(filepath.Join(dir, "graphs", "graphs.dendron"), text)
	measure.WriteFile(filepath.Join(dir, "main.go"), string(measure.Must(os.ReadFile(measure.Root("bench", "flows", "testdata", "timer.go")))))
	measure.Output(measure.Command(dir, measure.Dendronc(), "gen", "graphs"))
	measure.Output(measure.Command(dir, "go", "build", "-trimpath", "-o", "timer", ".")) // trimmed, so that a later run finds it in the cache
	return filepath.Join(dir, "timer")
}

func source(shape string, size int) string {
	var b strings.Builder
	if shape == "chain" {
		// Last node first, which is the hardest order for the compiler.
		fmt.Fprintf(&b, "flow chain%d(n0: int) -> int {\n  return n%d\n", size, size)
		for i := size; i > 0; i-- {
			fmt.Fprintf(&b, "  n%d = inc(n: n%d)\n", i, i-1)
		}
		return b.String() + "}\n"
	}
	fmt.Fprintf(&b, "flow fan%d(n: int) -> []int {\n", size)
	var names, parts []string
	for i := range size {
		names = append(names, "n"+strconv.Itoa(i))
		fmt.Fprintf(&b, "  n%d = inc(n: n)\n", i)
	}
	if size == small {
		return b.String() + "  return [" + strings.Join(names, ", ") + "]\n}\n"
	}
	// One expression cannot name them all.
	for part := range slices.Chunk(names, 100) {
		parts = append(parts, "part"+strconv.Itoa(len(parts)))
		fmt.Fprintf(&b, "  %s = [%s]\n", parts[len(parts)-1], strings.Join(part, ", "))
	}
	return b.String() + "  return concat(" + strings.Join(parts, ", ") + ")\n}\n"
}
