// Package host puts together what the dendron command needs to run a program with no Go code: its back ends,
// models, a store, and someone to ask.
//
// Host.Run takes one Job to the part of the runtime that fits it: a flow to the executor or to a durable engine, an
// agent to its loop, and a plain tool through a walk of one call. Approvals and questions go to the Console. With
// nobody there, a stored run pauses, and its error says which command goes on with it.
package host

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/model/all"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/servers"
)

// Config holds the optional settings of a Host.
type Config struct {
	Store    string           // a path or a URL
	Console  *Console         // nil if nobody is there to ask
	Approver runtime.Approver // decides on calls in place of Console
	HubTLS   *tls.Config      // for the listeners that are given to Hub
	Warn     func(message string)
	Events   func(flow.Event) // is told of the events of a flow that is a job; may be nil
	Agents   []agent.Option   // these come last, and so win
	Walks    []runtime.Option // for the walks of agents, commands and flows

	CallerEnv map[string]map[string]string // as in via.Runner

	RunsNothing bool   // so it does not matter whether it could run what rules fetch
	Unattended  bool   // Console is left alone, so that approvals and questions wait in the store
	runs        string // where the runs of flows are stored; KeepingRuns sets it
}

// Host runs the tools of one program.
type Host struct {
	Program *compiler.Program
	Store   store.Store // nil if there is none
	Hub     *hub.Hub    // runs the agents that are outside commands

	config   Config
	backends *via.Runner
}

// Open returns a host. A back end starts when it is first called.
func Open(ctx context.Context, program *compiler.Program, config Config) (h *Host, err error) {
	if err := CheckFetched(program); err != nil && !config.RunsNothing {
		return nil, err
	}
	if config.Warn == nil {
		config.Warn = func(string) {}
	}
	if config.Unattended {
		config.Console = nil
	}
	if config.Approver == nil && config.Console != nil {
		config.Approver = config.Console.Approve
	}
	h = &Host{Program: program, config: config, backends: &via.Runner{Servers: servers.Open, Warn: config.Warn, CallerEnv: config.CallerEnv}}
	program.Tables.Backends = h.backends
	if config.Store != "" {
		h.Store, err = auto.Open(ctx, config.Store)
		if err != nil {
			return nil, err
		}
	}
	h.Hub = h.newHub()
	return h, nil
}

// CheckFetched fails if a rule could never be judged. The runtime cannot tell, since Runner takes any tool.
func CheckFetched(program *compiler.Program) error {
	for _, id := range program.Tables.Fetched {
		fetched := program.Tools[id]
		for _, tool := range append([]*ir.Tool{fetched}, fetched.Within()...) {
			if needsGo(tool) {
				return fmt.Errorf("a rule fetches %s, and %s has no via line, so only a Go program can run it", fetched.Outside, tool.Outside)
			}
		}
	}
	return nil
}

// Close stops the commands and back ends, and closes the store.
func (h *Host) Close() error {
	h.Hub.Close()
	err := h.backends.Close()
	if h.Store != nil {
		err = errors.Join(err, h.Store.Close())
	}
	return err
}

// Approver returns what decides on the calls that need approval, or nil if nobody can.
func (h *Host) Approver() runtime.Approver { return h.config.Approver }

// Runner returns what runs any tool of the program, agents and flows included.
func (h *Host) Runner() runtime.Runner {
	return flow.NewExecutor(h.Program.Runtime(), nil, h.flowOptions()...)
}

// agentOptions returns the options that every agent runs with, apart from its runner: a flow's executor brings its own.
func (h *Host) agentOptions() []agent.Option {
	options := []agent.Option{agent.WithSources(all.Sources()...), agent.WithCommands(h.Hub), agent.WithLease(lease), agent.WithWalkOptions(h.config.Walks...)}
	if console := h.config.Console; console != nil {
		options = append(options, agent.WithAsker(console.Ask))
	}
	if h.config.Approver != nil {
		options = append(options, agent.WithApprover(h.config.Approver))
	}
	return slices.Concat(options, h.config.Agents)
}
