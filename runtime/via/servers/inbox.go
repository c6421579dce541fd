package servers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// This file takes what a server sends unasked to the client that it is meant for.

var errWhose = errors.New("several clients were using this connection, so the gateway cannot tell whom to ask; the next call gets a connection of its own")

// Ask is for mcpclient.Inbox.
func (c *connection) Ask(ctx context.Context, method string, params jsonv.Value) func() (jsonv.Value, error) {
	params = c.pool.mask(params)
	if client := relay.From(ctx); client != nil {
		return func() (jsonv.Value, error) { return client.Ask(ctx, c.pool.name, method, params) }
	}
	clients := c.claim()
	done := func(error) {}
	if method == relay.ListRoots {
		done = c.roots.beginAsking()
	}
	return func() (answer jsonv.Value, err error) {
		err = errWhose
		for _, client := range slices.Backward(clients) {
			answer, err = client.Ask(ctx, c.pool.name, method, params)
			if !errors.Is(err, relay.ErrOutOfReach) {
				break
			}
		}
		done(err)
		return answer, err
	}
}

// claim gives the connection to the client that a request from the server must be meant for, and returns that client's
// requests. It returns none if there is any doubt.
func (c *connection) claim() (clients []relay.Client) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.pool.asks = true
	visits := c.visits
	if len(visits) == 0 {
		visits = []visit{c.last}
	}
	who := visits[0].who
	if c.key.owner == (identity{}) {
		// A call that waits for an answer is still running, unless it was given up.
		inDoubt := len(c.visits) == 0 || c.abandoned || slices.ContainsFunc(visits, func(v visit) bool { return v.who != who })
		if c.mixed && inDoubt {
			return nil
		}
		c.last = visits[0]
		if !c.giveTo(who) {
			return nil
		}
	}
	for _, v := range visits {
		clients = append(clients, v.client)
	}
	return clients
}

// Tell is for mcpclient.Inbox.
func (c *connection) Tell(method string, params jsonv.Value) {
	p := c.pool
	params = p.mask(params)
	p.mu.Lock()
	to := c.last
	if len(c.visits) > 0 {
		to = c.visits[len(c.visits)-1]
	}
	// A log may be about a call that has ended, so it is passed on only where every call has been one client's.
	isCertain := !c.mixed || method == relay.ElicitationEnded && c.key.owner != identity{}
	isForOne := method == relay.Logged || method == relay.ElicitationEnded
	for w := range p.watchers {
		if !isForOne && w.wants(c, method, params) {
			w.queue(notice{method, params})
		}
	}
	p.mu.Unlock()
	if isForOne && isCertain {
		to.client.Tell(c.pool.name, method, params)
	}
}

func (w *watcher) wants(from *connection, method string, params jsonv.Value) bool {
	if method != relay.ResourceUpdated {
		return w.uri == "" && w.caller == from.key.caller
	}
	// An update may be about a part of what was subscribed to.
	rest, isWithin := strings.CutPrefix(backend.Field(params, "uri").Plain(), w.uri)
	return w.on == from && isWithin && (rest == "" || strings.HasSuffix(w.uri, "/") || strings.ContainsAny(rest[:1], "/?#"))
}

// How long a request waits for a server to learn of the client's roots.
const (
	rootsAskWait    = time.Second // for it to ask again, after it was told that they have changed
	rootsAnswerWait = 10 * time.Second
	rootsApplyWait  = 250 * time.Millisecond // for it to act on the answer, of which it gives no sign
)

// roots keeps a request from overtaking the roots that an older server should go by. Such a server asks once, and
// again when it is told of a change.
type roots struct {
	unsettled atomic.Bool // any of the fields below calls for a wait

	mu       sync.Mutex
	everAsks bool
	told     bool // of a change, since it last asked
	asking   int
	owed     bool      // the client could not be asked, so the server must be told to ask again
	expected time.Time // until when it is expected to ask
}

func (r *roots) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.unsettled.Store(r.asking > 0 || r.owed || time.Now().Before(r.expected))
}

func (r *roots) beginAsking() (done func(error)) {
	var wait time.Duration
	r.update(func() {
		if !r.everAsks || r.told { // otherwise it asks for the sake of one call
			wait = rootsApplyWait
		}
		r.everAsks, r.told, r.owed, r.asking, r.expected = true, false, false, r.asking+1, time.Time{}
	})
	return func(err error) {
		if err != nil {
			wait = 0
		}
		r.update(func() {
			r.asking, r.owed, r.expected = r.asking-1, errors.Is(err, relay.ErrOutOfReach), time.Now().Add(wait)
		})
	}
}

func (r *roots) changed(ctx context.Context, client *mcpclient.Client) {
	r.update(func() {
		r.told, r.owed = true, false
		if r.everAsks {
			r.expected = time.Now().Add(rootsAskWait)
		}
	})
	client.RootsChanged(ctx)
}

func (r *roots) settle(ctx context.Context, client *mcpclient.Client) {
	if !r.unsettled.Load() {
		return
	}
	told := false
	for deadline := time.Now().Add(rootsAnswerWait); r.unsettled.Load() && ctx.Err() == nil && time.Now().Before(deadline); {
		var owed bool
		r.update(func() { owed = r.owed })
		switch {
		case owed && told:
			return
		case owed:
			told = true
			r.changed(ctx, client)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// RootsChanged is for relay.Server.
func (p *pool) RootsChanged(ctx context.Context) {
	v, _ := visitOf(ctx, p.name)
	var own []*connection
	p.mu.Lock()
	for k, c := range p.connections {
		if k.can&relay.Roots != 0 && (k.owner == v.who || !c.mixed && c.last.who == v.who) {
			own = append(own, c)
		}
	}
	p.mu.Unlock()
	for _, c := range own {
		if client := c.started(); client != nil {
			c.roots.changed(ctx, client)
		}
	}
}
