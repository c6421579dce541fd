// Package mcpclient talks to an MCP server through the official SDK, and returns what the server sent as it was
// written. The SDK decodes schemas and results into maps, which lose the order of keys and the digits of numbers.
//
// The SDK still makes every request, and sees to the handshake, cancellation and sessions. A recorder around its
// transport keeps the JSON text of each response, and notes whether a request that failed may have reached the server.
package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxMessageBytes is the most that a server may send at once.
const maxMessageBytes = 64 << 20

// Server says how to reach a server: by Command if there is one, and otherwise by URL.
type Server struct {
	Command []string
	Env     []string  // of the command, as for exec.Cmd: nil passes on this process's
	Dir     string    // where the command starts; it may begin with ~
	Stderr  io.Writer // takes the command's standard error; nil discards it

	URL     string
	Headers http.Header        // sent to the URL's own origin only
	Secret  func(token string) // is told of each token of a stored login, to mask it; may be nil

	Warn func(message string) // is told of a slow start, and of a server that has hung; may be nil

	// Can is what the server is told that it can ask for. With no Inbox it gets no roots, and other questions are refused.
	Can   relay.Abilities
	Inbox Inbox
	// Older prefers a version of the protocol with sessions. Many servers can ask their questions only in those.
	Older bool
}

// Client is a connection. It is safe for concurrent use.
type Client struct {
	session  *mcp.ClientSession
	recorder *recorder
	process  *process // nil for a URL
	life     context.Context
	end      context.CancelFunc
	tokens   atomic.Int64
	say      func(message string)

	logLevel    atomic.Pointer[string]
	subscribing sync.Mutex
	subscribers map[string]int // by URI
}

func connect(ctx context.Context, server Server, how opening) (*Client, error) {
	// The SDK ties some connections to the context that opened them.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	defer stop()

	r := &recorder{life: life}
	c := &Client{recorder: r, life: life, end: cancel, say: server.say, subscribers: map[string]int{}}
	if server.Inbox != nil {
		r.mail = &mail{Inbox: server.Inbox, recorder: r, life: life, questions: map[jsonrpc.ID]context.CancelFunc{}, confirmed: map[string]chan struct{}{}}
	}
	var err error
	switch {
	case len(server.Command) > 0:
		c.process, err = startProcess(server)
		if err != nil {
			cancel()
			return nil, err
		}
		r.transport = c.process
	case how == olderSSE:
		r.http = outbound.NewTransport(server.Headers)
		r.transport = &mcp.SSEClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: r}}
	default:
		r.http = outbound.NewTransport(server.Headers)
		r.transport = &mcp.StreamableClientTransport{
			Endpoint: server.URL, HTTPClient: &http.Client{Transport: r}, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes,
		}
	}
	if r.http != nil {
		r.authorized = server.withLogin(ctx, r.http)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "dendron", Version: "1"}, server.options())
	client.AddSendingMiddleware(r.middleware)
	options := new(mcp.ClientSessionOptions)
	switch how {
	case briefProbe:
		client.AddSendingMiddleware(r.limitProbe)
	case noProbe, olderSSE:
		options.ProtocolVersion = olderProtocol
	}
	c.session, err = client.Connect(life, r, options)
	if err != nil {
		failed := &handshakeError{probeDropped: r.probeDropped.Load(), upset: errors.Is(context.Cause(ctx), errSilent)}
		c.release()
		if c.process != nil {
			failed.upset = c.process.hasRead(probeMethod) && !r.answered.Load() || failed.upset
		}
		failed.error = cmp.Or(context.Cause(ctx), c.Explain(plainError(err)))
		return nil, failed
	}
	if c.process != nil {
		c.process.unread.Close()
	} else if offers := c.Offers(); r.mail != nil && how != olderSSE && c.isOlder() &&
		(server.Can != 0 || offers.Resources != nil || offers.Prompts != nil || offers.Logging != nil) {
		r.mail.listen(server.URL)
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

// Offers returns the server's capabilities.
func (c *Client) Offers() *mcp.ServerCapabilities {
	return cmp.Or(c.session.InitializeResult().Capabilities, new(mcp.ServerCapabilities))
}

// Handshake returns an object with the server's capabilities and instructions.
func (c *Client) Handshake() jsonv.Value {
	offers, _ := json.Marshal(c.Offers()) // they were decoded from JSON
	return rawjson.Object("capabilities", jsonv.Value(offers), "instructions", jsonv.Text(c.session.InitializeResult().Instructions))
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
