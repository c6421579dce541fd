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
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/store"
)

// olderClients serves the versions that have sessions, without keeping any, so that any replica serves any request.
//
// All that must be known of a session is in its id. An answer to an elicitation comes in a request of its own,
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
	if version >= sessionless || r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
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
	switch message := message.(type) {
	case *jsonrpc.Response:
		o.takeAnswer(r.Context(), w, session, message)
		return
	case *jsonrpc.Request:
		switch {
		case message.Method == "initialize":
			var params sdk.InitializeParams
			_ = json.Unmarshal(message.Params, &params) // the SDK reports a mistake
			w.Header().Set(protocolSessionHeader, newSessionID(&params))
		case message.Method == "notifications/cancelled":
			o.cancel(session, message.Params)
		case message.Method == "tools/call" && session != "" && (version == "" || slices.Contains(sdk.SupportedProtocolVersions(), version)):
			o.call(w, r, session, cmp.Or(version, "2025-03-26"))
			return
		}
	}
	o.stateless.ServeHTTP(w, r)
}

// call gives one request a session of its own. The SDK's stateless handler could not send a question in it.
func (o *olderClients) call(w http.ResponseWriter, r *http.Request, session, version string) {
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
	transport.ServeHTTP(w, r)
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

func (older *olderRequest) ask(ctx context.Context, question *sdk.ElicitParams) (action string, err error) {
	s, name := older.clients.server, "approval-"+rand.Text()
	key := s.keyFor("answer", older.session+name)
	if _, err := s.config.Store.Put(ctx, key, []byte(unanswered), store.Absent, 2*approvalTTL); err != nil {
		return "", s.storeFailure(err)
	}
	defer func() { _ = s.config.Store.Delete(context.WithoutCancel(ctx), key, store.Any) }() // it expires anyway

	id, _ := jsonrpc.MakeID(name)       // any string is an id
	params, _ := json.Marshal(question) // its schema is a constant
	if err := older.connection.Write(ctx, &jsonrpc.Request{ID: id, Method: "elicitation/create", Params: params}); err != nil {
		return "", errDismissed
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-older.request.Done():
			return "", errDismissed
		case <-time.After(pause):
		}
		if entry, err := s.config.Store.Get(ctx, key); err != nil || string(entry.Value) != unanswered {
			return string(entry.Value), s.storeFailure(err)
		}
	}
}

func (o *olderClients) takeAnswer(ctx context.Context, w http.ResponseWriter, session string, response *jsonrpc.Response) {
	answer := sdk.ElicitResult{}
	if response.Error != nil || json.Unmarshal(response.Result, &answer) != nil || answer.Action != "accept" && answer.Action != "decline" {
		answer.Action = "cancel"
	}
	s := o.server
	name, _ := response.ID.Raw().(string)
	key := s.keyFor("answer", session+name)
	entry, err := s.config.Store.Get(ctx, key)
	if err == nil && string(entry.Value) == unanswered {
		_, err = s.config.Store.Put(ctx, key, []byte(answer.Action), entry.Version, approvalTTL)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrConflict) {
		http.Error(w, s.storeFailure(err).Error(), http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
