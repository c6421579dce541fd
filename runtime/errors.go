package runtime

import (
	"errors"
	"fmt"
	"log"
	"runtime/debug"
	"strings"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/internal/once"
)

// Outcome is how a call ended.
type Outcome uint8

// The outcomes of a call.
const (
	Succeeded Outcome = iota
	Refused           // nothing ran and nothing changed
	Denied            // the approver said no; nothing ran
	Failed
	Unknown // it may or may not have taken effect
)

func (o Outcome) String() string {
	return [...]string{"succeeded", "refused", "denied", "failed", "unknown"}[o]
}

// Verb words the outcome to follow a tool's name.
func (o Outcome) Verb() string {
	return [...]string{"succeeded", "was refused", "did not run", "failed", "may or may not have taken effect"}[o]
}

// Causes that errors.Is can find in a CallError.
var (
	ErrNotOffered = errors.New("not offered")
	ErrNoApprover = errors.New("it needs approval, and there is no one to ask")
	ErrDenied     = errors.New("approval was denied")
	ErrBusy       = errors.New("another call is still running")
	// ErrUnknownOutcome is also for handlers: wrap it when a call may have taken effect though it failed.
	ErrUnknownOutcome = once.ErrUnknownOutcome
)

// CallError is why a call gave no result. Its text is written for the model, so send it back as the tool's answer.
//
// With the outcome Succeeded, the tool ran but a condition on its result failed, so no branch was taken.
type CallError struct {
	Name    string // as the model knows the tool
	Outcome Outcome
	Cause   error
	Offered []string // what the model may call now; the first few, if there are many
	More    int      // how many Offered leaves out

	result string
	silent bool // it does not come from the gate, and says nothing of the offer
}

// maxListed keeps a refusal short in a large catalog.
const maxListed = 30

func (e *CallError) Error() string {
	var b strings.Builder
	if e.Outcome == Succeeded {
		fmt.Fprintf(&b, "%s succeeded, with the result %s\nBut %v", e.Name, e.result, e.Cause)
	} else {
		fmt.Fprintf(&b, "%s %s: %v", e.Name, e.Outcome.Verb(), e.Cause)
	}
	switch {
	case e.silent:
	case len(e.Offered) == 0:
		b.WriteString("\nNo tool is offered now.")
	case e.More > 0:
		fmt.Fprintf(&b, "\nYou may call: %s, and %d more.", strings.Join(e.Offered, ", "), e.More)
	default:
		fmt.Fprintf(&b, "\nYou may call: %s.", strings.Join(e.Offered, ", "))
	}
	return b.String()
}

func (e *CallError) Unwrap() error { return e.Cause }

// Repeated is the error from Admit for a call id that has been answered. Its text is that answer.
type Repeated struct {
	Result Result
	Err    error
}

func (r *Repeated) Error() string {
	if r.Err != nil {
		return r.Err.Error()
	}
	return r.Result.Text
}

// PanicError is a handler's panic. Its text leaves the value out, since that is not written for a model and may
// hold anything. The value and the stack go to the standard logger.
type PanicError struct {
	Value any
	Stack []byte
}

// panicked logs a panic and returns it as an error. Call it from the deferred function that recovered the value.
func panicked(in string, value any) *PanicError {
	err := &PanicError{Value: value, Stack: debug.Stack()}
	log.Printf("dendron: panic in %s: %v\n%s", in, value, err.Stack)
	return err
}

func (e *PanicError) Error() string { return "it stopped with an internal error (a panic)" }

// Is reports that the outcome is unknown, since the handler stopped at no place of its choosing.
func (e *PanicError) Is(target error) bool { return target == ErrUnknownOutcome }

// callError words an error with what is offered now. The walk is locked.
func (w *Walk) callError(name string, outcome Outcome, cause error) *CallError {
	e := &CallError{Name: name, Outcome: outcome, Cause: cause}
	for step := range w.offeredSteps {
		if len(e.Offered) == maxListed {
			e.More++
			continue
		}
		e.Offered = append(e.Offered, w.toolOf(step).Alias())
	}
	return e
}

// ArgsError is the Cause of a refusal for bad arguments, and the error from Program.CheckArgs.
type ArgsError = check.Error

// ArgsProblem is one of the mistakes in an ArgsError.
type ArgsProblem = check.Problem
