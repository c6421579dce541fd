package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Run serves one client, usually on standard input and output, until in or ctx ends. Then it closes the server.
func (s *Server) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := &jsonLines{in: bufio.NewReaderSize(in, 64<<10)}
	transport := &pipe{transport: &sdk.IOTransport{Reader: io.NopCloser(lines), Writer: keepOpen{out}, MaxLineLength: -1}}
	session, err := s.serverForSession().Connect(context.WithoutCancel(ctx), transport, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	defer s.Close()
	select {
	case err = <-ended:
		return errors.Join(err, lines.failure())
	case <-ctx.Done():
		s.Close()
		transport.awaitAnswers(time.Second)
		go session.Close() // it would wait for a handler that ignores its context
		return nil
	}
}

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }

// pipe keeps a connection going where the SDK would end it: after a bad message, and for the requests that
// are unanswered when the input ends.
type pipe struct {
	transport sdk.Transport
	sdk.Connection
	unanswered atomic.Int64
}

func (p *pipe) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	p.Connection, err = p.transport.Connect(ctx)
	return p, err
}

func (p *pipe) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := p.Connection.Read(ctx)
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
			p.unanswered.Add(1)
		}
		if errors.Is(err, io.EOF) {
			p.awaitAnswers(gracePeriod)
		}
		if err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return message, err
		}
		text := fmt.Sprintf("a line must be one JSON-RPC message of at most %d MiB", maxRequestBytes>>20)
		if err := p.Connection.Write(ctx, &jsonrpc.Response{Error: &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: text}}); err != nil {
			return nil, err
		}
	}
}

func (p *pipe) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer p.unanswered.Add(-1)
	}
	return p.Connection.Write(ctx, message)
}

func (p *pipe) awaitAnswers(patience time.Duration) {
	for deadline := time.Now().Add(patience); p.unanswered.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

// jsonLines passes on only lines of JSON, since the SDK's reader cannot go on after anything else.
// For a bad line it gives JSON that is no message.
type jsonLines struct {
	in   *bufio.Reader
	rest []byte
	err  atomic.Pointer[error]
}

func (l *jsonLines) Read(p []byte) (int, error) {
	for len(l.rest) == 0 {
		if l.err.Load() != nil {
			return 0, io.EOF
		}
		switch line, tooLong := l.next(); {
		case tooLong || len(line) > 0 && !json.Valid(line):
			l.rest = []byte("{}\n")
		case len(line) > 0:
			l.rest = append(line, '\n')
		}
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

func (l *jsonLines) next() (line []byte, tooLong bool) {
	for {
		part, err := l.in.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > maxRequestBytes; !tooLong {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			l.err.Store(new(err))
		}
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), tooLong
	}
}

func (l *jsonLines) failure() error {
	if err := l.err.Load(); err != nil && !errors.Is(*err, io.EOF) {
		return *err
	}
	return nil
}
