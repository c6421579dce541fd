package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/logins"
)

// Since protocol 2026-07-28 a client opens with a probe, server/discover. An older server should refuse that, and the
// SDK then goes on with initialize. But some never answer it, some exit, and some answer nothing more after it.
const (
	probeMethod   = "server/discover"
	olderProtocol = "2025-11-25"
)

// patience is how long each kind of silence is put up with. Tests shorten it.
var patience = struct {
	probe        time.Duration // before initialize is sent after all
	handshake    time.Duration // before a server that has had the probe is started again without it
	report       time.Duration // before the user is told of a slow start; each further report takes twice as long
	page         time.Duration // for a page of a list, after the first
	afterTimeout time.Duration // before a server counts as hung
	afterCancel  time.Duration // longer, since the cancelled call had not used up its time
}{5 * time.Second, time.Minute, 5 * time.Second, 20 * time.Second, 5 * time.Second, 30 * time.Second}

// opening is one way to begin a connection.
type opening uint8

const (
	briefProbe   opening = iota // the probe, and initialize if that is not answered soon
	patientProbe                // for a new server that was only slow to start, and then refused initialize
	noProbe
	olderSSE // the HTTP+SSE transport
)

var errSilent = errors.New("it answered nothing")

// Connect starts or reaches a server. The context bounds the handshake only. Errors never repeat the URL.
// A URL is sent the login that is stored for the context's caller, if there is one.
func Connect(ctx context.Context, server Server) (*Client, error) {
	defer server.reportSlowStart()()
	if server.Older {
		client, err := connect(ctx, server, noProbe)
		switch isURL := len(server.Command) == 0; {
		case err == nil && isURL && client.recorder.SessionID() == "":
			client.Close() // with no session it can ask only in the newest version
		case err == nil || !isURL && !errors.As(err, new(*jsonrpc.Error)): // a command that cannot start would fail again
			return client, err
		}
	}
	first, cancel := context.WithTimeoutCause(ctx, patience.handshake, errSilent)
	defer cancel()
	client, err := connect(first, server, briefProbe)
	if err == nil {
		return client, nil
	}
	var failed *handshakeError
	switch {
	case ctx.Err() != nil || !errors.As(err, &failed) || errors.As(err, new(*logins.NeededError)):
		return nil, err
	case failed.upset:
		server.say("it may not know the newest protocol, so it is being tried again with an older one")
		return connect(ctx, server, noProbe)
	case failed.probeDropped:
		return connect(ctx, server, patientProbe)
	case len(server.Command) == 0:
		// As the specification advises, a URL that refuses is tried with the older transport.
		if older, olderErr := connect(ctx, server, olderSSE); olderErr == nil || errors.As(olderErr, new(*logins.NeededError)) {
			return older, olderErr
		}
	}
	return nil, err
}

// handshakeError has what is known of why a handshake failed.
type handshakeError struct {
	error
	upset        bool // the server ended or fell silent, and the probe may be why
	probeDropped bool // initialize was sent while the probe had no answer
}

func (e *handshakeError) Unwrap() error { return e.error }

// reportSlowStart says what is being waited for, until its result is called.
func (s Server) reportSlowStart() (stop func()) {
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for waited, pause := time.Duration(0), patience.report; ; pause *= 2 {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			waited += pause
			if len(s.Command) > 0 {
				s.say(fmt.Sprintf("still waiting, after %v, for %s to start and answer", waited, s.Command[0]))
			} else {
				s.say(fmt.Sprintf("still waiting, after %v, for its URL to answer", waited))
			}
		}
	}()
	return func() {
		close(done)
		<-ended
	}
}

func (s Server) say(message string) {
	if s.Warn != nil {
		s.Warn(message)
	}
}

type probeKey struct{}

// limitProbe gives up on a probe that is not answered soon, which makes the SDK send initialize.
func (r *recorder) limitProbe(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != probeMethod {
			return next(ctx, method, request)
		}
		ctx, cancel := context.WithTimeout(context.WithValue(ctx, probeKey{}, true), patience.probe)
		defer cancel()
		result, err := next(ctx, method, request)
		r.probeDropped.Store(err != nil && ctx.Err() != nil)
		return result, err
	}
}
