// Package once holds what every part of the runtime needs so that a call runs at most once.
//
// They all follow one rule: write down that a call has started, run it, and write down how it ended. A Log answers a
// repeat of a call that has ended. A call that is found started and not ended has an unknown outcome. Where it is
// written down differs: in a stored walk, in a conversation, or in the journal of a flow's run.
package once

import (
	"errors"
	"fmt"
)

// ErrUnknownOutcome is runtime.ErrUnknownOutcome.
var ErrUnknownOutcome = errors.New("the outcome is unknown")

// ErrAbandoned ends a call that is stored as running, and that no process has any longer.
var ErrAbandoned = fmt.Errorf("the process that ran it stopped, so %w", ErrUnknownOutcome)

// InDoubt marks a failure as one that may have taken effect, without changing its text.
func InDoubt(err error) error { return inDoubt{err} }

type inDoubt struct{ error }

func (d inDoubt) Unwrap() []error { return []error{d.error, ErrUnknownOutcome} }
