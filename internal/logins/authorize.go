package logins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/outbound"
)

// Options say how to log in. Only Visit is required.
type Options struct {
	// Visit sends a person to the issuer's page. It must not wait for them.
	Visit func(address string)

	ClientID, ClientSecret string   // of a client that the issuer knows; with none, one is registered
	Scopes                 []string // beside those that the server asks for
	Redirect               string   // the loopback URL that the browser comes back to; by default on a free port
	PrivateIssuer          bool     // lets the server name an issuer on a private network
	OnlyIfAsked            bool     // gives ErrNotAsked for a server that takes a request with no login
}

// ErrNotAsked is for a server that needs no login.
var ErrNotAsked = errors.New("it asks for no login")

// Authorize logs in to a server and stores the login. The SDK finds the issuer, registers, and runs the code flow with PKCE.
func Authorize(ctx context.Context, key Key, options Options) error {
	if key.URL.Scheme != "https" && !isLoopback(key.URL) {
		return errors.New("a login is sent only over https, or to this machine")
	}
	transport := outbound.NewTransport(nil)
	defer transport.CloseIdleConnections()
	challenge, err := askUnauthorized(ctx, &http.Client{Transport: transport, Timeout: issuerTimeout, CheckRedirect: stayHere}, key.URL)
	if err != nil {
		return fmt.Errorf("it could not be reached: %w", outbound.WithoutURL(err))
	}
	defer challenge.Body.Close()
	asked := challenge.StatusCode == http.StatusUnauthorized
	if !asked && options.OnlyIfAsked {
		return fmt.Errorf("%w (it answered %s)", ErrNotAsked, challenge.Status)
	}
	// A server may list its tools to anyone, and want a login only for calls.
	challenge.StatusCode = http.StatusUnauthorized

	back, err := listenForBrowser(cmp.Or(options.Redirect, "http://127.0.0.1:0/callback"))
	if err != nil {
		return err
	}
	defer back.Close()
	config := options.config(key, back)
	if options.PrivateIssuer {
		config.Client.Transport = transport // the SDK checks addresses only on a transport of its own
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	err = handler.Authorize(ctx, &http.Request{URL: key.URL}, challenge)
	if err != nil && !asked {
		err = fmt.Errorf("it asks for no login, and trying one failed: %w", err)
	}
	return outbound.WithoutURL(err)
}

func (o Options) config(key Key, back *redirect) *auth.AuthorizationCodeHandlerConfig {
	stored := &login{Version: fileVersion, Server: key.server(), Caller: key.Caller}
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: back.address.String(), RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: issuerTimeout},
		ScopeFilter: func(asked []string) []string { return distinct.Values(slices.Concat(asked, o.Scopes)) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil {
				return nil, err
			}
			stored.Resource = page.Query().Get("resource")
			o.Visit(args.URL)
			return back.await(ctx, page.Query().Get("state"))
		},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			stored.ClientID, stored.ClientSecret = client.ClientID, client.ClientSecret
			stored.TokenURL, stored.AuthStyle = client.Endpoint.TokenURL, client.Endpoint.AuthStyle
			return oauth2.StaticTokenSource(token), key.locked(func(path string) error { return stored.save(path, token) })
		},
	}
	if o.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Dendron", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID}
	if o.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: o.ClientSecret}
	}
	return config
}

// askUnauthorized returns the head of the server's response to a harmless request with no login.
func askUnauthorized(ctx context.Context, client *http.Client, address *url.URL) (*http.Response, error) {
	ask := func(method, body string) (*http.Response, error) {
		request, err := http.NewRequestWithContext(ctx, method, address.String(), strings.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := client.Do(request)
		if err == nil {
			response.Body.Close()
		}
		return response, err
	}
	response, err := ask(http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
	if err == nil && (response.StatusCode == http.StatusMethodNotAllowed || response.StatusCode == http.StatusNotFound) {
		return ask(http.MethodGet, "") // as the older HTTP+SSE transport begins
	}
	return response, err
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
