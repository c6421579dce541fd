package runtime

import (
	"context"
	"encoding/json"
)

// Hooks see each call that passes the gate of a walk. Either may be nil.
type Hooks struct {
	// Before comes after any approval, and returns the arguments to run with. Other arguments than the call's go
	// through the gate and the approval again. An error refuses the call, or with ErrDenied denies it.
	Before func(ctx context.Context, call Approval) (json.RawMessage, error)
	// After follows every call that reached Before, however it ended. The error is a *CallError.
	After func(ctx context.Context, call Approval, result Result, err error)
}

type hooksKey struct{}

// WithHooks returns a context whose calls go through hooks, in every walk that they reach. This is how a flow's
// hooks see the calls of its agents.
func WithHooks(ctx context.Context, hooks *Hooks) context.Context {
	return context.WithValue(ctx, hooksKey{}, hooks)
}

// HooksOf returns the hooks of a context, or nil.
func HooksOf(ctx context.Context) *Hooks {
	hooks, _ := ctx.Value(hooksKey{}).(*Hooks)
	return hooks
}
