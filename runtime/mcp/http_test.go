package mcp_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/mcp"
)

func TestWhoMayComeIn(t *testing.T) {
	const token = "a-long-enough-token"
	server := orders(newShop(), mcp.Config{})
	for _, c := range []struct {
		name, token, local, host, header, value string
		want                                    int
	}{
		{"loopback", "", "127.0.0.1", "localhost:80", "", "", 200},
		{"IPv6 loopback", "", "::1", "[::1]:80", "", "", 200},
		{"own origin", "", "127.0.0.1", "localhost:80", "Origin", "http://localhost:80", 200},
		{"other origin", "", "127.0.0.1", "localhost:80", "Origin", "https://page.example", 403},
		{"other port", "", "127.0.0.1", "localhost:80", "Origin", "http://localhost:81", 403},
		{"opaque origin", "", "127.0.0.1", "localhost:80", "Origin", "null", 403},
		{"rebound name", "", "127.0.0.1", "page.example", "Origin", "http://page.example", 403},
		{"outside, open", "", "192.0.2.1", "localhost", "", "", 403},
		{"no token", token, "127.0.0.1", "localhost", "", "", 401},
		{"wrong token", token, "192.0.2.1", "gateway.example", "Authorization", "Bearer " + token + "x", 401},
		{"token", token, "192.0.2.1", "gateway.example", "Authorization", "bearer " + token, 200},
	} {
		r := post(c.local, c.host, handshake)
		if c.header != "" {
			r.Header.Set(c.header, c.value)
		}
		w := httptest.NewRecorder()
		server.Handler(c.token).ServeHTTP(w, r)
		if w.Code != c.want {
			t.Errorf("%s: %d %s", c.name, w.Code, w.Body)
		}
	}
}

// post makes a request that is handed to the handler directly, as if it had come to a local address.
func post(local, host, body string) *http.Request {
	ctx := context.WithValue(context.Background(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(local), Port: 80})
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(body))
	r.Host, r.Header = host, http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return r
}

func TestBodiesAreBounded(t *testing.T) {
	handler, body := orders(newShop(), mcp.Config{}).Handler(""), strings.Repeat(" ", 16<<20+1)
	for _, version := range []string{newest, older} {
		r, w := post("127.0.0.1", "localhost", body), httptest.NewRecorder()
		r.Header.Set("Mcp-Protocol-Version", version)
		handler.ServeHTTP(w, r)
		if w.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %d", version, w.Code)
		}
	}
}

func TestServeIsOnLoopbackAndEndsWithItsContext(t *testing.T) {
	if _, err := mcp.Listen("0.0.0.0:0", ""); !errors.Is(err, mcp.ErrNeedsToken) {
		t.Errorf("got %v", err)
	}
	listener := must(mcp.Listen(":0", ""))
	contains(t, listener.Addr().String(), "127.0.0.1:")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- orders(newShop(), mcp.Config{}).Serve(ctx, listener, "") }()
	for _, version := range []string{newest, older, "2025-06-18", "2025-03-26", "2024-11-05"} {
		u := connect(t, overHTTP("http://"+listener.Addr().String()+"/mcp"), "test", version, nil)
		u.call("photo", `{"walk": %q}`, u.call("lookup", `{"id": 1}`).ok().walk()).ok()
	}
	cancel()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
