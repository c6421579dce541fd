package runtime

import (
	"fmt"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// variable names a value that a walk keeps. Each use of a sub-tree has a frame of its own.
type variable struct {
	frame int32
	name  string
}

// world evaluates a walk's expressions, and so answers the gate's questions.
type world struct {
	walk  *Walk
	frame int32
	scope table.Scope
}

func (x *world) Var(name string) jsonv.Value { return x.walk.vars[variable{x.frame, name}] }

func (x *world) Now() time.Time { return x.walk.now() }

func (x *world) Spent(step int32) bool { return x.walk.spent(step) }

func (x *world) Holds(node int32, branch *table.Branch, unmatched bool) (holds bool, err error) {
	holds = unmatched || !branch.Else
	if branch.When != nil {
		holds, err = test(branch.When, x.at(node))
	}
	if x.walk.trace != nil && err == nil {
		x.walk.trace(branch, holds)
	}
	return holds, err
}

func (x *world) Enter(subtree int32) error {
	node := &x.walk.tree.Nodes[subtree]
	params, err := evaluateParams(node.Params, node.Pins, x.at(node.Parent))
	if err != nil {
		return fmt.Errorf("entering tree %s: %w", node.Name, err)
	}
	for _, field := range node.Params.Fields {
		delete(x.walk.vars, variable{subtree, table.ParamVar(field.Name)})
	}
	x.walk.bindParams(subtree, params)
	return nil
}

// about sets the call that expressions are about.
func (x *world) about(args, out, err jsonv.Value) {
	x.scope = table.Scope{Args: args, Out: out, Err: err, Memory: x}
}

// at returns the scope of the expressions written in a node.
func (x *world) at(node int32) *table.Scope {
	x.frame = x.walk.tree.Nodes[node].Frame
	return &x.scope
}

func (o *options) now() time.Time {
	if o.clock != nil {
		return o.clock()
	}
	return time.Now()
}

func (s *state) bindParams(frame int32, params jsonv.Value) {
	for name, value := range params.Members() {
		s.set(variable{frame, table.ParamVar(name)}, value)
	}
}

func (s *state) set(v variable, value jsonv.Value) {
	if s.vars == nil {
		s.vars = map[variable]jsonv.Value{}
	}
	s.vars[v] = value
}

// keep stores one part of a call, if a later expression reads it.
func (w *Walk) keep(node *table.Node, part table.Keep, value jsonv.Value) {
	if !w.keeps(node, part) {
		return
	}
	v := variable{node.Frame, part.Var(node.Name)}
	if part == table.KeepCalls {
		w.set(v, appendItem(w.vars[v], value))
		return
	}
	w.set(v, value)
	if node.Group != "" {
		w.set(variable{node.Frame, part.Var(node.Group)}, value)
	}
}

func (w *Walk) keeps(node *table.Node, part table.Keep) bool {
	return node.Keep&part != 0 || w.keepAll && part != table.KeepCalls
}

func appendItem(list, item jsonv.Value) jsonv.Value {
	if list == "" {
		return jsonv.List(item)
	}
	return list[:len(list)-1] + "," + item + "]"
}

func test(e *table.Expr, scope *table.Scope) (bool, error) { return e.Test(scope) }

func evaluate(e *table.Expr, scope *table.Scope) (jsonv.Value, error) { return e.Evaluate(scope) }

func evaluatePins(pins []table.Pin, scope *table.Scope) ([]jsonv.Member, error) {
	if len(pins) == 0 {
		return nil, nil
	}
	return table.AppendPins(make([]jsonv.Member, 0, len(pins)), pins, scope)
}

func evaluateParams(t *table.Type, pins []table.Pin, scope *table.Scope) (jsonv.Value, error) {
	members, err := evaluatePins(pins, scope)
	if err != nil {
		return "", err
	}
	return check.Args(t, nil, members)
}
