package servers

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// Choosing a connection starts nothing, so these tests need no server.

type someone struct {
	relay.Client
	profile relay.Profile
}

func (s *someone) Profile(string) relay.Profile { return s.profile }

type stay struct {
	*connection
	visit visit
}

func (s stay) end(gaveUp bool) *connection {
	s.leave(s.visit, gaveUp)
	return s.connection
}

func newPool(t *testing.T) (p *pool, enter func(callerID, client string) (stay, error)) {
	p = Open(backend.Config{Tools: []*table.Tool{{Via: &table.Via{Backend: &table.Backend{Name: "s"}}}}}).(*pool)
	t.Cleanup(p.Close)
	return p, func(callerID, client string) (stay, error) {
		who := &someone{profile: relay.Profile{ID: client, Can: relay.Roots}}
		v := visit{who, identity{name: client}}
		c, err := p.enter(caller.With(t.Context(), callerID), v, who.profile)
		return stay{c, v}, err
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestCallersNeverShareAConnection(t *testing.T) {
	_, enter := newPool(t)
	ann, bob, nobody := must(enter("ann", "chat")), must(enter("bob", "chat")), must(enter("", "chat"))
	if ann.connection == bob.connection || ann.connection == nobody.connection || must(enter("ann", "other")).connection != ann.connection {
		t.Error("connections are not by caller")
	}
	if got := caller.Of(ann.life); got != "ann" {
		t.Errorf("ann's connection is opened for %q", got)
	}
}

func TestOneCallerCannotTakeEveryConnection(t *testing.T) {
	p, enter := newPool(t)
	p.asks = true // so that each client needs its own
	var last stay
	for i := range maxConnections / 2 {
		last = must(enter("ann", fmt.Sprint("chat ", i)))
	}
	bobs := must(enter("bob", "chat")).end(false)
	if _, err := enter("ann", "one more"); err == nil {
		t.Error("a caller got more than half")
	}
	last.end(false)
	must(enter("ann", "one more"))
	if p.connections[bobs.key] != bobs {
		t.Error("a caller displaced another's connection")
	}
}

func TestAQuestionAfterAnAbandonedCallIsNobodys(t *testing.T) {
	for _, gaveUp := range []bool{false, true} {
		_, enter := newPool(t)
		must(enter("", "ann")).end(gaveUp)
		bob := must(enter("", "bob"))
		if asked := bob.claim(); (len(asked) == 0) != gaveUp {
			t.Errorf("ann gave up: %v, and %d are asked", gaveUp, len(asked))
		}
		if must(enter("", "ann")).connection == bob.connection {
			t.Error("a server that has asked is still shared")
		}
	}
}

func TestConnectionsAreBoundedAndIdleOnesClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, enter := newPool(t)
		common := must(enter("", "")).end(false)
		var stays []stay
		for i := range maxConnections - 1 {
			stays = append(stays, must(enter(strings.Repeat("c", i+1), "")))
		}
		if _, err := enter("late", ""); err == nil || !strings.Contains(err.Error(), "in use") {
			t.Fatalf("past the limit: %v", err)
		}
		first := stays[0].end(false)
		time.Sleep(time.Second)
		second := stays[1].end(false)
		must(enter("late", ""))
		synctest.Wait()
		if first.life.Err() == nil || second.life.Err() != nil {
			t.Error("the one that was idle longest did not make room")
		}
		time.Sleep(maxIdle + time.Second)
		if second.life.Err() == nil || common.life.Err() != nil || stays[2].life.Err() != nil {
			t.Error("an idle connection is open, or the common one or a busy one is closed")
		}
		p.Close()
		if _, err := enter("", ""); !errors.Is(err, errClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}
