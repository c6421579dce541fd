//go:build unix

package measure

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

func ownCPU() time.Duration {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func peakMemory(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// forgetOwnPeak lowers the floor under a command's peak memory, which Linux starts at the peak of its parent.
func forgetOwnPeak() {
	if runtime.GOOS == "linux" {
		debug.FreeOSMemory()
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	}
}
