package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file takes what a server behind the gateway asks or logs to the client whose request caused it.

// rootsTTL is how long a client has to list its roots. Other questions may be put to a person, and get approvalTTL.
const rootsTTL = 30 * time.Second

var (
	traceKeys = [...]string{"traceparent", "tracestate", "baggage"}
	logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

	errGuarded = errors.New("rules guard this server's data, so it may not use the client's model")
)

// guest is one request of a client, as the servers behind the gateway see it. It is a relay.Client.
type guest struct {
	host     *Server
	protocol *sdk.ServerSession
	id       jsonrpc.ID
	meta     sdk.Meta
	profile  relay.Profile
	arrival  context.Context // from the SDK, which finds the request's stream by it

	// These are for a client that is asked by round trips.
	mu       sync.Mutex
	stop     context.CancelFunc // of its work; nil unless that can be paused
	trip     *roundTrip
	finished bool
}

// arrive fills in a guest from its request.
func (g *guest) arrive(ctx context.Context, s *Server, request sdk.Request, meta sdk.Meta) {
	g.host, g.id, g.meta, g.arrival = s, request.GetID(), meta, ctx
	g.protocol, _ = request.GetSession().(*sdk.ServerSession)
	if len(s.upstreams.all) == 0 {
		return
	}
	g.profile.Older = !isSessionless(meta)
	switch extra := request.GetExtra(); {
	case extra == nil || extra.Header == nil:
		g.profile.ID, g.profile.Lasting = s.process, true
	case g.profile.Older:
		g.profile.ID = extra.Header.Get(protocolSessionHeader)
	default:
		g.profile.ID = extra.Header.Get(SessionHeader)
	}
	g.profile.Can = abilitiesOf(ctx, g.protocol, meta)
	if g.profile.Older {
		g.profile.LogLevel = s.hearers.logLevel(g.profile.ID)
	} else {
		g.profile.LogLevel, _ = meta[sdk.MetaKeyLogLevel].(string)
	}
}

func (g *guest) Profile(server string) relay.Profile {
	profile := g.profile
	if (profile.Can&relay.Sampling != 0 || profile.LogLevel != "") && g.host.guards(server) {
		profile.Can &^= relay.Sampling | relay.SamplingWithTools | relay.SamplingWithContext
		profile.LogLevel = ""
	}
	return profile
}

func (g *guest) Trace() (trace map[string]any) {
	for _, key := range traceKeys {
		if value, ok := g.meta[key].(string); ok {
			if trace == nil {
				trace = map[string]any{}
			}
			trace[key] = value
		}
	}
	return trace
}

// loneKey names an older server's question in a round trip.
const loneKey = "server"

func (g *guest) Ask(ctx context.Context, server, method string, params jsonv.Value) (jsonv.Value, error) {
	if method == relay.AskSeveral {
		return g.askAll(ctx, server, params)
	}
	answers, err := g.askAll(ctx, server, rawjson.Object(loneKey, rawjson.Object("method", jsonv.Text(method), "params", params)))
	return answers.Field(loneKey), err
}

