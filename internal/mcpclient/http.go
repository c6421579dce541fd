package mcpclient

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// HTTPClient returns a client that adds headers to its requests. A redirect to another origin goes
// without them.
func HTTPClient(headers http.Header) *http.Client {
	return &http.Client{Transport: withHeaders(headers)}
}

type withHeaders http.Header

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // a redirect would put the first URL there, with its query
	if first.URL.Scheme == request.URL.Scheme && first.URL.Host == request.URL.Host {
		maps.Copy(request.Header, h)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// WithoutURL returns an error whose text lacks the URL that net/http puts there, since that may hold a secret.
func WithoutURL(err error) error {
	var failed *url.Error
	if !errors.As(err, &failed) {
		return err
	}
	return reworded{strings.ReplaceAll(err.Error(), failed.Error(), failed.Err.Error()), err}
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }

func (e reworded) Unwrap() error { return e.cause }
