package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/outbound"
)

// withLogin returns a transport that uses the stored login of the context's caller, unless the server is given
// credentials of its own.
func (s Server) withLogin(ctx context.Context, next http.RoundTripper) http.RoundTripper {
	address, err := url.Parse(s.URL)
	if err != nil || address.User != nil || s.Headers.Get("Authorization") != "" {
		return next
	}
	return &logins.Transport{Key: logins.Key{URL: address, Caller: caller.Of(ctx)}, Next: next, Secret: s.Secret}
}

// plainError returns a request's error without its URL, and with nothing else if it says to log in.
func plainError(err error) error {
	if needed, ok := errors.AsType[*logins.NeededError](err); ok {
		return needed
	}
	return outbound.WithoutURL(err)
}
