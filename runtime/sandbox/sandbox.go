// Package sandbox runs untrusted Starlark with no files, network or environment, and with hard caps on time, memory
// and output.
//
// Starlark's step limit does not reach inside a built-in call, and it has no cap on memory. So code is parsed and run
// only in a child process, which is the program's own executable: see Main.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// The errors for code that passes a cap.
var (
	ErrTime   = errors.New("the code ran out of time")
	ErrMemory = errors.New("the code ran out of memory")
	ErrDepth  = errors.New("the code's calls or values are nested too deeply")
	ErrOutput = errors.New("the code gave too much output")
)

// ErrUnavailable is in every error that is the sandbox's fault, not the code's.
var ErrUnavailable = errors.New("the sandbox cannot run")

// minMemory is the lowest cap on memory. Go reserves its heap 64 MiB at a time.
const minMemory = 128 << 20

// maxIdleTime is how long a process waits for another call before it is ended.
const maxIdleTime = 30 * time.Second

// Limits are the caps on one call. A zero field takes its default.
type Limits struct {
	Time      time.Duration // by the clock; 5 s
	Memory    int           // in bytes, beyond what the process has as it starts; 256 MiB
	Output    int           // in bytes, of the result and all that is printed; 1 MiB
	Processes int           // calls at once, while others wait; one for each CPU, up to 4
}

// Sandbox runs code. It is safe for any number of goroutines.
type Sandbox struct {
	limits Limits
	slots  []slot
	free   chan *slot
	closed context.Context
	close  context.CancelFunc
}

// slot holds at most one process, which is started when a call needs it and ended when it is idle.
type slot struct {
	sync.Mutex
	worker *worker
	idle   *time.Timer
}

// New returns a sandbox. It starts no process until there is code to run.
func New(limits Limits) (*Sandbox, error) {
	limits = Limits{
		cmp.Or(limits.Time, 5*time.Second), cmp.Or(limits.Memory, 256<<20), cmp.Or(limits.Output, 1<<20),
		cmp.Or(limits.Processes, min(runtime.NumCPU(), 4)),
	}
	switch {
	case !supported:
		return nil, fmt.Errorf("%w on %s: it cannot cap memory there", ErrUnavailable, runtime.GOOS)
	case !hasMain.Load():
		return nil, fmt.Errorf("%w: the first line of main, or of TestMain, must be sandbox.Main()", ErrUnavailable)
	case limits.Time < 0 || limits.Output < 0 || limits.Processes < 0 || limits.Memory < minMemory:
		return nil, fmt.Errorf("%w: limits must be positive, and that on memory at least %d MiB", ErrUnavailable, minMemory>>20)
	}
	s := &Sandbox{limits: limits, slots: make([]slot, limits.Processes), free: make(chan *slot, limits.Processes)}
	s.closed, s.close = context.WithCancel(context.Background())
	for i := range s.slots {
		s.free <- &s.slots[i]
	}
	return s, nil
}

// Run calls the code's run(args) with JSON arguments, and returns its result as JSON. Globals are frozen, so nothing
// passes from one call to the next.
func (s *Sandbox) Run(ctx context.Context, code string, args json.RawMessage) (json.RawMessage, error) {
	answer, err := s.do(ctx, &request{Code: code, Args: cmp.Or(string(args), "{}")})
	if err != nil {
		return nil, err
	}
	return json.RawMessage(answer.Result), nil
}

// Call is a call of run that a test made, and that succeeded.
type Call struct{ Args, Result string }

// Test runs each function in tests whose name begins with test_, all within the caps of one call. Tests see run,
// assert_eq(got, want) and assert_fails(function). There must be one, and each must call run and assert something.
func (s *Sandbox) Test(ctx context.Context, code, tests string) ([]Call, error) {
	answer, err := s.do(ctx, &request{Code: code, Tests: tests, Testing: true})
	if err != nil {
		return nil, err
	}
	return answer.Calls, nil
}

// Close ends every process, and with it any call that is running.
func (s *Sandbox) Close() error {
	s.close()
	for i := range s.slots {
		s.slots[i].stopWhenFree()
	}
	return nil
}

func (s *Sandbox) do(ctx context.Context, r *request) (*response, error) {
	var free *slot
	select {
	case free = <-s.free:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { s.free <- free }()
	free.Lock()
	defer free.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.closed.Err() != nil {
		return nil, errClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.closed, func() { cancel(errClosed) })()

	answer, err := free.ask(ctx, r, s.limits)
	switch {
	case err != nil:
		return nil, err
	case answer.TooMuchOutput:
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrOutput, s.limits.Output)
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	}
	return answer, nil
}

var errClosed = fmt.Errorf("%w: it is closed", ErrUnavailable)

func (s *slot) ask(ctx context.Context, r *request, limits Limits) (answer *response, err error) {
	if s.worker == nil || s.worker.ended() {
		s.stopWorker()
		s.worker, err = startWorker(ctx, limits)
		if err != nil {
			return nil, err
		}
		s.idle = time.AfterFunc(maxIdleTime, s.stopWhenFree)
	}
	s.idle.Stop()
	answer, err = s.worker.ask(ctx, r)
	if err != nil || answer.NeedsRestart {
		s.stopWorker()
	} else {
		s.idle.Reset(maxIdleTime)
	}
	return answer, err
}

func (s *slot) stopWhenFree() {
	s.Lock()
	defer s.Unlock()
	s.stopWorker()
}

func (s *slot) stopWorker() {
	if s.worker != nil {
		s.idle.Stop()
		s.worker.stop()
		s.worker = nil
	}
}
