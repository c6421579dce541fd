package lists

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// MapInParallel is Map on all cores.
func MapInParallel[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
			results[i] = f(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return results
}
