// Package servers lets a via.Runner reach MCP servers, by command or by URL:
//
//	runner := &via.Runner{Servers: servers.Open}
//	defer runner.Close()
package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/subprocess"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

const (
	startTimeout = 2 * time.Minute // a launcher may have to download the server
	listTimeout  = 10 * time.Second

	// The pause before a start doubles with each failure, until a run has lasted for steadyAfter.
	minPause    = 100 * time.Millisecond
	maxPause    = 30 * time.Second
	steadyAfter = 10 * time.Second
	// A call sits out a pause up to this long, and fails at once in a longer one.
	maxWait = 2 * time.Second
)

var errClosed = errors.New("it was closed")

// Open is the value for via.Runner's Servers field.
func Open(config backend.Config) backend.Backend {
	s := &server{Config: config}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s
}

type server struct {
	backend.Config
	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	warned string // only one run is starting at a time

	mu      sync.Mutex
	current *run
}

// run is one start of a server. The fields after ready are set before it closes.
type run struct {
	stderr subprocess.Tail
	pause  time.Duration // that came before it

	ready  chan struct{}
	client *mcpclient.Client
	err    error
	drift  drift

	since, until time.Time // guarded by the server's lock
}

func (s *server) Close() {
	s.mu.Lock()
	s.end(errClosed)
	s.mu.Unlock()
	s.running.Wait()
}

func (s *server) Call(ctx context.Context, call backend.Call) (jsonv.Value, error) {
	var report func(*mcpclient.Progress)
	if call.Progress != nil {
		report = func(p *mcpclient.Progress) {
			call.Progress(runtime.Progress{Done: p.Progress, Total: p.Total, Message: p.Message})
		}
	}
	name := cmp.Or(call.Tool.Via.Remote, call.Tool.Name)
	for first := true; ; first = false {
		r, err := s.connect(ctx)
		if err != nil {
			return "", err
		}
		result, err := r.client.Call(ctx, name, call.Args, report)
		switch {
		case err == nil:
			return result, nil
		case first && errors.Is(err, mcpclient.ErrNotSent) && r.client.Broken():
			// The server had gone, or had forgotten the session, before this call came.
		default:
			return "", s.explain(r, name, err)
		}
	}
}

func (s *server) explain(r *run, tool string, err error) error {
	refused, unsent := errors.Is(err, mcpclient.ErrRefused), errors.Is(err, mcpclient.ErrNotSent)
	switch {
	case refused && r.drift[tool] != "":
		err = fmt.Errorf("%w; its tools differ from the source: %s", err, r.drift[tool])
	case refused:
	case s.life.Err() != nil:
		err = errClosed
	case r.client.Broken():
		err = s.withStderr(r, r.client.Explain(fmt.Errorf("the connection was lost: %w", err)))
	}
	if refused || unsent {
		return err
	}
	return once.InDoubt(err)
}

// connect returns a run that is ready. Calls that come together share one start, which outlives any one of them.
func (s *server) connect(ctx context.Context) (*run, error) {
	r, err := s.latest()
	if err != nil {
		return nil, err
	}
	select {
	case <-r.ready:
		return r, r.err
	case <-ctx.Done():
		return nil, s.withStderr(r, fmt.Errorf("it had not started yet: %w", context.Cause(ctx)))
	}
}

// latest returns the current run, and begins another if that is over.
func (s *server) latest() (*run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.current
	switch {
	case s.life.Err() != nil:
		return nil, errClosed
	case last != nil && !last.over():
		return last, nil
	}
	next, wait := &run{ready: make(chan struct{})}, time.Duration(0)
	if last != nil {
		last.stop()
		if last.err != nil || last.until.Sub(last.since) < steadyAfter {
			next.pause = min(max(2*last.pause, minPause), maxPause)
		}
		wait = next.pause - time.Since(last.until)
		if wait > maxWait {
			cause := last.err
			if cause == nil {
				cause = s.withStderr(last, errors.New("it stopped"))
			}
			return nil, fmt.Errorf("it keeps failing, and will not be tried again for %v: %w", wait.Round(time.Second), cause)
		}
	}
	s.current = next
	s.running.Go(func() { s.keep(next, last, wait) })
	return next, nil
}

func (r *run) over() bool {
	select {
	case <-r.ready:
		return !r.until.IsZero() || r.client.Broken()
	default:
		return false
	}
}

func (r *run) stop() {
	if r.until.IsZero() {
		r.until = time.Now()
	}
}

// keep sees a run through, from its start to the end of its processes.
func (s *server) keep(r, last *run, wait time.Duration) {
	if last != nil && last.client != nil && s.Command != nil {
		last.client.Close() // two copies might share a file or a port
	}
	select {
	case <-time.After(wait):
		r.client, r.err = s.start(r)
	case <-s.life.Done():
		r.err = errClosed
	}
	s.mu.Lock()
	r.since = time.Now()
	if r.err != nil {
		r.stop()
	}
	s.mu.Unlock()
	close(r.ready)
	if r.err != nil {
		return
	}
	defer r.client.Close()
	defer context.AfterFunc(s.life, r.client.Close)()
	r.client.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	r.stop()
}

func (s *server) start(r *run) (*mcpclient.Client, error) {
	ctx, cancel := context.WithTimeoutCause(s.life, startTimeout, fmt.Errorf("it gave no answer in %v", startTimeout))
	defer cancel()
	target := mcpclient.Server{Command: s.Command, Env: subprocess.Environment(s.Env), Stderr: &r.stderr, Headers: s.Headers}
	failed := "it could not be started"
	if s.URL != nil {
		target.URL, failed = s.URL.String(), "it could not be reached"
	}
	client, err := mcpclient.Connect(ctx, target)
	if err != nil {
		return nil, s.withStderr(r, fmt.Errorf("%s: %w", failed, err))
	}
	// The SDK also needs the list, to know which arguments go in headers. A server with none may still take calls.
	ctx, cancel = context.WithTimeout(s.life, listTimeout)
	defer cancel()
	if listed, err := client.Tools(ctx); err == nil {
		r.drift = findDrift(s.Tools, listed)
	}
	if warning := r.drift.String(); warning != "" && warning != s.warned {
		s.warned = warning
		s.Warn(warning)
	}
	return client, nil
}

func (s *server) withStderr(r *run, err error) error {
	if text := r.stderr.Last(s.Secrets.Hide); text != "" {
		return fmt.Errorf("%w\nIts standard error ends:\n%s", err, text)
	}
	return err
}
