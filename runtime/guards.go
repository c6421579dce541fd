package runtime

import (
	"errors"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Expressions read a float as a float64, but a back end gets its digits. Where the two differ, a guard judges both.

// meetsRequires returns the reason of the first require that the arguments in scope do not meet. A pinned float is
// judged only as a float64, so that it still equals the value that it came from.
func meetsRequires(requires []table.Require, params *table.Type, pins []jsonv.Member, scope *table.Scope) error {
	if len(requires) == 0 {
		return nil
	}
	written := check.AsWritten(params, scope.Args, pins)
	for _, require := range requires {
		holds, err := require.When.Test(scope)
		if holds && written != "" {
			holds, err = testWith(written, require.When, scope)
		}
		if err != nil {
			return err
		}
		if !holds {
			return errors.New(reasonOf(require))
		}
	}
	return nil
}

// needsApproval reports whether a rule wants a person to approve the arguments in scope.
func needsApproval(rule *table.Confirm, params *table.Type, scope *table.Scope) (bool, error) {
	if !rule.Needed || rule.When == nil {
		return rule.Needed, nil
	}
	needed, err := rule.When.Test(scope)
	if needed || err != nil {
		return needed, err
	}
	if written := check.AsWritten(params, scope.Args, nil); written != "" {
		return testWith(written, rule.When, scope)
	}
	return false, nil
}

func testWith(args jsonv.Value, condition *table.Expr, scope *table.Scope) (bool, error) {
	checked := scope.Args
	scope.Args = args
	holds, err := condition.Test(scope)
	scope.Args = checked
	return holds, err
}
