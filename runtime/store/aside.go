package store

import (
	"cmp"
	"context"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

// This file runs the readonly calls that a walk has set aside. They hold no lease, so others start meanwhile. If the
// replica dies, the walk is left with an attempt that never succeeded, which is all that an unknown outcome of a read means.

func (ws *Walks) runAside(ctx context.Context, id, origin string, call *runtime.Pending, ticket []byte) (runtime.Result, error) {
	end := sibling.Runtime.RunDetached(ctx, call)
	var result runtime.Result
	var callErr, lost error
	ctx = context.WithoutCancel(ctx)
	err := ws.update(ctx, id, func(walk *runtime.Walk, originNow string) {
		lost = ErrNoWalk
		if originNow != origin {
			return
		}
		var rejoined *runtime.Pending
		rejoined, lost = sibling.Runtime.Rejoin(ctx, walk, ticket)
		if lost == nil {
			result, callErr = end(rejoined)
		}
	})
	if err := cmp.Or(err, lost); err != nil {
		return runtime.Result{}, notStored(call.Tool().Name(), err)
	}
	return result, callErr
}

// awaitAnswer is for the repeat of a call that is aside. It waits as long as it would for a replica that had died.
func (ws *Walks) awaitAnswer(ctx context.Context, id string, request runtime.Request) (result runtime.Result, err error) {
	deadline := time.Now().Add(cmp.Or(ws.lease, defaultLease))
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return runtime.Result{}, ctx.Err()
		}
		result, err = ws.do(ctx, id, request)
		if !sibling.Runtime.IsStillRunning(err) || time.Now().After(deadline) {
			return result, err
		}
	}
}
