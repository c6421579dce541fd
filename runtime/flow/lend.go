package flow

import (
	"encoding/json"
	"fmt"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
)

// The durable engines need an executor and a machine, and users do not. Package journal documents them.
func init() {
	lent.NewFlowExecutor = func(program *runtime.Program, handlers any, opts []Option) any {
		return newExecutor(program, handlers, opts)
	}
	lent.ReplayFlow = replay
}

// keyedMachine is a machine whose steps are known by their keys, which can be stored.
type keyedMachine struct {
	*machine
	byKey   map[string]*step
	started []*step // that Changes has yet to give
}

func replay(run engine.Run, emit func(Event)) (engine.Machine, error) {
	fresh, err := newMachine(run.Flow, setup{ID: run.ID, Input: run.Input, At: run.Began, Emit: emit, ruled: run.Ruled})
	if err != nil {
		return nil, err
	}
	m := &keyedMachine{machine: fresh, byKey: map[string]*step{}}
	m.takeReady()
	for _, end := range run.Ended {
		if m.byKey[end.Key] == nil {
			return nil, fmt.Errorf("%s has no step %s: %w", run.Flow, end.Key, ErrChanged)
		}
		m.Finish(end)
	}
	m.cancelled = queue[*step]{} // the engine has started nothing, so it has nothing to stop
	return m, nil
}

func (m *keyedMachine) takeReady() {
	for s := m.Next(); s != nil; s = m.Next() {
		m.byKey[s.Key()] = s
		m.started = append(m.started, s)
	}
}

func (m *keyedMachine) Finish(end engine.Ended) {
	if s := m.byKey[end.Key]; s != nil {
		delete(m.byKey, end.Key)
		m.machine.Finish(s, Result{Outcome: end.Outcome, Value: end.Value, Error: end.Error, At: end.At})
		m.takeReady()
	}
}

func (m *keyedMachine) Changes() (start []*engine.Step, cancelled []string) {
	for s := m.Cancelled(); s != nil; s = m.Cancelled() {
		cancelled = append(cancelled, s.Key())
		delete(m.byKey, s.Key())
	}
	for _, s := range m.started {
		if s.state != ended {
			start = append(start, s.forEngine())
		}
	}
	m.started = nil
	return start, cancelled
}

func (m *keyedMachine) Released() (all []engine.Release) {
	for m.released.len() > 0 {
		r := m.released.pop()
		all = append(all, engine.Release{Gate: r.gate.Key(), Outcome: r.outcome})
	}
	return all
}

func (s *step) forEngine() *engine.Step {
	out := &engine.Step{Key: s.Key(), Kind: s.Kind, Delay: s.Delay, Repeatable: s.Repeatable, Writes: s.Writes()}
	if !s.Kind.IsTimer() {
		call := s.Call()
		out.Call, out.Node, out.Attempt = call.ID, call.Node, call.Attempt
		out.Target, out.Tool, out.Args = call.Tool, call.Tool.Name(), json.RawMessage(call.Args.String())
	}
	if gate := s.task.gate(); gate != nil && !s.Kind.IsTimer() {
		out.Gate = gate.Key()
	}
	if within := s.task.gateAround(); within != nil && !s.Kind.IsTimer() {
		out.Within = within.Key()
	}
	return out
}
