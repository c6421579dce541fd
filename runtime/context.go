package runtime

import (
	"cmp"
	"context"
	"sync/atomic"
)

// Calling returns the call that a handler's context belongs to, or nil. Its id can serve as an idempotency key,
// and its arguments tell null from absent where the Go type cannot.
func Calling(ctx context.Context) *Pending {
	p, _ := ctx.Value(callKey{}).(*Pending)
	return p
}

// Context returns the context to run the call in, for a caller that does not use Run. The flows, agents and walks that
// get it count as part of the call: they cannot use a tool that the walk bars, and their unknown outcomes bar it there.
func (p *Pending) Context(ctx context.Context) context.Context {
	p.watched.Store(true)
	p.placeIn(ctx)
	return context.WithValue(ctx, callKey{}, p)
}

// placeIn tells a call that was resumed what it runs within, which it can learn only now.
func (p *Pending) placeIn(ctx context.Context) {
	if !p.resumed.Swap(false) {
		return
	}
	caller := cmp.Or(Calling(ctx), p.caller)
	around := surroundingsOf(caller)
	p.walk.mu.Lock()
	defer p.walk.mu.Unlock()
	p.admitted, p.caller, p.around = ctx, caller, around
	if engine := p.walk.engineIn(around); engine != nil {
		engine.resume(p)
	}
}

type callKey struct{}

// callContext does what context.WithValue does, inside the Pending and so with no allocation of its own.
type callContext struct {
	context.Context
	pending atomic.Pointer[Pending] // set by the one Run that the call may have
}

func (c *callContext) Value(key any) any {
	if key == (callKey{}) {
		return c.pending.Load()
	}
	return c.Context.Value(key)
}
