package store

import (
	"context"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime"
)

// This file keeps large walks in memory between calls, so that a call reads only the entries that others have written.
// Nothing here bears on which call runs: the record decides that, and a walk that is missing here is read again.
const (
	maxWarmWalks = 1024
	maxWarmBytes = 256 << 20 // as they are stored

	// maxSlotWait is how long a visit waits for another's slot. That one may be waiting for a person.
	maxSlotWait = 250 * time.Millisecond
)

// warmWalk is a walk with its place in its journal.
type warmWalk struct {
	walk             *runtime.Walk
	version          Version // of the record
	journal          string
	segments, recent int
	begun            time.Time // when the base was written
	bytes            int
}

// slot holds a warm walk, for one visit at a time.
type slot struct {
	warmWalk // for the visit that has borrowed the slot

	// The rest is guarded by the mutex of the slots.
	users   int // the borrower, and the views of its running walk
	running *runtime.Walk
	writer  string        // whose lease that runs under
	changed chan struct{} // made by a visit that waits
	lastUse int
	counted int // in the slots' bytes
}

// take empties the slot, which may be nil.
func (s *slot) take() (warm warmWalk) {
	if s != nil {
		warm, s.warmWalk = s.warmWalk, warmWalk{}
	}
	return warm
}

func (s *slot) wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// slots has a slot for each of the large walks that were used last, by key.
type slots struct {
	mu    sync.Mutex
	byKey map[string]*slot
	uses  int
	bytes int
}

// borrow returns a walk's slot once it is free, or nil if that takes too long. If the slot has a call running under
// the lease of viewed, it returns at once, with that walk, and the caller may only look at it.
func (ss *slots) borrow(ctx context.Context, key, viewed string) (_ *slot, running *runtime.Walk) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for deadline := time.Now().Add(maxSlotWait); time.Now().Before(deadline) && ctx.Err() == nil; {
		s := ss.byKey[key]
		if s == nil {
			return ss.add(key), nil
		}
		if s.users == 0 || s.running != nil && s.writer == viewed {
			s.users++
			return s, s.running
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		ss.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
		}
		ss.mu.Lock()
	}
	return nil, nil
}

// replace gives a walk a new slot, which the caller has borrowed.
func (ss *slots) replace(key string) *slot {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.remove(key)
	return ss.add(key)
}

func (ss *slots) add(key string) *slot {
	if ss.byKey == nil {
		ss.byKey = map[string]*slot{}
	}
	ss.byKey[key] = &slot{users: 1, lastUse: ss.uses}
	return ss.byKey[key]
}

func (ss *slots) remove(key string) {
	if s := ss.byKey[key]; s != nil {
		ss.bytes -= s.counted
		delete(ss.byKey, key)
	}
}

func (ss *slots) forget(key string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.remove(key)
}

// show lets views see a walk while a call runs in it, or with nil stops that. The slot may be nil.
func (ss *slots) show(s *slot, running *runtime.Walk, writer string) {
	if s == nil {
		return
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.running, s.writer = running, writer
	s.wake()
}

// giveBack ends one use of a slot, and drops the walks that were used longest ago if there are too many.
func (ss *slots) giveBack(key string, s *slot) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.users--
	s.wake()
	if s.users > 0 || ss.byKey[key] != s {
		return
	}
	ss.uses++
	ss.bytes += s.bytes - s.counted
	s.lastUse, s.counted = ss.uses, s.bytes
	for len(ss.byKey) > maxWarmWalks || ss.bytes > maxWarmBytes && len(ss.byKey) > 1 {
		oldest := key
		for other, s := range ss.byKey {
			if s.lastUse < ss.byKey[oldest].lastUse {
				oldest = other
			}
		}
		ss.remove(oldest)
	}
}
