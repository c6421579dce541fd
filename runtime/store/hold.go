package store

import (
	"context"
	"errors"
	"time"
)

// Held is a record that one caller has to itself.
type Held struct{ claim *claim }

// Hold waits until nobody else holds the record at key, and then holds it while work runs. If the holder dies, the
// next waits out the lease, which is 30 seconds if zero. If the lease is lost, work's context is cancelled.
// A record that work leaves empty is removed.
func Hold(ctx context.Context, s Store, key string, lease time.Duration, work func(context.Context, Held) error) (err error) {
	c := newClaim(s, key, lease, 0)
	for err = ErrConflict; errors.Is(err, ErrConflict); {
		err = c.await(ctx)
		if err == nil {
			err = c.take(ctx, c.record.Body)
		}
	}
	if err != nil {
		return err
	}
	defer func() {
		// What work saved is stored already. If this fails, the next holder waits out the lease.
		if len(c.record.Body) == 0 {
			_ = s.Delete(context.WithoutCancel(ctx), key, c.version)
		} else {
			_ = c.release(ctx, c.record.Body)
		}
	}()
	c.while(ctx, func(ctx context.Context) { err = work(ctx, Held{c}) })
	return err
}

// Peek returns what was last saved in a record that Hold keeps, without waiting. It is empty if there is none.
func Peek(ctx context.Context, s Store, key string) ([]byte, error) {
	c := claim{store: s, key: key}
	err := c.read(ctx)
	return c.record.Body, err
}

// Body returns what was last saved. It is empty for a new record.
func (h Held) Body() []byte {
	h.claim.mu.Lock()
	defer h.claim.mu.Unlock()
	return h.claim.record.Body
}

// Save stores body, even if ctx has ended. It fails if another has taken the record.
func (h Held) Save(ctx context.Context, body []byte) error {
	h.claim.mu.Lock()
	defer h.claim.mu.Unlock()
	return h.claim.take(ctx, body)
}
