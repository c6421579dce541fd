package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file has the requests for what a server offers beside tools.

const subscribeTimeout = 10 * time.Second

// isOlder reports whether the connection has a version of the protocol with sessions.
func (c *Client) isOlder() bool { return c.session.InitializeResult().ProtocolVersion <= olderProtocol }

// meta returns what a request carries for the gateway's client that it is made for, or nil.
func (c *Client) meta(ctx context.Context) mcp.Meta {
	client := relay.From(ctx)
	if client == nil {
		return nil
	}
	meta := mcp.Meta(client.Trace())
	if level := c.logLevel.Load(); level != nil && *level != "" && !c.isOlder() {
		meta = with(meta, mcp.MetaKeyLogLevel, *level)
	}
	return meta
}

func with(meta mcp.Meta, key string, value any) mcp.Meta {
	if meta == nil {
		meta = mcp.Meta{}
	}
	meta[key] = value
	return meta
}

// SetLogLevel has the server log from a level up, if it logs at all. With "", a newer server stops.
func (c *Client) SetLogLevel(ctx context.Context, level string) {
	if was := c.logLevel.Load(); was == nil && level == "" || was != nil && *was == level {
		return
	}
	if level != "" && c.isOlder() && c.Offers().Logging != nil {
		ctx, cancel := context.WithTimeout(ctx, subscribeTimeout)
		defer cancel()
		_ = c.session.SetLoggingLevel(ctx, &mcp.SetLoggingLevelParams{Level: mcp.LoggingLevel(level)}) // the call matters more than its logs
	}
	c.logLevel.Store(new(level))
}

// RootsChanged tells an older server to ask for the roots again. A newer one asks whenever it needs them.
func (c *Client) RootsChanged(ctx context.Context) {
	if c.isOlder() {
		_ = c.recorder.Connection.Write(ctx, &jsonrpc.Request{Method: relay.RootsChanged}) // a connection that has broken is found by its reader
	}
}

// send makes one request with a method of the SDK's session.
func send[P, R any](ctx context.Context, c *Client, p *pending, method func(context.Context, *P) (R, error), params *P) (jsonv.Value, error) {
	return c.run(ctx, p, func(ctx context.Context) error {
		_, err := method(ctx, params)
		return err
	})
}

// Get makes the request table.ReadResource or table.GetPrompt, with the arguments of the tool that stands for it.
func (c *Client) Get(ctx context.Context, method string, arguments jsonv.Value) (jsonv.Value, error) {
	var prompt mcp.GetPromptParams
	if err := json.Unmarshal([]byte(arguments), &prompt); err != nil {
		return "", marked{err, ErrNotSent}
	}
	try := func(answers mcp.InputResponseMap, state string) (jsonv.Value, error) {
		if method == table.ReadResource {
			params := &mcp.ReadResourceParams{Meta: c.meta(ctx), URI: arguments.Field("uri").Plain(), InputResponses: answers, RequestState: state}
			return send(ctx, c, &pending{method: method}, c.session.ReadResource, params)
		}
		params := &mcp.GetPromptParams{Meta: c.meta(ctx), Name: prompt.Name, Arguments: prompt.Arguments, InputResponses: answers, RequestState: state}
		return send(ctx, c, &pending{method: method}, c.session.GetPrompt, params)
	}
	return c.finish(ctx, try)
}

// Complete makes a completion/complete request. It returns "" if the server takes none.
func (c *Client) Complete(ctx context.Context, request jsonv.Value) (jsonv.Value, error) {
	params := new(mcp.CompleteParams)
	if err := json.Unmarshal([]byte(request), params); err != nil {
		return "", marked{err, ErrNotSent}
	}
	params.Meta = c.meta(ctx)
	result, err := send(ctx, c, &pending{method: "completion/complete"}, c.session.Complete, params)
	if isUnknownMethod(err) {
		return "", nil
	}
	return result, err
}

func isUnknownMethod(err error) bool {
	refusal, ok := errors.AsType[*relay.Refusal](err)
	return ok && refusal.Code == jsonrpc.CodeMethodNotFound
}

// Subscribe has the Inbox told of a resource's updates, until end is called. Subscriptions to one URI share the server's.
func (c *Client) Subscribe(ctx context.Context, uri string) (end func(), err error) {
	if offers := c.Offers().Resources; offers == nil || !offers.Subscribe {
		return nil, marked{&relay.Refusal{Code: jsonrpc.CodeMethodNotFound, Message: "it takes no subscriptions"}, ErrRefused}
	}
	c.subscribing.Lock()
	defer c.subscribing.Unlock()
	if c.subscribers[uri] == 0 {
		if err := c.subscribe(ctx, uri); err != nil {
			return nil, err
		}
	}
	c.subscribers[uri]++
	return sync.OnceFunc(func() {
		c.subscribing.Lock()
		defer c.subscribing.Unlock()
		c.subscribers[uri]--
		if c.subscribers[uri] == 0 {
			delete(c.subscribers, uri)
			c.unsubscribe(uri)
		}
	}), nil
}

func (c *Client) subscribe(ctx context.Context, uri string) error {
	ctx, cancel := context.WithTimeout(ctx, subscribeTimeout)
	defer cancel()
	params := &mcp.SubscribeParams{Meta: c.meta(ctx), URI: uri}
	if c.isOlder() {
		_, err := c.run(ctx, &pending{method: "resources/subscribe"}, func(ctx context.Context) error { return c.session.Subscribe(ctx, params) })
		return err
	}
	// The SDK returns before a newer server has agreed, and does not say if it refuses.
	m, confirmed := c.recorder.mail, make(chan struct{})
	m.mu.Lock()
	m.confirmed[uri] = confirmed
	m.mu.Unlock()
	defer m.confirm(uri)
	if err := c.session.Subscribe(ctx, params); err != nil {
		return marked{err, ErrNotSent}
	}
	select {
	case <-confirmed:
		return nil
	case <-ctx.Done():
		c.unsubscribe(uri)
		return marked{errors.New("it did not agree to the subscription"), ErrRefused}
	}
}

func (c *Client) unsubscribe(uri string) {
	ctx, cancel := context.WithTimeout(c.life, subscribeTimeout)
	defer cancel()
	_ = c.session.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: uri}) // updates that nobody watches are dropped
}

// Ended is closed when the connection has been closed.
func (c *Client) Ended() <-chan struct{} { return c.life.Done() }
