package store

import (
	"context"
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
		c := newClaim(a.walks.store, "approval/"+callname.Asked(call.Question, call.Args, a.origin, id, call.Tool.Name()), a.walks.lease, verdictTTL)
		mustAsk, err := c.acquire(ctx, func(verdict []byte) bool { return len(verdict) == 0 })
		if !mustAsk {
			return err == nil && string(c.record.Body) == "true", err
		}
		var granted bool
		c.renewDuring(ctx, func(ctx context.Context) { granted, err = approve(ctx, call) })
		if err != nil {
			// Refusals must leave nothing in the store. If this fails, the next to ask waits out the lease.
			_ = c.release(ctx, nil)
			return false, err
		}
		err = c.release(ctx, strconv.AppendBool(nil, granted))
		return granted && err == nil, err
	}
}
