package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/outbound"
)

// recorder wraps the SDK's transport, where messages are still JSON text. For each pending request, it notes whether
// the server may have got it, and keeps the response.
type recorder struct {
	transport mcp.Transport
	mcp.Connection
	http    *outbound.Transport    // nil for a command
	byID    sync.Map               // from jsonrpc.ID to *pending
	byToken sync.Map               // from a progress token to *pending
	version atomic.Pointer[string] // of the protocol, as the handshake settled it
	broken  atomic.Bool
	health  health
	mail    *mail // nil if nobody takes what the server sends unasked

	authorized http.RoundTripper // http, with any stored login
	life       context.Context   // of the client

	answered     atomic.Bool // any request
	probeDropped atomic.Bool
}

func (r *recorder) Connect(ctx context.Context) (mcp.Connection, error) {
	var err error
	r.Connection, err = r.transport.Connect(ctx)
	return r, err
}

// codesWithStatus are the refusals that a newer server sends with a 4xx status, which the SDK reports as a failed write.
var codesWithStatus = []int64{jsonrpc.CodeInvalidParams, jsonrpc.CodeMethodNotFound, mcp.CodeMissingRequiredClientCapabilities}

func (r *recorder) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	if request != nil && !request.IsCall() && ctx.Value(probeKey{}) != nil {
		return nil // an older server would take the probe's cancellation, before initialize, as another mistake
	}
	p := pendingIn(ctx)
	if p == nil || request == nil || request.Method != p.method {
		return r.Connection.Write(ctx, message)
	}
	// The SDK may send a request again under a new id, and then only the last response counts.
	p.result.Store(nil)
	p.refusal.Store(nil)
	p.id.Store(&request.ID)
	r.byID.Store(request.ID, p)
	if r.http == nil {
		err := r.Connection.Write(ctx, request)
		if err == nil || ctx.Err() != nil { // a cancelled write may still finish
			p.sent.Store(true)
		} else {
			r.broken.Store(true)
		}
		return err
	}
	ctx, delivery := outbound.Track(ctx, p.method != callMethod)
	err := r.Connection.Write(ctx, request)
	if err == nil || delivery.MayHaveActed() {
		p.sent.Store(true)
	} else if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && slices.Contains(codesWithStatus, refusal.Code) {
		p.refusal.Store(refusal)
	}
	if errors.Is(err, mcp.ErrSessionMissing) {
		r.broken.Store(true)
	}
	return err
}

func (r *recorder) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := r.Connection.Read(ctx)
	for r.mail.take(message) {
		message, err = r.Connection.Read(ctx)
	}
	if err != nil {
		r.broken.Store(true)
	}
	switch message := message.(type) {
	case *jsonrpc.Request:
		if message.Method == "notifications/progress" {
			r.health.noteProgress()
			r.queueProgress(message.Params)
		}
	case *jsonrpc.Response:
		r.answered.Store(true)
		if p, ok := r.byID.LoadAndDelete(message.ID); ok {
			p.(*pending).keep(message)
		}
	}
	return message, err
}

// queueProgress stands in for the SDK's progress handler, which may run after the call has returned.
func (r *recorder) queueProgress(params json.RawMessage) {
	progress := new(Progress)
	if json.Unmarshal(params, progress) != nil {
		return
	}
	token, _ := progress.ProgressToken.(string)
	if p, ok := r.byToken.Load(token); ok {
		select {
		case p.(*pending).reports <- progress:
		default:
		}
	}
}

func (p *pending) keep(response *jsonrpc.Response) {
	if response.Error != nil {
		refusal, _ := response.Error.(*jsonrpc.Error) //nolint:errorlint // a wrapped one is the SDK's own, for a lost response
		p.refusal.Store(refusal)
		return
	}
	p.result.Store(new(response.Result))
	// The SDK has no way to skip decoding a result, which for a large one takes thousands of allocations, and it would
	// keep some in a cache. It needs to see only the list of tools.
	if p.method != listMethod {
		response.Result = json.RawMessage("{}")
	}
}

// middleware does what the SDK has no options for: it sends an empty cursor, turns off the cache of lists, and notes
// the version of the protocol.
func (r *recorder) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if p := pendingIn(ctx); p != nil && p.emptyCursor && method == p.method {
			params := new(emptyCursorParams)
			params.Meta = request.GetParams().GetMeta()
			request = &mcp.ClientRequest[*emptyCursorParams]{Session: request.GetSession().(*mcp.ClientSession), Params: params}
		}
		result, err := next(ctx, method, request)
		switch result := result.(type) {
		case *mcp.ListToolsResult:
			result.TTLMs = 0 // a list from the cache would have no JSON text
		case *mcp.InitializeResult:
			r.version.Store(&result.ProtocolVersion)
		}
		return result, err
	}
}

// emptyCursorParams asks for the page whose cursor is "". The SDK's own type would leave that cursor out.
type emptyCursorParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor"`
}

// RoundTrip sets the protocol's version, which the SDK tells only to a connection that is not wrapped. Behind a gateway
// it would even take that of the gateway's own client, from the context. RoundTrip also bounds the responses that the SDK reads whole.
func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	const header = "Mcp-Protocol-Version"
	if version := r.version.Load(); version != nil && request.Header.Get(header) != *version {
		request = request.Clone(request.Context())
		request.Header.Set(header, *version)
	}
	response, err := r.sendWhileOpen(request)
	if err == nil && (response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	if err == nil && request.Header.Get("Mcp-Session-Id") != "" && forgotSession(response) {
		response.Body.Close()
		response.StatusCode, response.Body = http.StatusNotFound, http.NoBody // the one form in which the SDK knows it
	}
	return response, err
}

// sendWhileOpen ends a request with the client. The SDK can leave the stream of a subscription open for ever.
func (r *recorder) sendWhileOpen(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	stop := context.AfterFunc(r.life, cancel)
	release := func() { stop(); cancel() }
	response, err := r.authorized.RoundTrip(request.WithContext(ctx))
	if err != nil {
		release()
		return nil, err
	}
	response.Body = releasingBody{response.Body, release}
	return response, nil
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

var noSuchSession = regexp.MustCompile(`(?i)(no valid|invalid|unknown|expired) session\b|\bsession (not found|expired)|server not initialized`)

// forgotSession reports whether a response says that the session has ended. The protocol has a 404 for that, to which
// the Python SDK adds a JSON-RPC error. Servers that follow the TypeScript SDK's examples send a 400.
func forgotSession(response *http.Response) bool {
	if response.StatusCode != http.StatusBadRequest {
		return response.StatusCode == http.StatusNotFound
	}
	body, _ := io.ReadAll(response.Body)
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return noSuchSession.Match(body)
}
