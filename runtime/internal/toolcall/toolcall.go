// Package toolcall is what agents, flows and the durable engines share about a call and its result.
package toolcall

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// IsModelAgent reports whether a tool is an agent that a model carries out, and not an outside command.
func IsModelAgent(tool runtime.Tool) bool {
	return sibling.Agent(tool) != nil && sibling.Agent(tool).Command == nil
}

// ResultType returns the type of a tool's result, which is text if it declares none.
func ResultType(tool runtime.Tool) *table.Type {
	return cmp.Or(sibling.Row(tool).Result, &table.StringType)
}

// Decode gives a tool's checked result its generated type. A json.RawMessage gets the result as it is.
func Decode[Out any](tool runtime.Tool, checked jsonv.Value) *Out {
	out := new(Out)
	if raw, ok := any(out).(*json.RawMessage); ok {
		*raw = json.RawMessage(checked)
	} else {
		bind.Decode(ResultType(tool), checked, out)
	}
	return out
}

// Ended takes what a walk returned for a call, and gives what the tool itself did: its result as JSON, or why it has
// none. A call whose tool succeeded counts as a success, even if a condition on its result then failed.
func Ended(result runtime.Result, err error) (jsonv.Value, *runtime.CallError) {
	if failure, ok := errors.AsType[*runtime.CallError](err); ok && failure.Outcome != runtime.Succeeded {
		return "", failure
	}
	if result.JSON {
		return jsonv.Value(result.Text), nil
	}
	return jsonv.Text(result.Text), nil
}

// Record is the stored form of how a call ended. It is enough to end the call in the same way in a replay.
type Record struct {
	Result  string `json:"result,omitempty"` // as JSON, with the fields that rules hide
	Failure string `json:"failure,omitempty"`
	Unknown bool   `json:"unknown,omitempty"`
	// Unsettled holds the tools that were barred once it had ended, which a flow can add to even if it succeeds.
	Unsettled []string `json:"unsettled,omitempty"`
}

// RecordOf returns the record of a call that has just ended in a walk.
func RecordOf(walk *runtime.Walk, call *runtime.Pending, result runtime.Result, err error) Record {
	value, failure := Ended(result, err)
	record := Record{Result: string(cmp.Or(sibling.Runtime.Unscreened(call), value)), Unsettled: walk.Unsettled()}
	if failure != nil {
		record.Failure, record.Unknown = failure.Cause.Error(), failure.Outcome == runtime.Unknown
	}
	return record
}

// Replay ends a call as the record says, without running it.
func (r Record) Replay(call *runtime.Pending) (runtime.Result, error) {
	sibling.Runtime.Unsettle(call, r.Unsettled...)
	if r.Result != "" {
		return call.Record(json.RawMessage(r.Result))
	}
	cause := errors.New(r.Failure)
	if r.Unknown {
		cause = once.InDoubt(cause)
	}
	return runtime.Result{}, call.Fail(cause)
}
