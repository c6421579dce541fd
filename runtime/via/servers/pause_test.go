package servers

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestALongPauseFailsAtOnceWithTheCause(t *testing.T) {
	s := new(server)
	s.life, s.end = context.WithCancelCause(t.Context())
	defer s.Close()
	s.current = &instance{ready: make(chan struct{}), pause: maxPause, err: errors.New("no such package"), ended: time.Now()}
	close(s.current.ready)
	if _, err := s.connect(t.Context()); err == nil || !strings.Contains(err.Error(), "keeps failing") || !errors.Is(err, s.current.err) {
		t.Errorf("got %v", err)
	}
}
