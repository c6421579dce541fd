package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

const lease = 30 * time.Second

var bank = sync.OnceValue(func() *runtime.Program {
	program, err := compiler.Load("testdata/bank", compiler.Options{})
	if err != nil {
		panic(err)
	}
	return program.Runtime()
})

// link is a replica's connection to the store, which a test can break. It also hides that the store is in memory.
type link struct {
	store.Store
	down        atomic.Bool
	loseReplies atomic.Bool // every other write arrives but is reported as failed
	writes      atomic.Int64
}

var errDown = errors.New("connection reset")

func (l *link) Put(ctx context.Context, key string, value []byte, old store.Version, ttl time.Duration) (store.Version, error) {
	if l.down.Load() {
		return 0, errDown
	}
	version, err := l.Store.Put(ctx, key, value, old, ttl)
	if err == nil && l.writes.Add(1)%2 == 0 && l.loseReplies.Load() {
		return 0, errDown
	}
	return version, err
}

// cluster is two replicas that share the walk "w". Its tests run on synctest's clock.
type cluster struct {
	*testing.T
	store      store.Store
	a, b       *store.Walks
	linkA      *link
	runs, asks atomic.Int32
	handle     func(ctx context.Context, tool string) error
	approve    func() (bool, error)
}

func newCluster(t *testing.T, mode string) *cluster {
	c := &cluster{T: t, store: store.NewMemory()}
	replica := func(s store.Store) *store.Walks {
		run := runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, _ json.RawMessage) (_ any, err error) {
			run := c.runs.Add(1)
			if c.handle != nil {
				err = c.handle(ctx, tool.Name())
			}
			return fmt.Sprint("run ", run), err
		})
		approver := runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
			c.asks.Add(1)
			return c.approve()
		})
		return store.NewWalks(s, bank(), run, store.WalksConfig{TTL: 10 * time.Minute, Options: []runtime.Option{approver}})
	}
	switch mode {
	case "durable", "journaled":
		c.linkA = &link{Store: c.store}
		c.a, c.b = replica(c.linkA), replica(&link{Store: c.store})
	case "memory":
		c.a = replica(c.store)
		c.b = c.a
	case "shared memory":
		c.a, c.b = replica(c.store), replica(c.store)
	}
	c.want(c.a.Create(t.Context(), "w", "desk", nil), nil)
	if mode == "journaled" {
		// The recorded answer to a call with so long an id makes the walk too large to be stored whole.
		c.call(c.a, strings.Repeat("long", 4<<10), "balance", "<nil>")
		c.runs.Store(0)
	}
	return c
}

func inModes(t *testing.T, test func(*cluster), modes ...string) {
	if modes == nil {
		modes = []string{"durable", "memory", "shared memory"}
	}
	modes = append(modes, "journaled")
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(newCluster(t, mode)) }) })
	}
}

func (c *cluster) want(got, want error) {
	c.Helper()
	if !errors.Is(got, want) {
		c.Errorf("got error %v, want %v", got, want)
	}
}

// call checks that the result or the error holds want.
func (c *cluster) call(on *store.Walks, id, tool, want string) {
	c.Helper()
	result, err := on.Do(c.Context(), "w", runtime.Request{ID: id, Name: tool, Args: []byte("{}")})
	if got := fmt.Sprint(result.Text, " ", err); !strings.Contains(got, want) {
		c.Errorf("%s %s: got %q, want %q", tool, id, got, want)
	}
}

// begin makes a call in the background and returns once it is waiting for something.
func (c *cluster) begin(on *store.Walks, id, tool, want string) (wait func()) {
	var wg sync.WaitGroup
	wg.Go(func() { c.call(on, id, tool, want) })
	synctest.Wait()
	return wg.Wait
}

func (c *cluster) counts(runs, asks int32) {
	c.Helper()
	if c.runs.Load() != runs || c.asks.Load() != asks {
		c.Errorf("%d runs and %d approvals, want %d and %d", c.runs.Load(), c.asks.Load(), runs, asks)
	}
}

