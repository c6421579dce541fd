// Package modelserver plays OpenAI's two APIs, Anthropic's and Gemini's on loopback, for tests and benchmarks.
//
// It refuses what the providers are known to refuse, and shares no code with the packages that it judges. Every reply
// carries a signature over all that came before it, in the place where its provider puts one. A request that drops
// a signature, or edits what one covers, gets a 400; that is how conversations are held to being append-only.
package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Key is the API key that the server wants. Chat Completions also takes none, as local servers do.
const Key = "key-for-the-local-model-server"

// Server answers with what Respond says. Set its fields before the first request.
type Server struct {
	URL     string
	Respond func(*Request) Reply // called for one request at a time
	// Swaps lets the tools change during a conversation.
	Swaps bool
	// Lenient is for a client that is not ours to mend. Its definitions, calls and signatures are not judged.
	Lenient bool
	// MaxStrictTools stands for Anthropic's unpublished limit on the grammar of strict tools. Zero means none.
	MaxStrictTools int
	// Hosted plays Anthropic's API as Bedrock and Vertex AI have it, with no cache mark at the top level.
	Hosted bool
	// Count counts tokens. The default takes four bytes for one.
	Count func(text string) int

	http     *httptest.Server
	mu       sync.Mutex
	requests []*Request
	refusals []error
	issued   map[string]bool // signatures of replies that were delivered
	cached   map[string]bool // prefixes of prompts
	checked  map[string]bool // lists of definitions
}

// New starts a server. Close it when done.
func New(respond func(*Request) Reply) *Server {
	s := &Server{Respond: respond, issued: map[string]bool{}, cached: map[string]bool{}, checked: map[string]bool{}}
	s.Count = func(text string) int { return (len(text) + 3) / 4 }
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL
	return s
}

// Start is New for a test, which fails if any request breaks a rule.
func Start(t testing.TB, respond func(*Request) Reply) *Server {
	s := New(respond)
	t.Cleanup(func() {
		s.Close()
		for _, err := range s.Refusals() {
			t.Error("the model server refused a request: ", err)
		}
	})
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// BaseURL returns what a provider's SDK takes as its base URL.
func (s *Server) BaseURL(provider string) string {
	if strings.HasPrefix(provider, "openai") {
		return s.URL + "/v1"
	}
	return s.URL
}

// Env returns the variables, as NAME=value, that lead every provider here.
func (s *Server) Env() []string {
	return []string{
		"OPENAI_BASE_URL=" + s.BaseURL("openai"), "OPENAI_API_KEY=" + Key,
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key,
		"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=" + Key,
		"GOOGLE_API_KEY=", "GOOGLE_GENAI_USE_ENTERPRISE=false", "GOOGLE_GENAI_USE_VERTEXAI=false",
	}
}

// Requests returns the requests that reached Respond.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals returns the rules that were broken since it was last called.
func (s *Server) Refusals() (refusals []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	refusals, s.refusals = s.refusals, nil
	return refusals
}

// dialect is one API's way of writing requests and replies.
type dialect interface {
	parse(r *Request, body object)
	whole(r *Request, reply *Reply) object
	events(r *Request, reply *Reply) []object
	failure(status int, message string) object
}

func route(request *http.Request) (d dialect, r *Request, key string) {
	r = &Request{Header: request.Header}
	bearer := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	switch path := request.URL.Path; path {
	case "/v1/responses":
		r.Provider = "openai"
		return responses{}, r, bearer
	case "/v1/chat/completions":
		r.Provider = "openai-chat"
		return chat{}, r, cmp.Or(bearer, Key)
	case "/v1/messages":
		r.Provider = "anthropic"
		return anthropic{}, r, cmp.Or(request.Header.Get("X-Api-Key"), bearer)
	default:
		r.version, path, _ = strings.Cut(path, "/models/")
		name, method, _ := strings.Cut(path, ":")
		r.Provider, r.Model = "gemini", name
		r.Streamed = method == "streamGenerateContent" && request.URL.Query().Get("alt") == "sse"
		if method != "generateContent" && !r.Streamed {
			return nil, nil, ""
		}
		return gemini{}, r, request.Header.Get("X-Goog-Api-Key")
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	d, r, key := route(request)
	if d == nil || request.Method != http.MethodPost {
		http.NotFound(w, request)
		return
	}
	var err error
	r.Body, err = io.ReadAll(request.Body)
	if err != nil {
		return // the client gave up while it was sending
	}
	reply := Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided: " + key}
	if key == Key {
		reply = s.answer(d, r)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Request-Id", "req_"+strconv.Itoa(r.number))
	switch {
	case reply.Fault == Silence:
		<-request.Context().Done()
	case reply.Status != 0:
		if reply.RetryAfter != "" {
			w.Header().Set("Retry-After", reply.RetryAfter)
		}
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, encode(d.failure(reply.Status, reply.Text)))
	default:
		deliver(w, request, pieces(w, d, r, &reply), reply.Fault)
	}
}

func (s *Server) answer(d dialect, r *Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(d, r); err != nil {
		s.refusals = append(s.refusals, fmt.Errorf("%s: %w", r.Provider, err))
		return Reply{Status: http.StatusBadRequest, Text: err.Error()}
	}
	s.requests = append(s.requests, r)
	r.number = len(s.requests)
	reply := s.Respond(r)
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, fmt.Sprintf("call_%d_%d", r.number, i))
	}
	if reply.Status == 0 && reply.Fault == NoFault {
		reply.signature = s.sign(r, len(r.prompt), reply.Calls)
		s.issued[reply.signature] = !r.unsigned
		s.bill(r, &reply)
	}
	return reply
}

// pieces returns the body of a reply, cut where a fault may strike.
func pieces(w http.ResponseWriter, d dialect, r *Request, reply *Reply) (parts []string) {
	if !r.Streamed {
		body := encode(d.whole(r, reply))
		return []string{body[:len(body)/2], body[len(body)/2:]}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	events := d.events(r, reply)
	if reply.Fault == ErrorEvent {
		failure := d.failure(http.StatusServiceUnavailable, "Overloaded")
		failure["type"] = "error"
		events = append(events[:len(events)*2/3], failure)
	}
	for _, event := range events {
		if kind, named := event["type"].(string); named {
			parts = append(parts, "event: "+kind+"\ndata: "+encode(event)+"\n\n")
		} else {
			parts = append(parts, "data: "+encode(event)+"\r\n\r\n")
		}
	}
	if r.Provider == "openai-chat" {
		parts[len(parts)-1] += "data: [DONE]\n\n"
	}
	return parts
}

func deliver(w http.ResponseWriter, request *http.Request, parts []string, fault Fault) {
	if fault != NoFault && (fault != ErrorEvent || len(parts) == 2) {
		parts = parts[:len(parts)*2/3]
	}
	for _, part := range parts {
		_, _ = io.WriteString(w, part)
		_ = http.NewResponseController(w).Flush()
	}
	switch fault {
	case Reset:
		panic(http.ErrAbortHandler)
	case Stall:
		<-request.Context().Done()
	}
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// split cuts text into the pieces in which it is streamed.
func split(text string) (parts []string) {
	for runes := range slices.Chunk([]rune(text), 5) {
		parts = append(parts, string(runes))
	}
	return parts
}
