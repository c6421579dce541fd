package store

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/once"
)

// visit is one operation on a walk that is stored as bytes. It must be closed.
type visit struct {
	*claim
	walks     *Walks
	approvals *approvals

	// The rest is only for a walk with a journal.
	journal  journal
	begun    time.Time // when its base was written
	slot     *slot
	readAll  bool // the slot had no walk to go on from
	unsaved  bool // changes have been taken from the walk, and may not have been stored
	doubtful []segments
}

func (ws *Walks) visit(id string) *visit {
	c := newClaim(ws.store, walkPrefix+id, ws.lease, ws.ttl)
	return &visit{claim: c, walks: ws, approvals: &approvals{walks: ws, attempt: c.writer}}
}

func (v *visit) close(ctx context.Context) {
	v.giveBack()
	v.sweep(ctx)
}

func (v *visit) giveBack() {
	if v.slot != nil {
		v.walks.warm.giveBack(v.key, v.slot)
		v.slot = nil
	}
}

// keepWarm leaves a walk that is as the record has it for the next visit.
func (v *visit) keepWarm(walk *runtime.Walk) {
	if j := &v.journal; v.slot != nil {
		v.slot.warmWalk = warmWalk{walk, v.version, j.Name, j.Segments, len(j.recent), v.begun, j.Bytes}
	}
}

// open reads the record, and for a walk with a journal borrows its slot. For writing, it waits until no call is running.
// Otherwise it may return the walk in which this process is running one.
func (v *visit) open(ctx context.Context, forWriting bool) (running *runtime.Walk, err error) {
	for {
		v.giveBack()
		viewed := ""
		if forWriting {
			err = v.readOnceFree(ctx)
		} else {
			err = v.read(ctx)
			viewed = v.record.Writer
		}
		if err != nil || !isJournal(v.record.Body) {
			return nil, err
		}
		seen := v.version
		v.slot, running = v.walks.warm.borrow(ctx, v.key, viewed)
		if running != nil || v.slot != nil && v.slot.version == seen {
			return running, nil
		}
		// The slot's walk may be newer than what was read.
		if err := v.read(ctx); err != nil {
			return nil, err
		}
		if v.slot == nil && v.version == seen {
			v.slot = v.walks.warm.replace(v.key)
		}
		if v.slot != nil && (!forWriting || !v.held()) {
			return nil, nil
		}
	}
}

func (v *visit) options() []runtime.Option {
	v.approvals.origin = v.record.Origin
	return append(v.walks.options, sibling.Runtime.WrapApprover(v.approvals.wrap), sibling.Runtime.KeepRunning())
}

// change applies f to the latest walk and saves it, starting over whenever another replica writes first.
func (v *visit) change(ctx context.Context, f func(*runtime.Walk)) (*runtime.Walk, error) {
	for {
		switch _, err := v.open(ctx, true); {
		case errors.Is(err, errOwnLease):
			return nil, runtime.ErrBusy
		case err != nil:
			return nil, err
		case v.version == Absent:
			return nil, ErrNoWalk
		}
		walk, err := v.resume(ctx, v.walks.handlers, v.options())
		if err == nil && v.readAll {
			err = v.checkUnmoved(ctx, walk)
		}
		if errors.Is(err, errMoved) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if abandoned := walk.Running(); abandoned != nil {
			_ = abandoned.Fail(once.ErrAbandoned) // a repeat of its id gets this
		}
		f(walk)
		if err := v.save(ctx, walk); !errors.Is(err, ErrConflict) {
			return walk, err
		}
	}
}

// checkUnmoved looks at the record again after the long read of a whole journal. A walk that has been changed cannot catch
// up, so a replica that went straight on would lose to a busy one each time, and have to read it all again.
func (v *visit) checkUnmoved(ctx context.Context, walk *runtime.Walk) error {
	seen := v.version
	v.keepWarm(walk)
	if err := v.read(ctx); err != nil {
		return err
	}
	if v.version != seen {
		return errMoved
	}
	v.slot.take()
	return nil
}

// look returns the walk as it stands, with no handlers unless it is running. A private one is the caller's to keep.
func (v *visit) look(ctx context.Context, private bool) (walk *runtime.Walk, err error) {
	for {
		if private {
			v.giveBack()
			err = v.read(ctx)
		} else {
			walk, err = v.open(ctx, false)
		}
		switch {
		case walk != nil || err != nil:
			return walk, err
		case v.version == Absent:
			return nil, ErrNoWalk
		case v.record.LeaseMS > 0 && !v.held():
			// Settling a dead replica's call may open branches, which the walk should show.
			_, err = v.change(ctx, func(*runtime.Walk) {})
			if err != nil {
				return nil, err
			}
			if private {
				v.giveBack()
			}
		}
		walk, err = v.resume(ctx, nil, append(v.walks.options, runtime.WithRunner(nil), sibling.Runtime.KeepRunning()))
		if err == nil {
			v.keepWarm(walk)
		}
		if !errors.Is(err, errMoved) {
			return walk, err
		}
	}
}

// run runs a call that is stored as running.
func (v *visit) run(ctx context.Context, walk *runtime.Walk, call *runtime.Pending) (result runtime.Result, err error) {
	v.renew = func(ctx context.Context) error {
		if v.journal.Name != "" && (v.unsaved || v.expiresSoon()) {
			return v.saveChanges(ctx, walk, true)
		}
		return v.take(ctx, v.record.Body)
	}
	v.walks.warm.show(v.slot, walk, v.writer)
	defer v.walks.warm.show(v.slot, nil, "")
	v.renewDuring(ctx, func(ctx context.Context) { result, err = call.Run(ctx) })
	return result, err
}

// save holds the lease exactly while the walk has a running call.
func (v *visit) save(ctx context.Context, walk *runtime.Walk) error {
	leased := walk.Running() != nil
	if v.journal.Name == "" {
		saved, err := walk.MarshalJSON()
		if err != nil {
			return err
		}
		// The memory store holds the walk itself, so it has no use for a journal.
		if len(saved) <= maxRecordBytes || v.walks.memory != nil {
			return v.saveWhole(ctx, walk, saved, leased)
		}
	}
	err := v.saveChanges(ctx, walk, leased)
	if err == nil && !leased {
		v.keepWarm(walk)
	}
	return err
}

// isAging reports whether to write the record even if nothing has changed, or a walk could expire while it is being refused.
func (v *visit) isAging() bool { return v.ttl > 0 && v.age > v.ttl/16 }

func (v *visit) saveWhole(ctx context.Context, walk *runtime.Walk, saved []byte, leased bool) error {
	if leased {
		return v.take(ctx, saved)
	}
	if !bytes.Equal(saved, v.record.Body) || v.isAging() {
		if err := v.release(ctx, saved); err != nil {
			return err
		}
	}
	v.keepLive(walk)
	return nil
}
