// Package store keeps walks, and other state, where they outlive a process or are shared by several.
//
// A [Store] is a small key-value interface with compare-and-swap. [NewMemory] returns one; the packages sqlite and
// postgres have the others, package auto picks from a path or URL, and package storetest checks one of your own.
//
// [Walks] keeps walks in any of them. For each call it resumes the walk, stores it with the call marked as running,
// runs the call under a lease that it renews, and stores the result. Whoever finds a running call whose lease has run
// out ends it with an unknown outcome, so no call runs twice.
package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"
	"unicode/utf8"
)

// Store is safe for concurrent use. A durable one has flushed a write to disk when it returns.
// An expired entry is absent in every respect.
type Store interface {
	// Get returns the entry for key, or ErrNotFound.
	Get(ctx context.Context, key string) (Entry, error)

	// Put writes value if key is at version old, and returns its new version; otherwise it returns ErrConflict.
	// The entry expires ttl after this write, or never if ttl is zero. After any other error the write may have happened.
	Put(ctx context.Context, key string, value []byte, old Version, ttl time.Duration) (Version, error)

	// Delete removes key if it is at version old; otherwise it returns ErrConflict.
	Delete(ctx context.Context, key string, old Version) error

	// List yields the entries whose keys begin with prefix, in byte order. The loop's body may use the store.
	List(ctx context.Context, prefix string) iter.Seq2[Entry, error]

	Close() error
}

// Entry is a stored value. Its bytes belong to the caller.
type Entry struct {
	Key     string
	Value   []byte
	Version Version
	Age     time.Duration // since the last write, by the store's clock, so that replicas need not agree on the time
}

// Version identifies one write. Versions have no order, and a key that is deleted and written again gets a fresh one.
type Version int64

// The versions that stand for a condition.
const (
	Absent Version = 0  // the key must not exist
	Any    Version = -1 // the key may be at any version, or absent
)

// NewVersion returns a version for a Store to give to a write.
func NewVersion() Version { return Version(rand.Int64N(math.MaxInt64) + 1) }

// Limits of every Store, in bytes.
const (
	MaxKeySize   = 1024
	MaxValueSize = 256 << 20
)

// The errors of a Store. Test for them with errors.Is.
var (
	ErrNotFound = errors.New("not found in the store")
	ErrConflict = errors.New("another writer changed the entry first")
)

// CheckPut returns the error with which a Store refuses these arguments to Put, if any.
func CheckPut(key string, value []byte, ttl time.Duration) error {
	switch {
	case key == "" || len(key) > MaxKeySize:
		return fmt.Errorf("a store key must have 1 to %d bytes, not %d", MaxKeySize, len(key))
	case !utf8.ValidString(key):
		return fmt.Errorf("the store key %q is not UTF-8", key)
	case len(value) > MaxValueSize:
		return fmt.Errorf("a stored value may have %d bytes, not %d", MaxValueSize, len(value))
	case ttl < 0:
		return fmt.Errorf("the time to live is negative: %v", ttl)
	}
	return nil
}
