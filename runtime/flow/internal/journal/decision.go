package journal

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Decide returns the entry for a decision, or why the run cannot take it. Pending is as for Status.
func (w *Worker) Decide(r *Record, pending map[string]Entry, wait string, d durable.Decision) (Entry, error) {
	s := r.waits[wait]
	switch size := len(d.Text) + len(d.Result); {
	case s == nil || pending[wait].Decision != nil:
		return Entry{}, durable.ErrNotWaiting
	case d.Action.Settles() != s.wait.Kind:
		return Entry{}, fmt.Errorf("%q does not settle this: %s", d.Action, s.wait)
	case size > w.limit:
		return Entry{}, w.tooLarge("the decision", size)
	}
	var result jsonv.Value
	if d.Action == durable.Succeed {
		var err error
		result, err = jsonv.Parse([]byte(validText(string(d.Result))))
		if err != nil {
			return Entry{}, fmt.Errorf("the result is not JSON: %w", err)
		}
	}
	d.Text, d.Result = validText(d.Text), json.RawMessage(result)
	return Entry{Kind: Decided, Key: wait, Decision: &d, At: w.Now()}, nil
}

// Stands reports whether a decision is the one that the run has taken, or will take. Pending is as for Status.
func (r *Record) Stands(decided Entry, pending map[string]Entry) bool {
	first, entered := r.decided[decided.Key]
	if !entered && r.waits[decided.Key] != nil {
		first = pending[decided.Key]
	}
	return bytes.Equal(Encode(first), Encode(decided))
}
