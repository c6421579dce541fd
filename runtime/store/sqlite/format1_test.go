package sqlite_test

import (
	"errors"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// Release 7f72aac's format 1 wrote the database. Both walks had looked up order A, and one was running its refund.
func TestFormat1Walks(t *testing.T) {
	handlers := &storedtest.Handlers{}
	s := open(t, storedtest.SQLiteFile(t, "testdata/format1/walks.sql"))
	walks := store.NewWalks(s, storedtest.Program(t, "testdata/format1"), handlers, store.WalksConfig{})
	lookup := runtime.Request{ID: "1", Name: "lookup", Args: []byte(`{"query":"first"}`)}
	refund := runtime.Request{ID: "2", Name: "refund", Args: []byte(`{"amount":5}`)}

	if result, err := walks.Do(t.Context(), "idle", lookup); err != nil || !result.Repeated {
		t.Errorf("the repeat got %+v, %v", result, err)
	}
	if _, err := walks.Do(t.Context(), "idle", refund); err != nil {
		t.Error(err)
	}
	handlers.Want(t, `refund {"amount":5,"id":"A"}`)

	_, err := walks.Do(t.Context(), "running", refund)
	if callErr, ok := errors.AsType[*runtime.CallError](err); !ok || callErr.Outcome != runtime.Unknown {
		t.Errorf("the interrupted call gave %v", err)
	}
	if _, err := walks.Call(t.Context(), "running", "escalate", []byte(`{"id":"A"}`)); err != nil {
		t.Error(err)
	}
	handlers.Want(t, `escalate {"id":"A"}`)
}
