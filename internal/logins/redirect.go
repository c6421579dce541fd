package logins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/dendronc/dendron/internal/texts"
)

// redirect is the place on this machine to which the issuer sends the browser back.
type redirect struct {
	net.Listener
	address *url.URL
}

func listenForBrowser(address string) (*redirect, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" || !isLoopback(parsed) || parsed.Port() == "" {
		return nil, errors.New("the redirect must be a port of this machine, such as http://127.0.0.1:8976/callback")
	}
	listener, err := net.Listen("tcp", parsed.Host)
	if err != nil {
		return nil, err
	}
	parsed.Host = net.JoinHostPort(parsed.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	return &redirect{listener, parsed}, nil
}

// await returns what the browser brings back. A request without the state is not from this login, and cannot end it.
func (r *redirect) await(ctx context.Context, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: issuerTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that Dendron is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "Dendron has the answer. You can close this page and go back to the terminal.")
		select {
		case answers <- request.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(r) }()
	defer func() {
		// The page is sent first, but a browser's spare connection must not hold up the login.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = server.Close()
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			reason := texts.Join(": ", cmp.Or(answer.Get("error"), "it gave no code"), answer.Get("error_description"))
			return nil, fmt.Errorf("the issuer refused: %s", texts.Printable(reason))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	}
}
