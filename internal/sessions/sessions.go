// Package sessions keeps the record of each session that a gateway or a hook has in a store.
//
// A session's state is one stored walk, so a single write both judges a call and counts it, on any replica. The record
// only says which walk that is and whose, so that operators can find it.
package sessions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/store"
)

const (
	prefix  = "session/"
	version = 1
)

// Session is a record. Its JSON is stored.
type Session struct {
	Key string `json:"-"` // tells it from every other in the store

	Version int    `json:"v"`
	Name    string `json:"name"`
	Caller  string `json:"caller,omitempty"`
	Package string `json:"package"`
	Tree    string `json:"tree,omitempty"`
	Walk    string `json:"walk"` // its id in store.Walks

	TTL time.Duration `json:"ttl,omitempty"` // of the walk
}

// ID returns what the audit log calls the session.
func (s Session) ID() string { return audit.WalkName(s.Name) }

// Get returns the session with a key, or store.ErrNotFound.
func Get(ctx context.Context, kept store.Store, key string) (Session, error) {
	entry, err := kept.Get(ctx, prefix+key)
	if err != nil {
		return Session{}, err
	}
	return read(entry)
}

func read(entry store.Entry) (Session, error) {
	s := Session{Key: entry.Key[len(prefix):]}
	switch err := json.Unmarshal(entry.Value, &s); {
	case s.Version > version:
		return s, fmt.Errorf("a session is stored in format %d, and this program reads up to %d", s.Version, version)
	case err != nil || s.Walk == "":
		return s, errors.New("a session's stored record is damaged")
	}
	return s, nil
}

// Open returns the session with the key of fresh, and stores fresh if there is none. The record outlasts the walk
// as long as no call comes more than a quarter of the TTL after an Open.
func Open(ctx context.Context, kept store.Store, fresh Session) (Session, error) {
	fresh.Version = version
	ttl := fresh.TTL
	value, _ := json.Marshal(fresh) // strings and numbers cannot fail
	for {
		entry, err := kept.Get(ctx, prefix+fresh.Key)
		switch {
		case errors.Is(err, store.ErrNotFound):
			entry = store.Entry{Key: prefix + fresh.Key, Value: value, Version: store.Absent}
		case err != nil:
			return Session{}, err
		case ttl == 0 || entry.Age < ttl/4:
			return read(entry)
		}
		_, err = kept.Put(ctx, entry.Key, entry.Value, entry.Version, max(ttl, 2*ttl)) // the product may overflow
		if err == nil {
			return read(entry)
		}
		if !errors.Is(err, store.ErrConflict) {
			return Session{}, err
		}
	}
}

// List yields every record. One whose walk has expired may linger for a while.
func List(ctx context.Context, kept store.Store) iter.Seq2[Session, error] {
	return func(yield func(Session, error) bool) {
		for entry, err := range kept.List(ctx, prefix) {
			var s Session
			if err == nil {
				s, err = read(entry)
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

// Forget removes a record, and leaves its walk.
func Forget(ctx context.Context, kept store.Store, key string) error {
	return kept.Delete(ctx, prefix+key, store.Any)
}

// End removes a session and its walk. A later call under its name begins a new one.
func End(ctx context.Context, kept store.Store, walks *store.Walks, s Session) error {
	if err := walks.Delete(ctx, s.Walk); err != nil {
		return err
	}
	return Forget(ctx, kept, s.Key)
}
