package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	listMethod = "tools/list"
	callMethod = "tools/call"
)

// tap sits between the SDK and its transport, where messages are still JSON text.
type tap struct {
	transport mcp.Transport
	mcp.Connection
	waiting sync.Map               // from jsonrpc.ID to *exchange
	version atomic.Pointer[string] // of the protocol, as `initialize` settled it
}

// exchange asks the tap for the result of a request. It travels in the request's context.
type exchange struct {
	method      string
	emptyCursor bool // the SDK would leave it out
	result      atomic.Pointer[json.RawMessage]
}

type exchangeKey struct{}

// run makes a request through the SDK, and returns the result as it arrived, even one that the SDK cannot decode.
func (e *exchange) run(ctx context.Context, request func(context.Context) error) (jsonv.Value, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := WithoutURL(request(context.WithValue(ctx, exchangeKey{}, e)))
	raw := e.result.Load()
	if raw == nil {
		return "", fmt.Errorf("%s: %w", e.method, cmp.Or(err, errors.New("the server sent no result")))
	}
	result, parseErr := jsonv.Parse(*raw)
	switch {
	case parseErr != nil || result.Kind() != jsonv.ObjectKind:
		return "", fmt.Errorf("%s: the server's result is not a JSON object", e.method)
	case result.Field("resultType") == `"input_required"`:
		return "", fmt.Errorf("%s: the server asks for input from a person, which cannot be given here", e.method)
	}
	return result, nil
}

func (t *tap) Connect(ctx context.Context) (mcp.Connection, error) {
	var err error
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		e, _ := ctx.Value(exchangeKey{}).(*exchange)
		switch {
		case request.Method == "initialize":
			t.waiting.Store(request.ID, &exchange{method: request.Method})
		case e != nil && e.method == request.Method:
			e.result.Store(nil)
			t.waiting.Store(request.ID, e)
			context.AfterFunc(ctx, func() { t.waiting.Delete(request.ID) })
			if e.emptyCursor {
				request.Params = withMember(request.Params, "cursor", `""`)
			}
		}
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil {
		return message, err
	}
	if found, ok := t.waiting.LoadAndDelete(response.ID); ok {
		e := found.(*exchange)
		e.result.Store(new(response.Result))
		switch e.method {
		case listMethod: // the SDK would answer from its cache, where the text is lost
			response.Result = withMember(response.Result, "ttlMs", "0")
		case "initialize":
			var result struct{ ProtocolVersion string }
			if json.Unmarshal(response.Result, &result) == nil {
				t.version.Store(&result.ProtocolVersion)
			}
		}
	}
	return message, err
}

// withMember sets one key of an object, which may be absent.
func withMember(object json.RawMessage, key string, value jsonv.Value) json.RawMessage {
	members := []jsonv.Member{{Key: key, Value: value}}
	if parsed, err := jsonv.Parse(object); err == nil && parsed.Kind() == jsonv.ObjectKind {
		for other, value := range parsed.Members() {
			if other != key {
				members = append(members, jsonv.Member{Key: other, Value: value})
			}
		}
	}
	return json.RawMessage(jsonv.Object(members...))
}

// httpClient also sends the protocol's version. The SDK tells that only to a connection that is not wrapped.
func (t *tap) httpClient(headers http.Header) *http.Client {
	return &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		const header = "Mcp-Protocol-Version"
		if version := t.version.Load(); version != nil && request.Header.Get(header) == "" {
			request = request.Clone(request.Context())
			request.Header.Set(header, *version)
		}
		return withHeaders(headers).RoundTrip(request)
	})}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
