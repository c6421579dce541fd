package mcp

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/sessions"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/store"
)

// place is where a conversation's walk is kept.
type place struct {
	key       string // in the server's index
	id        string // in the store
	isSession bool
}

// placeOf returns the place of a walk that is in no session.
func placeOf(id string) place { return place{key: id, id: id} }

func (s *Server) walkID(handle string) string { return s.keyFor("walk", handle) }

// rank is what dropping a walk would cost.
//
// Unused walks have a limit of their own, and displace only each other. When the rest are too many, the oldest spare one
// is dropped. A session's walk is dropped only if it remembers nothing that could refuse a later call.
type rank uint8

const (
	unused rank = iota // it has seen only refusals and searches
	spare              // it is over, or is in no session and never got past one call
	inUse
)

func rankOf(walk *runtime.Walk, isSession bool) rank {
	switch attempts := walk.Attempts(); {
	case attempts == 0:
		return unused
	case attempts == 1 && !isSession, sibling.Runtime.IsOver(walk):
		return spare
	}
	return inUse
}

// openWalks is this server's index of the walks in the store, with what it has told each conversation.
type openWalks struct {
	mu     sync.Mutex
	byKey  map[string]*list.Element
	ranks  [inUse + 1]list.List // of *openWalk, the longest idle first
	counts [inUse + 1]tally
}

type openWalk struct {
	place
	caller   string
	told     *runtime.Told
	rank     rank
	attempts int
	expires  time.Time
	trusted  time.Time // until when a session's record need not be read again
}

func (s *Server) newOpenWalk(at place) *openWalk {
	return &openWalk{place: at, caller: s.caller, told: new(runtime.Told), expires: time.Now().Add(s.config.TTL)}
}

// createIfAbsent sees that the store and the index have a walk. Handle and session are for the audit log.
func (s *Server) createIfAbsent(ctx context.Context, at place, handle, session string) error {
	err := s.walks.Create(ctx, at.id, s.config.Tree, s.config.Params)
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return err
	}
	s.open.add(s.newOpenWalk(at))
	if err == nil {
		s.logStart(ctx, at, handle, session, audit.Start)
	}
	return nil
}

// makeRoom deletes walks from the store until the limits allow one more.
func (s *Server) makeRoom(ctx context.Context) error {
	for {
		walk, err := s.open.takeSurplus(s.caller, max(s.config.MaxWalks/5, s.config.MaxCalls), s.config.MaxWalks)
		if walk == nil {
			return err
		}
		// Another replica may have taken the walk further.
		now := inUse
		deleted, err := s.walks.DeleteIf(ctx, walk.id, func(stored *runtime.Walk) bool {
			if !walk.isSession || !sibling.Runtime.StandingOf(stored).Remembers {
				now = rankOf(stored, walk.isSession)
			}
			return now <= walk.rank
		})
		switch {
		case err != nil:
			s.open.add(walk)
			return err
		case !deleted:
			walk.rank = max(now, walk.rank+1)
			s.open.add(walk)
		case walk.isSession:
			_ = sessions.Forget(ctx, s.config.Store, walk.key) // it expires anyway
		}
	}
}

// takeSurplus removes the walk that must go before another can start, if there is one.
func (o *openWalks) takeSurplus(caller string, maxUnused, maxUsed int) (*openWalk, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removeExpired()
	if o.counts[unused].byCaller[caller]+o.counts[spare].byCaller[caller]+o.counts[inUse].byCaller[caller] >= shareOf(maxUsed) {
		return o.takeSurplusOf(caller)
	}
	switch full := o.ranks[spare].Len()+o.ranks[inUse].Len() >= maxUsed; {
	case full && o.ranks[spare].Len() == 0:
		return nil, errFull
	case full:
		return o.remove(o.ranks[spare].Front()), nil
	case o.ranks[unused].Len() >= maxUnused:
		return o.remove(o.ranks[unused].Front()), nil
	}
	return nil, nil
}

// takeSurplusOf is for a caller who has a whole share, and so can displace only walks of their own.
func (o *openWalks) takeSurplusOf(caller string) (*openWalk, error) {
	for _, rank := range []rank{unused, spare} {
		for element := o.ranks[rank].Front(); o.counts[rank].byCaller[caller] > 0; element = element.Next() {
			if element.Value.(*openWalk).caller == caller {
				return o.remove(element), nil
			}
		}
	}
	return nil, errFull
}

func (o *openWalks) count() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removeExpired()
	return len(o.byKey)
}

func (o *openWalks) removeExpired() {
	now := time.Now()
	for i := range o.ranks {
		for rank := &o.ranks[i]; rank.Len() > 0 && now.After(rank.Front().Value.(*openWalk).expires); {
			o.remove(rank.Front())
		}
	}
}

// with calls use, with the index locked, if it has a walk under a key.
func (o *openWalks) with(key string, use func(*openWalk)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if element := o.byKey[key]; element != nil {
		use(element.Value.(*openWalk))
	}
}

// walkOf returns the id of a session's walk, if the index can be trusted to know it.
func (o *openWalks) walkOf(key string) (id string, ok bool) {
	o.with(key, func(walk *openWalk) { id, ok = walk.id, time.Now().Before(walk.trusted) })
	return id, ok
}

func (o *openWalks) trust(key string, length time.Duration) {
	o.with(key, func(walk *openWalk) { walk.trusted = time.Now().Add(length) })
}

// told returns what this server has told a walk's conversation.
func (o *openWalks) told(key string) (told *runtime.Told) {
	o.with(key, func(walk *openWalk) { told = walk.told })
	if told == nil {
		return new(runtime.Told)
	}
	return told
}

func (o *openWalks) forget(key string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if element := o.byKey[key]; element != nil {
		o.remove(element)
	}
}

// add leaves what the index knows of a walk, but for where it is.
func (o *openWalks) add(walk *openWalk) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if element := o.byKey[walk.key]; element != nil {
		element.Value.(*openWalk).place = walk.place
		return
	}
	o.push(walk)
}

// touch notes a walk after a call, and reports whether other calls have run since this server last saw it.
func (s *Server) touch(at place, told *runtime.Told, walk *runtime.Walk) (elsewhere bool) {
	o := &s.open
	attempts, rank, expires := walk.Attempts(), rankOf(walk, at.isSession), time.Now().Add(s.config.TTL)
	o.mu.Lock()
	defer o.mu.Unlock()
	element := o.byKey[at.key]
	if element == nil {
		if rank != unused { // an unused walk counts only where it began
			o.push(&openWalk{place: at, caller: s.caller, told: told, rank: rank, attempts: attempts, expires: expires})
		}
		return false
	}
	open := element.Value.(*openWalk)
	elsewhere = attempts > open.attempts+1
	open.attempts, open.expires = attempts, expires
	if rank == open.rank {
		o.ranks[rank].MoveToBack(element)
	} else {
		o.remove(element)
		open.rank = rank
		o.push(open)
	}
	return elsewhere
}

func (o *openWalks) push(walk *openWalk) {
	if o.byKey == nil {
		o.byKey = map[string]*list.Element{}
	}
	o.counts[walk.rank].add(walk.caller, 1)
	o.byKey[walk.key] = o.ranks[walk.rank].PushBack(walk)
}

func (o *openWalks) remove(element *list.Element) *openWalk {
	walk := element.Value.(*openWalk)
	o.ranks[walk.rank].Remove(element)
	o.counts[walk.rank].add(walk.caller, -1)
	delete(o.byKey, walk.key)
	return walk
}
