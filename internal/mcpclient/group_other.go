//go:build !unix

package mcpclient

import "os/exec"

// ownGroup leaves the command to the SDK, which ends the one process.
func ownGroup(*exec.Cmd) (end func()) { return func() {} }
