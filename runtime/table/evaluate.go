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
	cause := recover()
	if cause == nil {
		return
	}
	reason, isError := cause.(error)
	if !isError {
		reason = fmt.Errorf("%v", cause)
	}
	*err = fmt.Errorf("the expression `%s` failed: %w", e.Source, reason)
	if e.ReadsHidden {
		*err = e.Withhold(*err)
	}
}

// Withhold returns a failure of the expression whose text does not give the cause, which may quote a value.
func (e *Expr) Withhold(cause error) error {
	return Withheld{Text: "the expression `" + e.Source + "` failed", Cause: cause}
}

// Withheld is an error whose cause may quote one of a walk's parameters, or a hidden field. Go code can unwrap it, and
// a model gets only the text.
type Withheld struct {
	Text  string
	Cause error
}

func (e Withheld) Error() string { return e.Text }

func (e Withheld) Unwrap() error { return e.Cause }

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
