package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/store"
)

// Many runs share one program and one store. Some are cancelled in a call, and some streams are left early.
func TestSoak(t *testing.T) {
	testenv.CheckGoroutines(t)
	program, kept := compile(t, shop), store.NewMemory()
	once := func(round int) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		h := &tools{}
		m := agenttest.Script(call("clerk", string(input)), call("pay", `{}`), unpaid, call("pay", `{"amount":1}`), done, done)
		boss := agent.New[json.RawMessage, answer](program, "boss", h, agent.WithModel(m))
		switch round % 4 {
		case 0:
			h.hook = func(ctx context.Context, _ string) error {
				cancel()
				return ctx.Err()
			}
			if _, err := boss.Run(ctx, input); !errors.Is(err, context.Canceled) {
				return errors.Join(errors.New("a cancelled run went on"), err)
			}
		case 1:
			for _, err := range boss.Stream(ctx, input) {
				return err
			}
		case 2:
			_, err := boss.Conversation(kept, store.NewWalkID()).Start(ctx, input)
			return err
		default:
			if _, err := boss.Run(ctx, input); err != nil || len(h.ran) != 2 {
				return errors.Join(errors.New("a run made the wrong calls"), err)
			}
		}
		return nil
	}
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for round := range 100 {
				if err := once(round); err != nil {
					t.Errorf("round %d: %v", round, err)
					return
				}
			}
		})
	}
	all.Wait()
}
