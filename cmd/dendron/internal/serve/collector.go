package serve

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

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
