package dbos_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/sqlite"
)

const source = `package bank
tool quote() -> string { readonly }
tool pay(price: string) -> string
flow f() -> string { price = quote(); return pay(price: price) }`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// frozen is a process that is stuck in quote, with a lease that will not be renewed during the test.
type frozen struct {
	path     string
	payments atomic.Int32
	thaw     chan struct{}
	outcome  chan error
	result   json.RawMessage
}

func (f *frozen) open(t *testing.T, quote func() string) durable.Engine {
	t.Helper()
	handlers := runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		if tool.Name() == "quote" {
			return quote(), nil
		}
		f.payments.Add(1)
		return string(args), nil
	})
	engine := must(dbos.Open(t.Context(), f.path, durable.Config{Program: must(compiler.Compile(source)).Runtime(), Handlers: handlers, Lease: time.Hour}))
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func freeze(t *testing.T) *frozen {
	t.Parallel()
	f := &frozen{path: filepath.Join(t.TempDir(), "a b?#%", "runs.db"), thaw: make(chan struct{}), outcome: make(chan error)}
	stuck := make(chan struct{})
	engine := f.open(t, func() string {
		close(stuck)
		<-f.thaw
		return "old"
	})
	go func() {
		var err error
		f.result, err = engine.Run(t.Context(), "one", "f", nil)
		f.outcome <- err
	}()
	<-stuck
	return f
}

func TestProcessThatLostItsLeaseDoesNothingMore(t *testing.T) {
	f := freeze(t)
	other := f.open(t, func() string { return "new" })
	if status := must(other.Inspect(t.Context(), "one")).Status; status != durable.Running {
		t.Errorf("with its lease, the run is %s", status)
	}
	// The store and the engine share the file.
	s := must(sqlite.Open(t.Context(), f.path))
	defer s.Close()
	for lease, err := range s.List(t.Context(), "flow-process/") {
		if err = errors.Join(err, s.Delete(t.Context(), lease.Key, store.Any)); err != nil {
			t.Fatal(err)
		}
	}
	if status := must(other.Inspect(t.Context(), "one")).Status; status != durable.Stopped {
		t.Errorf("with no lease, the run is %s", status)
	}
	result := string(must(other.Resume(t.Context(), "one")))
	close(f.thaw)
	if err := <-f.outcome; err != nil || string(f.result) != result || !strings.Contains(result, "new") || f.payments.Load() != 1 {
		t.Errorf("after %d payments, one process has %s and the other %s, %v", f.payments.Load(), result, f.result, err)
	}
}

func TestDeleteStopsARun(t *testing.T) {
	f := freeze(t)
	if err := f.open(t, nil).Delete(t.Context(), "one"); err != nil {
		t.Fatal(err)
	}
	close(f.thaw)
	if err := <-f.outcome; !errors.Is(err, durable.ErrNotFound) || f.payments.Load() != 0 {
		t.Errorf("got the error %v after %d payments", err, f.payments.Load())
	}
}

func TestCommitsAreFlushed(t *testing.T) {
	s, db, err := sqlite.OpenShared(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const full = 2
	var level int
	if err := db.QueryRowContext(t.Context(), "PRAGMA synchronous").Scan(&level); err != nil || level != full {
		t.Errorf("the connection that DBOS is given has synchronous=%d, %v", level, err)
	}
}
