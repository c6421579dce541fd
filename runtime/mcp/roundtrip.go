package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file puts a server's question to a client of the newest protocol, which takes one only in place of a result,
// and answers by repeating its request.
//
// The call has passed the gate and is running, so it cannot be begun again. It stays where it is, and the repeated request
// takes over waiting for it. On a pipe the question is written as an early answer, and the call's own goroutine goes on.
// An HTTP request must end to be answered, so there a call that may be asked runs on a goroutine of its own.

// tripPrefix sets these states apart from an approval's, which has no dot. So no answer here can be an approval.
const tripPrefix = "asked."

var errNoTrip = &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no call is waiting for that requestState here; it has been answered, has expired, or is on another replica"}

// roundTrip is a call that outlasts the requests which wait for it.
type roundTrip struct {
	first     *guest
	questions chan *openQuestion
	done      chan struct{}
	result    sdk.Result
	err       error

	waiting atomic.Pointer[guest]
	asked   *openQuestion // the client has it
	answer  atomic.Pointer[jsonv.Value]
	expiry  *time.Timer
}

// openQuestion is what is asked in one round.
type openQuestion struct {
	requests jsonv.Value // by key
	answer   chan jsonv.Value
}

// answerIn returns the part of a request's inputResponses that answers the question, or "" if any of that is missing.
func (q *openQuestion) answerIn(responses *jsonv.Value) jsonv.Value {
	if responses == nil || responses.Kind() != jsonv.ObjectKind {
		return ""
	}
	var results []jsonv.Member
	for key := range q.requests.Members() {
		result := responses.Field(key)
		if result.Kind() != jsonv.ObjectKind {
			return ""
		}
		results = append(results, jsonv.Member{Key: key, Value: result})
	}
	return jsonv.Object(results...)
}

// roundTrips holds the calls whose clients are being asked, by request state.
type roundTrips struct {
	count   atomic.Int64
	byState sync.Map
}

func (g *guest) beginTrip() *roundTrip {
	g.trip = &roundTrip{first: g, questions: make(chan *openQuestion), done: make(chan struct{})}
	g.trip.waiting.Store(g)
	return g.trip
}

// waiting returns the request that waits for the guest's work.
func (g *guest) waiting() *guest {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.trip != nil {
		return g.trip.waiting.Load()
	}
	return g
}

// serve makes a call, and answers its request with the result or with a server's question.
func (c *call) serve(ctx context.Context) (sdk.Result, error) {
	if state := c.message.Params.RequestState; strings.HasPrefix(state, tripPrefix) {
		return c.resume(ctx, state)
	}
	if c.profile.Older || c.profile.Can == 0 {
		return c.answer(ctx)
	}
	if c.profile.Lasting {
		result, err := c.answer(ctx)
		if c.finish(result, err) {
			return nil, errNoTrip // the connection drops this, since the request has had its answer
		}
		return result, err
	}
	work, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stop = stop
	trip := c.beginTrip()
	c.server.users.join() // the call may outlast its request, which holds the program for it until now
	go func() {
		defer c.server.users.leave()
		defer stop()
		c.finish(c.answer(work))
	}()
	return trip.await(ctx)
}

// allowPause gives a guest the means to stop its work, unless it has one.
func (g *guest) allowPause(stop context.CancelFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stop == nil {
		g.stop = stop
	}
}

// finish reports whether a round trip has taken the result.
func (g *guest) finish(result sdk.Result, err error) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.finished = true
	if g.trip != nil {
		g.trip.result, g.trip.err = result, err
		close(g.trip.done)
	}
	return g.trip != nil
}

// pause returns the guest's round trip, or nil if it can have none.
func (g *guest) pause() *roundTrip {
	g.mu.Lock()
	defer g.mu.Unlock()
	pipe := pipeIn(g.arrival)
	switch {
	case g.finished || g.stop == nil:
		return nil
	case g.trip == nil && pipe != nil:
		trip, answer := g.beginTrip(), pipe.takeOver(g.id)
		go func() { answer(trip.await(context.Background())) }()
	}
	return g.trip
}

