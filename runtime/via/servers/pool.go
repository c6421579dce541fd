package servers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// This file decides which connection to a server a request goes on.
//
// Callers never share one. The clients of one caller do, if they declare the same abilities, for as long as the server
// keeps to answering. But an older server's questions, and any server's logs, do not say which call they come from. So a
// client that asks for logs gets a connection of its own, and once a server has asked a question, so does each client
// that could be asked.

// Limits on the connections to one server.
const (
	maxConnections = 256
	maxIdle        = 30 * time.Minute
	// A request that counts as a client of its own comes back only with the next step of its agent or flow.
	maxNamelessIdle = 2 * time.Second
)

// pool is all the connections to one server.
type pool struct {
	backend.Config
	name    string
	closing sync.WaitGroup

	mu          sync.Mutex
	connections map[key]*connection
	watchers    map[*watcher]bool
	asks        bool // the server has sent a request that named no call
	silent      bool // the server is known to offer no logs
	closed      bool
	warned      string // the last warning
}

// key names a connection.
type key struct {
	caller  string
	relayed bool // it is for a gateway's clients
	can     relay.Abilities
	older   bool
	owner   identity // zero while it is shared
}

// identity tells clients apart: by name, or else by the request itself.
type identity struct {
	name    string
	request relay.Client
}

// visit is one request's use of a connection.
type visit struct {
	client relay.Client
	who    identity
}

// connection is a server's process or session, with what is known of who uses it. The pool's lock guards that.
type connection struct {
	server
	pool *pool
	key  key

	visits    []visit // that are under way, oldest first
	last      visit   // the latest to begin
	mixed     bool    // it has served several clients
	abandoned bool    // a call was given up while it was shared, and the server may still be working on that
	lasting   bool    // it is never closed for being idle
	watched   int     // subscriptions, which keep it from being idle
	idleSince time.Time
	idle      *time.Timer

	roots roots
}

// Open is the value for via.Runner's Servers field.
func Open(config backend.Config) backend.Backend {
	return &pool{Config: config, name: config.Tools[0].Via.Backend.Name, connections: map[key]*connection{}, watchers: map[*watcher]bool{}}
}

func (p *pool) Close() {
	p.mu.Lock()
	p.closed = true
	for _, c := range p.connections {
		p.drop(c)
	}
	p.mu.Unlock()
	p.closing.Wait()
}

// drop closes a connection in the background. The pool is locked.
func (p *pool) drop(c *connection) {
	if p.connections[c.key] != c {
		return
	}
	delete(p.connections, c.key)
	if c.idle != nil {
		c.idle.Stop()
	}
	p.closing.Go(c.Close)
}

func visitOf(ctx context.Context, server string) (v visit, profile relay.Profile) {
	v.client = relay.From(ctx)
	if v.client == nil {
		return v, profile
	}
	profile = v.client.Profile(server)
	v.who.name = profile.ID
	if profile.ID == "" {
		v.who.request = v.client
	}
	return v, profile
}

// enter begins a visit on the connection that is right for it.
func (p *pool) enter(ctx context.Context, v visit, profile relay.Profile) (*connection, error) {
	shared := key{caller: caller.Of(ctx), relayed: v.client != nil, can: profile.Can, older: profile.Older && profile.Can != 0}
	own := shared
	own.owner = v.who

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	wanted, needsOwn := shared, p.asks && profile.Can != 0 || !p.silent && profile.LogLevel != ""
	c := p.connections[own]
	if c == nil {
		c = p.connections[shared]
	}
	switch {
	case !needsOwn || c != nil && c.key == own:
	case c != nil && !c.mixed && c.last.who == v.who:
		c.giveTo(v.who)
	default:
		c, wanted = nil, own
	}
	if c == nil {
		if !p.makeRoom(shared.caller) {
			return nil, fmt.Errorf("all of its %d connections are in use, or the half that one caller may have; try again shortly", maxConnections)
		}
		c = p.add(wanted, v)
	}
	c.mixed = c.mixed || c.last.who != v.who
	c.lasting = profile.Lasting || c.key.caller == "" && c.key.owner == identity{}
	c.visits, c.last = append(c.visits, v), v
	return c, nil
}

