package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/callname"
)

// verdictTTL bounds the wait between an approver's answer and the call's start, after which the walk holds the outcome.
const verdictTTL = time.Hour

// approvals asks once for each call of one walk, however many replicas receive it and however often it meets the gate.
// The lease is on that call's own record, so the walk stays free while a person thinks.
type approvals struct {
	walks  *Walks
	origin string
	// attempt stands in for the id of a call that has none, while that call may meet the gate again.
	attempt string
}

func (a *approvals) wrap(approve runtime.Approver) runtime.Approver {
	return func(ctx context.Context, call runtime.Approval) (bool, error) {
		id := call.ID
		if id == "" {
			id = a.attempt
			if id == "" {
				return approve(ctx, call)
			}
		}
		c := newClaim(a.walks.store, "approval/"+callname.Of(call.Args, a.origin, id, call.Tool.Name()), a.walks.lease, verdictTTL)
		for {
			if err := c.await(ctx); err != nil {
				return false, err
			}
			if len(c.record.Body) > 0 {
				return string(c.record.Body) == "true", nil
			}
			if err := c.take(ctx, nil); err == nil {
				return ask(ctx, c, approve, call)
			} else if !errors.Is(err, ErrConflict) {
				return false, err
			}
		}
	}
}

func ask(ctx context.Context, c *claim, approve runtime.Approver, call runtime.Approval) (granted bool, err error) {
	c.while(ctx, func(ctx context.Context) { granted, err = approve(ctx, call) })
	if err != nil {
		// Refusals must leave nothing in the store. If this fails, the next to ask waits out the lease.
		_ = c.store.Delete(context.WithoutCancel(ctx), c.key, c.version)
		return false, err
	}
	if err := c.release(ctx, strconv.AppendBool(nil, granted)); err != nil {
		return false, err
	}
	return granted, nil
}
