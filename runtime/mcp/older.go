package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// olderClients serves the versions that have sessions, without keeping any, so that any replica serves any request.
//
// All that must be known of a session is in its id. An answer to a question comes in a request of its own,
// perhaps to another replica, and goes through the store to the call that waits for it.
type olderClients struct {
	server    *Server
	stateless http.Handler

	mu      sync.Mutex
	running map[runningCall]context.CancelFunc
	// early holds the latest cancellations that met no call. Each comes in a request of its own, and may overtake its call's.
	early     [256]runningCall
	nextEarly int
}

type runningCall struct {
	session string
	id      jsonrpc.ID
}

// olderRequest is the HTTP request in which an older client's call came. It wraps the SDK's transport only to get at
// the connection, on which it sends questions.
type olderRequest struct {
	clients    *olderClients
	session    string
	request    context.Context
	connection sdk.Connection
	transport  sdk.Transport
}

type olderRequestKey struct{}

func olderRequestIn(ctx context.Context) *olderRequest {
	older, _ := ctx.Value(olderRequestKey{}).(*olderRequest)
	return older
}

func (o *olderClients) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	version, session := r.Header.Get(versionHeader), r.Header.Get(protocolSessionHeader)
	s, isOlder := o.server.current.Load(), version == "" || version < sessionless && slices.Contains(sdk.SupportedProtocolVersions(), version)
	inSession := isOlder && session != ""
	if inSession && r.Method == http.MethodGet && (len(s.upstreams.all) > 0 || s.config.Reloads) {
		o.listen(w, r, session, version)
		return
	}
	if inSession && r.Method == http.MethodDelete {
		s.hearers.end(session)
		if r.Header.Get(SessionHeader) == "" {
			s.dropSession(r.Context(), session)
		}
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if !isOlder && s.trips.count.Load() == 0 || r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		o.stateless.ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		status := http.StatusBadRequest
		if errors.As(err, new(*http.MaxBytesError)) {
			status = http.StatusRequestEntityTooLarge
		}
		http.Error(w, fmt.Sprintf("the body must arrive whole, and have at most %d MiB", maxRequestBytes>>20), status)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	message, _ := jsonrpc.DecodeMessage(body) // the SDK answers batches and mistakes
	request, _ := message.(*jsonrpc.Request)
	switch response, _ := message.(*jsonrpc.Response); {
	case response != nil && isOlder:
		o.takeAnswer(r.Context(), w, session, response)
		return
	case request == nil:
	case request.Method == "initialize":
		w.Header().Set(protocolSessionHeader, newSessionID(request.Params))
	case !inSession:
		s.trips.keepAnswer(s.callerOf(r.Context()), request.Params)
	case request.Method == "notifications/cancelled":
		o.cancel(session, request.Params)
	case request.Method == relay.RootsChanged:
		// The SDK might end the request's session before it had handled this.
		ctx := caller.With(r.Context(), s.callerOf(r.Context()))
		(&guest{host: s, arrival: ctx, profile: relay.Profile{ID: session}}).rootsChanged()
		w.WriteHeader(http.StatusAccepted)
		return
	case request.Method == "tools/call" || reachesServers.MatchString(request.Method):
		o.serve(w, r, session, version, func(*olderRequest) {})
		return
	}
	o.stateless.ServeHTTP(w, r)
}

// reachesServers matches the other requests during which a server behind the gateway may have something to say.
var reachesServers = regexp.MustCompile(`^(resources/|prompts/|completion/)`)

// serve gives one request a session of its own. The SDK's stateless handler could not send a question in it.
func (o *olderClients) serve(w http.ResponseWriter, r *http.Request, session, version string, connected func(*olderRequest)) {
	version = cmp.Or(version, "2025-03-26")
	transport := &sdk.StreamableServerTransport{SessionID: session}
	older := &olderRequest{clients: o, session: session, request: r.Context(), transport: transport}
	state := &sdk.ServerSessionState{
		InitializeParams: &sdk.InitializeParams{ProtocolVersion: version}, InitializedParams: new(sdk.InitializedParams), NegotiatedProtocolVersion: version,
	}
	served, err := o.server.shared.Connect(context.WithValue(r.Context(), olderRequestKey{}, older), older, &sdk.ServerSessionOptions{State: state})
	if err != nil {
		http.Error(w, "the request could not be served", http.StatusInternalServerError)
		return
	}
	defer served.Close()
	connected(older)
	transport.ServeHTTP(w, r)
}

