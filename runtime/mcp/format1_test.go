package mcp_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/storedtest"
	"github.com/dendronc/dendron/runtime/mcp"
)

// given is what a client got from the gateway that wrote the store.
type given struct {
	Walk   string // the handle of a walk that had looked up order A
	Result string // the name of a shortened result
	State  string // of the question whether to refund 99
}

// withStoredGateway serves from a store that release 7f72aac's format 1 wrote.
// The clock of synctest is earlier than the files, so the question has not expired.
func withStoredGateway(t *testing.T, test func(*user, given, *storedtest.Handlers)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) }) // lets the server finish closing, after the client has
		var old given
		if err := json.Unmarshal(storedtest.Read(t, "testdata/format1/client.json"), &old); err != nil {
			t.Fatal(err)
		}
		handlers := &storedtest.Handlers{}
		server := must(mcp.New(storedtest.Program(t, "testdata/format1"), handlers, mcp.Config{
			Tree: "desk", Params: map[string]any{"store": "Acme"}, MaxResult: 501, Store: storedtest.Store(t, "testdata/format1/store.json"),
		}))
		test(connect(t, overPipes(t, server), "test", newest, byHand()), old, handlers)
	})
}

func TestFormat1Handle(t *testing.T) {
	for _, args := range []string{`{"amount": 5, "walk": %q}`, `{"amount": 5, "id": "A", "walk": %q}`} {
		withStoredGateway(t, func(u *user, old given, handlers *storedtest.Handlers) {
			repeat := json.RawMessage(fmt.Sprintf(`{"walk":%q}`, old.Walk))
			u.send(&sdk.CallToolParams{Meta: sdk.Meta{"dendron/call-id": "c1"}, Name: "notify", Arguments: repeat}).ok()
			u.call("refund", `{"amount": 5, "id": "B", "walk": %q}`, old.Walk).fails()
			u.call("refund", args, old.Walk).ok()
			handlers.Want(u.t, `refund {"amount":5,"id":"A","store":"Acme"}`)
		})
	}
}

func TestFormat1Approval(t *testing.T) {
	withStoredGateway(t, func(u *user, old given, handlers *storedtest.Handlers) {
		for range 2 {
			u.accept(old.State, `{"amount":99,"walk":%q}`, old.Walk).ok()
		}
		handlers.Want(u.t, `refund {"amount":99,"id":"A","store":"Acme"}`)
	})
}

func TestFormat1Result(t *testing.T) {
	withStoredGateway(t, func(u *user, old given, _ *storedtest.Handlers) {
		u.call("read_result", `{"result": %q, "path": "/35"}`, old.Result).ok("the last parcel")
	})
}
