package store

import (
	"context"
	"math"
	"time"

	"github.com/dendronc/dendron/runtime"
)

// liveWalk is a walk that the memory store holds as it is. Nothing there outlasts a crash, and a Walk already
// runs one call at a time, so the Walks that wrote it last can call it without saving it.
// Anyone else who reads the entry gets the usual record, and by writing it takes the walk away.
type liveWalk struct {
	walk   *runtime.Walk
	owner  *Walks
	origin string
	entry  *memoryEntry
	users  int // guarded by the store's mutex
}

func (l *liveWalk) inUse() bool { return l != nil && l.users > 0 }

func (l *liveWalk) encode() ([]byte, error) {
	body, err := l.walk.MarshalJSON()
	r := record{Origin: l.origin, Body: body}
	if l.inUse() {
		r.LeaseMS = math.MaxInt64
	}
	return r.encode(), err
}

// keepLive swaps the bytes that v has just saved for the walk itself.
func (v visit) keepLive(walk *runtime.Walk) {
	ws := v.approvals.walks
	if ws.memory == nil {
		return
	}
	ws.memory.mu.Lock()
	defer ws.memory.mu.Unlock()
	if e := ws.memory.entries[v.key]; e != nil && e.version == v.version && !e.walk.inUse() {
		v.approvals.attempt = ""
		e.value, e.walk = nil, &liveWalk{walk: walk, owner: ws, origin: v.record.Origin, entry: e}
	}
}

// enter returns the live walk, if ws has one, and keeps others from writing it until leave.
func (ws *Walks) enter(id string) *liveWalk { return ws.find(id, 1) }

// peek returns the live walk, if ws has one, for reading.
func (ws *Walks) peek(id string) *liveWalk { return ws.find(id, 0) }

func (ws *Walks) find(id string, users int) *liveWalk {
	if ws.memory == nil {
		return nil
	}
	now, err := ws.memory.lock(context.Background())
	if err != nil {
		return nil
	}
	defer ws.memory.mu.Unlock()
	e := ws.memory.entries[walkPrefix+id]
	if !e.present(now) || e.walk == nil || e.walk.owner != ws {
		return nil
	}
	e.walk.users += users
	return e.walk
}

func (ws *Walks) leave(l *liveWalk) {
	ws.memory.mu.Lock()
	defer ws.memory.mu.Unlock()
	l.users--
	if e := l.entry; e.walk == l {
		e.version, e.written, e.ttl = NewVersion(), time.Since(ws.memory.start), ws.ttl
	}
}
