package fetch_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/cmd/dendronc/internal/fetch"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/testkit/oauthtest"
)

const serverEnv = "FETCH_TEST_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverEnv) != "" {
		_ = newServer(nil).Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	m.Run()
}

func newServer(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop-mcp-server"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"buy", "sell"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{"z":{},"a":{}}}`)}, nil)
	}
	return server
}

func checkSource(t *testing.T, data []byte, options importer.Options, wants ...string) {
	t.Helper()
	result, err := importer.Import(data, options)
	if err != nil {
		t.Fatal(err)
	}
	source := string(result.Text)
	if _, err := compiler.Compile(source); err != nil || strings.Contains(source, "hunter2") {
		t.Errorf("the source has a secret or a mistake: %v\n%s", err, source)
	}
	for _, want := range wants {
		if !strings.Contains(source, want) {
			t.Errorf("want %s in:\n%s", want, source)
		}
	}
}

func TestCommand(t *testing.T) {
	var options importer.Options
	data, err := fetch.Command(t.Context(), []string{os.Args[0], "--token", "hunter2"}, []string{serverEnv + "=hunter2"}, io.Discard, &options)
	if err != nil {
		t.Fatal(err)
	}
	checkSource(t, data, options, "server shop", `"--token", env("SHOP_TOKEN")`, `env "`+serverEnv+`"`, "tool sell(z?: json, a?: json) @open { via shop }")
}

func TestURL(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(newServer, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(newServer, nil))
	mux.HandleFunc("/pets.yaml", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "openapi: 3.0.0\nservers: [{url: /v1}]\npaths: {/pets: {get: {parameters: [{name: q, in: query, schema: {$ref: other.yaml}}]}}}")
	})
	mux.HandleFunc("/other.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "type: integer") })
	server := httptest.NewServer(mux)
	defer server.Close()

	for path, wants := range map[string][]string{
		"/mcp":                 {`url "` + server.URL + `/mcp"`, `header "X-Key": env("SHOP_X_KEY")`, "tool sell"},
		"/mcp?key=hunter2":     {`url env("SHOP_URL")`},
		"/sse":                 {"tool sell"},
		"/pets.yaml?k=hunter2": {"api pets", "q?: int", `url "` + server.URL + `/v1"`, `via pets "GET /pets"`},
		"/missing?key=hunter2": nil,
	} {
		var options importer.Options
		address, _ := url.Parse(server.URL + path)
		data, err := fetch.URL(t.Context(), address, http.Header{"X-Key": {"hunter2"}}, io.Discard, &options)
		switch {
		case wants != nil && err == nil:
			checkSource(t, data, options, wants...)
		case wants != nil || err == nil || !strings.Contains(err.Error(), "404") || strings.Contains(err.Error(), "hunter2"):
			t.Errorf("%s: the error is %v", path, err)
		}
	}
}

func TestAURLThatWantsALogin(t *testing.T) {
	w := oauthtest.New(t)
	var options importer.Options
	_, err := fetch.URL(t.Context(), w.URL, nil, io.Discard, &options)
	if want := "run `dendron login " + w.URL.String() + "`"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %s", err, want)
	}
	w.Login("operator", "")
	data, err := fetch.URL(t.Context(), w.URL, nil, io.Discard, &options)
	if err != nil {
		t.Fatal(err)
	}
	checkSource(t, data, options, `url "`+w.URL.String()+`"`, "tool whoami")
}
