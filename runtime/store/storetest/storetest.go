// Package storetest checks that an implementation of store.Store keeps the interface's promises.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/store"
)

// Run checks a store as subtests of t. Each calls open for an empty store, and closes it.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"RoundTrip", roundTrip},
		{"AgreesWithAMap", agreesWithAMap},
		{"OneWriterWins", oneWriterWins},
		{"Expiry", expiry},
		{"List", list},
		{"Refusals", refusals},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := suite{t, open(t)}
			defer func() { s.want("Close", s.store.Close(), nil) }()
			test.run(s)
		})
	}
}

type suite struct {
	*testing.T
	store store.Store
}

func (s suite) want(what string, got, want error) {
	s.Helper()
	if !errors.Is(got, want) {
		s.Fatalf("%s: got error %v, want %v", what, got, want)
	}
}

func (s suite) put(key, value string, old store.Version, ttl time.Duration) store.Version {
	s.Helper()
	version, err := s.store.Put(s.Context(), key, []byte(value), old, ttl)
	s.want("Put "+key, err, nil)
	return version
}

func (s suite) get(key string) store.Entry {
	s.Helper()
	entry, err := s.store.Get(s.Context(), key)
	s.want("Get "+key, err, nil)
	return entry
}

func (s suite) wantKeys(prefix string, want ...string) {
	s.Helper()
	var got []string
	for entry, err := range s.store.List(s.Context(), prefix) {
		s.want("List", err, nil)
		got = append(got, entry.Key)
	}
	if !slices.Equal(got, want) {
		s.Fatalf("List %q: got %q, want %q", prefix, got, want)
	}
}

func roundTrip(s suite) {
	for key, value := range map[string][]byte{
		"nil":                                 nil,
		"'; DROP TABLE dendron_entries; --":   {0, 0xff, '\''},
		"日本語\x00\n":                           []byte("text"),
		strings.Repeat("k", store.MaxKeySize): bytes.Repeat([]byte("large"), 1<<18),
	} {
		given := slices.Clone(value)
		version, err := s.store.Put(s.Context(), key, given, store.Absent, 0)
		s.want("Put", err, nil)
		clear(given)
		clear(s.get(key).Value)
		if got := s.get(key); got.Key != key || got.Version != version || !bytes.Equal(got.Value, value) {
			s.Errorf("Get %.40q: got %.40q at version %d, want %.40q at %d", key, got.Value, got.Version, value, version)
		}
	}
}

// agreesWithAMap makes random writes with current, stale and special versions.
func agreesWithAMap(s suite) {
	random := rand.New(rand.NewPCG(3, 4))
	model := map[string]store.Entry{}
	history := map[string][]store.Version{}
	for i := range 300 {
		key, value := strconv.Itoa(random.IntN(4)), strconv.Itoa(i)
		choices := append([]store.Version{store.Any, store.Absent, model[key].Version}, history[key][max(0, len(history[key])-3):]...)
		old := choices[random.IntN(len(choices))]
		var want error
		if old != store.Any && old != model[key].Version {
			want = store.ErrConflict
		}
		if random.IntN(3) == 0 {
			s.want(fmt.Sprint("Delete at step ", i), s.store.Delete(s.Context(), key, old), want)
			if want == nil {
				delete(model, key)
			}
		} else {
			version, err := s.store.Put(s.Context(), key, []byte(value), old, 0)
			s.want(fmt.Sprint("Put at step ", i), err, want)
			if want == nil {
				if version <= 0 || slices.Contains(history[key], version) {
					s.Fatalf("step %d: version %d is not fresh", i, version)
				}
				model[key], history[key] = store.Entry{Value: []byte(value), Version: version}, append(history[key], version)
			}
		}
		if entry, exists := model[key]; !exists {
			_, err := s.store.Get(s.Context(), key)
			s.want(fmt.Sprint("Get at step ", i), err, store.ErrNotFound)
		} else if got := s.get(key); got.Version != entry.Version || !bytes.Equal(got.Value, entry.Value) {
			s.Fatalf("step %d: got %+v, want %+v", i, got, entry)
		}
	}
}