func (p *pool) add(k key, first visit) *connection {
	c := &connection{pool: p, key: k, last: first}
	c.Config = p.Config
	c.Warn = p.warn
	if k.relayed {
		c.inbox, c.can, c.older = c, k.can, k.older
	}
	c.life, c.end = context.WithCancelCause(caller.With(context.Background(), k.caller))
	p.connections[k] = c
	return c
}

// warn leaves out what another connection has just said.
func (p *pool) warn(message string) {
	p.mu.Lock()
	repeated := p.warned == message && len(p.connections) > 1
	p.warned = message
	p.mu.Unlock()
	if !repeated {
		p.Warn(message)
	}
}

// makeRoom reports whether another connection may be opened. At the limit, it closes the one that has been idle longest.
// A caller who has half of the connections can displace only their own, and so cannot shut others out.
func (p *pool) makeRoom(caller string) bool {
	held := 0
	for k := range p.connections {
		if caller != "" && k.caller == caller {
			held++
		}
	}
	hasShare := held >= maxConnections/2
	if len(p.connections) < maxConnections && !hasShare {
		return true
	}
	var oldest *connection
	for _, c := range p.connections {
		if c.isIdle() && (!hasShare || c.key.caller == caller) && (oldest == nil || c.idleSince.Before(oldest.idleSince)) {
			oldest = c
		}
	}
	if oldest != nil {
		p.drop(oldest)
	}
	return oldest != nil
}

func (c *connection) isIdle() bool { return !c.lasting && len(c.visits) == 0 && c.watched == 0 }

// giveTo makes a shared connection one client's own, unless that client has one. The pool is locked.
func (c *connection) giveTo(who identity) bool {
	p, own := c.pool, c.key
	own.owner = who
	if p.connections[c.key] != c || p.connections[own] != nil {
		return false
	}
	delete(p.connections, c.key)
	c.key, p.connections[own] = own, c
	c.lasting = c.last.who == who && c.last.client.Profile(p.name).Lasting
	c.noteIdle()
	return true
}

// leave ends a visit. GaveUp says that its request was never answered.
func (c *connection) leave(v visit, gaveUp bool) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	i := slices.Index(c.visits, v)
	c.visits = slices.Delete(c.visits, i, i+1)
	c.abandoned = c.abandoned || gaveUp && c.key.owner == identity{}
	c.noteIdle()
}

// noteIdle sees that a connection is closed if it stays unused. The pool is locked.
func (c *connection) noteIdle() {
	if !c.isIdle() {
		return
	}
	c.idleSince = time.Now()
	wait := maxIdle
	if c.key.owner.request != nil {
		wait = maxNamelessIdle
	}
	if c.idle != nil {
		c.idle.Reset(wait)
		return
	}
	c.idle = time.AfterFunc(wait, func() {
		c.pool.mu.Lock()
		defer c.pool.mu.Unlock()
		if c.isIdle() {
			c.pool.drop(c)
		}
	})
}

// use runs a request on a client's connection. Name is the tool that it calls, if any.
func (p *pool) use(ctx context.Context, name string, request func(*connection, *instance) error) (err error) {
	v, profile := visitOf(ctx, p.name)
	c, err := p.enter(ctx, v, profile)
	if err != nil {
		return err
	}
	defer func() { c.leave(v, err != nil && (ctx.Err() != nil || errors.Is(err, runtime.ErrUnknownOutcome))) }()
	return c.do(ctx, name, func(inst *instance) error {
		if profile.LogLevel != "" {
			p.mu.Lock()
			p.silent = inst.client.Offers().Logging == nil
			p.mu.Unlock()
		}
		inst.client.SetLogLevel(ctx, profile.LogLevel)
		c.roots.settle(ctx, inst.client)
		return request(c, inst)
	})
}
