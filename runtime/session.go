package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Session is what outlasts a walk: the history that a package's rules go by, and the bar on tools whose outcome is
// unknown. A walk that is given none is a session by itself, together with all that it calls.
//
// The application chooses what one session is, and a model never does. A Session is safe for any number of goroutines
// and walks, also of different programs. It knows tools by their outside names.
type Session struct {
	history *history
	barred  barList
}

// NewSession returns a session in which nothing has been called.
func NewSession() *Session { return &Session{history: newHistory()} }

// WithSession makes a walk part of a session. The session is not saved with the walk: save it too, and give it again
// when the walk is resumed.
func WithSession(session *Session) Option {
	return func(o *options) { o.session, o.engine = session, RuleEngine{} }
}

// Within makes a walk part of the call that a handler's context belongs to. The calls that get such a context are
// part of it anyway. With this option, what the walk offers also follows the rules and the history around it.
func Within(ctx context.Context) Option {
	caller := Calling(ctx)
	return func(o *options) { o.outer = caller }
}

// Unsettled is Walk.Unsettled for all the walks of the session.
func (s *Session) Unsettled() []string { return slices.Clone(s.barred.list()) }

// Settle is Walk.Settle for all the walks of the session. Name is an outside name, or what Unsettled returns.
// A tree's own rules keep their doubts until its walk is settled too.
func (s *Session) Settle(name string) { s.history.settle(s.barred.remove(name)) }

const savedSessionVersion = 1

type savedSession struct {
	Version   int           `json:"version"`
	History   *savedHistory `json:"history"`
	Unsettled []string      `json:"unsettled,omitempty"`
}

// MarshalJSON saves the session, for ResumeSession. It holds the keys of calls and the results that rules read, so keep
// it as private as those.
func (s *Session) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedSession{savedSessionVersion, s.history.save(copyAll), s.barred.list()})
}

// ResumeSession goes on with a saved session.
func ResumeSession(saved []byte) (*Session, error) {
	var from savedSession
	err := json.Unmarshal(saved, &from)
	switch {
	case from.Version > savedSessionVersion:
		return nil, fmt.Errorf("the session was saved in format %d, and this runtime reads up to %d", from.Version, savedSessionVersion)
	case err != nil:
		return nil, fmt.Errorf("the saved session is damaged: %w", err)
	case from.Version < 1 || from.History == nil:
		return nil, errors.New("this is not a saved session")
	}
	s := NewSession()
	if err := s.history.restore(from.History); err != nil {
		return nil, fmt.Errorf("the saved session is damaged: %w", err)
	}
	s.barred.add(from.Unsettled...)
	return s, nil
}

// checkSession keeps a walk from changing its session, which would forget the restrictions of the one it had.
func (w *Walk) checkSession(s *savedWalk) error {
	switch {
	case s.InSession && w.session == nil:
		return errors.New("it is part of a session, so resume it with WithSession")
	case !s.InSession && w.session != nil && w.attempts > 0:
		return errors.New("it has made calls outside any session, so it cannot join one")
	}
	return nil
}