func (c *cluster) offers(tool string) (offered bool) {
	c.want(c.b.View(c.Context(), "w", func(w *runtime.Walk) {
		offered = slices.ContainsFunc(w.Offered(), func(t runtime.Tool) bool { return t.Name() == tool })
	}), nil)
	return offered
}

func slowPayment(d time.Duration) func(context.Context, string) error {
	return func(ctx context.Context, tool string) error {
		if tool != "pay" {
			return nil
		}
		select {
		case <-time.After(d):
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func TestARepeatGetsTheRecordedResult(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.call(c.a, "1", "pay", "run 1 <nil>")
		c.call(c.b, "1", "pay", "run 1 <nil>")
		c.call(c.b, "1", "deposit", "different call")
		c.call(c.a, "2", "escalate", "not offered")
		c.counts(1, 0)
	})
}

func TestASlowCallKeepsItsLeaseAndItsWalk(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.handle = slowPayment(11 * time.Minute)
		defer c.begin(c.a, "1", "pay", "run 1 <nil>")()
		if w, err := c.b.Load(c.Context(), "w"); err != nil || w.Running() == nil {
			c.Errorf("the running call was not stored: %v", err)
		}
		impatient, cancel := context.WithTimeout(c.Context(), time.Second)
		defer cancel()
		_, err := c.b.Call(impatient, "w", "balance", nil)
		c.want(err, context.DeadlineExceeded)
		c.call(c.b, "1", "pay", "run 1 <nil>")
		c.counts(1, 0)
	})
}

func TestTakeOverFromALostReplica(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.handle = slowPayment(time.Hour)
		began := time.Now()
		wait := c.begin(c.a, "1", "pay", "its result was not stored")
		c.linkA.down.Store(true)
		c.call(c.b, "1", "pay", "may or may not have taken effect")
		if waited := time.Since(began); waited < lease || waited > lease+time.Second {
			c.Errorf("took over after %v", waited)
		}
		c.linkA.down.Store(false)
		wait()
		if time.Since(began) > 2*lease {
			c.Error("the handler was not cancelled when its lease ran out")
		}
		c.call(c.a, "2", "pay", "refused")
		c.call(c.a, "3", "escalate", "run 2 <nil>")
	}, "durable")
}

func TestNothingRunsUnrecorded(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.linkA.down.Store(true)
		c.call(c.a, "1", "pay", errDown.Error())
		w, err := c.b.Load(c.Context(), "w")
		c.want(err, nil)
		if _, err := w.Call(c.Context(), "pay", nil); err == nil {
			c.Error("a loaded copy ran a tool")
		}
		c.counts(0, 0)
	}, "durable")
}

func TestAResultOutlastsTrouble(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.handle = func(context.Context, string) error {
			c.linkA.down.Store(true)
			time.AfterFunc(lease/2, func() { c.linkA.down.Store(false) })
			return nil
		}
		c.call(c.a, "outage", "pay", "run 1 <nil>")

		ctx, cancel := context.WithCancel(c.Context())
		c.handle = func(context.Context, string) error { cancel(); return nil }
		_, err := c.a.Do(ctx, "w", runtime.Request{ID: "cancelled", Name: "pay", Args: []byte("{}")})
		c.want(err, nil)

		c.handle = slowPayment(2 * lease)
		c.linkA.loseReplies.Store(true)
		c.call(c.a, "lost replies", "pay", "run 3 <nil>")

		for i, id := range []string{"outage", "cancelled", "lost replies"} {
			c.call(c.b, id, "pay", fmt.Sprint("run ", i+1, " <nil>"))
		}
	}, "durable")
}

func TestApprovalHoldsNoLockAndIsAskedOnce(t *testing.T) {
	for _, id := range []string{"", "1"} {
		inModes(t, func(c *cluster) {
			c.approve = func() (bool, error) { time.Sleep(3 * lease); return true, nil }
			began := time.Now()
			wait := c.begin(c.a, id, "close_account", "run 2 <nil>")
			c.call(c.b, "", "balance", "run 1 <nil>")
			if time.Since(began) > 0 {
				c.Error("a call waited for another's approval")
			}
			if id != "" {
				c.call(c.b, id, "close_account", "run 2 <nil>")
			}
			wait()
			c.counts(2, 1)
		}, "durable", "memory")
	}
}

