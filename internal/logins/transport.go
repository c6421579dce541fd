package logins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/outbound"
)

const (
	maxEarlyRefresh = time.Minute
	issuerTimeout   = 30 * time.Second
)

// Transport adds a stored login to the requests for its server's origin. If the server wants a login that it cannot
// give, a request fails with a *NeededError.
type Transport struct {
	Key  Key
	Next http.RoundTripper
	// Secret is told of each token before it is used. It may be nil.
	Secret func(token string)

	refreshing singleflight.Group
}

// RoundTrip sends a request, and sends it again with a new token if the server turns the old one away.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !outbound.SameOrigin(t.Key.URL, request.URL) {
		return t.Next.RoundTrip(request)
	}
	// A login that cannot be had matters only if the server asks for one.
	stored, trouble := t.current(request.Context())
	// A request that no call is waiting for, such as the end of a session, names no caller.
	if id := caller.Of(request.Context()); stored != nil && id != "" && id != t.Key.Caller {
		return nil, errors.New("the connection has the login of someone other than the caller")
	}
	response, err := t.send(request, stored)
	if err == nil && response.StatusCode == http.StatusUnauthorized && stored != nil {
		response.Body.Close()
		stored, err = t.refresh(request.Context(), stored)
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.GetBody != nil {
			request.Body, err = request.GetBody()
		}
		if err == nil {
			response, err = t.send(request, stored)
		}
	}
	if err != nil {
		return nil, err
	}
	if refusal := t.refusal(response, stored); refusal != nil {
		response.Body.Close()
		return nil, cmp.Or(trouble, refusal)
	}
	return response, nil
}

func (t *Transport) send(request *http.Request, stored *login) (*http.Response, error) {
	if stored == nil {
		return t.Next.RoundTrip(request)
	}
	if t.Secret != nil {
		t.Secret(stored.AccessToken)
		t.Secret(stored.RefreshToken)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+stored.AccessToken)
	return t.Next.RoundTrip(request)
}

// refusal returns an error if a response says that logging in would help.
func (t *Transport) refusal(response *http.Response, stored *login) error {
	switch {
	case response.StatusCode == http.StatusUnauthorized && stored == nil:
		return t.Key.needed("it answered 401 Unauthorized, and no login is stored")
	case response.StatusCode == http.StatusUnauthorized:
		return t.Key.needed("it does not accept the stored login")
	case response.StatusCode != http.StatusForbidden:
		return nil
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			needed := t.Key.needed("the login does not allow this")
			if scope := challenge.Params["scope"]; scope != "" {
				needed.flags += fmt.Sprintf(" --scope %q", scope)
			}
			return needed
		}
	}
	return nil
}

// current returns the login, refreshed if that is due, or nil.
func (t *Transport) current(ctx context.Context) (*login, error) {
	stored, err := t.Key.read()
	if stored == nil || stored.RefreshAt.IsZero() || time.Now().Before(stored.RefreshAt) {
		return stored, err
	}
	fresh, err := t.refresh(ctx, stored)
	if err != nil && time.Now().Before(stored.Expiry) {
		return stored, nil
	}
	return fresh, err
}

// refresh replaces a stale login. It goes on if ctx ends, since the issuer may already have retired the old refresh token.
func (t *Transport) refresh(ctx context.Context, stale *login) (*login, error) {
	done := t.refreshing.DoChan(stale.AccessToken, func() (any, error) { return t.Key.refresh(stale) })
	select {
	case result := <-done:
		return result.Val.(*login), result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (k Key) refresh(stale *login) (*login, error) {
	var stored *login
	err := k.locked(func(path string) (err error) {
		stored, err = k.read()
		switch {
		case err != nil:
			return err
		case stored != nil && (stored.AccessToken != stale.AccessToken || stored.RefreshToken != stale.RefreshToken):
			return nil // another process was first, and a refresh token may be good for one use only
		case stored == nil || stored.RefreshToken == "":
			return k.needed("the login has expired")
		}
		token, err := stored.newToken()
		if err != nil {
			return k.explainRefresh(err)
		}
		return stored.save(path, token)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// newToken asks by way of clientcredentials, since oauth2's own refresh cannot name the resource, as MCP requires.
func (l *login) newToken() (*oauth2.Token, error) {
	transport := outbound.NewTransport(nil)
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport, Timeout: issuerTimeout, CheckRedirect: stayHere}
	grant := clientcredentials.Config{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: l.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.RefreshToken}, "resource": {l.Resource}},
	}
	return grant.Token(context.WithValue(context.Background(), oauth2.HTTPClient, client))
}

// stayHere follows only the redirects that keep a request's method and origin, since its body may hold a secret.
func stayHere(request *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if len(via) > maxRedirects || request.Method != via[0].Method || !outbound.SameOrigin(via[0].URL, request.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// explainRefresh leaves out the body of the issuer's response, which may repeat a token.
func (k Key) explainRefresh(err error) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return fmt.Errorf("the login could not be refreshed: %w", outbound.WithoutURL(err))
	case refused.Response.StatusCode >= http.StatusInternalServerError || refused.Response.StatusCode == http.StatusTooManyRequests:
		return fmt.Errorf("the login could not be refreshed: its issuer answered %s", refused.Response.Status)
	}
	return k.needed(fmt.Sprintf("the login has expired or been revoked (%s)", cmp.Or(refused.ErrorCode, refused.Response.Status)))
}
