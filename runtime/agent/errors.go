package agent

import (
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

// Ways in which a run can end with no result. Test for them with errors.Is.
var (
	ErrStuck    = errors.New("the walk is stuck")
	ErrMaxSteps = errors.New("it ran out of steps")
	ErrRefused  = errors.New("the model refused")
)

// NoResultError says that the model used up its retries without giving a valid result.
type NoResultError struct {
	Tries  int
	Reason string // what the model was last told
	Output string // what it last wrote
}

func (e *NoResultError) Error() string {
	return fmt.Sprintf("the model gave no valid result in %d tries; it was last told: %s", e.Tries, e.Reason)
}

// DenialCode says which rule a request broke. The values are those of the Den Den protocol.
type DenialCode string

// The denial codes.
const (
	DenyRole   DenialCode = "DENY_ROLE_NOT_ALLOWED"
	DenyDepth  DenialCode = "DENY_DEPTH_LIMIT"
	DenyBudget DenialCode = "DENY_BUDGET_EXCEEDED"
	DenyTools  DenialCode = "DENY_TOOLS_NOT_ALLOWED"
	DenyHuman  DenialCode = "DENY_POLICY_REQUIRES_HUMAN"
)

// Denial is a request that a rule forbids, so trying again will not help.
type Denial struct {
	Code   DenialCode
	Reason string
}

func (d *Denial) Error() string { return fmt.Sprintf("%s (%s)", d.Reason, d.Code) }

// DenialOf returns the code for an error from a run or from a walk's call, if it is a denial.
func DenialOf(program *runtime.Program, err error) (DenialCode, bool) {
	if denial, ok := errors.AsType[*Denial](err); ok {
		return denial.Code, true
	}
	call, ok := errors.AsType[*runtime.CallError](err)
	switch {
	case !ok:
	case call.Outcome == runtime.Denied || errors.Is(err, runtime.ErrNoApprover):
		return DenyHuman, true
	case errors.Is(err, runtime.ErrNotOffered):
		if tool, known := program.Tool(call.Name); known && sibling.Agent(tool) == nil {
			return DenyTools, true
		}
		return DenyRole, true
	}
	return "", false
}

// fatalError ends the whole run. Any other error of a delegate is only a failed call to the agent that made it.
type fatalError struct{ error }

func (h fatalError) Unwrap() error { return h.error }