func TestAVerdictIsForOneCall(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.approve = func() (bool, error) { return false, errors.New("nobody is there") }
		c.call(c.a, "1", "close_account", "nobody is there")
		c.approve = func() (bool, error) { return false, nil }
		c.call(c.b, "", "close_account", "denied")
		c.call(c.b, "", "close_account", "denied")
		c.call(c.a, "2", "close_account", "denied")
		c.call(c.b, "2", "close_account", "denied")
		c.approve = func() (bool, error) { return true, nil }
		c.call(c.b, "1", "close_account", "run 1 <nil>")
		c.counts(1, 5)

		c.want(errors.Join(c.a.Delete(c.Context(), "w"), c.a.Create(c.Context(), "w", "desk", nil)), nil)
		c.approve = func() (bool, error) { return false, nil }
		c.call(c.a, "1", "close_account", "denied")
	})
}

func TestLifetime(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.want(c.b.Create(c.Context(), "w", "desk", nil), store.ErrConflict)
		for range 3 {
			time.Sleep(9 * time.Minute)
			c.call(c.a, "", "balance", "<nil>")
		}
		time.Sleep(11 * time.Minute)
		c.call(c.a, "", "balance", store.ErrNoWalk.Error())
		_, err := c.b.Load(c.Context(), "w")
		c.want(err, store.ErrNoWalk)

		c.want(c.b.Create(c.Context(), "w", "desk", nil), nil)
		c.want(c.a.Delete(c.Context(), "w"), nil)
		c.call(c.b, "", "balance", store.ErrNoWalk.Error())
	})
}

func TestUpdateIsStored(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.want(c.a.Update(c.Context(), "w", func(w *runtime.Walk) {
			pending, err := w.Admit(c.Context(), runtime.Request{Name: "pay"})
			c.want(err, nil)
			c.want(pending.Fail(errDown), errDown)
		}), nil)
		if !c.offers("escalate") {
			c.Error("the change was lost")
		}
	})
}

func TestAHandlerCannotWaitForItself(t *testing.T) {
	inModes(t, func(c *cluster) {
		c.handle = func(ctx context.Context, _ string) error {
			_, err := c.a.Call(ctx, "w", "balance", nil)
			return err
		}
		c.call(c.a, "1", "pay", runtime.ErrBusy.Error())
	})
}

func TestRacingCallersRunEachCallOnce(t *testing.T) {
	inModes(t, func(c *cluster) {
		var running atomic.Int32
		c.handle = func(context.Context, string) error {
			defer running.Add(-1)
			if running.Add(1) > 1 {
				c.Error("two calls ran at once")
			}
			time.Sleep(time.Millisecond)
			return nil
		}
		var wg sync.WaitGroup
		for _, on := range []*store.Walks{c.a, c.b, c.a, c.b} {
			wg.Go(func() {
				for i := range 40 {
					c.call(on, fmt.Sprint(i), "pay", fmt.Sprint("run ", i+1, " <nil>"))
				}
			})
		}
		wg.Wait()
		c.counts(40, 0)
	})
}

// The fixture was written by a replica that had answered call 1 and was running call 2.
func TestFormat1(t *testing.T) {
	fixture, err := os.ReadFile("testdata/format1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	inModes(t, func(c *cluster) {
		put := func(record string) {
			_, err := c.store.Put(c.Context(), "walk/w", []byte(record), store.Any, 0)
			c.want(err, nil)
		}
		put(string(fixture))
		early := c.offers("escalate")
		time.Sleep(lease)
		if early || !c.offers("escalate") {
			c.Error("the abandoned call was not settled when its lease ran out")
		}
		c.call(c.a, "1", "deposit", "run 1 <nil>")
		c.call(c.a, "2", "pay", "may or may not")
		c.counts(0, 0)

		put(`{"format":2,"lease_ms":"soon"}`)
		c.call(c.a, "", "balance", "format 2")
		put(string(fixture[:40]))
		c.call(c.a, "", "balance", "damaged")
	})
}
