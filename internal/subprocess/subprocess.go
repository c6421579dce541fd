// Package subprocess runs a command so that neither it nor what it starts outlives its use, or this process.
package subprocess

import (
	"errors"
	"os/exec"
	goruntime "runtime"
	"time"

	"github.com/dendronc/dendron/internal/homepath"
)

// GracePeriod is how long a command has to end after it is asked to.
const GracePeriod = time.Second

// Process is a running command, with whatever it starts in turn. When the command ends, the rest are killed.
type Process struct {
	group  *group
	exited chan struct{}
	err    error
}

// Start starts cmd in a process group of its own, and waits for it in the background.
func Start(cmd *exec.Cmd) (*Process, error) {
	program, err := homepath.Expand(cmd.Path)
	if err != nil {
		return nil, err
	}
	cmd.Path = program
	p, started := &Process{exited: make(chan struct{})}, make(chan error)
	go p.run(cmd, started)
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Process) run(cmd *exec.Cmd, started chan<- error) {
	// Linux signals the command when the thread that started it ends, so that thread must last.
	goruntime.LockOSThread()
	defer goruntime.UnlockOSThread()
	var err error
	p.group, err = startInGroup(cmd)
	started <- err
	if err != nil {
		return
	}
	p.err = cmd.Wait()
	if errors.Is(p.err, exec.ErrWaitDelay) {
		p.err = nil
	}
	p.group.release()
	close(p.exited)
}

// Exited is closed once the command has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Err waits for the command to end, and returns how it failed, or nil.
func (p *Process) Err() error {
	<-p.exited
	return p.err
}

// Stop ends the command, first by asking and then by force, and waits for it.
func (p *Process) Stop() {
	select {
	case <-p.exited:
		return // its group's id may be another's by now
	default:
	}
	p.group.terminate()
	select {
	case <-p.exited:
	case <-time.After(GracePeriod):
		p.group.kill()
		<-p.exited
	}
}
