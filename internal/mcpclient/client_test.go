package mcpclient_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	exactSchema = `{"type":"object","properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string"}}}`
	exactValue  = `{"z":9007199254740993,"a":"b"}`
	modeEnv     = "MCPCLIENT_TEST_SERVER"
	resumeEnv   = "MCPCLIENT_TEST_RESUME" // a file whose creation makes a busy server read again
)

// TestMain makes the test binary a server when a test starts it as one.
func TestMain(m *testing.M) {
	switch mode := os.Getenv(modeEnv); mode {
	case "":
		m.Run()
	case "slow sdk":
		awaitFile(os.Getenv(resumeEnv))
		fallthrough
	case "sdk":
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
	case "silent":
		time.Sleep(time.Minute)
	default:
		serveByHand(mode)
	}
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool", i), InputSchema: json.RawMessage(exactSchema)},
			func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{StructuredContent: r.Params.Arguments}, nil
			})
	}
	return server
}

// serveByHand behaves in ways that the SDK's server does not.
func serveByHand(mode string) {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		request, busy := jsonv.Value(lines.Text()), false
		reply := `"error":{"code":-32601,"message":"no such method"}`
		switch cursor := request.Field("params").Field("cursor"); {
		case request.Field("id") == "":
			continue
		case request.Field("method") == `"server/discover"` && strings.HasSuffix(mode, "the probe"):
			meetProbe(mode)
			continue
		case request.Field("method") == `"initialize"`:
			reply = `"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"x","version":"1"}}`
		case request.Field("method") == `"tools/call"`:
			reply = `"result":{"content":[]}`
			misbehave(request)
		case request.Field("method") != `"tools/list"`:
		case mode == "busy":
			reply = `"result":{"tools":[]}`
			busy = true
		case mode == "loop":
			reply = `"result":{"tools":[{"name":"a"}],"nextCursor":"again"}`
		case mode == "endless":
			reply = `"result":{"tools":[{"name":"a"}],"nextCursor":"` + string(request.Field("id")) + `"}`
		case strings.HasPrefix(mode, "second page") && cursor == "":
			reply = `"result":{"tools":[{"name":"a"}],"nextCursor":"2"}`
		case mode == "second page is refused":
		case mode == "second page never comes":
			continue
		case mode == "odd tool":
			reply = `"result":{"tools":[{"name":7},null,{"name":"a"}]}`
		case mode == "empty cursor is a page" && cursor == `""`:
			reply = `"result":{"tools":[{"name":"b"}]}`
		default:
			reply = `"result":{"tools":[{"name":"a"}],"nextCursor":""}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Field("id"), reply)
		if busy {
			awaitFile(os.Getenv(resumeEnv))
		}
	}
}

func awaitFile(path string) {
	for _, err := os.Stat(path); err != nil; _, err = os.Stat(path) {
		time.Sleep(5 * time.Millisecond)
	}
}

func command(mode string) mcpclient.Server {
	return mcpclient.Server{Command: os.Args[:1], Env: append(os.Environ(), modeEnv+"="+mode, "GORACE=atexit_sleep_ms=0")}
}

func connect(t *testing.T, server mcpclient.Server) *mcpclient.Client {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the connection must outlive it
	client, err := mcpclient.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestOrderAndDigitsSurviveEveryTransport(t *testing.T) {
	get := func(*http.Request) *mcp.Server { return newServer() }
	serve := func(handler http.Handler) mcpclient.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Key") != "k" || r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") == "" {
				t.Errorf("%s lacks a header: %v", r.Method, r.Header)
			}
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		return mcpclient.Server{URL: server.URL, Headers: http.Header{"X-Key": {"k"}}}
	}
	for name, server := range map[string]mcpclient.Server{
		"command":   command("sdk"),
		"sessions":  serve(mcp.NewStreamableHTTPHandler(get, nil)),
		"stateless": serve(mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})),
		"sse":       serve(mcp.NewSSEHandler(get, nil)),
	} {
		t.Run(name, func(t *testing.T) {
			client := connect(t, server)
			for range 2 {
				tools, err := client.Tools(t.Context())
				if err != nil || len(tools) != 5 || tools[4].Field("inputSchema") != exactSchema || client.Name() != "shop" {
					t.Fatalf("%s lists %s, %v", client.Name(), tools, err)
				}
			}
			if result, err := client.Call(t.Context(), "tool1", exactValue, nil); err != nil || result.Field("structuredContent") != exactValue {
				t.Errorf("the call gives %s, %v", result, err)
			}
			if _, err := client.Call(t.Context(), "missing", "", nil); err == nil {
				t.Error("a call of an unknown tool gives no error")
			}
		})
	}
}

func TestOddPaging(t *testing.T) {
	for mode, want := range map[string]string{
		"loop":                    `[{"name":"a"}] tools/list: the list may be incomplete, as it stops after page 2: the server's pages go round in a loop`,
		"endless":                 `[{"name":"a"}] tools/list: the list may be incomplete, as it stops after page 51`,
		"second page is refused":  `[{"name":"a"}] tools/list: the list may be incomplete, as it stops after page 1: no such method`,
		"odd tool":                `[{"name":7} null {"name":"a"}] <nil>`,
		"empty cursor is a page":  `[{"name":"a"} {"name":"b"}] <nil>`,
		"empty cursor is the end": `[{"name":"a"}] <nil>`,
	} {
		if got := fmt.Sprintln(connect(t, command(mode)).Tools(t.Context())); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", mode, got, want)
		}
	}
}

func TestAFullPipeHoldsUpNoCallerAndDamagesNoMessage(t *testing.T) {
	resume := filepath.Join(t.TempDir(), "resume")
	t.Setenv(resumeEnv, resume)
	client := connect(t, command("busy"))
	if _, err := client.Tools(t.Context()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := client.Call(ctx, "a", `{"v":`+jsonv.Text(strings.Repeat("x", 256<<10))+`}`, nil)
	if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, mcpclient.ErrNotSent) {
		t.Errorf("got %v, want a time-out of a call that may have been sent", err)
	}
	if err := os.WriteFile(resume, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if result, err := client.Call(t.Context(), "a", "", nil); err != nil || result != `{"content":[]}` {
		t.Errorf("the next call gives %s, %v", result, err)
	}
}

func TestSilentCommandIsEnded(t *testing.T) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	server := command("silent")
	server.Stderr = input
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := mcpclient.Connect(ctx, server); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a time-out", err)
	}
	input.Close()
	_ = output.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := output.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the command still holds its standard error open: %v", err)
	}
}

func TestSecretsStayWithTheirOrigin(t *testing.T) {
	var seen http.Header
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.Header }))
	first := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	response, err := (&http.Client{Transport: outbound.NewTransport(http.Header{"X-Key": {"secret"}})}).Get(first.URL + "?key=secret")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	other.Close()
	if seen == nil || strings.Contains(fmt.Sprint(seen), "secret") {
		t.Errorf("the other origin was sent %v", seen)
	}
	first.Close()

	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	if _, err := mcpclient.Connect(t.Context(), mcpclient.Server{URL: rude.URL + "?key=secret"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("the error is %v", err)
	}
}
