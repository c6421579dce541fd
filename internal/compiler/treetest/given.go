package treetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// notGiven is a fetch that the test has no answer for. It fails the test, which would otherwise see a refusal, or the
// value of an on error, that it did not ask for.
type notGiven struct {
	tool string
	args json.RawMessage
}

func (e *notGiven) Error() string {
	return fmt.Sprintf("a rule fetches %s with %s, and the test does not say what that gives\nadd a line: given %[1]s(...) returns VALUE", e.tool, e.args)
}

// givenFor returns the last given that fits a call, or nil. One fits whatever the arguments that it leaves out.
func (r *run) givenFor(tool runtime.Tool, args json.RawMessage) *ir.Action {
	for _, given := range slices.Backward(r.given) {
		fits := given.Tools[0].Outside == tool.Name()
		for name, value := range given.Args.Members() {
			fits = fits && jsonv.Equal(value, jsonv.Value(args).Field(name))
		}
		if fits {
			return given
		}
	}
	return nil
}

// fetch answers the gate's own calls, which are the only ones that a test's walk runs.
func (r *run) fetch(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	given := r.givenFor(tool, args)
	switch {
	case given == nil:
		missing := &notGiven{r.nameOf(tool), args}
		r.missing.CompareAndSwap(nil, missing)
		return nil, missing
	case given.Syntax.Given.Fails != nil:
		return nil, errors.New(given.Syntax.Given.Fails.Text)
	}
	return json.RawMessage(given.Returns), nil
}