// askAll takes requests by key, and returns their results by the same keys. None is sent unless all may be.
func (g *guest) askAll(ctx context.Context, server string, requests jsonv.Value) (jsonv.Value, error) {
	var asked []jsonv.Member
	limit := rootsTTL
	for key, request := range requests.Members() {
		method, params, err := g.admit(server, request)
		if err != nil {
			return "", err
		}
		if method != relay.ListRoots {
			limit = approvalTTL
		}
		asked = append(asked, jsonv.Member{Key: key, Value: rawjson.Object("method", jsonv.Text(method), "params", params)})
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the client gave no answer in %v", limit))
	defer cancel()
	if !g.profile.Older {
		return g.askInPlaceOfResult(ctx, jsonv.Object(asked...))
	}
	var answers []jsonv.Member
	for _, request := range asked {
		answer, err := g.askOlder(ctx, request.Value.Field("method").Text(), request.Value.Field("params"))
		if err != nil {
			return "", err
		}
		answers = append(answers, jsonv.Member{Key: request.Key, Value: answer})
	}
	return jsonv.Object(answers...), nil
}

// admit returns a server's request as the client may be sent it.
func (g *guest) admit(server string, request jsonv.Value) (method string, params jsonv.Value, err error) {
	params = "{}"
	if request.Kind() == jsonv.ObjectKind {
		method = request.Field("method").Plain()
		if given := request.Field("params"); given.Kind() == jsonv.ObjectKind {
			params = given
		}
	}
	switch needs := abilityFor(method, params); {
	case needs == 0 || g.profile.Can&needs != needs:
		err = &relay.Refusal{Code: jsonrpc.CodeMethodNotFound, Message: "the client does not support this kind of " + method}
	case method == relay.Sample && g.host.guards(server):
		err = errGuarded
	case method == relay.Elicit:
		params = g.attribute(server, params)
	}
	return method, params, err
}

func (g *guest) askOlder(ctx context.Context, method string, params jsonv.Value) (jsonv.Value, error) {
	if older := olderRequestIn(g.arrival); older != nil {
		return older.exchange(ctx, g.arrival, method, params)
	}
	within, stop := context.WithCancel(g.route())
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	return sendRaw(within, g.protocol, method, params)
}

// route returns a context by which the SDK sends on the request's own stream or, once that has ended, on the session's.
func (g *guest) route() context.Context {
	if g.arrival.Err() != nil {
		return context.Background()
	}
	return context.WithoutCancel(g.arrival)
}

func abilityFor(method string, params jsonv.Value) relay.Abilities {
	switch {
	case method == relay.ListRoots:
		return relay.Roots
	case method == relay.Sample && !params.Field("tools").IsNull():
		return relay.Sampling | relay.SamplingWithTools
	case method == relay.Sample:
		return relay.Sampling
	case method == relay.Elicit && params.Field("mode") == `"url"`:
		return relay.URLs
	case method == relay.Elicit:
		return relay.Forms
	}
	return 0
}

// attribute says who is asking, so that a server's question cannot pass for the gateway's own.
func (g *guest) attribute(server string, elicitation jsonv.Value) jsonv.Value {
	lines := []string{"The server " + server + " asks this. It is not an approval by the gateway."}
	if message := elicitation.Field("message"); !message.IsNull() {
		for line := range strings.SplitSeq(message.Plain(), "\n") {
			lines = append(lines, escapeHidden(line))
		}
	}
	// A key that is given twice, or in another case, would be shown by some clients in place of this one.
	members := []jsonv.Member{{Key: "message", Value: jsonv.Text(strings.Join(lines, "\n"))}}
	for key, value := range elicitation.Members() {
		if !strings.EqualFold(key, "message") {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	if g.profile.Older && elicitation.Field("mode") == `"url"` && elicitation.Field("elicitationId") == "" {
		members = append(members, jsonv.Member{Key: "elicitationId", Value: jsonv.Text(rand.Text())})
	}
	return jsonv.Object(members...)
}

func (g *guest) Tell(server, method string, params jsonv.Value) {
	if method == relay.Logged {
		if !g.wantsLog(params.Field("level").Plain()) || g.host.guards(server) {
			return
		}
		if params.Field("logger") == "" {
			params = withMember(params, "logger", jsonv.Text(server))
		}
	}
	if g.profile.Older {
		g.notify(method, params)
	} else if waiting := g.waiting(); waiting.arrival.Err() == nil && method == relay.Logged {
		waiting.notify(method, params)
	}
}

func (g *guest) wantsLog(level string) bool {
	least := g.profile.LogLevel
	if g.profile.Older {
		least = g.host.hearers.logLevel(g.profile.ID) // it may have changed since the request came
	}
	if least == "" {
		// Older versions leave it to the server. But on HTTP a client that reads slowly could hold up a shared connection.
		return g.profile.Older && g.profile.Lasting
	}
	return slices.Index(logLevels, level) >= slices.Index(logLevels, least)
}

// notify sends a notification. A client that has gone, or does not listen, misses it.
func (g *guest) notify(method string, params jsonv.Value) {
	if older := olderRequestIn(g.arrival); older != nil {
		_ = older.write(g.arrival, &jsonrpc.Request{Method: method, Params: json.RawMessage(params)})
	} else {
		_, _ = sendRaw(g.route(), g.protocol, method, params)
	}
}

// rawParams are sent by the SDK as they are.
type rawParams struct {
	sdk.ParamsBase
	text jsonv.Value
}

func (p *rawParams) MarshalJSON() ([]byte, error) { return []byte(p.text), nil }

// sendingHandler is the SDK's own way to send any message. Its sessions have methods only for typed ones.
var sendingHandler = sync.OnceValue(func() (handler sdk.MethodHandler) {
	sdk.NewServer(new(sdk.Implementation), nil).AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		handler = next
		return next
	})
	return handler
})

// sendRaw sends a message in one of the SDK's sessions, and returns the result of a request.
func sendRaw(ctx context.Context, session *sdk.ServerSession, method string, params jsonv.Value) (jsonv.Value, error) {
	kept := &keptAnswer{forget: func() {}}
	defer func() { kept.forget() }()
	result, err := sendingHandler()(context.WithValue(ctx, keptAnswerKey{}, kept), method, &sdk.ServerRequest[*rawParams]{Session: session, Params: &rawParams{text: params}})
	if response := kept.response.Load(); response != nil {
		return resultOf(response)
	}
	if err != nil || result == nil {
		return "", err
	}
	text, err := json.Marshal(result)
	return jsonv.Value(text), err
}

// resultOf returns what a client has answered.
func resultOf(response *jsonrpc.Response) (jsonv.Value, error) {
	if refusal, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		return "", mcplines.RefusalOf(refusal)
	}
	result, err := jsonv.Parse(response.Result)
	if err != nil || result.Kind() != jsonv.ObjectKind {
		return "", errors.New("the client's answer is not a JSON object")
	}
	return result, nil
}
