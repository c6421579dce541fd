// Package relay joins a gateway's clients to the MCP servers behind it, for all of the protocol that is not a tool's call.
//
// A client's request travels down through the gate in a context, as a Client. A back end uses that to choose a
// connection, and to send the server's questions and logs back up. The gateway reaches a back end as a Server.
// Messages stay JSON text all the way, so that numbers keep their digits.
package relay

import (
	"context"
	"errors"
	"fmt"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// The lists that a client can ask a server for, beside its tools.
const (
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"
	ListPrompts   = "prompts/list"
)

// What a server can ask of a client.
const (
	ListRoots = "roots/list"
	Sample    = "sampling/createMessage"
	Elicit    = "elicitation/create"
	// AskSeveral is no method of the protocol. It takes a newer server's inputRequests, and gives its inputResponses.
	AskSeveral = "inputRequests"
)

// What a server can tell a client.
const (
	Logged           = "notifications/message"
	ElicitationEnded = "notifications/elicitation/complete"
	ResourceUpdated  = "notifications/resources/updated"
	ResourcesChanged = "notifications/resources/list_changed"
	PromptsChanged   = "notifications/prompts/list_changed"
)

// RootsChanged is what a client can tell a server.
const RootsChanged = "notifications/roots/list_changed"

// Abilities is the set of things that a client can be asked for.
type Abilities uint8

// The abilities.
const (
	Roots Abilities = 1 << iota
	Sampling
	SamplingWithTools
	SamplingWithContext
	Forms
	URLs

	Everything = URLs<<1 - 1
)

// Profile is what a back end must know of a client to choose a connection for it.
type Profile struct {
	// ID is the same for all of a client's requests, and for no other client's. It is "" if the client has no
	// name, and then each request counts as a client of its own.
	ID       string
	Lasting  bool // it is there for as long as the gateway is, so its connections are never idle
	Older    bool // it speaks a version of the protocol that has sessions
	Can      Abilities
	LogLevel string // "" if it has not asked for logs
}

// Client is one request of a gateway's client. Its methods take the name of the server, and may outlast the request.
type Client interface {
	Profile(server string) Profile
	// Trace returns the trace context that came in the request's _meta, or nil. The caller may keep the map.
	Trace() map[string]any
	// Ask sends the client a request, and waits for its result.
	Ask(ctx context.Context, server, method string, params jsonv.Value) (jsonv.Value, error)
	// Tell sends the client a notification, if it can be reached.
	Tell(server, method string, params jsonv.Value)
}

// ErrOutOfReach is the error of a question that was not sent, because this request has no way to carry it.
var ErrOutOfReach = errors.New("the client can be asked only while one of its calls is running")

// Key is where a context has its Client.
type Key struct{}

// From returns the client that a call is made for, or nil if it did not come through a gateway.
func From(ctx context.Context) Client {
	client, _ := ctx.Value(Key{}).(Client)
	return client
}

// Server is an MCP server behind a gateway. Each context has a Client. Credentials are masked in all that is returned.
type Server interface {
	// List returns the items of one of the lists. Some may come with an error.
	List(ctx context.Context, method string) ([]jsonv.Value, error)
	// Complete makes a completion/complete request. It returns "" if the server takes none.
	Complete(ctx context.Context, params jsonv.Value) (jsonv.Value, error)
	// Watch passes on the updates of a resource until stop is called. With no URI it passes on changes to the lists,
	// and starts nothing.
	Watch(ctx context.Context, uri string, tell func(method string, params jsonv.Value)) (stop func(), err error)
	// RootsChanged tells the connections that the client has to itself.
	RootsChanged(ctx context.Context)
}

// Refusal is a JSON-RPC error, from either side.
type Refusal struct {
	Code    int64
	Message string
	Data    jsonv.Value
}

func (r *Refusal) Error() string {
	if r.Data != "" {
		return fmt.Sprintf("%s (error %d): %s", r.Message, r.Code, r.Data)
	}
	return fmt.Sprintf("%s (error %d)", r.Message, r.Code)
}
