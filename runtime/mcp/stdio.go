package mcp

import (
	"context"
	"fmt"
	"io"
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
	transport := new(drainingConn)
	transport.Conn = mcplines.New(in, out, maxRequestBytes, func([]byte) error {
		text := fmt.Sprintf("a line must be one JSON-RPC message of at most %d MiB", maxRequestBytes>>20)
		return transport.Conn.Write(ctx, &jsonrpc.Response{Error: &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: text}})
	})
	session, err := s.serverForSession().Connect(context.WithoutCancel(ctx), transport, nil)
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
}

func (c *drainingConn) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Conn.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.unanswered.Add(1)
	}
	if err != nil {
		c.awaitAnswers(gracePeriod)
	}
	return message, err
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Conn.Write(ctx, message)
}

func (c *drainingConn) awaitAnswers(limit time.Duration) {
	for deadline := time.Now().Add(limit); c.unanswered.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}
