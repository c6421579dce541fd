// Package mcpclient talks to an MCP server through the official SDK, and returns what the server sent as it was
// written. The SDK decodes schemas and results into maps, which lose the order of keys and the digits of numbers.
//
// The SDK still makes every request, and sees to the handshake, cancellation and sessions. A recorder around its
// transport keeps the JSON text of each response, and notes whether a request that failed may have reached the server.
package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Limits on what a server may send.
const (
	maxMessageBytes = 64 << 20
	maxListBytes    = 256 << 20
	maxPages        = 10_000
)

// Server says how to reach a server: by Command if there is one, and otherwise by URL.
type Server struct {
	Command []string
	Env     []string  // of the command, as for exec.Cmd: nil passes on this process's
	Stderr  io.Writer // takes the command's standard error; nil discards it

	URL     string
	Headers http.Header // sent to the URL's own origin only
}

// Client is a connection. It is safe for concurrent use.
type Client struct {
	session  *mcp.ClientSession
	recorder *recorder
	process  *process // nil for a URL
	life     context.Context
	end      context.CancelFunc
	tokens   atomic.Int64
}

// Connect starts or reaches a server. The context bounds the handshake only. Errors never repeat the URL.
func Connect(ctx context.Context, server Server) (*Client, error) {
	client, err := connect(ctx, server, false)
	if err != nil && len(server.Command) == 0 && ctx.Err() == nil {
		// As the specification advises, a URL that refuses is tried with the older HTTP+SSE transport.
		if older, olderErr := connect(ctx, server, true); olderErr == nil {
			return older, nil
		}
	}
	return client, err
}

func connect(ctx context.Context, server Server, sse bool) (*Client, error) {
	// The SDK ties some connections to the context that opened them.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	defer stop()

	r := new(recorder)
	c := &Client{recorder: r, life: life, end: cancel}
	var err error
	switch {
	case len(server.Command) > 0:
		c.process, err = startProcess(server)
		if err != nil {
			cancel()
			return nil, err
		}
		r.transport = c.process
	case sse:
		r.http = outbound.NewTransport(server.Headers)
		r.transport = &mcp.SSEClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: r}}
	default:
		r.http = outbound.NewTransport(server.Headers)
		r.transport = &mcp.StreamableClientTransport{
			Endpoint: server.URL, HTTPClient: &http.Client{Transport: r}, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes,
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "dendron", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	client.AddSendingMiddleware(r.middleware)
	c.session, err = client.Connect(life, r, nil)
	if err != nil {
		c.release()
		return nil, cmp.Or(context.Cause(ctx), c.Explain(outbound.WithoutURL(err)))
	}
	return c, nil
}

// Name returns what the server calls itself.
func (c *Client) Name() string {
	if result := c.session.InitializeResult(); result != nil && result.ServerInfo != nil {
		return result.ServerInfo.Name
	}
	return ""
}

// Tools returns the server's tools from every page.
func (c *Client) Tools(ctx context.Context) ([]jsonv.Value, error) {
	var tools []jsonv.Value
	var cursor jsonv.Value
	size, seen := 0, map[jsonv.Value]bool{}
	for range maxPages {
		list, next, err := c.page(ctx, cursor)
		// An empty cursor is a valid one, but many servers mean the end by it, and then refuse it or start again.
		if cursor == `""` && ctx.Err() == nil && (err != nil || seen[list]) {
			return tools, nil //nolint:nilerr // the refusal marks the end
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", listMethod, err)
		}
		size += len(list)
		if size > maxListBytes {
			return nil, fmt.Errorf("the server's list is larger than the limit of %d MiB", maxListBytes>>20)
		}
		tools = slices.AppendSeq(tools, list.Items())
		switch {
		case next.IsNull() || next == `""` && seen[next]:
			return tools, nil
		case seen[next]:
			return nil, errors.New("the server's pages go round in a loop: it gave the same cursor twice")
		}
		cursor, seen[next], seen[list] = next, true, true
	}
	return nil, fmt.Errorf("the server's list has more than the limit of %d pages", maxPages)
}

func (c *Client) page(ctx context.Context, cursor jsonv.Value) (list, next jsonv.Value, err error) {
	params := new(mcp.ListToolsParams)
	if cursor != "" {
		params.Cursor = cursor.Plain()
	}
	page, err := c.run(ctx, &pending{method: listMethod, emptyCursor: cursor == `""`}, func(ctx context.Context) error {
		_, err := c.session.ListTools(ctx, params)
		return err
	})
	list = page.Field("tools")
	if list.Kind() != jsonv.ListKind && !list.IsNull() {
		return "", "", fmt.Errorf("the server's tools are %s, not a list", list.Brief())
	}
	return list, page.Field("nextCursor"), err
}

// Broken reports whether the connection is known to be of no further use.
func (c *Client) Broken() bool { return c.recorder.broken.Load() }

// Wait returns when the connection has ended, by Close or otherwise.
func (c *Client) Wait() { _ = c.session.Wait() }

// Explain adds to the error of a broken connection how its command ended. It stops a command that has not.
func (c *Client) Explain(err error) error {
	if c.process == nil {
		return err
	}
	c.process.Close()
	if c.process.Err() == nil {
		return fmt.Errorf("%w; the command has ended", err)
	}
	return fmt.Errorf("%w; the command ended with %w", err, c.process.Err())
}

// Close ends the calls that are running, the session, and a command with whatever it started.
func (c *Client) Close() {
	// The session's own Close would wait for the calls. It does not matter if the server refuses to end the session.
	_ = c.recorder.Close()
	c.release()
	_ = c.session.Close()
}

func (c *Client) release() {
	c.end()
	if c.process != nil {
		c.process.Close()
	} else {
		c.recorder.http.CloseIdleConnections()
	}
}
