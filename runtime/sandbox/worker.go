package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/subprocess"
)

// maxStartTime bounds the program's own initialisation, which does not count against the code.
const maxStartTime = 30 * time.Second

// request and response travel between the host and the child, encoded with gob.
type request struct {
	Code, Args, Tests string
	Testing           bool
}

type response struct {
	Result, Error string
	Calls         []Call
	TooMuchOutput bool
	NeedsRestart  bool // the process has used so much memory that the next call gets a new one
}

// worker is the host's end of a child process.
type worker struct {
	limits  Limits
	cmd     *exec.Cmd
	process *subprocess.Process
	stdout  *os.File
	stderr  headBuffer
	send    *gob.Encoder
	receive *gob.Decoder
}

func startWorker(ctx context.Context, limits Limits) (*worker, error) {
	w := &worker{limits: limits}
	if err := w.start(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	late := fmt.Errorf("%w: its process did not reach sandbox.Main in %v", ErrUnavailable, maxStartTime)
	if err := w.within(ctx, maxStartTime, late, w.greet); err != nil {
		w.stop()
		if errors.Is(err, errBroken) {
			err = fmt.Errorf("%w: its process did not start: %s", ErrUnavailable, w.exitReason())
		}
		return nil, err
	}
	return w, nil
}

func (w *worker) start() error {
	path, err := executable()
	if err != nil {
		return err
	}
	// Not StdoutPipe, which closes as the process ends, whatever is still unread.
	read, write, err := os.Pipe()
	if err != nil {
		return err
	}
	defer write.Close()
	w.cmd = &exec.Cmd{Path: path, Args: []string{childName}, Env: []string{}, Stdout: write, Stderr: &w.stderr, WaitDelay: time.Second}
	stdin, err := w.cmd.StdinPipe()
	if err == nil {
		w.process, err = subprocess.Start(w.cmd)
	}
	if err != nil {
		return errors.Join(err, read.Close())
	}
	w.stdout, w.send = read, gob.NewEncoder(stdin)
	return nil
}

// greet waits until the child is confined. It skips what the program prints as it initialises.
func (w *worker) greet() error {
	if err := w.send.Encode(w.limits); err != nil {
		return err
	}
	lines := bufio.NewReader(w.stdout)
	for {
		line, err := lines.ReadSlice('\n')
		if strings.HasSuffix(string(line), greeting) {
			w.receive = gob.NewDecoder(lines)
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (w *worker) ask(ctx context.Context, r *request) (*response, error) {
	var answer response
	err := w.within(ctx, w.limits.Time, ErrTime, func() error {
		if err := w.send.Encode(r); err != nil {
			return err
		}
		return w.receive.Decode(&answer)
	})
	switch {
	case errors.Is(err, ErrTime):
		return nil, fmt.Errorf("%w: the limit is %v", err, w.limits.Time)
	case errors.Is(err, errBroken):
		return nil, w.explainExit()
	}
	return &answer, err
}

var errBroken = errors.New("the process stopped answering")

// within runs talk, which writes to the process and reads from it. If that takes too long it kills the process,
// which also ends talk.
func (w *worker) within(ctx context.Context, limit time.Duration, late error, talk func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	defer cancel()
	cancelKill := context.AfterFunc(ctx, w.kill)
	err := talk()
	switch {
	case !cancelKill():
		return context.Cause(ctx)
	case err != nil:
		return errBroken
	}
	return nil
}

// explainExit reads the crash report of Go's runtime, since the child cannot recover from a stack overflow or from
// running out of memory.
func (w *worker) explainExit() error {
	w.stop()
	switch report := string(w.stderr); {
	case strings.Contains(report, "stack overflow"):
		return ErrDepth
	case strings.Contains(report, "out of memory"), strings.Contains(report, "allocate"), strings.Contains(report, "address space"):
		return fmt.Errorf("%w: the limit is %d MiB", ErrMemory, w.limits.Memory>>20)
	}
	return fmt.Errorf("the code ended its process: %s", w.exitReason())
}

func (w *worker) exitReason() string {
	if line, _, _ := strings.Cut(strings.TrimSpace(string(w.stderr)), "\n"); line != "" {
		return line
	}
	return w.cmd.ProcessState.String()
}

func (w *worker) kill() { _ = w.cmd.Process.Kill() } // it may have ended

func (w *worker) stop() {
	w.kill()
	<-w.process.Exited()
	_ = w.stdout.Close() // it may be closed already
}

func (w *worker) ended() bool {
	select {
	case <-w.process.Exited():
		return true
	default:
		return false
	}
}

// headBuffer keeps the start of what is written to it.
type headBuffer []byte

func (h *headBuffer) Write(data []byte) (int, error) {
	const maxBytes = 16 << 10
	*h = append(*h, data[:min(len(data), maxBytes-len(*h))]...)
	return len(data), nil
}
