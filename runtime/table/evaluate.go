package table

import (
	"fmt"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Test runs a condition.
func (e *Expr) Test(scope *Scope) (holds bool, err error) {
	defer e.catch(&err)
	scope.Running = e
	return e.Holds(scope), nil
}

// Evaluate runs an expression that is not a condition.
func (e *Expr) Evaluate(scope *Scope) (value jsonv.Value, err error) {
	defer e.catch(&err)
	scope.Running = e
	return e.Value(scope), nil
}

// catch turns the panic by which an expression fails into an error.
func (e *Expr) catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the expression `%s` failed: %v", e.Source, cause)
	}
}

// AppendPins evaluates pins. It gives null for an absent value, so that the argument still counts as pinned.
func AppendPins(members []jsonv.Member, pins []Pin, scope *Scope) ([]jsonv.Member, error) {
	for _, pin := range pins {
		value, err := pin.Value.Evaluate(scope)
		if err != nil {
			return nil, err
		}
		members = append(members, jsonv.Member{Key: pin.Name, Value: jsonv.Value(value.String())})
	}
	return members, nil
}
