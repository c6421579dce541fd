package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
)

const (
	newest = "2026-07-28"
	older  = "2025-11-25"
)

var shopProgram = sync.OnceValue(func() *runtime.Program {
	return must(compiler.Load("testdata/shop", compiler.Options{})).Runtime()
})

var approveAll = runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return true, nil })

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// shop runs the tools, and keeps a list of the calls.
type shop struct {
	mu      sync.Mutex
	calls   []string
	waiting chan struct{} // gets a token when wait starts, and another when it is stopped
}

func newShop() *shop { return &shop{waiting: make(chan struct{}, 16)} }

type picture struct{}

func (picture) Error() string                         { return "blurred" }
func (picture) ToolOutput() (string, json.RawMessage) { return "a parcel", []byte(`{"width":1}`) }
func (picture) MCPContent() jsonv.Value {
	return `[{"type":"text","text":"a parcel"},{"type":"image","data":"AAEC","mimeType":"image/png"}]`
}

func (s *shop) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	s.mu.Lock()
	s.calls = append(s.calls, tool.Name()+string(args))
	s.mu.Unlock()
	switch in := jsonv.Value(args); tool.Name() {
	case "lookup":
		return json.RawMessage(`{"id":` + in.Field("id") + `,"status":"delivered"}`), nil
	case "photo":
		if in.Field("fail").Bool() {
			return nil, picture{}
		}
		return picture{}, nil
	case "stock":
		items := make([]string, 500)
		for i := range items {
			items[i] = fmt.Sprint("é item ", i)
		}
		return map[string]any{"items": items, "last": true}, nil
	case "wait":
		if report := runtime.ProgressOf(ctx); report != nil {
			report(runtime.Progress{Done: 1, Total: 2, Message: "half"})
		}
		s.waiting <- struct{}{}
		<-ctx.Done()
		s.waiting <- struct{}{}
		return nil, ctx.Err()
	}
	return tool.Name() + " done", nil
}

func (s *shop) count(prefix string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if strings.HasPrefix(call, prefix) {
			n++
		}
	}
	return n
}

// orders returns a server of the tree of that name, unless config names another.
func orders(s *shop, config mcp.Config) *mcp.Server {
	if config.Tree == "" {
		config.Tree = "orders"
	}
	if config.Tree == "orders" && config.Params == nil {
		config.Params = map[string]any{"store": "ShopEase"}
	}
	config.Logger = slog.New(slog.DiscardHandler)
	return must(mcp.New(shopProgram(), s, config))
}

// asBytes hides the memory store's type, so that walks are saved as they are in a database.
type asBytes struct{ store.Store }

// replicas returns the URL of two servers that share a store and take requests in turn.
func replicas(t *testing.T, s *shop, config mcp.Config) string {
	config.Store = asBytes{store.NewMemory()}
	handlers := []http.Handler{orders(s, config).Handler(""), orders(s, config).Handler("")}
	var turn atomic.Int64
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handlers[turn.Add(1)%2].ServeHTTP(w, r) }))
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func overHTTP(url string) sdk.Transport { return &sdk.StreamableClientTransport{Endpoint: url} }

func overPipes(t *testing.T, server *mcp.Server) sdk.Transport {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() {
		_ = server.Run(t.Context(), serverIn, serverOut)
		serverOut.Close()
	}()
	return &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
}

// everyWay runs a test in both eras of the protocol, over pipes, HTTP and, if it may, replicas.
func everyWay(t *testing.T, config mcp.Config, withReplicas bool, test func(t *testing.T, s *shop, open func(*sdk.ClientOptions) *user)) {
	for _, version := range []string{newest, older} {
		for _, way := range []string{"pipes", "http", "replicas"} {
			if way == "replicas" && !withReplicas {
				continue
			}
			t.Run(version+"/"+way, func(t *testing.T) {
				s := newShop()
				test(t, s, func(options *sdk.ClientOptions) *user {
					switch way {
					case "pipes":
						return connect(t, overPipes(t, orders(s, config)), "test", version, options)
					case "http":
						return connect(t, overHTTP(listen(t, orders(s, config).Handler(""))), "test", version, options)
					}
					return connect(t, overHTTP(replicas(t, s, config)), "test", version, options)
				})
			})
		}
	}
}

type user struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport sdk.Transport, name, version string, options *sdk.ClientOptions) *user {
	t.Helper()
	client := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, options)
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return &user{session, t}
}

// simple returns a client of the newest version, on pipes.
func simple(t *testing.T, server *mcp.Server) *user {
	return connect(t, overPipes(t, server), "test", newest, nil)
}

// unnamed returns a client that is in no session, and so gets handles.
func unnamed(t *testing.T, server *mcp.Server) *user {
	return connect(t, overHTTP(listen(t, server.Handler(""))), "test", newest, nil)
}

type answer struct {
	*sdk.CallToolResult
	t    *testing.T
	text string
}

// call takes arguments as a format for JSON.
func (u *user) call(name, args string, values ...any) answer {
	u.t.Helper()
	return u.send(&sdk.CallToolParams{Name: name, Arguments: json.RawMessage(fmt.Sprintf(args, values...))})
}

func (u *user) send(params *sdk.CallToolParams) answer {
	u.t.Helper()
	result, err := u.CallTool(u.t.Context(), params)
	if err != nil {
		u.t.Fatalf("%s: %v", params.Name, err)
	}
	var texts []string
	for _, block := range result.Content {
		if text, ok := block.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return answer{result, u.t, strings.Join(texts, "\n")}
}

func (u *user) names() string {
	var names []string
	for tool, err := range u.Tools(u.t.Context(), nil) {
		names = append(names, must(tool, err).Name)
	}
	return strings.Join(names, " ")
}

func (a answer) ok(parts ...string) answer    { a.t.Helper(); return a.is(false, parts) }
func (a answer) fails(parts ...string) answer { a.t.Helper(); return a.is(true, parts) }

func (a answer) is(isError bool, parts []string) answer {
	a.t.Helper()
	if a.IsError != isError {
		a.t.Fatalf("isError is %v: %s", a.IsError, a.text)
	}
	contains(a.t, a.text, parts...)
	return a
}

func (a answer) walk() string { return regexp.MustCompile(`walk_[a-z2-7]{26}`).FindString(a.text) }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}

// answering returns the options of a client whose user gives one answer to everything.
func answering(action string, asked *[]string) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		*asked = append(*asked, r.Params.Message)
		return &sdk.ElicitResult{Action: action}, nil
	}}
}

// exchange sends lines to a server, ends its input and returns all that it wrote.
func exchange(t *testing.T, server *mcp.Server, lines ...string) string {
	var out bytes.Buffer
	if err := server.Run(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`

func entries(s store.Store) (n int) {
	for range s.List(context.Background(), "") {
		n++
	}
	return n
}
