package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
)

// NewMemory returns a Store that lasts as long as the process.
func NewMemory() Store {
	return &memory{start: time.Now(), entries: map[string]*memoryEntry{}}
}

type memory struct {
	start time.Time

	mu         sync.Mutex
	entries    map[string]*memoryEntry // nil once closed
	untilSweep int                     // how many more writes until expired entries are dropped
}

type memoryEntry struct {
	value   []byte
	walk    *liveWalk // if set, the value is this walk's record, made when it is read
	version Version
	written time.Duration // after memory.start
	ttl     time.Duration
}

func (e *memoryEntry) present(now time.Duration) bool {
	return e != nil && (e.ttl == 0 || now-e.written < e.ttl || e.walk.inUse())
}

func (e *memoryEntry) isAt(version Version, now time.Duration) bool {
	if !e.present(now) {
		return version == Any || version == Absent
	}
	return version == Any || version == e.version && !e.walk.inUse()
}

// lock takes the mutex, unless it returns an error.
func (m *memory) lock(ctx context.Context) (now time.Duration, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	if m.entries == nil {
		m.mu.Unlock()
		return 0, errors.New("the store is closed")
	}
	return time.Since(m.start), nil
}

func (m *memory) Get(ctx context.Context, key string) (Entry, error) {
	now, err := m.lock(ctx)
	if err != nil {
		return Entry{}, err
	}
	defer m.mu.Unlock()
	e := m.entries[key]
	if !e.present(now) {
		return Entry{}, ErrNotFound
	}
	entry := Entry{Key: key, Value: slices.Clone(e.value), Version: e.version, Age: now - e.written}
	if e.walk != nil {
		entry.Value, err = e.walk.encode()
	}
	return entry, err
}

func (m *memory) Put(ctx context.Context, key string, value []byte, old Version, ttl time.Duration) (Version, error) {
	if err := CheckPut(key, value, ttl); err != nil {
		return 0, err
	}
	now, err := m.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer m.mu.Unlock()
	e := m.entries[key]
	if !e.isAt(old, now) {
		return 0, ErrConflict
	}
	if e == nil {
		e = new(memoryEntry)
		m.entries[strings.Clone(key)] = e
	}
	if len(value) < cap(e.value)/4 {
		e.value = nil
	}
	*e = memoryEntry{value: append(e.value[:0], value...), version: NewVersion(), written: now, ttl: ttl}
	m.sweep(now)
	return e.version, nil
}

// sweep drops expired entries, rarely enough that the cost for each write is constant.
func (m *memory) sweep(now time.Duration) {
	m.untilSweep--
	if m.untilSweep > 0 {
		return
	}
	for key, e := range m.entries {
		if !e.present(now) {
			delete(m.entries, key)
		}
	}
	m.untilSweep = max(len(m.entries), 64)
}

func (m *memory) Delete(ctx context.Context, key string, old Version) error {
	now, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer m.mu.Unlock()
	if !m.entries[key].isAt(old, now) {
		return ErrConflict
	}
	delete(m.entries, key)
	return nil
}

func (m *memory) List(ctx context.Context, prefix string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if _, err := m.lock(ctx); err != nil {
			yield(Entry{}, err)
			return
		}
		var keys []string
		for key := range m.entries {
			if strings.HasPrefix(key, prefix) {
				keys = append(keys, key)
			}
		}
		m.mu.Unlock()
		slices.Sort(keys)
		for _, key := range keys {
			entry, err := m.Get(ctx, key)
			if !errors.Is(err, ErrNotFound) && (!yield(entry, err) || err != nil) {
				return
			}
		}
	}
}

func (m *memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
	return nil
}
