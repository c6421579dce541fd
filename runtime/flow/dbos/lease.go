package dbos

import (
	"context"
	"errors"
	"time"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/dendronc/dendron/runtime/internal/lease"
	"github.com/dendronc/dendron/runtime/store"
)

const leasePrefix = "flow-process/"

// keepLease says that this process is alive, until endLease. If the lease merely runs out, as when the database was
// away, no call is stopped: it is only a sign to others, and cancelling a session is what keeps two from one run.
func (e *engine) keepLease(ctx context.Context) error {
	announce := func(ctx context.Context) error {
		_, err := e.store.Put(ctx, leasePrefix+e.process, nil, store.Any, e.worker.Lease)
		return err
	}
	if err := announce(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := lease.Keep(e.worker.Lease, func() bool {
		_ = announce(ctx) // the next may get through
		return true
	})
	e.endLease = func() {
		cancel()
		stop()
	}
	return nil
}

// isLive reports whether a process is still at work on a session.
func (e *engine) isLive(ctx context.Context, s *storedSession) (bool, error) {
	if s.Status != transact.WorkflowStatusPending {
		return false, nil
	}
	if s.input.Process == e.process {
		_, here := e.sessions.Load(s.ID)
		return here, nil
	}
	_, err := e.store.Get(ctx, leasePrefix+s.input.Process)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return true, err
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(delay):
		return nil
	}
}
