package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/outbound"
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
	http     *outbound.Transport    // nil for a command
	waiting  sync.Map               // from jsonrpc.ID to *exchange
	watching sync.Map               // from a progress token to *exchange
	version  atomic.Pointer[string] // of the protocol, as `initialize` settled it
	broken   atomic.Bool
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
			return t.send(ctx, request, e)
		}
	}
	return t.Connection.Write(ctx, message)
}

// send notes whether the server may have got the request.
func (t *tap) send(ctx context.Context, request *jsonrpc.Request, e *exchange) error {
	e.result.Store(nil)
	e.refusal.Store(nil)
	e.id.Store(&request.ID)
	t.waiting.Store(request.ID, e)
	if e.emptyCursor {
		request.Params = withMember(request.Params, "cursor", `""`)
	}
	if t.http == nil {
		err := t.Connection.Write(ctx, request)
		if err == nil {
			e.sent.Store(true)
		} else if ctx.Err() == nil {
			t.broken.Store(true)
		}
		return err
	}
	ctx, delivery := outbound.Track(ctx, e.method != callMethod)
	err := t.Connection.Write(ctx, request)
	if err == nil || delivery.MayHaveActed() {
		e.sent.Store(true)
	}
	if errors.Is(err, mcp.ErrSessionMissing) {
		t.broken.Store(true)
	}
	return err
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if err != nil {
		t.broken.Store(true)
	}
	switch message := message.(type) {
	case *jsonrpc.Request:
		if message.Method == "notifications/progress" {
			t.report(message.Params)
		}
	case *jsonrpc.Response:
		if e, ok := t.waiting.LoadAndDelete(message.ID); ok {
			t.answer(e.(*exchange), message)
		}
	}
	return message, err
}

// report passes progress on here, since the SDK's handlers may run after the result has come.
func (t *tap) report(params json.RawMessage) {
	progress := new(Progress)
	if json.Unmarshal(params, progress) != nil {
		return
	}
	token, _ := progress.ProgressToken.(string)
	if e, ok := t.watching.Load(token); ok {
		select {
		case e.(*exchange).reports <- progress:
		default:
		}
	}
}

func (t *tap) answer(e *exchange, response *jsonrpc.Response) {
	if response.Error != nil {
		refusal, _ := response.Error.(*jsonrpc.Error) //nolint:errorlint // a wrapped one is the SDK's own, for a lost response
		e.refusal.Store(refusal)
		return
	}
	e.result.Store(new(response.Result))
	switch e.method {
	case callMethod: // the SDK would decode what nobody reads
		if !bytes.Contains(response.Result, []byte("input_required")) {
			response.Result = json.RawMessage("{}")
		}
	case listMethod: // the SDK would answer from its cache, where the text is lost
		response.Result = withMember(response.Result, "ttlMs", "0")
	case "initialize":
		var result struct{ ProtocolVersion string }
		if json.Unmarshal(response.Result, &result) == nil {
			t.version.Store(&result.ProtocolVersion)
		}
	}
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
