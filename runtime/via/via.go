// Package via runs the tools that a source sends to a back end: an HTTP API or, with package servers, an MCP server.
//
// A Runner opens each back end on its first call, with the settings and env() variables that the source gives it.
// Both kinds answer in the form of an MCP result. Credentials are masked in results and errors before they are returned.
package via

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// How long a call may take if nothing else says.
const (
	apiTimeout    = time.Minute
	serverTimeout = 10 * time.Minute
)

// Runner is a runtime.Runner for via tools, of any number of programs. It reaches each back end on first use, and is
// safe for concurrent use. The zero value runs HTTP APIs. Set its fields before the first call.
type Runner struct {
	// Servers is servers.Open, if MCP servers are needed. It is a field so that other programs need not link their SDK.
	Servers func(backend.Config) backend.Backend
	// Timeout bounds the calls of tools that have no `timeout`. The default is a minute for an API and ten for a server.
	Timeout time.Duration
	// LookupEnv reads env() variables. The default is os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// CallerEnv holds variables for each caller of a gateway, by the caller's id. One that any caller has here is not set
	// for the others, whatever LookupEnv says, so nobody falls back on the gateway's own credential.
	CallerEnv map[string]map[string]string
	// Warn is told when a server's tools differ from the source, or it is slow to start or has hung. The default is slog.Warn.
	Warn func(message string)

	mu       sync.Mutex
	backends map[backendKey]*openBackend
}

type backendKey struct {
	declared *table.Backend
	caller   string // "" for all who have no variables of their own
}

// openBackend is a back end in use, with the secrets to hide in what it returns.
type openBackend struct {
	backend.Backend
	secrets setting.Secrets
}

// RunTool calls a tool's back end with checked arguments, and returns a *Result.
//
// A failure that the server reports is a *ToolError. If the call was cut off, the error wraps runtime.ErrUnknownOutcome.
func (r *Runner) RunTool(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	row := sibling.Row(tool)
	if row.Via == nil {
		return nil, fmt.Errorf("%s has no `via`, and was given no handler", row.Name)
	}
	if relay.IsFeature(row) {
		if err := relay.CheckOpen((*table.Program)(tool.Program()), row); err != nil {
			return nil, err
		}
	}
	declared := row.Via.Backend
	opened, err := r.open(ctx, tool.Program(), declared)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title(declared), err)
	}
	call := backend.Call{Tool: row, Progress: progressOf(ctx, opened.secrets)}
	call.Args, err = jsonv.Parse(args)
	if err != nil || call.Args.Kind() != jsonv.ObjectKind {
		return nil, errors.New("the arguments are not a JSON object")
	}
	if err := setting.RefuseMasks(tool.Program().Tools, row, call.Args, r.envOf(caller.Of(ctx))); err != nil {
		return nil, err
	}
	timeout := r.timeout(row)
	timed, cancel := context.WithTimeoutCause(ctx, timeout, timedOut(timeout))
	defer cancel()
	whole, err := opened.Call(timed, call)
	if err != nil {
		return nil, backend.Masked(ctx, fmt.Errorf("%s: %w", title(declared), err), opened.secrets)
	}
	return readResult(whole, opened.secrets)
}

// ServerOf returns the MCP server that runs a tool, without starting it. It is for package mcp.
func (r *Runner) ServerOf(ctx context.Context, tool runtime.Tool) (relay.Server, error) {
	declared := sibling.Row(tool).Via.Backend
	opened, err := r.open(ctx, tool.Program(), declared)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title(declared), err)
	}
	server, ok := opened.Backend.(relay.Server)
	if !ok {
		return nil, errors.New(title(declared) + " only runs tools")
	}
	return server, nil
}

// RefuseMasks returns an error if a call that changes something passes on a masked credential from an earlier result.
func (r *Runner) RefuseMasks(tool runtime.Tool, args jsonv.Value) error {
	tools := tool.Program().Tools
	return setting.RefuseMasks(tools, &tools[tool.ID()], args, r.envOf(""))
}

// Close ends the calls that are running, stops the servers and waits for them. A later call starts its back end again.
func (r *Runner) Close() error {
	r.CloseExcept()
	return nil
}

// CloseExcept is Close for the back ends that none of these programs declares, such as those whose settings were edited.
func (r *Runner) CloseExcept(programs ...*runtime.Program) {
	var wanted []*table.Backend
	for _, program := range programs {
		for i := range program.Tools {
			if via := program.Tools[i].Via; via != nil && !slices.Contains(wanted, via.Backend) {
				wanted = append(wanted, via.Backend)
			}
		}
	}
	var closing sync.WaitGroup
	defer closing.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, opened := range r.backends {
		if !slices.ContainsFunc(wanted, func(declared *table.Backend) bool { return reflect.DeepEqual(declared, key.declared) }) {
			delete(r.backends, key)
			closing.Go(opened.Close)
		}
	}
}

func progressOf(ctx context.Context, secrets setting.Secrets) func(runtime.Progress) {
	report := runtime.ProgressOf(ctx)
	if report == nil {
		return nil
	}
	return func(p runtime.Progress) {
		p.Message = secrets.HideCredentials(p.Message)
		report(p)
	}
}

func (r *Runner) timeout(tool *table.Tool) time.Duration {
	if tool.Via.Backend.API {
		return cmp.Or(tool.Timeout, r.Timeout, apiTimeout)
	}
	return cmp.Or(tool.Timeout, r.Timeout, serverTimeout)
}

func (r *Runner) open(ctx context.Context, program *runtime.Program, declared *table.Backend) (*openBackend, error) {
	key := backendKey{declared: declared}
	if id := caller.Of(ctx); r.CallerEnv[id] != nil {
		key.caller = id
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if opened := r.backends[key]; opened != nil {
		return opened, nil
	}
	// A program that was compiled again keeps the servers that are running.
	for other, opened := range r.backends {
		if other.caller == key.caller && reflect.DeepEqual(other.declared, declared) {
			return opened, nil
		}
	}
	open := r.Servers
	if declared.API {
		open = openAPI
	} else if open == nil {
		return nil, errors.New("this via.Runner has no Servers; set that to servers.Open")
	}
	settings, err := setting.Read(declared, r.envOf(key.caller))
	if err != nil {
		return nil, err
	}
	config := backend.Config{Settings: settings, Warn: func(message string) { r.warn(title(declared) + ": " + settings.Secrets.Hide(message)) }}
	for i := range program.Tools {
		if tool := &program.Tools[i]; tool.Via != nil && tool.Via.Backend == declared {
			config.Tools = append(config.Tools, tool)
		}
	}
	if r.backends == nil {
		r.backends = map[backendKey]*openBackend{}
	}
	r.backends[key] = &openBackend{open(config), settings.Secrets}
	return r.backends[key], nil
}

func (r *Runner) envOf(id string) func(name string) (string, bool) {
	return func(name string) (string, bool) {
		for _, variables := range r.CallerEnv {
			if _, isPerCaller := variables[name]; isPerCaller {
				value, ok := r.CallerEnv[id][name]
				return value, ok
			}
		}
		if r.LookupEnv != nil {
			return r.LookupEnv(name)
		}
		return os.LookupEnv(name)
	}
}

func (r *Runner) warn(message string) {
	if r.Warn != nil {
		r.Warn(message)
	} else {
		slog.Warn(message)
	}
}

func title(declared *table.Backend) string {
	if declared.API {
		return "api " + declared.Name
	}
	return "server " + declared.Name
}

type timedOut time.Duration

func (t timedOut) Error() string { return fmt.Sprintf("it timed out after %v", time.Duration(t)) }