// listen serves the stream on which a client gets what belongs to none of its requests.
func (o *olderClients) listen(w http.ResponseWriter, r *http.Request, session, version string) {
	hearers := &o.server.hearers
	if hearers.open(o.server.callerOf(r.Context()), session, nil) != nil {
		http.Error(w, "no more streams can be opened", http.StatusMethodNotAllowed) // which tells a client to do without
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(o.server.life, cancel)()
	var stream sdk.Connection
	o.serve(w, r.WithContext(ctx), session, version, func(older *olderRequest) {
		stream = older.connection
		hearers.with(session, func(h *hearer) { h.stream = stream })
	})
	hearers.with(session, func(h *hearer) {
		if h.stream == stream {
			h.stream = nil
		}
	})
}

func (older *olderRequest) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	older.connection, err = older.transport.Connect(ctx)
	return older.connection, err
}

// allowCancel lets the client's notification cancel a call, until done is called.
func (older *olderRequest) allowCancel(id jsonrpc.ID, cancel context.CancelFunc) (done func()) {
	o, key := older.clients, runningCall{older.session, id}
	o.mu.Lock()
	defer o.mu.Unlock()
	if slices.Contains(o.early[:], key) {
		cancel()
	}
	if o.running == nil {
		o.running = map[runningCall]context.CancelFunc{}
	}
	o.running[key] = cancel
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.running, key)
	}
}

func (o *olderClients) cancel(session string, notification json.RawMessage) {
	var params sdk.CancelledParams
	if json.Unmarshal(notification, &params) != nil {
		return
	}
	id, _ := jsonrpc.MakeID(params.RequestID) // a bad one matches no call
	key := runningCall{session, id}
	o.mu.Lock()
	defer o.mu.Unlock()
	const maxKeptLength = 4096
	if cancel := o.running[key]; cancel != nil {
		cancel()
	} else if len(session)+len(notification) <= maxKeptLength {
		o.early[o.nextEarly], o.nextEarly = key, (o.nextEarly+1)%len(o.early)
	}
}

// unanswered is what the store holds for a question until its answer comes.
const unanswered = "?"

// write sends a message on the stream of the request that arrival is from or, once that has ended, on the client's own.
func (older *olderRequest) write(arrival context.Context, message *jsonrpc.Request) error {
	if older.request.Err() == nil && older.connection.Write(arrival, message) == nil {
		return nil
	}
	var stream sdk.Connection
	older.clients.server.hearers.with(older.session, func(h *hearer) { stream = h.stream })
	if stream == nil || stream.Write(context.Background(), message) != nil {
		return relay.ErrOutOfReach
	}
	return nil
}

// ask puts the gateway's own question. Anything but a clear answer dismisses it.
func (older *olderRequest) ask(ctx context.Context, question *sdk.ElicitParams) (action string, err error) {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(older.request, cancel)()
	params, _ := json.Marshal(question) // its schema is a constant
	answer, err := older.exchange(waiting, ctx, relay.Elicit, jsonv.Value(params))
	if errors.Is(err, errServerFailed) {
		return "", err
	}
	return answer.Field("action").Plain(), context.Cause(ctx)
}

// exchange sends the client a request, and waits for its answer. Each has an id of its own, which no client can guess.
func (older *olderRequest) exchange(ctx, arrival context.Context, method string, params jsonv.Value) (jsonv.Value, error) {
	s, name := older.clients.server, "question-"+rand.Text()
	key := s.keyFor("answer", older.session+name)
	if _, err := s.config.Store.Put(ctx, key, []byte(unanswered), store.Absent, 2*approvalTTL); err != nil {
		return "", s.storeFailure(err)
	}
	defer func() { _ = s.config.Store.Delete(context.WithoutCancel(ctx), key, store.Any) }() // it expires anyway

	id, _ := jsonrpc.MakeID(name) // any string is an id
	if err := older.write(arrival, &jsonrpc.Request{ID: id, Method: method, Params: json.RawMessage(params)}); err != nil {
		return "", err
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(pause):
		}
		entry, err := s.config.Store.Get(context.WithoutCancel(ctx), key)
		if err != nil {
			return "", s.storeFailure(err)
		}
		message, _ := jsonrpc.DecodeMessage(entry.Value)
		if response, ok := message.(*jsonrpc.Response); ok {
			return resultOf(response)
		}
	}
}

func (o *olderClients) takeAnswer(ctx context.Context, w http.ResponseWriter, session string, response *jsonrpc.Response) {
	s := o.server
	name, _ := response.ID.Raw().(string)
	key := s.keyFor("answer", session+name)
	entry, err := s.config.Store.Get(ctx, key)
	if err == nil && string(entry.Value) == unanswered {
		answer, _ := jsonrpc.EncodeMessage(response) // it has just been decoded
		_, err = s.config.Store.Put(ctx, key, answer, entry.Version, approvalTTL)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrConflict) {
		http.Error(w, s.storeFailure(err).Error(), http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
