// Package servers lets a via.Runner reach MCP servers, by command or by URL:
//
//	runner := &via.Runner{Servers: servers.Open}
//	defer runner.Close()
//
// A server is started on its first call, and again after it ends or hangs, with a pause that grows while it keeps failing.
// A call that may have reached the server is never repeated. Tools that differ from the source get a warning.
// Behind a gateway there may be several connections to one server, so that its questions reach the right client.
package servers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/subprocess"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

const (
	startTimeout = 3 * time.Minute // a launcher may have to download the server
	listTimeout  = 10 * time.Second

	// The pause before a start doubles with each failure, until an instance has lasted for steadyAfter.
	minPause    = 100 * time.Millisecond
	maxPause    = 30 * time.Second
	steadyAfter = 10 * time.Second
	// A call waits through a pause up to this long, and fails at once in a longer one.
	maxWait = 2 * time.Second
)

var errClosed = errors.New("it was closed")

// server is one connection's supervisor.
type server struct {
	backend.Config
	inbox   mcpclient.Inbox // these three are as in mcpclient.Server
	can     relay.Abilities
	older   bool
	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	warned string // the last warning of drift; it needs no lock, since only one instance starts at a time

	mu      sync.Mutex
	current *instance
}

// instance is one start of a server, or one connection to it. The fields after ready are set before it closes.
type instance struct {
	stderr subprocess.Tail
	pause  time.Duration // that came before it

	ready  chan struct{}
	client *mcpclient.Client
	err    error
	drift  drift

	started, ended time.Time // guarded by the server's lock
}

func (s *server) Close() {
	s.mu.Lock()
	s.end(errClosed)
	s.mu.Unlock()
	s.running.Wait()
}

// do makes a request, which is of the tool that is named, if any.
func (s *server) do(ctx context.Context, tool string, request func(*instance) error) error {
	for first := true; ; first = false {
		inst, err := s.connect(ctx)
		if err != nil {
			return err
		}
		err = request(inst)
		switch {
		case err == nil:
			return nil
		case first && errors.Is(err, mcpclient.ErrNotSent) && inst.client.Broken():
			// The server had gone, or had forgotten the session, before this call came.
		default:
			return s.explain(inst, tool, err)
		}
	}
}

// started returns the client of the instance that is running, or nil. It starts none.
func (s *server) started() *mcpclient.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if inst := s.current; inst != nil && !inst.started.IsZero() && inst.ended.IsZero() {
		return inst.client
	}
	return nil
}

func (s *server) explain(inst *instance, tool string, err error) error {
	refused, unsent := errors.Is(err, mcpclient.ErrRefused), errors.Is(err, mcpclient.ErrNotSent)
	switch {
	case refused && inst.drift[tool] != "":
		err = fmt.Errorf("%w; its tools differ from the source: %s", err, inst.drift[tool])
	case refused:
	case s.life.Err() != nil:
		err = errClosed
	case inst.client.Broken():
		err = s.withStderr(inst, inst.client.Explain(fmt.Errorf("the connection was lost: %w", err)))
	}
	if refused || unsent {
		return err
	}
	return once.InDoubt(err)
}

// connect returns an instance that is ready. Calls that come together share one start, which outlives any one of them.
func (s *server) connect(ctx context.Context) (*instance, error) {
	inst, err := s.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-inst.ready:
		return inst, inst.err
	case <-ctx.Done():
		return nil, s.withStderr(inst, fmt.Errorf("it had not started yet: %w", context.Cause(ctx)))
	}
}

// latest returns the current instance, and starts another if that has ended.
func (s *server) latest() (*instance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.current
	switch {
	case s.life.Err() != nil:
		return nil, errClosed
	case last != nil && !last.hasEnded():
		return last, nil
	}
	next, wait := &instance{ready: make(chan struct{})}, time.Duration(0)
	if last != nil {
		last.markEnded()
		if last.err != nil || last.ended.Sub(last.started) < steadyAfter {
			next.pause = min(max(2*last.pause, minPause), maxPause)
		}
		if errors.As(last.err, new(*logins.NeededError)) {
			next.pause = minPause // the first call after a login must not be kept waiting
		}
		wait = next.pause - time.Since(last.ended)
		if wait > maxWait {
			cause := last.err
			if cause == nil {
				cause = s.withStderr(last, errors.New("it stopped"))
			}
			return nil, fmt.Errorf("it keeps failing, and will not be tried again for %v: %w", wait.Round(time.Second), cause)
		}
	}
	s.current = next
	s.running.Go(func() { s.supervise(next, last, wait) })
	return next, nil
}

func (inst *instance) hasEnded() bool {
	select {
	case <-inst.ready:
		return !inst.ended.IsZero() || inst.client.Broken()
	default:
		return false
	}
}

func (inst *instance) markEnded() {
	if inst.ended.IsZero() {
		inst.ended = time.Now()
	}
}

// supervise starts an instance after a pause, and returns when it and its processes have ended.
func (s *server) supervise(inst, last *instance, wait time.Duration) {
	if last != nil && last.client != nil && s.Command != nil {
		last.client.Close() // two copies might share a file or a port
	}
	select {
	case <-time.After(wait):
		inst.client, inst.err = s.start(inst)
	case <-s.life.Done():
		inst.err = errClosed
	}
	s.mu.Lock()
	inst.started = time.Now()
	if inst.err != nil {
		inst.markEnded()
	}
	s.mu.Unlock()
	close(inst.ready)
	if inst.err != nil {
		return
	}
	defer inst.client.Close()
	defer context.AfterFunc(s.life, inst.client.Close)()
	inst.client.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	inst.markEnded()
}

func (s *server) start(inst *instance) (*mcpclient.Client, error) {
	ctx, cancel := context.WithTimeoutCause(s.life, startTimeout, fmt.Errorf("it gave no answer in %v", startTimeout))
	defer cancel()
	target := mcpclient.Server{Command: s.Command, Env: subprocess.Environment(s.Env), Stderr: &inst.stderr, Headers: s.Headers, Warn: s.Warn}
	target.Dir = s.Dir
	target.Inbox, target.Can, target.Older = s.inbox, s.can, s.older
	failed := "it could not be started"
	if s.URL != nil {
		target.URL, failed = s.URL.String(), "it could not be reached"
		target.Secret = func(token string) { s.Secrets.AddToken(caller.Of(ctx), token) }
	}
	client, err := mcpclient.Connect(ctx, target)
	if err != nil {
		return nil, s.withStderr(inst, fmt.Errorf("%s: %w", failed, err))
	}
	// The SDK also needs the list, to know which arguments go in headers. A server with none may still take calls.
	ctx, cancel = context.WithTimeoutCause(s.life, listTimeout, fmt.Errorf("it gave no answer in %v", listTimeout))
	defer cancel()
	listed, err := client.Tools(ctx)
	switch {
	case err == nil:
		inst.drift = findDrift(s.Tools, listed)
	case s.life.Err() == nil && (ctx.Err() != nil || errors.Is(err, mcpclient.ErrPartial)):
		s.Warn(fmt.Sprintf("its tools were not compared with the source: %v", err))
	}
	if warning := inst.drift.String(); warning != "" && warning != s.warned {
		s.warned = warning
		s.Warn(warning)
	}
	return client, nil
}

func (s *server) withStderr(inst *instance, err error) error {
	if text := inst.stderr.Last(s.Secrets.Hide); text != "" {
		return fmt.Errorf("%w\nIts standard error ends:\n%s", err, text)
	}
	return err
}
