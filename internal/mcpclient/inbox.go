package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	maxQuestions = 64 // that a server may have open at once

	streamWait     = 2 * time.Second // for the stream of an older server to open, before the first request
	maxStreamPause = time.Minute
)

// Inbox takes what a server sends unasked.
type Inbox interface {
	// Ask takes a request, and returns the function that waits for its answer. Ask itself must not wait: it is called in
	// the order of the server's messages. The context is that of the call if the server said which, and only then.
	Ask(ctx context.Context, method string, params jsonv.Value) (answer func() (jsonv.Value, error))
	// Tell takes a notification, also in order.
	Tell(method string, params jsonv.Value)
}

// mail passes a server's requests and notifications to an Inbox as JSON text. The SDK's handlers would decode them.
type mail struct {
	Inbox
	recorder *recorder
	life     context.Context

	mu        sync.Mutex
	questions map[jsonrpc.ID]context.CancelFunc
	confirmed map[string]chan struct{} // by URI, the subscriptions that wait to be acknowledged
}

// options declares to a server what it can ask for.
func (s Server) options() *mcp.ClientOptions {
	can := new(mcp.ClientCapabilities)
	options := &mcp.ClientOptions{Capabilities: can, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	if s.Inbox != nil {
		// The SDK listens to a newer server only for the changes that it has handlers for.
		options.PromptListChangedHandler = func(context.Context, *mcp.PromptListChangedRequest) {}
		options.ResourceListChangedHandler = func(context.Context, *mcp.ResourceListChangedRequest) {}
	}
	can.RootsV2 = ifAble[mcp.RootCapabilities](s.Can & relay.Roots)
	if can.RootsV2 != nil {
		can.RootsV2.ListChanged = true
	}
	can.Sampling = ifAble[mcp.SamplingCapabilities](s.Can & relay.Sampling)
	if can.Sampling != nil {
		can.Sampling.Tools = ifAble[mcp.SamplingToolsCapabilities](s.Can & relay.SamplingWithTools)
		can.Sampling.Context = ifAble[mcp.SamplingContextCapabilities](s.Can & relay.SamplingWithContext)
	}
	can.Elicitation = ifAble[mcp.ElicitationCapabilities](s.Can & (relay.Forms | relay.URLs))
	if can.Elicitation != nil {
		can.Elicitation.Form = ifAble[mcp.FormElicitationCapabilities](s.Can & relay.Forms)
		can.Elicitation.URL = ifAble[mcp.URLElicitationCapabilities](s.Can & relay.URLs)
	}
	return options
}

func ifAble[Capability any](abilities relay.Abilities) *Capability {
	if abilities == 0 {
		return nil
	}
	return new(Capability)
}

// take reports whether it has dealt with a message, which the SDK must then not see. The receiver may be nil.
func (m *mail) take(message jsonrpc.Message) bool {
	request, _ := message.(*jsonrpc.Request)
	if m == nil || request == nil {
		return false
	}
	switch request.Method {
	case relay.ListRoots, relay.Sample, relay.Elicit:
		if request.IsCall() {
			m.answer(request)
		}
	case relay.Logged, relay.ElicitationEnded, relay.ResourceUpdated, relay.ResourcesChanged, relay.PromptsChanged:
		m.Tell(request.Method, objectOf(request.Params))
	case "notifications/cancelled":
		var params mcp.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // a bad one matches no question
		id, _ := jsonrpc.MakeID(params.RequestID)
		m.endQuestion(id)
		return false
	case "notifications/subscriptions/acknowledged":
		var params mcp.SubscriptionsAcknowledgedParams
		_ = json.Unmarshal(request.Params, &params) // a bad one confirms nothing
		m.confirm(params.Notifications.ResourceSubscriptions...)
	default:
		return false
	}
	return true
}

func objectOf(params []byte) jsonv.Value {
	value, err := jsonv.Parse(params)
	if err != nil || value.Kind() != jsonv.ObjectKind {
		return "{}"
	}
	return value
}

func (m *mail) answer(request *jsonrpc.Request) {
	ctx, cancel := context.WithCancel(m.life)
	m.mu.Lock()
	hasRoom := len(m.questions) < maxQuestions && m.questions[request.ID] == nil
	if hasRoom {
		m.questions[request.ID] = cancel
	}
	m.mu.Unlock()
	wait := func() (jsonv.Value, error) { return "", errors.New("too many requests are waiting for the client") }
	if hasRoom {
		wait = m.Ask(ctx, request.Method, objectOf(request.Params))
	}
	go func() {
		defer cancel()
		result, err := wait()
		wanted := ctx.Err() == nil
		if hasRoom {
			m.endQuestion(request.ID)
		}
		response := &jsonrpc.Response{ID: request.ID, Result: json.RawMessage(result)}
		if err != nil {
			response = &jsonrpc.Response{ID: request.ID, Error: mcplines.WireError(err)}
		}
		if wanted {
			_ = m.recorder.Connection.Write(m.life, response) // a connection that has broken is found by its reader
		}
	}()
}

func (m *mail) endQuestion(id jsonrpc.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if cancel := m.questions[id]; cancel != nil {
		cancel()
		delete(m.questions, id)
	}
}

func (m *mail) confirm(uris ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, uri := range uris {
		if confirmed := m.confirmed[uri]; confirmed != nil {
			close(confirmed)
			delete(m.confirmed, uri)
		}
	}
}

// listen keeps open the stream on which an older server over HTTP sends what belongs to no request. The SDK opens that
// only for a connection that is not wrapped.
func (m *mail) listen(url string) {
	opened := make(chan struct{})
	go func() {
		markOpened := sync.OnceFunc(func() { close(opened) })
		for pause := time.Second; ; pause = min(2*pause, maxStreamPause) {
			began := time.Now()
			stream, again := m.openStream(url)
			markOpened()
			if stream != nil {
				m.readStream(stream)
			}
			if !again {
				return
			}
			select {
			case <-m.life.Done():
				return
			case <-time.After(pause - time.Since(began)):
			}
		}
	}()
	select {
	case <-opened:
	case <-time.After(streamWait):
	}
}

// openStream also reports whether it is worth trying again.
func (m *mail) openStream(url string) (_ io.ReadCloser, again bool) {
	request, err := http.NewRequestWithContext(m.life, http.MethodGet, url, nil)
	if err != nil {
		return nil, false
	}
	request.Header.Set("Accept", "text/event-stream")
	if id := m.recorder.SessionID(); id != "" {
		request.Header.Set("Mcp-Session-Id", id)
	}
	response, err := (&http.Client{Transport: m.recorder}).Do(request)
	if err != nil {
		return nil, true
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response.Body, true
	}
	response.Body.Close()
	return nil, response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusConflict
}

func (m *mail) readStream(stream io.ReadCloser) {
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxMessageBytes)
	var data []byte
	for lines.Scan() && len(data) <= maxMessageBytes {
		if part, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			data = append(append(data, part...), '\n')
		} else if len(lines.Bytes()) == 0 {
			message, _ := jsonrpc.DecodeMessage(data)
			data = nil
			if ping, _ := message.(*jsonrpc.Request); !m.take(message) && ping != nil && ping.Method == "ping" {
				_ = m.recorder.Connection.Write(m.life, &jsonrpc.Response{ID: ping.ID, Result: json.RawMessage("{}")}) // as in answer
			}
		}
	}
}
