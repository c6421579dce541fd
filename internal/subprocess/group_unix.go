//go:build unix

package subprocess

import (
	"os/exec"
	"syscall"
)

// watch waits for its input to close, as it does when this process ends in any way, and then ends its own group.
const watch = `trap '' TERM HUP; read line; kill -s TERM 0; sleep 1; kill -s KILL 0`

// group is a process group. Its leader is a shell that runs watch, if the system has a shell.
type group struct {
	id      int
	watcher *exec.Cmd
}

func startInGroup(cmd *exec.Cmd) (*group, error) {
	g := new(group)
	watcher := exec.Command("/bin/sh", "-c", watch)
	watcher.Env, watcher.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := watcher.StdinPipe(); err == nil && watcher.Start() == nil {
		g.id, g.watcher = watcher.Process.Pid, watcher
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if g.watcher == nil {
		dieWithParent(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	if g.id == 0 {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) kill() { g.signal(syscall.SIGKILL) }

func (g *group) signal(signal syscall.Signal) {
	if g.id != 0 { // which would mean this process's own group
		_ = syscall.Kill(-g.id, signal) // most often nothing is left
	}
}

// release ends what is left of the group.
func (g *group) release() {
	g.kill()
	if g.watcher != nil {
		_ = g.watcher.Wait() // it was killed
	}
}
