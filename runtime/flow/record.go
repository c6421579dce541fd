package flow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

// ErrChanged means that a recorded run does not fit the flow as it now is.
var ErrChanged = errors.New("the flow has changed since the run began")

// Ended is one step of a record.
type Ended struct {
	Key string `json:"key"`
	Result
}

// Replay rebuilds a run from its setup, the fingerprint that its flow then had, and its steps in the order in which
// they went to Finish. It emits the run's events again, and returns the steps that had started and not ended.
func Replay(tool runtime.Tool, fingerprint string, setup Setup, record []Ended) (*Machine, []*Step, error) {
	if flow := sibling.Flow(tool); flow != nil && flow.Fingerprint != fingerprint {
		return nil, nil, fmt.Errorf("%s: %w", tool, ErrChanged)
	}
	m, err := NewMachine(tool, setup)
	if err != nil {
		return nil, nil, err
	}
	var started []*Step
	byKey := map[string]*Step{}
	for i := 0; ; i++ {
		for step := m.Next(); step != nil; step = m.Next() {
			started, byKey[step.Key()] = append(started, step), step
		}
		if i == len(record) {
			break
		}
		step := byKey[record[i].Key]
		if step == nil {
			return nil, nil, fmt.Errorf("%s has no step %s: %w", tool, record[i].Key, ErrChanged)
		}
		m.Finish(step, record[i].Result)
	}
	m.cancelled = queue[*Step]{}
	return m, slices.DeleteFunc(started, func(step *Step) bool { return step.state == ended }), nil
}
