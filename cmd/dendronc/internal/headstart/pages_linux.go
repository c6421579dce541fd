package headstart

import "syscall"

// adviseHugePages allocates a block, and asks that its addresses be mapped megabytes at a time. Many systems do that only
// on request, and otherwise a third of a compile goes to page faults. It reports whether the system agreed.
func adviseHugePages(size int) bool {
	return syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil
}