func (g *guest) askInPlaceOfResult(ctx context.Context, requests jsonv.Value) (jsonv.Value, error) {
	trip := g.pause()
	if trip == nil {
		return "", relay.ErrOutOfReach
	}
	q := &openQuestion{requests, make(chan jsonv.Value, 1)}
	select {
	case trip.questions <- q:
	case <-trip.done:
		return "", relay.ErrOutOfReach
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	select {
	case answer := <-q.answer:
		return answer, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// await returns the call's result, or else its next question.
func (t *roundTrip) await(ctx context.Context) (sdk.Result, error) {
	select {
	case t.asked = <-t.questions:
		return t.ask(), nil
	case <-ctx.Done():
		t.first.stop()
		<-t.done
	case <-t.done:
	}
	return t.result, t.err
}

func (t *roundTrip) ask() sdk.Result {
	trips, state := &t.first.host.trips, tripPrefix+rand.Text()
	// By then the server has been told that no answer came, and has had time to end the call by itself.
	t.expiry = time.AfterFunc(approvalTTL+time.Minute, func() {
		if trips.take(state, t) {
			t.first.stop()
		}
	})
	trips.count.Add(1)
	trips.byState.Store(state, t)
	return &rawResult{text: rawjson.Object(
		"resultType", `"input_required"`, "inputRequests", t.asked.requests, "requestState", jsonv.Text(state))}
}

func (r *roundTrips) take(state string, t *roundTrip) bool {
	taken := r.byState.CompareAndDelete(state, t)
	if taken {
		r.count.Add(-1)
	}
	return taken
}

func (r *roundTrips) find(state string) *roundTrip {
	found, _ := r.byState.Load(state)
	trip, _ := found.(*roundTrip)
	return trip
}

// keepAnswer takes an answer from a request before the SDK decodes it, and so rounds its numbers.
func (r *roundTrips) keepAnswer(caller string, params json.RawMessage) {
	if r.count.Load() == 0 {
		return
	}
	var repeated struct {
		RequestState   string
		InputResponses jsonv.Value
	}
	if json.Unmarshal(params, &repeated) != nil {
		return // the SDK says what is wrong
	}
	if trip := r.find(repeated.RequestState); trip != nil && trip.first.host.caller == caller {
		trip.answer.Store(&repeated.InputResponses)
	}
}

// resume gives a running call its client's answer, and waits for it in place of the request before.
func (c *call) resume(ctx context.Context, state string) (sdk.Result, error) {
	trips := &c.server.trips
	trip := trips.find(state)
	if trip == nil || trip.first.host.caller != c.server.caller || trip.first.profile.ID != c.profile.ID || !trips.take(state, trip) {
		return nil, errNoTrip
	}
	trip.expiry.Stop()
	answer := trip.asked.answerIn(trip.answer.Swap(nil))
	if answer == "" {
		return trip.ask(), nil
	}
	trip.waiting.Store(&c.guest)
	trip.asked.answer <- answer
	return trip.await(ctx)
}

// rawResult is a result that the SDK sends as it is, with the _meta that it adds.
type rawResult struct {
	sdk.ResultBase
	text jsonv.Value
}

func (r *rawResult) MarshalJSON() ([]byte, error) {
	if len(r.Meta) == 0 {
		return []byte(r.text), nil
	}
	meta, err := json.Marshal(r.Meta)
	return []byte(withMember(r.text, "_meta", jsonv.Value(meta))), err
}

// responseTo returns what the SDK would send for a handler's result.
func responseTo(id jsonrpc.ID, result sdk.Result, err error) *jsonrpc.Response {
	response := &jsonrpc.Response{ID: id}
	if err == nil {
		response.Result, err = json.Marshal(result)
	}
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		response.Error = wire
	} else if err != nil {
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return response
}
