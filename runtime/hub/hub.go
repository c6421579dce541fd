// Package hub runs the agents that are outside commands, and serves their questions, delegations and notes over
// Den Den's gRPC protocol.
//
// [New] returns a [Hub]; give [Hub.AgentOptions] to the agents that delegate to commands. Package client is the other
// end of the protocol.
//
// Each running command is a caller, known by a random id that only it is given. All that the hub decides comes from
// its record of that caller: a walk of the agent's tree, and the context that carries its depth, budget and deadline.
package hub

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub/denden"
)

// Config holds a Hub's optional settings. Its functions are called from many goroutines, and must return when
// their context ends.
type Config struct {
	// Ask answers questions. With none, or on agent.ErrPause, a question's default stands or it is denied.
	Ask agent.Asker
	// Approve decides on the calls that need approval. With none, they are denied.
	Approve runtime.Approver
	// Remember keeps notes. Package notes has one that learns them.
	Remember func(ctx context.Context, note Note) (Kept, error)
	// Intercept wraps the handling of each request that has a valid id and is not a repeat.
	Intercept func(next Handler) Handler

	// Agents are options for the agents that a model carries out, such as agent.WithSources.
	Agents []agent.Option
	// Walks are options for the walk of each command and of each of the operator's requests, such as runtime.WithSession.
	Walks []runtime.Option
	// Runner, if set, runs each delegation that passes the gate, in place of agent.NewRunner.
	Runner runtime.Runner

	Dir string   // where commands run; the working folder if empty
	Env []string // NAME=VALUE, for every command

	TLS *tls.Config // for Listen and Serve

	MaxMessage int // bytes in a request, a response or a command's output; 4 MiB if zero
	MaxWaiting int // requests under way; 10,000 if zero
	MaxAgents  int // agents running; 256 if zero
}

// Handler answers a request. The hub fills in the response's version and request id.
// An *agent.Denial becomes a denial, and any other error a failure.
type Handler func(ctx context.Context, from Caller, request *denden.DenDenRequest) (*denden.DenDenResponse, error)

// ErrClosed is the cause of whatever Close ends.
var ErrClosed = errors.New("the hub has closed")

// Hub is safe for any number of goroutines.
type Hub struct {
	program     *runtime.Program
	handlers    any
	config      Config
	handle      Handler
	walkOptions []runtime.Option
	started     time.Time

	lifetime context.Context
	end      context.CancelCauseFunc
	operator *caller
	local    func() (address string, err error) // where commands call, opened when the first one starts

	active, serial        atomic.Int64
	waiting, waitingBytes atomic.Int64

	mu       sync.RWMutex
	callers  map[string]*caller // by id
	servers  []*grpc.Server
	commands sync.WaitGroup
}

// New returns a hub for a program. Handlers is as for Program.Start. It listens nowhere until it has to.
func New(program *runtime.Program, handlers any, config Config) *Hub {
	config.MaxMessage = cmp.Or(config.MaxMessage, 4<<20)
	config.MaxWaiting, config.MaxAgents = cmp.Or(config.MaxWaiting, 10_000), cmp.Or(config.MaxAgents, 256)
	h := &Hub{program: program, handlers: handlers, config: config, started: time.Now(), callers: map[string]*caller{}}
	if config.Runner == nil {
		h.config.Runner = agent.NewRunner(program, handlers, h.AgentOptions()...)
	}
	h.handle = h.dispatch
	if config.Intercept != nil {
		h.handle = config.Intercept(h.dispatch)
	}
	h.walkOptions = slices.Concat(config.Walks, []runtime.Option{
		runtime.WithRunner(runtime.RunnerFunc(h.runDelegate)), runtime.WithApprover(h.approve), sibling.Runtime.WithoutAnswers(),
	})
	h.lifetime, h.end = context.WithCancelCause(context.Background())
	h.local = sync.OnceValues(h.serveLocally)
	h.operator = h.newOperator()
	h.callers[h.operator.id] = h.operator
	return h
}

// AgentOptions returns the options with which an agent can delegate to commands, and asks whom the hub asks.
func (h *Hub) AgentOptions() []agent.Option {
	own := []agent.Option{agent.WithCommands(h), agent.WithAsker(h.config.Ask), agent.WithApprover(h.config.Approve)}
	return slices.Concat(own, h.config.Agents)
}

// OperatorID returns the agent id for whoever runs the hub. It may ask, and call any tool or agent.
func (h *Hub) OperatorID() string { return h.operator.id }

// ActiveAgents counts the commands that are running, and the other agents that a request has delegated to.
func (h *Hub) ActiveAgents() int { return int(h.active.Load()) }

// closeTimeout is how long Close waits for clients to take their last responses.
const closeTimeout = 5 * time.Second

// Close cancels what is under way, waits until every command has ended, and stops serving.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end(ErrClosed)
	servers := h.servers
	h.mu.Unlock()

	h.commands.Wait()
	h.retire(h.operator)
	for _, server := range servers {
		force := time.AfterFunc(closeTimeout, server.Stop)
		server.GracefulStop()
		force.Stop()
	}
}

// countActive counts an agent as active until leave is called.
func (h *Hub) countActive() (leave func(), err error) {
	leave = func() { h.active.Add(-1) }
	if h.active.Add(1) > int64(h.config.MaxAgents) {
		leave()
		return nil, deny(agent.DenyBudget, "the hub is already running its %d agents", h.config.MaxAgents)
	}
	return leave, nil
}
