package store_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// Release 7f72aac's format 1 wrote the files, one after another, as call 2 of a walk was approved and run.
func TestFormat1GoesOnWithACall(t *testing.T) {
	const refund = `refund {"amount":99,"id":"A"}`
	for _, c := range []struct {
		file, args string
		asks       int
		leased     bool // the replica that died had a lease, which the next must wait out
		ran        bool // the handler had started
	}{
		{file: "idle", args: `{"amount":99}`, asks: 1},
		{file: "idle", args: `{"amount":99,"id":"A"}`, asks: 1},
		{file: "asking", args: `{"amount":99}`, asks: 1, leased: true},
		{file: "approved", args: `{"amount":99}`},
		{file: "running", args: `{"amount":99}`, leased: true, ran: true},
	} {
		t.Run(c.file, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				handlers, asks, began := &storedtest.Handlers{}, 0, time.Now()
				approver := runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
					asks++
					return true, nil
				})
				s := storedtest.Store(t, "testdata/format1/"+c.file+".json")
				walks := store.NewWalks(s, storedtest.Program(t, "testdata/format1"), handlers, store.WalksConfig{Options: []runtime.Option{approver}})

				for range 2 {
					_, err := walks.Do(t.Context(), "w", runtime.Request{ID: "2", Name: "refund", Args: []byte(c.args)})
					callErr, _ := errors.AsType[*runtime.CallError](err)
					if c.ran && (callErr == nil || callErr.Outcome != runtime.Unknown) || !c.ran && err != nil {
						t.Fatalf("the call gave %v", err)
					}
				}
				waited := time.Since(began)
				if asks != c.asks || c.leased != (waited >= lease) {
					t.Errorf("it asked %d times, and waited for %v", asks, waited)
				}
				if !c.ran {
					handlers.Want(t, refund)
					return
				}
				if _, err := walks.Call(t.Context(), "w", "refund", []byte(c.args)); err == nil {
					t.Error("a new refund was let through")
				}
				if _, err := walks.Call(t.Context(), "w", "escalate", []byte(`{"id":"A"}`)); err != nil {
					t.Error(err)
				}
				handlers.Want(t, `escalate {"id":"A"}`)
			})
		})
	}
}

// Release 7f72aac's format 1 wrote the file while a process held the record.
func TestFormat1WaitsOutAHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := storedtest.Store(t, "testdata/format1/held.json"), time.Now()
		var body string
		hold := lent.HoldRecord.(func(context.Context, store.Store, string, time.Duration, func(context.Context, lent.HeldRecord) error) error)
		err := hold(t.Context(), s, "job", time.Second, func(_ context.Context, held lent.HeldRecord) error {
			body = string(held.Body())
			return nil
		})
		waited := time.Since(began)
		if err != nil || body != "half done" || waited < lease {
			t.Errorf("got %q, %v after %v", body, err, waited)
		}
	})
}
