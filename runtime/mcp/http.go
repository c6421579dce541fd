package mcp

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/loopback"
)

const (
	versionHeader         = "Mcp-Protocol-Version"
	protocolSessionHeader = "Mcp-Session-Id"
	methodHeader          = "Mcp-Method"

	// A client that listens for changes keeps a request open, so those have a limit apart from the rest.
	listenMethod   = "subscriptions/listen"
	maxListeners   = 10_000
	maxListenBytes = 64 << 10

	maxSwapSessions = 1000
	swapSessionTTL  = time.Hour
)

// ErrNeedsToken is the error for an address beyond loopback with no token.
var ErrNeedsToken = errors.New("an address other than loopback needs a bearer token")

// Listen listens on a TCP address. With no host, as in ":8080" or "8080", that is loopback.
// For any other host it needs the token that Serve will be given.
func Listen(address, token string) (net.Listener, error) {
	address = loopback.ByDefault(address)
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, err
	}
	if token == "" && !loopback.Is(address) {
		return nil, ErrNeedsToken
	}
	return net.Listen("tcp", address)
}

// Serve serves Handler at / and /mcp until ctx ends. Then it closes the server and the listener.
// Each request passes through the middleware first, in the order given.
func (s *Server) Serve(ctx context.Context, listener net.Listener, token string, middleware ...func(http.Handler) http.Handler) error {
	defer listener.Close()
	defer s.Close()
	routes, handler := http.NewServeMux(), s.Handler(token)
	for _, path := range []string{"/{$}", "/mcp", "/mcp/{$}"} {
		routes.Handle(path, handler)
	}
	handler = routes
	for _, wrap := range slices.Backward(middleware) {
		handler = wrap(handler)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	// Shutdown would wait for ever on streams that only listen, so it gets one second after the last call ends.
	lastAnswers, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	go func() {
		s.Close()
		time.AfterFunc(time.Second, cancel)
	}()
	_ = server.Shutdown(lastAnswers)
	return nil
}

// Handler serves streamable HTTP for every version of the protocol, and refuses requests from web pages of
// other origins. With a token, every request must bear it. With neither that nor Config.Callers, only loopback is served.
func (s *Server) Handler(token string) http.Handler {
	options := &sdk.StreamableHTTPOptions{
		DisableLocalhostProtection: true, // admit does it, for the requests that the SDK's handler never sees too
		MaxRequestBodyBytes:        maxRequestBytes,
	}
	s = s.current.Load()
	var inner http.Handler
	maxRequests := 4 * s.config.MaxCalls // answers and cancellations must get in while every call is running
	if s.mode == runtime.Swap {
		options.SessionTimeout, maxRequests = swapSessionTTL, maxRequests+maxSwapSessions
		if s.needsSession {
			options.SessionTimeout = s.config.TTL // a client would reconnect unasked, to a new session
		}
		sessions := &quota{limit: maxSwapSessions}
		inner = sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
			server := s.serverForSession()
			server.AddReceivingMiddleware(limitSessions(sessions, s.callerOf(r.Context())))
			return server
		}, options)
	} else {
		options.Stateless, options.PropagateRequestCancellation = true, true
		inner = &olderClients{server: s, stateless: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.shared }, options)}
	}
	inner = s.limitRequests(inner, maxRequests)
	if s.config.Callers {
		inner = s.identify(inner)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.admit(w, r, token) {
			inner.ServeHTTP(w, r)
		}
	})
}

func (s *Server) limitRequests(next http.Handler, limit int) http.HandlerFunc {
	requests, listeners := &quota{limit: limit}, &quota{limit: maxListeners}
	return func(w http.ResponseWriter, r *http.Request) {
		quota, caller := requests, s.callerOf(r.Context())
		if r.Method == http.MethodGet || r.Header.Get(methodHeader) == listenMethod && r.Header.Get(versionHeader) >= sessionless { // the SDK holds the body to the header
			quota, r.Body = listeners, http.MaxBytesReader(w, r.Body, maxListenBytes)
		}
		if !quota.take(caller) {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "the server has too many requests", http.StatusServiceUnavailable)
			return
		}
		defer quota.giveBack(caller)
		next.ServeHTTP(w, r)
	}
}

func limitSessions(sessions *quota, caller string) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if session, ok := request.GetSession().(*sdk.ServerSession); ok && method == "initialize" && session.InitializeParams() == nil {
				if !sessions.take(caller) {
					return nil, errors.New("the server has too many sessions")
				}
				go func() { _ = session.Wait(); sessions.giveBack(caller) }()
			}
			return next(ctx, method, request)
		}
	}
}

// admit reports whether a request may come in. If not, it has written the refusal.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, token string) bool {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	switch {
	case !isSameOrigin(r):
		http.Error(w, "requests from other origins are refused", http.StatusForbidden)
	case token != "" && !hasToken(r, token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
	case token == "" && !s.config.Callers && (local == nil || !loopback.Is(local.String()) || !loopback.Is(r.Host)):
		// A foreign Host on loopback is a proxy, or a page whose name has been bound to this machine.
		http.Error(w, ErrNeedsToken.Error(), http.StatusForbidden)
	default:
		return true
	}
	return false
}

// isSameOrigin is stricter than http.CrossOriginProtection, which lets every GET through.
func isSameOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	return err == nil && strings.EqualFold(origin.Host, r.Host)
}

func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
