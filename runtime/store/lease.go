package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime/internal/lease"
)

const (
	recordFormat = 1
	writeTimeout = time.Minute
	defaultLease = 30 * time.Second
	minLease     = 10 * time.Millisecond
)

var errLeaseLost = errors.New("its lease ran out, or its walk was deleted")

// record is the stored form of a walk or an approval: a line of JSON, and then the body as it is.
type record struct {
	Format  int    `json:"format"`
	Origin  string `json:"origin,omitempty"` // tells a walk from an earlier one with the same id
	Writer  string `json:"writer,omitempty"`
	LeaseMS int64  `json:"lease_ms,omitempty"` // for how long after this write the writer has the record to itself
	Body    []byte `json:"-"`
}

func (r record) encode() []byte {
	r.Format = recordFormat
	head, _ := json.Marshal(r) // strings and numbers cannot fail
	return slices.Concat(head, []byte("\n"), r.Body)
}

// claim is one caller's view of a record, through which it writes by compare-and-swap.
type claim struct {
	store      Store
	key        string
	writer     string
	lease, ttl time.Duration
	renew      func(context.Context) error // if set, it takes the lease again in place of take

	mu      sync.Mutex // keeps a Save apart from a renewal
	record  record
	version Version
	age     time.Duration
}

// newClaim takes a length of zero for the default lease.
func newClaim(s Store, key string, length, ttl time.Duration) *claim {
	return &claim{store: s, key: key, writer: rand.Text(), lease: max(cmp.Or(length, defaultLease), minLease), ttl: ttl}
}

// read leaves the version Absent if there is no record.
func (c *claim) read(ctx context.Context) error {
	entry, err := c.store.Get(ctx, c.key)
	c.record, c.version, c.age = record{}, entry.Version, entry.Age
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading from the store: %w", err)
	}
	var head []byte
	head, c.record.Body, _ = bytes.Cut(entry.Value, []byte("\n"))
	switch err := json.Unmarshal(head, &c.record); {
	case c.record.Format > recordFormat:
		return fmt.Errorf("the stored record is in format %d, and this program reads up to %d", c.record.Format, recordFormat)
	case err != nil || c.record.Format < 1:
		return errors.New("the stored record is damaged")
	}
	return nil
}

// held reports whether the latest writer's lease was still running when the record was read.
func (c *claim) held() bool { return c.age.Milliseconds() < c.record.LeaseMS }

// leaseHolderKey marks the context of work done under a writer's lease.
type leaseHolderKey string

var errOwnLease = errors.New("the caller holds the lease itself")

// readOnceFree reads the record once nobody holds it.
func (c *claim) readOnceFree(ctx context.Context) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := c.read(ctx); err != nil || !c.held() {
			return err
		}
		if ctx.Value(leaseHolderKey(c.record.Writer)) != nil {
			return errOwnLease
		}
		select {
		case <-time.After(pause/2 + mathrand.N(pause/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// acquire waits until nobody holds the record, and then begins a lease on it, unless its body is not wanted.
func (c *claim) acquire(ctx context.Context, wanted func(body []byte) bool) (taken bool, err error) {
	for {
		if err := c.readOnceFree(ctx); err != nil || !wanted(c.record.Body) {
			return false, err
		}
		if err := c.take(ctx, c.record.Body); !errors.Is(err, ErrConflict) {
			return err == nil, err
		}
	}
}

// take stores body and begins a lease.
func (c *claim) take(ctx context.Context, body []byte) error {
	return c.write(ctx, body, c.lease, min(c.lease, time.Second))
}

// release stores body with no lease, or removes the record if body is empty.
func (c *claim) release(ctx context.Context, body []byte) error {
	if len(body) == 0 {
		return c.store.Delete(context.WithoutCancel(ctx), c.key, c.version)
	}
	return c.write(ctx, body, 0, c.patience())
}

// patience is how long to retry a write. The body of a held record is a result, which is worth a longer wait.
func (c *claim) patience() time.Duration {
	if c.record.Writer == c.writer {
		return c.lease
	}
	return min(c.lease, time.Second)
}

// write stores body with a lease of some length.
func (c *claim) write(ctx context.Context, body []byte, length, patience time.Duration) error {
	next := record{Origin: c.record.Origin, Writer: c.writer, LeaseMS: length.Milliseconds(), Body: body}
	value, ttl := next.encode(), c.ttl
	if ttl > 0 {
		ttl = max(ttl, ttl+length) // the sum may overflow
	}
	if err := CheckPut(c.key, value, ttl); err != nil {
		return err
	}
	return persist(ctx, patience, func(ctx context.Context) error {
		for {
			version, err := c.store.Put(ctx, c.key, value, c.version, ttl)
			if err == nil {
				c.record, c.version = next, version
			}
			if !errors.Is(err, ErrConflict) {
				return err
			}
			// The other writer may be this one, whose earlier write arrived though it was reported as failed.
			current := claim{store: c.store, key: c.key}
			if err := current.read(ctx); err != nil {
				return err
			}
			if current.record.Writer != c.writer {
				return ErrConflict
			}
			c.version = current.version
		}
	})
}

// persist goes on with a write after the caller has given up, and retries for as long as its patience lasts, since
// a write that may or may not have arrived would leave the call stored as running.
func persist(ctx context.Context, patience time.Duration, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	for deadline, pause := time.Now().Add(patience), 10*time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := write(ctx)
		if err == nil || errors.Is(err, ErrConflict) {
			return err
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			return fmt.Errorf("writing to the store: %w", err)
		}
		time.Sleep(pause)
	}
}

func (c *claim) takeAgain(ctx context.Context) error {
	if c.renew != nil {
		return c.renew(ctx)
	}
	return c.take(ctx, c.record.Body)
}

// renewDuring renews a taken lease for as long as work runs. If the lease is lost, it cancels work's context.
func (c *claim) renewDuring(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, leaseHolderKey(c.writer), true))
	defer cancel(nil)
	expiry := time.AfterFunc(c.lease, func() { cancel(errLeaseLost) })
	defer expiry.Stop()

	stop := lease.Keep(c.lease, func() bool {
		began := time.Now()
		c.mu.Lock()
		defer c.mu.Unlock()
		err := c.takeAgain(ctx)
		lost := errors.Is(err, ErrConflict)
		if lost {
			cancel(errLeaseLost)
		} else if err == nil {
			expiry.Reset(c.lease - time.Since(began))
		}
		return !lost
	})
	defer stop()
	work(ctx)
}
