package store

import (
	"context"
	"math"
	"time"

	"github.com/dendronc/dendron/runtime"
)

// liveWalk is a walk that the memory store holds as it is, so that the Walks which wrote it last can call it without
// saving it. Anyone else who reads the entry gets the usual record, and by writing it takes the walk away.
//
// Other stores cannot share this shortcut, since they must save a walk before and after each call to survive a crash.
// The memory store survives none, and a Walk already runs one call at a time. Those two saves alone would make its
// calls ten to fifty times slower, depending on how many answers the walk keeps.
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
func (v *visit) keepLive(walk *runtime.Walk) {
	ws := v.walks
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

// findLive returns the live walk, if ws has one. With forWriting, it keeps others from writing it until releaseLive.
func (ws *Walks) findLive(id string, forWriting bool) *liveWalk {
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
	if forWriting {
		e.walk.users++
	}
	return e.walk
}

// releaseLive counts as a write, so it gives the entry a new version and starts its time to live again.
func (ws *Walks) releaseLive(l *liveWalk) {
	ws.memory.mu.Lock()
	defer ws.memory.mu.Unlock()
	l.users--
	if e := l.entry; e.walk == l {
		e.version, e.written, e.ttl = NewVersion(), time.Since(ws.memory.start), ws.ttl
	}
}
