package mcp

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
)

// Run serves one client, usually on standard input and output, until in or ctx ends. Then it closes the server.
func (s *Server) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	s.beginProcessSession()
	defer s.endProcessSession(ctx)
	transport := &drainingConn{trips: &s.trips}
	transport.Conn = mcplines.New(in, out, maxRequestBytes, func([]byte) error {
		text := fmt.Sprintf("a line must be one JSON-RPC message of at most %d MiB", maxRequestBytes>>20)
		return transport.Conn.Write(ctx, &jsonrpc.Response{Error: &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: text}})
	})
	session, err := s.serverForSession().Connect(context.WithValue(context.WithoutCancel(ctx), pipeKey{}, transport), transport, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	defer s.Close()
	select {
	case err = <-ended:
		return err
	case <-ctx.Done():
		s.Close()
		transport.awaitAnswers(time.Second)
		go session.Close() // it waits for the input to end
		return nil
	}
}

// drainingConn holds back the end of the input while requests are unanswered, since the SDK would cancel them.
type drainingConn struct {
	*mcplines.Conn
	unanswered atomic.Int64
	trips      *roundTrips
	asked      sync.Map // from the id of a request to the client, to its *keptAnswer
	takenOver  sync.Map // has the ids of the requests that are not the SDK's to answer
	anyTaken   atomic.Bool
}

func (c *drainingConn) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Conn.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.unanswered.Add(1)
		c.trips.keepAnswer("", request.Params)
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		if kept, ok := c.asked.LoadAndDelete(response.ID); ok {
			kept.(*keptAnswer).response.Store(response)
		}
	}
	if err != nil {
		c.awaitAnswers(gracePeriod)
	}
	return message, err
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	switch message := message.(type) {
	case *jsonrpc.Response:
		if c.anyTaken.Load() && c.takenOver.CompareAndDelete(message.ID, true) {
			return nil
		}
		defer c.unanswered.Add(-1)
	case *jsonrpc.Request:
		if kept, ok := ctx.Value(keptAnswerKey{}).(*keptAnswer); ok && message.IsCall() {
			c.asked.Store(message.ID, kept)
			kept.forget = func() { c.asked.Delete(message.ID) }
		}
	}
	return c.Conn.Write(ctx, message)
}

type pipeKey struct{}

// pipeIn returns the connection of a request that came through Run, or else nil.
func pipeIn(ctx context.Context) *drainingConn {
	pipe, _ := ctx.Value(pipeKey{}).(*drainingConn)
	return pipe
}

// takeOver returns the function that answers a request while its handler is still running.
func (c *drainingConn) takeOver(id jsonrpc.ID) func(sdk.Result, error) {
	c.takenOver.Store(id, true)
	c.anyTaken.Store(true)
	return func(result sdk.Result, err error) {
		defer c.unanswered.Add(-1)
		_ = c.Conn.Write(context.Background(), responseTo(id, result, err)) // a client that has gone ends the input too
	}
}

// keptAnswer gets a client's answer before the SDK decodes it, and so rounds its numbers.
type keptAnswer struct {
	response atomic.Pointer[jsonrpc.Response]
	forget   func()
}

type keptAnswerKey struct{}

func (c *drainingConn) awaitAnswers(limit time.Duration) {
	for deadline := time.Now().Add(limit); c.unanswered.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}
