package play

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"

	"github.com/dendronc/dendron/runtime"
)

type runRequest struct {
	script
	Key  string
	Call move
}

// runForReal puts one more call through the gate, runs its tool, and returns it as a move. The person's click is
// its approval.
func (s *server) runForReal(v *version, request *http.Request, in runRequest) (move, error) {
	m := in.Call
	switch {
	case s.open == nil || subtle.ConstantTimeCompare([]byte(in.Key), []byte(s.key)) != 1:
		return m, errors.New("real tools run only with --live, from the address that it prints")
	case !v.sound:
		return m, errMistakes
	}
	ctx := request.Context()
	s.running.Lock()
	defer s.running.Unlock()
	if s.runnerVersion != v {
		err := s.closeRunner()
		if err == nil {
			s.runner, s.stopRunner, err = s.open(context.WithoutCancel(ctx), v.program)
		}
		if err != nil {
			return m, err
		}
		s.runnerVersion = v
	}
	var saved []byte
	err := v.replay(ctx, in.script, func(r *replayer) (err error) {
		saved, err = r.walk.MarshalJSON()
		return err
	})
	if err != nil {
		return m, err
	}
	v.replaying.Lock() // conditions note what they read
	defer v.replaying.Unlock()
	walk, err := v.program.Runtime().Resume(saved, s.runner, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return true, nil }))
	if err != nil {
		return m, err
	}
	var seen witnessed
	result, err := walk.Call(seen.watch(ctx), m.Tool, []byte(m.Args))
	m.Ending, m.Value, m.Fetches = returns, result.Text, seen.fetches
	if seen.whole != "" {
		m.Value = seen.whole.Plain() // the replay puts it to ensure and hide
		return m, nil
	}
	if failure, ok := errors.AsType[*runtime.CallError](err); ok && failure.Outcome == runtime.Refused {
		return m, failure.Cause
	} else if ok && failure.Outcome != runtime.Succeeded {
		m.Ending, m.Value = fails, failure.Cause.Error()
		if failure.Outcome == runtime.Unknown {
			m.Ending = timesOut
		}
	}
	return m, nil
}

func (s *server) closeRunner() error {
	stop := s.stopRunner
	s.runnerVersion, s.stopRunner = nil, nil
	if stop == nil {
		return nil
	}
	return stop()
}
