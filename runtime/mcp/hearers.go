package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file tells clients of changes to resources and to lists.
//
// A client of the newest protocol says what it wants in one request, which lasts for as long as it listens. An older one
// says so piece by piece, and this replica remembers that for it.

const (
	maxSubscriptions = 1000 // of one client
	maxURIBytes      = 8 << 10
	hearerTTL        = time.Hour // for an older client on HTTP that neither listens nor calls

	listsKey = "" // stands for the lists among a hearer's URIs
)

var errTooManyWatches = errors.New("the server has as many subscriptions as it can hold")

// hearer is what an older client has asked to be told.
type hearer struct {
	caller   string
	logLevel string
	watches  map[string]func() // by URI, what stops each
	stream   sdk.Connection    // on HTTP, where it listens; may be nil
	used     time.Time
}

// hearers are by the client's ID.
type hearers struct {
	count atomic.Int64
	mu    sync.Mutex
	byID  map[string]*hearer
	held  tally
}

// with runs a function on a client's hearer, if it has one.
func (hs *hearers) with(id string, use func(*hearer)) {
	if hs.count.Load() == 0 {
		return
	}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if h := hs.byID[id]; h != nil {
		h.used = time.Now()
		use(h)
	}
}

func (hs *hearers) logLevel(id string) (level string) {
	hs.with(id, func(h *hearer) { level = h.logLevel })
	return level
}

// open sees that a client has a hearer. That ends with its session or, with none, when it has been unused for long.
func (hs *hearers) open(caller, id string, session *sdk.ServerSession) error {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	switch {
	case id == "" || len(id) > maxSessionBytes:
		return errors.New("this needs the " + protocolSessionHeader + " header from the handshake")
	case hs.byID[id] != nil:
		return nil
	case len(hs.byID) >= maxListeners || hs.held.byCaller[caller] >= shareOf(maxListeners):
		return errTooManyWatches
	case hs.byID == nil:
		hs.byID = map[string]*hearer{}
	}
	hs.byID[id] = &hearer{caller: caller, watches: map[string]func(){}, used: time.Now()}
	hs.count.Add(1)
	hs.held.add(caller, 1)
	if session == nil {
		hs.expire(id, hs.byID[id])
		return nil
	}
	go func() {
		_ = session.Wait()
		hs.end(id)
	}()
	return nil
}

func (hs *hearers) expire(id string, h *hearer) {
	time.AfterFunc(hearerTTL, func() {
		hs.mu.Lock()
		isOpen, inUse := hs.byID[id] == h, h.stream != nil || time.Since(h.used) < hearerTTL
		hs.mu.Unlock()
		if isOpen && inUse {
			hs.expire(id, h)
		} else if isOpen {
			hs.end(id)
		}
	})
}

func (hs *hearers) end(id string) {
	var watches map[string]func()
	hs.with(id, func(h *hearer) {
		watches = h.watches
		delete(hs.byID, id)
		hs.count.Add(-1)
		hs.held.add(h.caller, -1)
	})
	for _, stop := range watches {
		stop()
	}
}

func (hs *hearers) stop(id, uri string) {
	var stop func()
	hs.with(id, func(h *hearer) {
		stop = h.watches[uri]
		delete(h.watches, uri)
	})
	if stop != nil {
		stop()
	}
}

func (g *guest) openHearer() error {
	if olderRequestIn(g.arrival) != nil || !g.profile.Lasting && g.host.mode != runtime.Swap {
		return g.host.hearers.open(g.host.caller, g.profile.ID, nil) // the SDK's session is for this one request
	}
	return g.host.hearers.open(g.host.caller, g.profile.ID, g.protocol)
}

// keep begins a watch for an older client, unless it has that one.
func (g *guest) keep(uri string, begin func() (stop func(), err error)) error {
	if err := g.openHearer(); err != nil {
		return err
	}
	var has, isFull bool
	g.host.hearers.with(g.profile.ID, func(h *hearer) { has, isFull = h.watches[uri] != nil, len(h.watches) > maxSubscriptions })
	if has {
		return nil
	}
	if isFull {
		return errTooManyWatches
	}
	stop, err := begin()
	if err != nil {
		return err
	}
	g.host.hearers.with(g.profile.ID, func(h *hearer) { h.watches[uri], stop = stop, h.watches[uri] })
	if stop != nil {
		stop() // another request was first, or the client has gone
	}
	return nil
}

