package headstart

import (
	"runtime"
	"syscall"
)

// useHugePages asks that the next bytes of the heap be mapped megabytes at a time. Most systems do that only on request,
// and otherwise a third of a compile goes to page faults. The advice stays with the block's addresses once it is freed.
func useHugePages(bytes int) {
	if syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