func oneWriterWins(s suite) {
	const writers, increments = 6, 10
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for done := 0; done < increments; {
				entry, err := s.store.Get(s.Context(), "tally")
				if err == nil || errors.Is(err, store.ErrNotFound) {
					_, err = s.store.Put(s.Context(), "tally", append(entry.Value, '|'), entry.Version, 0)
				}
				if err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					s.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	if got := len(s.get("tally").Value); got != writers*increments {
		s.Errorf("%d of %d increments survived", got, writers*increments)
	}
}

func expiry(s suite) {
	const pause = 50 * time.Millisecond
	expired := s.put("brief", "", store.Absent, time.Nanosecond)
	s.put("long", "", store.Absent, math.MaxInt64)
	s.put("reprieved", "", store.Absent, pause/2)
	s.put("reprieved", "", store.Any, 0)
	s.put("shortened", "", s.put("shortened", "", store.Absent, 0), time.Millisecond)
	time.Sleep(pause)

	s.wantKeys("", "long", "reprieved")
	_, err := s.store.Get(s.Context(), "brief")
	s.want("Get of an expired entry", err, store.ErrNotFound)
	_, err = s.store.Put(s.Context(), "brief", nil, expired, 0)
	s.want("Put at an expired version", err, store.ErrConflict)
	s.want("Delete at an expired version", s.store.Delete(s.Context(), "brief", expired), store.ErrConflict)
	s.put("brief", "again", store.Absent, 0)
	s.wantKeys("b", "brief")
	if age := s.get("long").Age; age < pause/2 || age > time.Hour {
		s.Errorf("an entry written %v ago has age %v", pause, age)
	}
}

func list(s suite) {
	keys := []string{"A/x", "a", "a%", "a/", "a/B", "a/a", "a/é", "a/\U0010FFFF!", "a0", "a_", "b"}
	for _, key := range slices.Backward(keys) {
		s.put(key, "", store.Absent, 0)
	}
	s.wantKeys("", keys...)
	s.wantKeys("a/", keys[3:8]...)
	s.wantKeys("a%", "a%")
	s.wantKeys("a_", "a_")
	s.wantKeys("c")
	for range s.store.List(s.Context(), "") {
		break
	}

	const many = 205
	for i := range many {
		s.put(fmt.Sprintf("n/%03d", i), strconv.Itoa(i), store.Absent, 0)
	}
	seen := 0
	for entry, err := range s.store.List(s.Context(), "n/") {
		s.want("List", err, nil)
		if string(entry.Value) != strconv.Itoa(seen) {
			s.Fatalf("entry %d is %+v", seen, entry)
		}
		seen++
		if seen%7 == 0 {
			s.want("Delete while listing", s.store.Delete(s.Context(), entry.Key, entry.Version), nil)
		}
	}
	if seen != many {
		s.Errorf("listed %d of %d entries", seen, many)
	}
}

func refusals(s suite) {
	for _, key := range []string{"", "\xff", strings.Repeat("k", store.MaxKeySize+1)} {
		if _, err := s.store.Put(s.Context(), key, nil, store.Any, 0); err == nil {
			s.Errorf("Put accepted the key %.20q", key)
		}
		_, err := s.store.Get(s.Context(), key)
		s.want("Get of an impossible key", err, store.ErrNotFound)
	}
	if _, err := s.store.Put(s.Context(), "key", nil, store.Any, -time.Second); err == nil {
		s.Error("Put accepted a negative time to live")
	}
	cancelled, cancel := context.WithCancel(s.Context())
	cancel()
	_, err := s.store.Put(cancelled, "key", nil, store.Any, 0)
	s.want("Put after cancellation", err, context.Canceled)
	s.wantKeys("")
}
