package learn_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/store"
)

// Release 7f72aac's format 1 wrote the store. Each walk is offered a learned step, and voucher has since been pruned.
func TestFormat1WalksOnLearnedBranches(t *testing.T) {
	source := string(storedtest.Read(t, "testdata/format1/shop.dendron"))
	for _, args := range []string{`{}`, `{"id":"A"}`} {
		s := storedtest.Store(t, "testdata/format1/store.json")
		l := open(t, source, learn.Config{Store: s})
		wantStatuses(t, l, "active")
		handlers := &storedtest.Handlers{Results: map[string]string{"lookup": `{"id":"B","total":9}`}}
		walks := store.NewWalks(s, l, handlers, store.WalksConfig{})

		for id, tool := range map[string]string{"on-active": "survey", "on-pruned": "voucher"} {
			if _, err := walks.Call(t.Context(), id, tool, []byte(args)); err != nil {
				t.Fatalf("%s: %v", id, err)
			}
			handlers.Want(t, tool+` {"id":"A"}`)
		}

		fresh := play(t, must(l.Start("desk", nil, handlers)), `lookup {"query":"second"}`)
		if _, err := fresh.Call(t.Context(), "voucher", nil); err == nil {
			t.Error("a new walk has the pruned branch")
		}
		play(t, fresh, "survey")
		handlers.Want(t, `lookup {"query":"second"}`, `survey {"id":"B"}`)
	}
}
