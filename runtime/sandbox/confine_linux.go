package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const supported = true

// executable stays right when the file is replaced or deleted while the program runs.
func executable() (string, error) { return "/proc/self/exe", nil }

// confine caps address space. RLIMIT_DATA will not do: under it, one large allocation crashes Go's collector with
// no word of memory.
func confine(memory int) error {
	warmUp()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return err
	}
	for resource, limit := range map[int]uint64{
		syscall.RLIMIT_AS:     pages*uint64(os.Getpagesize()) + uint64(memory),
		syscall.RLIMIT_NOFILE: 0,
		syscall.RLIMIT_FSIZE:  0,
		syscall.RLIMIT_CORE:   0,
	} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil {
			return os.NewSyscallError("setrlimit", err)
		}
	}
	// Some emulators of Linux take the limit and ignore it.
	if _, err := syscall.Mmap(-1, 0, memory+minMemory, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON); err == nil {
		return errUncapped
	}
	return nil
}

// warmUp has Go make what it could not once confined: the poller's descriptors, and spare threads, each of which
// takes much address space in a program that links C.
func warmUp() {
	const threads = 4
	var locked, done sync.WaitGroup
	locked.Add(threads)
	for range threads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			locked.Done()
			locked.Wait()
		})
	}
	done.Wait()
	time.Sleep(time.Nanosecond)
}
