package agent

import (
	"context"

	"github.com/dendronc/dendron/runtime/model"
)

// Tracer is told when an activity begins. It returns the activity's context, and a function to call when the
// activity has ended and the rest of its fields are set. Package otelagent has one for OpenTelemetry.
type Tracer func(ctx context.Context, activity *Activity) (context.Context, func())

// ActivityKind tells activities apart.
type ActivityKind uint8

// The kinds of activity.
const (
	RunActivity ActivityKind = iota
	ModelActivity
	ToolActivity
)

// Activity is an agent's run, a request to a model or a call of a tool.
type Activity struct {
	Kind         ActivityKind
	Agent        string
	Conversation string // its id, if there is one
	Model        model.Info
	Request      *model.Request // valid only until the activity ends
	Tool         string
	CallID       string
	Args         string // of a run or a tool

	// Set when it ends.
	Reply  *model.Reply
	Result string
	Usage  model.Usage
	Err    error
}

func (r *run) trace(ctx context.Context, activity Activity) (context.Context, func(fill func(*Activity))) {
	if r.tracer == nil {
		return ctx, func(func(*Activity)) {}
	}
	traced := new(activity)
	traced.Conversation = r.conversation
	ctx, end := r.tracer(ctx, traced)
	return ctx, func(fill func(*Activity)) {
		fill(traced)
		end()
	}
}
