// Package storedtest helps tests to carry on from the state that an earlier release stored.
//
// Those files stand for what users have on disk, so they and the sources beside them are never rewritten.
// A new format gets new files.
package storedtest

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// Program compiles the package in dir.
func Program(t testing.TB, dir string) *runtime.Program {
	t.Helper()
	program, err := compiler.Load(dir, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program.Runtime()
}

// Read returns the contents of a file.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Store returns a store with the entries in a file, which is a JSON object of their keys and values.
// The entries count as just written, so a lease among them has its whole time left.
func Store(t testing.TB, path string) store.Store {
	t.Helper()
	var entries map[string]string
	if err := json.Unmarshal(Read(t, path), &entries); err != nil {
		t.Fatal(err)
	}
	s := store.NewMemory()
	for key, value := range entries {
		if _, err := s.Put(t.Context(), key, []byte(value), store.Absent, 0); err != nil {
			t.Fatal(err)
		}
	}
	return asBytes{s}
}

// asBytes hides the memory store's type, so that walks are saved as they are in a database.
type asBytes struct{ store.Store }

// Handlers runs any tool, and keeps a list of the calls.
type Handlers struct {
	// Results holds the JSON that a tool returns, by its name. Any other tool returns the text "ok".
	Results map[string]string

	mu    sync.Mutex
	calls []string
}

// RunTool notes the call, and returns its tool's result.
func (h *Handlers) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	// Going through a map sorts the keys, whose order is no part of a call.
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(args, &fields); err != nil {
		return nil, err
	}
	var sorted bytes.Buffer
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return nil, err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, tool.Name()+" "+string(bytes.TrimSpace(sorted.Bytes())))
	if result, ok := h.Results[tool.Name()]; ok {
		return json.RawMessage(result), nil
	}
	return "ok", nil
}

// Want fails the test unless exactly these calls have run since it was last asked.
// A call is written as its tool's name, a space, and its arguments with their keys in order.
func (h *Handlers) Want(t testing.TB, calls ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.calls, calls) {
		t.Fatalf("the handlers got %q, want %q", h.calls, calls)
	}
	h.calls = nil
}

// SQLiteFile loads a dump of a store into a new database, and returns its path. The test must link the driver.
// Whatever the clock says, the entries were written an hour ago, so their leases have run out.
func SQLiteFile(t testing.TB, dump string) string {
	t.Helper()
	const setAge = `UPDATE dendron_entries SET written = $1, expires = $1 + expires - written`
	path := filepath.Join(t.TempDir(), "stored.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	_, loadErr := db.Exec(string(Read(t, dump)))
	_, ageErr := db.Exec(setAge, time.Now().Add(-time.Hour).UnixMilli())
	if err := errors.Join(loadErr, ageErr, db.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}
