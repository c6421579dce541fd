package mcp

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/store"
)

// Walks are ranked by how many calls have run in them, which is what dropping one would cost.
//
// A walk that has seen only refusals and searches is unused. Unused walks have a limit of their own, and displace only
// each other. When the rest are too many, the oldest walk of one call is dropped. A longer walk never is.
// Nor is the walk of a session, since even a refusal can leave a restriction in it.
const (
	unused = iota
	usedOnce
	inUse
)

// openWalks is this server's index of the walks in the store, with what it has told each conversation.
type openWalks struct {
	mu    sync.Mutex
	byID  map[string]*list.Element
	ranks [inUse + 1]list.List // of *openWalk, the longest idle first
}

type openWalk struct {
	id       string
	told     *runtime.Told
	attempts int
	expires  time.Time
}

func (w *openWalk) rank() int { return min(w.attempts, inUse) }

// walkID keeps sessions apart from handles, so that no model can pass the name of one as the other.
func (s *Server) walkID(handle string) string {
	if s.hasSessions {
		return s.keyFor("session", handle)
	}
	return s.keyFor("walk", handle)
}

// startWalk stores a new walk and returns its handle.
func (s *Server) startWalk(ctx context.Context, session string) (string, error) {
	if err := s.makeRoom(ctx); err != nil {
		return "", err
	}
	handle := store.NewWalkID()
	if err := s.createWalk(ctx, handle, session); err != nil {
		return "", err
	}
	return handle, nil
}

func (s *Server) createWalk(ctx context.Context, handle, session string) error {
	id := s.walkID(handle)
	if err := s.walks.Create(ctx, id, s.config.Tree, s.config.Params); err != nil {
		return err
	}
	s.open.add(&openWalk{id: id, told: new(runtime.Told), expires: time.Now().Add(s.config.TTL)})
	s.logStart(ctx, handle, session, audit.Start)
	return nil
}

// makeRoom deletes walks from the store until the limits allow one more.
func (s *Server) makeRoom(ctx context.Context) error {
	for {
		walk, err := s.open.takeSurplus(max(s.config.MaxWalks/5, s.config.MaxCalls), s.config.MaxWalks)
		if walk == nil {
			return err
		}
		// Another replica may have taken the walk further.
		counted := walk.attempts
		deleted, err := s.walks.DeleteIf(ctx, walk.id, func(stored *runtime.Walk) bool { return stored.Attempts() <= counted })
		if err != nil {
			s.open.add(walk)
			return err
		}
		if !deleted {
			walk.attempts++
			s.open.add(walk)
		}
	}
}

// takeSurplus removes the walk that must go before another can start, if there is one.
func (o *openWalks) takeSurplus(maxUnused, maxUsed int) (*openWalk, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removeExpired()
	switch full := o.ranks[usedOnce].Len()+o.ranks[inUse].Len() >= maxUsed; {
	case full && o.ranks[usedOnce].Len() == 0:
		return nil, errFull
	case full:
		return o.remove(o.ranks[usedOnce].Front()), nil
	case o.ranks[unused].Len() >= maxUnused:
		return o.remove(o.ranks[unused].Front()), nil
	}
	return nil, nil
}

func (o *openWalks) removeExpired() {
	now := time.Now()
	for i := range o.ranks {
		for rank := &o.ranks[i]; rank.Len() > 0 && now.After(rank.Front().Value.(*openWalk).expires); {
			o.remove(rank.Front())
		}
	}
}

// lookUp reports whether a walk is open, and how many are.
func (o *openWalks) lookUp(id string) (isOpen bool, count int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removeExpired()
	return o.byID[id] != nil, len(o.byID)
}

func (o *openWalks) forget(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if element := o.byID[id]; element != nil {
		o.remove(element)
	}
}

func (o *openWalks) add(walk *openWalk) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byID[walk.id] == nil {
		o.push(walk)
	}
}

// told returns what this server has told a walk's conversation.
func (o *openWalks) told(id string) *runtime.Told {
	o.mu.Lock()
	defer o.mu.Unlock()
	if element := o.byID[id]; element != nil {
		return element.Value.(*openWalk).told
	}
	return new(runtime.Told)
}

// touch notes a walk after a call, and reports whether other calls have run since this server last saw it.
func (o *openWalks) touch(id string, told *runtime.Told, attempts int, ttl time.Duration) (elsewhere bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	element := o.byID[id]
	if element == nil {
		if attempts > 0 { // an unused walk counts only where it began
			o.push(&openWalk{id: id, told: told, attempts: attempts, expires: time.Now().Add(ttl)})
		}
		return false
	}
	walk := o.remove(element)
	elsewhere = attempts > walk.attempts+1
	walk.attempts, walk.expires = attempts, time.Now().Add(ttl)
	o.push(walk)
	return elsewhere
}

func (o *openWalks) push(walk *openWalk) {
	if o.byID == nil {
		o.byID = map[string]*list.Element{}
	}
	o.byID[walk.id] = o.ranks[walk.rank()].PushBack(walk)
}

func (o *openWalks) remove(element *list.Element) *openWalk {
	walk := element.Value.(*openWalk)
	o.ranks[walk.rank()].Remove(element)
	delete(o.byID, walk.id)
	return walk
}
