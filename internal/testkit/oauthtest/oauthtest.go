// Package oauthtest is an OAuth issuer and an MCP server that takes its tokens, both on loopback.
package oauthtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/dendronc/dendron/internal/logins"
)

// The client that the issuer knows from the start.
const (
	ClientID     = "known"
	ClientSecret = "known-secret"
)

// World is the issuer and the server. The server's one tool, whoami, answers with the user's name and token.
// A refresh token is good for one use.
type World struct {
	URL *url.URL // of the server
	t   testing.TB

	mu      sync.Mutex
	state   State
	codes   map[string]url.Values // what each was asked for with
	access  map[string]string     // from a token to its user
	refresh map[string]string
}

// State is what a test can see and change.
type State struct {
	User           string // who is at the browser; "" refuses
	Lifetime       int    // of new tokens, in seconds
	NoRegistration bool
	IssuerDown     bool
	NeededScope    string // if set, the server refuses every request for want of it
	MovedTo        string // if set, the server redirects every request there

	Scope               string // that was last asked for
	Refreshes, Refusals int    // requests for a refresh, and 401s from the server
}

// New starts a world, and gives the test a folder of logins of its own.
func New(t testing.TB) *World {
	t.Setenv(logins.FolderVariable, t.TempDir())
	w := &World{t: t, state: State{User: "operator", Lifetime: 3600}, codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}}
	issuer := httptest.NewServer(http.HandlerFunc(w.serveIssuer))
	t.Cleanup(issuer.Close)

	tools := mcp.NewServer(&mcp.Implementation{Name: "guarded"}, nil)
	tools.AddTool(&mcp.Tool{Name: "whoami", InputSchema: json.RawMessage(`{"type":"object"}`)}, w.whoami)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metadata" {
			reply(out, http.StatusOK, map[string]any{"resource": w.URL.String(), "authorization_servers": []string{issuer.URL}, "scopes_supported": []string{"read"}})
		} else if w.admit(out, r) {
			handler.ServeHTTP(out, r)
		}
	}))
	t.Cleanup(server.Close)
	w.URL = &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/mcp"}
	return w
}

// Change edits the state, and returns it. Edit may be nil.
func (w *World) Change(edit func(*State)) State {
	w.mu.Lock()
	defer w.mu.Unlock()
	if edit != nil {
		edit(&w.state)
	}
	return w.state
}

// Revoke ends every access token, and if asked every refresh token.
func (w *World) Revoke(refreshToo bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.access)
	if refreshToo {
		clear(w.refresh)
	}
}

// Visit is a browser.
func (w *World) Visit(address string) {
	go func() {
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		if response, err := client.Get(address); err == nil {
			response.Body.Close()
		}
	}()
}

// Login stores a login of user for a caller.
func (w *World) Login(user, caller string) {
	w.t.Helper()
	w.Change(func(s *State) { s.User = user })
	if err := logins.Authorize(w.t.Context(), logins.Key{URL: w.URL, Caller: caller}, logins.Options{Visit: w.Visit}); err != nil {
		w.t.Fatal(err)
	}
}

func tokenIn(header http.Header) string {
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

func (w *World) whoami(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	token := tokenIn(r.Extra.Header)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: w.access[token] + " with " + token}}}, nil
}

func (w *World) admit(out http.ResponseWriter, r *http.Request) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.access[tokenIn(r.Header)] == "":
		w.state.Refusals++
		out.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
		out.WriteHeader(http.StatusUnauthorized)
	case w.state.NeededScope != "":
		out.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+w.state.NeededScope+`"`)
		out.WriteHeader(http.StatusForbidden)
	case w.state.MovedTo != "":
		http.Redirect(out, r, w.state.MovedTo, http.StatusTemporaryRedirect)
	default:
		return true
	}
	return false
}

func (w *World) serveIssuer(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state.IssuerDown {
		out.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	switch self := "http://" + r.Host; r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		metadata := map[string]any{
			"issuer": self, "authorization_endpoint": self + "/authorize", "token_endpoint": self + "/token",
			"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"none", "client_secret_post"},
		}
		if !w.state.NoRegistration {
			metadata["registration_endpoint"] = self + "/register"
		}
		reply(out, http.StatusOK, metadata)
	case "/register":
		reply(out, http.StatusCreated, map[string]any{"client_id": "registered", "token_endpoint_auth_method": "none"})
	case "/authorize":
		asked := r.URL.Query()
		answer := url.Values{"state": asked["state"], "error": {"access_denied"}}
		if w.state.User != "" {
			answer = url.Values{"state": asked["state"], "code": {rand.Text()}}
			w.codes[answer.Get("code")], w.state.Scope = asked, asked.Get("scope")
		}
		http.Redirect(out, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	case "/token":
		w.serveToken(out, r)
	default:
		http.NotFound(out, r)
	}
}

func (w *World) serveToken(out http.ResponseWriter, r *http.Request) {
	user := ""
	if r.FormValue("grant_type") == "refresh_token" {
		w.state.Refreshes++
		user = w.refresh[r.FormValue("refresh_token")]
		delete(w.refresh, r.FormValue("refresh_token"))
	} else if w.codes[r.FormValue("code")].Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		user = w.state.User
	}
	client := r.FormValue("client_id") + ":" + r.FormValue("client_secret")
	if user == "" || r.FormValue("resource") != w.URL.String() || client != "registered:" && client != ClientID+":"+ClientSecret {
		reply(out, http.StatusBadRequest, map[string]any{"error": "invalid_grant"})
		return
	}
	access, refresh := rand.Text(), rand.Text()
	w.access[access], w.refresh[refresh] = user, user
	reply(out, http.StatusOK, map[string]any{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": w.state.Lifetime})
}

func reply(out http.ResponseWriter, status int, body map[string]any) {
	out.Header().Set("Content-Type", "application/json")
	out.WriteHeader(status)
	_ = json.NewEncoder(out).Encode(body)
}
