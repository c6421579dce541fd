package mcp_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/mcp"
)

// Many conversations share one client that names no session, with refusals, approvals and cancellations among their calls.
func TestSoak(t *testing.T) {
	const users, rounds = 8, 12
	testenv.CheckGoroutines(t)
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	t.Run("replicas", func(t *testing.T) {
		s := newShop()
		u := connect(t, overHTTP(replicas(t, s, mcp.Config{})), "test", newest, &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept"}, nil
		}})
		var all sync.WaitGroup
		for user := range users {
			all.Go(func() {
				for round := range rounds {
					walk := u.call("lookup", `{"id":%d}`, user*rounds+round).ok().walk()
					u.call("escalate", `{"walk":%q}`, walk).fails("not offered")
					u.call("refund", `{"walk":%q,"amount":1}`, walk).ok()
					u.call("refund", `{"walk":%q,"amount":1}`, walk).fails("not offered")
				}
			})
		}
		cancelMany(u, s, users)
		all.Wait()
		for order := range users * rounds {
			if n := s.count(fmt.Sprintf(`refund{"amount":1,"id":%d}`, order)); n != 1 {
				t.Errorf("order %d was refunded %d times", order, n)
			}
		}
	})
}

// cancelMany returns once each call has started and has been stopped.
func cancelMany(u *user, s *shop, calls int) {
	ctx, cancel := context.WithCancel(u.t.Context())
	for range calls {
		go func() { _, _ = u.CallTool(ctx, &sdk.CallToolParams{Name: "wait", Arguments: json.RawMessage(`{}`)}) }()
		<-s.waiting
	}
	cancel()
	for range calls {
		<-s.waiting
	}
}

func TestCancellationThatOvertakesItsCall(t *testing.T) {
	s := newShop()
	handler := orders(s, mcp.Config{}).Handler("key")
	session := ""
	for _, body := range []string{
		handshake,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`,
		`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"photo","arguments":{}}}`,
		`{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"photo","arguments":{}}}`,
	} {
		request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1/mcp", strings.NewReader(body))
		request.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session},
			"Authorization": {"Bearer key"},
		}
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		session = cmp.Or(session, response.Header().Get("Mcp-Session-Id"))
	}
	if n := s.count("photo"); n != 1 {
		t.Errorf("%d calls ran, want only the one that was not cancelled", n)
	}
}