func (g *guest) setLogLevel(level string) error {
	if !slices.Contains(logLevels, level) {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "there is no log level " + jsonv.Text(level).Brief()}
	}
	if len(g.host.upstreams.all) == 0 {
		return nil
	}
	if err := g.openHearer(); err != nil {
		return err
	}
	g.host.hearers.with(g.profile.ID, func(h *hearer) { h.logLevel = level })
	return nil
}

func (g *guest) subscribe(uri string) error {
	if uri == "" {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "a subscription needs a uri"}
	}
	return g.keep(uri, func() (func(), error) { return g.watchResource(uri, g.notify) })
}

// hearOfLists is for an older client that has asked for a list, and so can tell when that is out of date.
func (g *guest) hearOfLists() {
	if g.profile.Older {
		_ = g.keep(listsKey, func() (func(), error) { return g.watchLists(true, true, g.notify), nil }) // it still gets the list
	}
}

func (g *guest) watchResource(uri string, tell func(string, jsonv.Value)) (stop func(), err error) {
	from, uri, err := g.host.upstreams.resources.find(uri)
	switch {
	case err != nil:
		return nil, err
	case uri == "" || len(uri) > maxURIBytes:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "that URI is empty or too long"}
	case !g.host.isUnjudged(from):
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "rules guard the data of " + from.backend.Name + ", so its resources cannot be watched"}
	}
	err = g.askServer(from, func(ctx context.Context, server relay.Server) (err error) {
		stop, err = server.Watch(ctx, uri, func(method string, params jsonv.Value) {
			if g.host.isUnjudged(from) { // a reload may have brought rules
				tell(method, from.qualify(rawjson.Object("uri", params.Field("uri")), "uri"))
			}
		})
		return err
	})
	if err != nil {
		return nil, mcplines.WireError(err)
	}
	return stop, nil
}

func (g *guest) watchLists(resources, prompts bool, tell func(string, jsonv.Value)) (stop func()) {
	var stops []func()
	watch := func(list sources, wanted string) {
		for _, from := range list {
			server, err := g.reach(from.tool)
			if err != nil || from.closed != nil {
				continue // its list is left out too
			}
			stop, err := server.Watch(g.context(), "", func(method string, _ jsonv.Value) {
				if method == wanted {
					tell(method, "{}")
				}
			})
			if err == nil {
				stops = append(stops, stop)
			}
		}
	}
	if resources {
		watch(g.host.upstreams.resources, relay.ResourcesChanged)
	}
	if prompts {
		watch(g.host.upstreams.prompts, relay.PromptsChanged)
	}
	return allOf(stops)
}

func allOf(stops []func()) func() {
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

// listen begins what a client of the newest protocol wants, and leaves in wanted what it gets, for the SDK to acknowledge.
func (g *guest) listen(wanted *sdk.NotificationSubscriptions) (stop func()) {
	if wanted == nil {
		return func() {}
	}
	id, _ := json.Marshal(g.id.Raw()) // it is a string or a number
	tell := func(method string, params jsonv.Value) {
		if g.arrival.Err() == nil {
			g.notify(method, withMember(params, "_meta", rawjson.Object(sdk.MetaKeySubscriptionID, jsonv.Value(id))))
		}
	}
	u := g.host.upstreams
	wanted.ResourcesListChanged = wanted.ResourcesListChanged && len(u.resources) > 0
	wanted.PromptsListChanged = wanted.PromptsListChanged && len(u.prompts) > 0
	stops := []func(){g.watchLists(wanted.ResourcesListChanged, wanted.PromptsListChanged, tell)}
	uris := distinct.Values(wanted.ResourceSubscriptions)
	wanted.ResourceSubscriptions = nil
	for _, uri := range uris[:min(len(uris), maxSubscriptions)] {
		if stop, err := g.watchResource(uri, tell); err == nil {
			stops, wanted.ResourceSubscriptions = append(stops, stop), append(wanted.ResourceSubscriptions, uri)
		}
	}
	return allOf(stops)
}

func (g *guest) rootsChanged() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g.context()), askTimeout)
	defer cancel()
	for _, tool := range g.host.upstreams.all {
		if server, err := g.reach(tool); err == nil {
			server.RootsChanged(ctx)
		}
	}
}
