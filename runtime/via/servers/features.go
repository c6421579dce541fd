package servers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// This file makes the requests of a server: a tool's call, and those of relay.Server.

func (p *pool) Call(ctx context.Context, call backend.Call) (result jsonv.Value, err error) {
	if relay.IsFeature(call.Tool) {
		return p.get(ctx, call.Tool.Via.Method, call.Args)
	}
	var report func(*mcpclient.Progress)
	if progress := call.Progress; progress != nil {
		report = func(p *mcpclient.Progress) {
			progress(runtime.Progress{Done: p.Progress, Total: p.Total, Message: p.Message})
		}
	}
	name := cmp.Or(call.Tool.Via.Remote, call.Tool.Name)
	err = p.use(ctx, name, func(_ *connection, inst *instance) (err error) {
		result, err = inst.client.Call(ctx, name, call.Args, report)
		return err
	})
	return result, err
}

// get returns a resource or a prompt as a tool's result. A prompt's content is that of its messages, and its _meta has
// the rest of it, so that a gateway can put it together again.
func (p *pool) get(ctx context.Context, method string, args jsonv.Value) (whole jsonv.Value, err error) {
	err = p.use(ctx, "", func(_ *connection, inst *instance) (err error) {
		whole, err = inst.client.Get(ctx, method, args)
		return err
	})
	if err != nil {
		return "", err
	}
	parts := whole.Field("contents")
	if method == table.GetPrompt {
		parts = whole.Field("messages")
	}
	if parts.Kind() != jsonv.ListKind {
		return "", errors.New("its answer has no list of contents or messages")
	}
	var blocks, roles []jsonv.Value
	for part := range parts.Items() {
		if method == table.ReadResource {
			blocks = append(blocks, rawjson.Object("type", `"resource"`, "resource", part))
		} else if content := backend.Field(part, "content"); content != "" {
			blocks, roles = append(blocks, content), append(roles, cmp.Or(part.Field("role"), `"user"`))
		}
	}
	rest := rawjson.Object("roles", jsonv.List(roles...), "description", whole.Field("description"))
	return rawjson.Object("content", jsonv.List(blocks...), "_meta", rest), nil
}

func (p *pool) mask(value jsonv.Value) jsonv.Value {
	return jsonv.Value(p.Secrets.HideCredentials(string(value)))
}

func (p *pool) List(ctx context.Context, method string) (items []jsonv.Value, err error) {
	reached := false
	err = p.use(ctx, "", func(_ *connection, inst *instance) (err error) {
		reached = true
		items, err = inst.client.List(ctx, method)
		return err
	})
	if !reached && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		go p.tellWhenStarted(context.WithoutCancel(ctx))
	}
	for i, item := range items {
		items[i] = p.mask(item)
	}
	return items, backend.Masked(ctx, err, p.Secrets)
}

// tellWhenStarted has clients list again once a slow server is up, since most do so only when they are told.
func (p *pool) tellWhenStarted(ctx context.Context) {
	_ = p.use(ctx, "", func(c *connection, _ *instance) error { // a failure has been reported with the list
		c.Tell(relay.ResourcesChanged, "{}")
		c.Tell(relay.PromptsChanged, "{}")
		return nil
	})
}

func (p *pool) Complete(ctx context.Context, params jsonv.Value) (result jsonv.Value, err error) {
	err = p.use(ctx, "", func(_ *connection, inst *instance) (err error) {
		result, err = inst.client.Complete(ctx, params)
		return err
	})
	return p.mask(result), backend.Masked(ctx, err, p.Secrets)
}

const (
	maxWaitingNotices = 64 // for a client that is slow to read
	resubscribePause  = time.Second
)

// watcher is a client's wish to hear of a resource or, with no URI, of the lists.
type watcher struct {
	caller, uri string
	notices     chan notice
	on          *connection // that has the subscription; the pool's lock guards it
}

type notice struct {
	method string
	params jsonv.Value
}

func (w *watcher) queue(n notice) {
	select {
	case w.notices <- n:
	default:
	}
}

// subscription is a watcher's hold on one run of the server.
type subscription struct {
	lost <-chan struct{}
	end  func()
}

func (p *pool) Watch(ctx context.Context, uri string, tell func(string, jsonv.Value)) (stop func(), err error) {
	w := &watcher{caller: caller.Of(ctx), uri: uri, notices: make(chan notice, maxWaitingNotices)}
	p.mu.Lock()
	p.watchers[w] = true
	p.mu.Unlock()
	forget := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watchers, w)
	}
	held := subscription{end: func() {}}
	if uri != "" {
		held, err = p.subscribe(ctx, w)
		if err != nil {
			forget()
			return nil, backend.Masked(ctx, err, p.Secrets)
		}
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	go p.follow(life, w, held, tell)
	return func() { forget(); cancel() }, nil
}

// follow passes a watcher's notices on until ctx ends, and subscribes again when the server has been restarted.
func (p *pool) follow(ctx context.Context, w *watcher, held subscription, tell func(string, jsonv.Value)) {
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			held.end()
			return
		case n := <-w.notices:
			tell(n.method, n.params)
		case <-held.lost:
			held.end()
			held.lost, retry = nil, time.After(resubscribePause)
		case <-retry:
			again, err := p.subscribe(ctx, w)
			if err == nil {
				held = again
				tell(relay.ResourceUpdated, rawjson.Object("uri", jsonv.Text(w.uri))) // it may have changed meanwhile
			} else if !errors.Is(err, errClosed) {
				retry = time.After(maxPause)
			}
		}
	}
}

func (p *pool) subscribe(ctx context.Context, w *watcher) (held subscription, err error) {
	err = p.use(ctx, "", func(c *connection, inst *instance) error {
		p.mu.Lock()
		w.on = c
		c.watched++
		p.mu.Unlock()
		release := func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			c.watched--
			c.noteIdle()
		}
		end, err := inst.client.Subscribe(ctx, w.uri)
		if err != nil {
			release()
			return err
		}
		held = subscription{inst.client.Ended(), sync.OnceFunc(func() { end(); release() })}
		return nil
	})
	return held, err
}
