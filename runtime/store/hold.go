package store

import (
	"context"
	"time"

	"github.com/dendronc/dendron/internal/lent"
)

func init() { lent.HoldRecord, lent.PeekRecord = hold, peek }

// hold waits until nobody else holds the record at key, and then holds it while work runs. If the holder dies, the
// next waits out the lease, which is 30 seconds if zero. If the lease is lost, work's context is cancelled.
// A record that work leaves empty is removed.
func hold(ctx context.Context, s Store, key string, lease time.Duration, work func(context.Context, lent.HeldRecord) error) error {
	c := newClaim(s, key, lease, 0)
	_, err := c.acquire(ctx, func([]byte) bool { return true })
	if err != nil {
		return err
	}
	// What work saved is stored already. If this fails, the next holder waits out the lease.
	defer func() { _ = c.release(ctx, c.record.Body) }()
	c.renewDuring(ctx, func(ctx context.Context) { err = work(ctx, c) })
	return err
}

// peek returns what was last saved in a record that hold keeps, without waiting. It is empty if there is none.
func peek(ctx context.Context, s Store, key string) ([]byte, error) {
	c := claim{store: s, key: key}
	err := c.read(ctx)
	return c.record.Body, err
}

func (c *claim) Body() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.record.Body
}

func (c *claim) Save(ctx context.Context, body []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.take(ctx, body)
}
