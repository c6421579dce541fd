//go:build integration && unix

package auto_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
)

const editor = `package p
tool read(path: string) -> { path: string } { readonly }
tool write(path: string) { key path }
tree desk {
  always read
  always write { require len(calls(read)) > 0 }
  rule write {
    needs read since write per path
    require calls(read)[-1].out.path == args.path
  }
}`

func BenchmarkLongWalkInMemory(b *testing.B) { benchmarkLongWalk(b, ":memory:") }

func BenchmarkLongWalkOnSQLite(b *testing.B) {
	benchmarkLongWalk(b, filepath.Join(b.TempDir(), "walks.db"))
}

func BenchmarkLongWalkOnPostgreSQL(b *testing.B) { benchmarkLongWalk(b, testenv.PostgresURL(b)) }

// benchmarkLongWalk makes 100,000 calls with ids, which read and then write 50,000 files. It reports the mean time of
// the calls up to each power of ten from the one before, the slowest call, and the time to read the whole walk.
func benchmarkLongWalk(b *testing.B, location string) {
	program, err := compiler.Compile(editor)
	if err != nil {
		b.Fatal(err)
	}
	s, err := auto.Open(b.Context(), location)
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	echo := runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })
	walks := store.NewWalks(s, program.Runtime(), echo, store.WalksConfig{TTL: time.Hour})
	for b.Loop() {
		id := store.NewWalkID()
		if err := walks.Create(b.Context(), id, "desk", nil); err != nil {
			b.Fatal(err)
		}
		var slowest time.Duration
		for from, to := 0, 1000; to <= 100_000; from, to = to, 10*to {
			var total time.Duration
			used := processorTime(b)
			for n := from; n < to; n++ {
				request := runtime.Request{ID: fmt.Sprint("call_", n), Name: [...]string{"read", "write"}[n%2], Args: fmt.Appendf(nil, `{"path":"src/%d.go"}`, n/2)}
				began := time.Now()
				if _, err := walks.Do(b.Context(), id, request); err != nil {
					b.Fatal(err)
				}
				took := time.Since(began)
				total, slowest = total+took, max(slowest, took)
			}
			b.ReportMetric(float64(total.Microseconds())/float64(to-from), fmt.Sprintf("µs/call-to-%d", to))
			b.ReportMetric(float64((processorTime(b)-used).Microseconds())/float64(to-from), fmt.Sprintf("cpu-µs/call-to-%d", to))
		}
		b.ReportMetric(float64(slowest.Milliseconds()), "ms/slowest-call")
		used := processorTime(b)
		if _, err := walks.Load(b.Context(), id); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64((processorTime(b) - used).Milliseconds()), "cpu-ms/load")
	}
}

// processorTime is what this process has used so far, which other work on the machine hardly changes.
func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
