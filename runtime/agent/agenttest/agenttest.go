// Package agenttest has a scripted model, for testing agents with no provider.
package agenttest

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
)

// Move is the model's answer to one request.
type Move func(*model.Request) (*model.Reply, error)

// Say answers with text.
func Say(text string) Move { return Reply(model.Reply{Message: model.Message{Text: text}}) }

// Call calls a tool with arguments in JSON.
func Call(name, args string) Move { return Calls(model.Call{Name: name, Args: args}) }

// Finish gives the agent's result. One that is not a record is written {"result": VALUE}.
func Finish(result string) Move { return Call("finish", result) }

// Calls makes several calls in one reply.
func Calls(calls ...model.Call) Move { return Reply(model.Reply{Message: model.Message{Calls: calls}}) }

// Reply answers with any reply.
func Reply(reply model.Reply) Move {
	return func(*model.Request) (*model.Reply, error) { return new(reply), nil }
}

// Fail fails as a provider would.
func Fail(err error) Move { return func(*model.Request) (*model.Reply, error) { return nil, err } }

// Model answers each request with the next move of its script. It is safe for several goroutines.
type Model struct {
	// Is says what the model can do. Set it before the model is used.
	Is model.Info

	mu       sync.Mutex
	script   []Move
	requests []model.Request
}

// Script returns a model that makes these moves in order, and then fails.
func Script(moves ...Move) *Model {
	return &Model{Is: model.Info{Name: "scripted", Provider: runtime.OpenAI}, script: moves}
}

// Info returns m.Is.
func (m *Model) Info() model.Info { return m.Is }

// Requests returns the requests so far.
func (m *Model) Requests() []model.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Heard returns the last message of the latest request, with its tool results.
func (m *Model) Heard() model.Message {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) == 0 {
		return model.Message{}
	}
	messages := m.requests[len(m.requests)-1].Messages
	return messages[len(messages)-1]
}

// Generate makes the next move. It streams a few bytes at a time.
func (m *Model) Generate(ctx context.Context, request *model.Request, stream func(model.Delta)) (*model.Reply, error) {
	m.mu.Lock()
	n := len(m.requests)
	m.requests = append(m.requests, *request)
	m.mu.Unlock()
	if n >= len(m.script) {
		return nil, fmt.Errorf("the script has %d moves, and this is request %d", len(m.script), n+1)
	}
	reply, err := m.script[n](request)
	if err != nil {
		return nil, err
	}
	if stream != nil {
		inPieces(model.Delta{Kind: model.TextDelta}, reply.Message.Text, stream)
		for i, call := range reply.Message.Calls {
			inPieces(model.Delta{Kind: model.CallDelta, Call: i, Name: call.Name}, call.Args, stream)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return reply, nil
}

func inPieces(delta model.Delta, text string, stream func(model.Delta)) {
	const runesInPiece = 4
	for piece := range slices.Chunk([]rune(text), runesInPiece) {
		delta.Text = string(piece)
		stream(delta)
	}
}
