package measure

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// Sample holds the medians for one call of a function or one run of a command.
type Sample struct {
	Time Quantity // by the wall clock
	CPU  Quantity // user and system time on all cores; a command's includes its children's

	Allocs, Allocated Quantity // of functions only
	Peak              Quantity // of commands only: the resident memory of the largest process
}

const batchTime = 50 * time.Millisecond

// Funcs times functions side by side. Each is warmed up, then called in batches long enough for the clock.
func Funcs(fns ...func()) []Sample {
	sizes := make([]int, len(fns))
	for i, fn := range fns {
		fn()
		sizes[i] = 1
		for batch(fn, sizes[i]).Time.value*float64(sizes[i]) < float64(batchTime/2) {
			sizes[i] *= 3
		}
	}
	return interleave(9, len(fns), func(i int) Sample { return batch(fns[i], sizes[i]) })
}

func batch(fn func(), calls int) Sample {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	startCPU, start := ownCPU(), time.Now()
	for range calls {
		fn()
	}
	elapsed, cpu := time.Since(start), ownCPU()-startCPU
	runtime.ReadMemStats(&after)
	return Sample{
		Time: Duration(elapsed).Per(calls),
		CPU:  Duration(cpu).Per(calls),
		// Whole numbers, as in package testing, so that the runtime's own stray allocations do not count.
		Allocs:    Count(float64((after.Mallocs - before.Mallocs) / uint64(calls))),
		Allocated: Bytes(float64((after.TotalAlloc - before.TotalAlloc) / uint64(calls))),
	}
}

// Retained returns the heap memory that the result of build keeps alive.
func Retained(build func() any) Quantity {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	kept := build()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(kept)
	return Bytes(float64(after.HeapAlloc) - float64(before.HeapAlloc))
}

// Commands times commands side by side, each the given number of times.
// A function prepares one run, untimed, and returns its command.
func Commands(repeats int, prepare ...func() *exec.Cmd) []Sample {
	return interleave(repeats, len(prepare), func(i int) Sample {
		cmd := prepare[i]()
		forgetOwnPeak()
		start := time.Now()
		run(cmd)
		elapsed, state := time.Since(start), cmd.ProcessState
		return Sample{Time: Duration(elapsed), CPU: Duration(state.UserTime() + state.SystemTime()), Peak: Bytes(peakMemory(state))}
	})
}

// Command prepares a command that runs in dir.
func Command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	return cmd
}

// Output runs a command and returns its standard output.
func Output(cmd *exec.Cmd) []byte {
	var out bytes.Buffer
	cmd.Stdout = &out
	run(cmd)
	return out.Bytes()
}

func run(cmd *exec.Cmd) {
	var stderr bytes.Buffer
	if cmd.Stderr == nil {
		cmd.Stderr = &stderr
	}
	if err := cmd.Run(); err != nil && !isFinding(cmd, &stderr) {
		Check(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
}

// isFinding reports whether a command has failed only in that it found something, as a replay does. A real failure
// of dendronc's comes with a message.
func isFinding(cmd *exec.Cmd, stderr *bytes.Buffer) bool {
	return filepath.Base(cmd.Path) == "dendronc" && len(cmd.Args) > 1 && cmd.Args[1] == "replay" &&
		cmd.ProcessState != nil && cmd.ProcessState.Exited() && stderr.Len() == 0
}

// interleave gives each contender one turn per round. DENDRON_BENCH_ROUNDS overrides the number of rounds.
func interleave(rounds, contenders int, turn func(contender int) Sample) []Sample {
	if text := os.Getenv("DENDRON_BENCH_ROUNDS"); text != "" {
		rounds = max(1, Must(strconv.Atoi(text)))
	}
	turns := make([][]Sample, contenders)
	for round := range rounds {
		for i := range contenders {
			next := (round + i) % contenders // nobody always goes first
			turns[next] = append(turns[next], turn(next))
		}
	}
	medians := make([]Sample, contenders)
	for i, samples := range turns {
		var times, cpus, allocs, allocated, peaks []Quantity
		for _, s := range samples {
			times, cpus, peaks = append(times, s.Time), append(cpus, s.CPU), append(peaks, s.Peak)
			allocs, allocated = append(allocs, s.Allocs), append(allocated, s.Allocated)
		}
		medians[i] = Sample{Median(times), Median(cpus), Median(allocs), Median(allocated), Median(peaks)}
	}
	return medians
}
