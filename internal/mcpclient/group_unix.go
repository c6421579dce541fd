//go:build unix

package mcpclient

import (
	"os/exec"
	"sync"
	"syscall"
)

// ownGroup lets the caller end what a launcher such as npx leaves running. The SDK signals only the launcher.
func ownGroup(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return sync.OnceFunc(func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // most often nothing is left
		}
	})
}
