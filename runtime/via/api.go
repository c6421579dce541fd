package via

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

const maxRedirects = 10

// api is an HTTP API.
type api struct {
	setting.Settings
	client http.Client
	life   context.Context
	end    context.CancelFunc
}

func openAPI(config backend.Config) backend.Backend {
	a := &api{Settings: config.Settings}
	a.client = http.Client{Transport: outbound.NewTransport(nil), CheckRedirect: a.checkRedirect}
	a.life, a.end = context.WithCancel(context.Background())
	return a
}

func (a *api) Close() {
	a.end()
	a.client.CloseIdleConnections()
}

func (a *api) Call(ctx context.Context, call backend.Call) (jsonv.Value, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(a.life, func() { cancel(errors.New("it was closed")) })()

	repeatable := call.Tool.ReadOnly || call.Tool.Idempotent
	tracked, delivery := outbound.Track(ctx, repeatable)
	request, err := a.request(tracked, call)
	if err != nil {
		return "", err
	}
	result, err := a.send(request, emptyIsNull(call.Tool))
	if err == nil {
		return result, nil
	}
	err = cmp.Or(context.Cause(ctx), outbound.WithoutURL(err))
	if !delivery.MayHaveActed() || call.Tool.ReadOnly || repeatable && delivery.Status() >= http.StatusBadRequest {
		return "", err
	}
	return "", once.InDoubt(err)
}

func (a *api) send(request *http.Request, emptyIsNull bool) (jsonv.Value, error) {
	response, err := a.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return "", a.statusError(response)
	}
	return readResponse(response, emptyIsNull)
}

// checkRedirect lets only a bare GET or HEAD leave the API's origin.
func (a *api) checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("it redirected %d times", maxRedirects)
	case next.Method != earlier[len(earlier)-1].Method && next.Response.StatusCode != http.StatusSeeOther:
		// A GET in its place would pass for the call's success.
		return fmt.Errorf("it answered %s, which cannot be followed with a %s", next.Response.Status, first.Method)
	case outbound.SameOrigin(first.URL, next.URL):
		return nil
	case next.Method != http.MethodGet && next.Method != http.MethodHead, next.ContentLength > 0:
		return fmt.Errorf("it redirected the %s to another origin", next.Method)
	case a.Secrets.HideCredentials(next.URL.String()) != next.URL.String():
		return errors.New("it redirected to another origin with a credential in the address")
	}
	next.Header = http.Header{}
	return nil
}
