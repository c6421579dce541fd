package serve

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// This file suits Go's runtime to a process that makes many short calls.

const (
	maxGCPercent = 400
	minGarbage   = 16 << 20
)

// collectLessOften lets a small heap gather minGarbage between collections, from now on. Calls make much garbage and keep
// little, so by Go's default a tenth of their time would go to collecting it. A large heap keeps the usual percentage.
func collectLessOften(usual int) {
	if usual < 0 {
		return // the collector has been turned off
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usual, int(min(100*minGarbage/max(live[0].Value.Uint64(), 1), maxGCPercent))))
	runtime.AddCleanup(new(*int), collectLessOften, usual) // which runs after the next collection
}

// keepATimerDue spares each call the waking of a sleeping thread, which the runtime does for a new timer that is due before
// all others. Every time-out of a call or a request is longer than this one.
func keepATimerDue() { time.AfterFunc(5*time.Second, keepATimerDue) }
