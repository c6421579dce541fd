// Package outbound is the HTTP client for requests that carry credentials or must not happen twice.
package outbound

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// Transport adds headers to its requests. A redirect to another origin goes without them.
type Transport struct {
	headers http.Header
	pool    *http.Transport
}

// NewTransport returns a transport with connections of its own.
func NewTransport(headers http.Header) *Transport {
	return &Transport{headers: headers, pool: &http.Transport{
		Proxy:               beforeAttempt,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 256,
		// Many servers drop a connection after five idle seconds, and a request that meets the drop is lost.
		IdleConnTimeout: 4 * time.Second,
	}}
}

// RoundTrip sends one request.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // a redirect would put the first URL there, with its query
	if SameOrigin(first.URL, request.URL) {
		maps.Copy(request.Header, t.headers)
	}
	response, err := t.pool.RoundTrip(request)
	switch d := deliveryOf(request); {
	case d == nil:
	case err != nil:
		// HTTP/2 gives up on a cancelled request without waiting to learn whether it was written.
		if request.Context().Err() != nil && d.connected.Load() {
			d.unanswered.Store(true)
		}
	default:
		d.unanswered.Store(false)
		d.status.Store(int32(response.StatusCode))
		if response.StatusCode/100 != 4 && !Moved(response.StatusCode) {
			d.accepted.Store(true)
		}
	}
	return response, err
}

// CloseIdleConnections closes the connections that are not in use.
func (t *Transport) CloseIdleConnections() { t.pool.CloseIdleConnections() }

// SameOrigin reports whether two addresses have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// Moved reports whether a status sends the request elsewhere without acting on it.
func Moved(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// Delivery follows a request through its redirects.
type Delivery struct {
	repeatable                      bool
	connected, unanswered, accepted atomic.Bool
	status                          atomic.Int32
}

type deliveryKey struct{}

// Track returns the context for a request to follow. Unless it is repeatable, a Transport sends it at most once.
func Track(ctx context.Context, repeatable bool) (context.Context, *Delivery) {
	d := &Delivery{repeatable: repeatable}
	trace := &httptrace.ClientTrace{
		GotConn:      func(httptrace.GotConnInfo) { d.connected.Store(true) },
		WroteHeaders: func() { d.unanswered.Store(true) },
	}
	return httptrace.WithClientTrace(context.WithValue(ctx, deliveryKey{}, d), trace), d
}

// MayHaveActed is false if the request never left, or was turned away.
func (d *Delivery) MayHaveActed() bool { return d.unanswered.Load() || d.accepted.Load() }

// Status returns the status of the last response, or 0.
func (d *Delivery) Status() int { return int(d.status.Load()) }

func deliveryOf(request *http.Request) *Delivery {
	d, _ := request.Context().Value(deliveryKey{}).(*Delivery)
	return d
}

// beforeAttempt picks the proxy, which is the one hook that can stop an attempt. When a reused connection breaks,
// net/http repeats any GET, and any request with an Idempotency-Key.
func beforeAttempt(request *http.Request) (*url.URL, error) {
	if d := deliveryOf(request); d != nil && !d.repeatable && d.unanswered.Load() {
		return nil, errors.New("the connection broke before the response came")
	}
	return http.ProxyFromEnvironment(request)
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
