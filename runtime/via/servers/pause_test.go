package servers

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

func TestALongPauseFailsAtOnceWithTheCause(t *testing.T) {
	s := Open(backend.Config{}).(*server)
	defer s.Close()
	s.current = &instance{ready: make(chan struct{}), pause: maxPause, err: errors.New("no such package"), ended: time.Now()}
	close(s.current.ready)
	if _, err := s.connect(t.Context()); err == nil || !strings.Contains(err.Error(), "keeps failing") || !errors.Is(err, s.current.err) {
		t.Errorf("got %v", err)
	}
}
