package runtime

import (
	"fmt"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// world evaluates a walk's expressions, and so answers the gate's questions.
//
// It works one judgement at a time: the guards of a call, the branches after it, or the prompts of a position.
// A judgement reads the clock once, because proofs take a condition that is written twice to turn out alike.
type world struct {
	walk  *Walk
	frame int32
	scope table.Scope
	now   time.Time // zero until the judgement has asked for it

	offer       offer      // whose earlier values the expressions read
	readEarlier []variable // those that they have read
}

// begin starts a judgement about an offer.
func (x *world) begin(about offer) {
	x.scope = table.Scope{Memory: x}
	x.now, x.offer, x.readEarlier = time.Time{}, about, x.readEarlier[:0]
	x.walk.forgetWrites()
}

// at returns the scope of the expressions written in a node.
func (x *world) at(node int32) *table.Scope {
	x.frame = x.walk.tree.Nodes[node].Frame
	return &x.scope
}

func (x *world) Var(name string) jsonv.Value {
	v := variable{x.frame, name}
	if len(x.walk.earlier) > 0 && !slices.Contains(x.scope.Running.Latest, name) {
		if value, ok := x.walk.earlierFor(x.offer, v); ok {
			x.readEarlier = append(x.readEarlier, v)
			return value
		}
	}
	return x.walk.latest(v)
}

func (x *world) Calls(name string) table.Calls { return x.walk.calls[variable{x.frame, name}].view() }

func (x *world) Now() time.Time {
	if x.now.IsZero() {
		x.now = x.walk.now()
	}
	return x.now
}

func (x *world) Spent(step int32) bool { return x.walk.spent(step) }

func (x *world) Holds(node int32, branch *table.Branch, unmatched bool) (holds bool, err error) {
	holds = unmatched || !branch.Else
	if branch.When != nil {
		holds, err = branch.When.Test(x.at(node))
	}
	if x.walk.trace != nil && err == nil {
		x.walk.trace(branch, holds)
	}
	return holds, err
}

func (x *world) Enter(subtree int32) error {
	node := &x.walk.tree.Nodes[subtree]
	params, err := evaluateParams(node.Params, node.Pins, x.at(node.Parent))
	if err != nil && slices.ContainsFunc(node.Pins, func(pin table.Pin) bool { return !pin.Public }) {
		return table.Withheld{Text: "entering tree " + node.Name + ": its arguments do not fit", Cause: err}
	}
	if err != nil {
		return fmt.Errorf("entering tree %s: %w", node.Name, err)
	}
	for _, field := range node.Params.Fields {
		x.walk.write(variable{subtree, table.ParamVar(field.Name)}, held{value: params.Field(field.Name)}, true)
	}
	return nil
}

func (o *options) now() time.Time {
	if o.clock != nil {
		return o.clock()
	}
	return time.Now()
}

func evaluateParams(t *table.Type, pins []table.Pin, scope *table.Scope) (jsonv.Value, error) {
	members, err := table.AppendPins(nil, pins, scope)
	if err != nil {
		return "", err
	}
	return check.Args(t, nil, members)
}
