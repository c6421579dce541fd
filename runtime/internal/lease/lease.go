// Package lease keeps up a process's claim on something in a store.
//
// A lease is an entry that counts for a set time after it was last written. Its holder writes it again and again, so
// others can tell a process that is slow from one that has died.
package lease

import (
	"sync"
	"time"
)

// renewals is how often a lease is written in its own length, so that a few writes in a row may fail.
const renewals = 4

// Keep calls renew often enough for a lease of this length, until renew returns false or stop is called.
// Stop waits for a renewal that is under way.
func Keep(length time.Duration, renew func() bool) (stop func()) {
	stopping := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(length / renewals):
			}
			if !renew() {
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopping)
		renewing.Wait()
	})
}
