// Package mcp serves a program's tools to any MCP client, behind the gate of one of its trees.
//
// Each call is in a session, which the application names and which has one stored walk. So one server holds many
// conversations and, with a shared store, any replica serves any call. A request over HTTP that names no session gets a
// handle for its walk instead, if the tree has nothing that a second walk could forget. The list of tools never changes,
// except in swap mode, where it is what the walk offers.
//
// The official SDK speaks the protocol, and a middleware answers tools/list and tools/call. A call runs in its walk, and
// returns the tool's result with a note on what may come next. The rest of the protocol is passed between the client
// and the MCP servers that run the tools.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// The defaults of Config.
const (
	DefaultTTL      = 24 * time.Hour
	DefaultMaxWalks = 100_000
	DefaultMaxCalls = 256
)

const (
	// sessionless is the first version of the protocol that has no sessions. Versions sort as text.
	sessionless = "2026-07-28"

	maxRequestBytes = 16 << 20
	gracePeriod     = 5 * time.Second
)

// Config holds a server's settings. The zero value serves search-and-call over the whole catalog.
type Config struct {
	Tree   string // "" offers every tool
	Params any    // the tree's, as for Program.Start

	// Expose is "fixed", "proxy" or "swap". By default it is fixed for a tree of up to 40 tools, and otherwise proxy.
	Expose string
	// MaxResult, if it is not zero, is the most bytes of a result's text that the model gets at once.
	// It adds a tool that reads the rest.
	MaxResult int
	// TextOnly leaves out structured results, for a client that shows the model those in place of the text.
	// The common ones are recognised without it.
	TextOnly bool

	// Session names the session that Run serves, so that a later process on the same Store goes on with it.
	// With none, the session ends when Run does.
	Session string

	// Callers keeps the senders of HTTP requests apart. Your middleware names each one with WithCaller.
	Callers bool
	// CallerParams are the parameters of the tree that each Caller gives, in place of Params.
	CallerParams []string
	// Reloads tells clients that the list of tools may change, which Reload needs.
	Reloads bool

	Store    store.Store   // in memory if nil; the caller closes it
	TTL      time.Duration // how long a session or a walk lasts after its last call
	Lease    time.Duration // as in store.WalksConfig
	MaxWalks int           // that this server keeps open, those of sessions included
	MaxCalls int           // that it runs at once

	Audit   *audit.Log         // a call that cannot be logged is refused
	Logger  *slog.Logger       // takes the failures that are not for the model; slog.Default if nil
	OnCall  func(audit.Record) // is told how each call ended, with none of its texts
	Embed   runtime.Embedder
	Options []runtime.Option // of every walk. Without WithApprover, the client's user is asked
}

// Server is an MCP server. It is safe for concurrent use.
type Server struct {
	*common
	users        *users
	caller       string      // "" except in the copy that answers one caller
	commonParams jsonv.Value // the tree's, without CallerParams

	config          Config
	program         *runtime.Program
	handlers        any
	tree            *runtime.Tree
	mode            runtime.Mode
	needsSession    bool // a second walk could forget a restriction, so there are no handles
	hidesFields     bool
	screens         string // a digest of what rules keep out of results
	upstreams       *upstreams
	hasCallReadonly bool
	scope           string // keeps gateways that share a store from taking each other's walks and approvals

	inSession, withHandles face
	firstTools             []runtime.Definition // what swap lists at the first step
	firstOffer             []string             // the first few tools that begin a task

	walks *store.Walks
}

// common is the part of a server that is the same for every caller, and outlasts a reload.
type common struct {
	current   atomic.Pointer[Server]
	reloading sync.Mutex

	shared   *sdk.Server // serves every connection, except in swap mode
	swapping sync.Map    // has the *sdk.Server of each connection in swap mode as a key

	hasStore    bool // of the application's, whose sessions are expected to outlast this process
	outlastsTTL bool // the session of Run lasts as long as the process

	process string // the session of the calls that do not come over HTTP
	open    openWalks
	results keptResults
	trips   roundTrips
	hearers hearers
	key     atomic.Pointer[[]byte] // signs approval tickets; read from the store on first use

	slots       chan struct{} // holds a token for each running call
	calls       quota         // holds each caller to a share of the slots
	closing     atomic.Bool
	closeOnce   sync.Once
	life        context.Context
	cancelCalls context.CancelFunc
}

// face is how the server presents itself, which depends on whether the client is in a session.
type face struct {
	instructions string
	tools        func() []runtime.Definition
}

// New returns a server for a program. Handlers is as for Program.Start.
func New(program *runtime.Program, handlers any, config Config) (*Server, error) {
	c := &common{hasStore: config.Store != nil, outlastsTTL: config.Store == nil && config.TTL == 0}
	if err := config.fillIn(); err != nil {
		return nil, err
	}
	s, err := c.serverOf(program, handlers, config)
	if err != nil {
		return nil, err
	}
	c.slots, c.calls.limit = make(chan struct{}, config.MaxCalls), config.MaxCalls
	c.process = cmp.Or(config.Session, "process-"+strings.ToLower(rand.Text()))
	c.life, c.cancelCalls = context.WithCancel(context.Background())
	c.shared = s.protocolServer(nil)
	c.current.Store(s)
	return s, nil
}

func (c *common) serverOf(program *runtime.Program, handlers any, config Config) (s *Server, err error) {
	s = &Server{common: c, users: newUsers(), config: config, program: program, handlers: handlers}
	s.tree, err = program.Tree(config.Tree)
	if err != nil {
		return nil, err
	}
	s.mode, err = modeFor(s.tree, config.Expose)
	if err != nil {
		return nil, err
	}
	s.needsSession = sibling.Runtime.NeedsSession(s.tree)
	if program.Rules != nil {
		s.screens, s.hidesFields = screensOf(program)
	}
	s.upstreams = s.findUpstreams()
	s.hasCallReadonly = s.mode == runtime.Proxy && slices.ContainsFunc(slices.Collect(s.tree.Tools()), isReadonly)
	s.inSession, s.withHandles = s.newFace(true), s.newFace(false)
	if len(config.CallerParams) == 0 {
		s.commonParams, err = s.describeStart()
	} else {
		s.commonParams, err = s.checkCommonParams()
	}
	if err != nil {
		return nil, err
	}
	s.scope = s.scopeOf()
	s.walks = s.newWalks(program)
	return s, nil
}

// describeStart works out what depends on the tree's parameters, and returns those with their defaults.
func (s *Server) describeStart() (params jsonv.Value, err error) {
	start, err := s.program.Start(s.config.Tree, s.config.Params, s.handlers, s.config.Options...)
	if err != nil {
		return "", err
	}
	if s.config.Tree != "" {
		s.firstOffer = aliasesOf(sibling.Runtime.FirstSteps(start))
	}
	if s.mode == runtime.Swap {
		s.firstTools = s.guide(start, nil).Definitions(runtime.MCP)
	}
	s.withHandles.instructions, _ = s.writeInstructions(start, false) // it renders the same prompts
	s.inSession.instructions, err = s.writeInstructions(start, true)
	return jsonv.Value(start.Params()), err
}

func (s *Server) newWalks(program store.Program) *store.Walks {
	return store.NewWalks(s.config.Store, program, s.handlers, store.WalksConfig{TTL: s.config.TTL, Lease: s.config.Lease, Options: s.config.Options})
}

func (c *Config) fillIn() error {
	switch {
	case c.TTL < 0 || c.Lease < 0 || c.MaxWalks < 0 || c.MaxCalls < 0:
		return errors.New("a limit cannot be negative")
	case len(c.Session) > maxSessionBytes:
		return fmt.Errorf("a session's name may have at most %d bytes", maxSessionBytes)
	case len(c.CallerParams) > 0 && !c.Callers:
		return errors.New("only callers can give parameters: set Config.Callers")
	case c.MaxResult != 0 && c.MaxResult < minResultBytes:
		return fmt.Errorf("results cannot be shortened to less than %d bytes", minResultBytes)
	}
	c.TTL, c.MaxWalks, c.MaxCalls = cmp.Or(c.TTL, DefaultTTL), cmp.Or(c.MaxWalks, DefaultMaxWalks), cmp.Or(c.MaxCalls, DefaultMaxCalls)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Options = slices.Concat([]runtime.Option{runtime.WithApprover(Approve), sibling.Runtime.SideBySide()}, c.Options)
	if c.Store == nil {
		c.Store = store.NewMemory()
	}
	return nil
}

func modeFor(tree *runtime.Tree, name string) (runtime.Mode, error) {
	if name == "" {
		if tree.Name() == "" || len(slices.Collect(tree.Tools())) > sibling.MaxDeclaredTools {
			return runtime.Proxy, nil
		}
		return runtime.Fixed, nil
	}
	mode, err := runtime.ParseMode(name)
	switch {
	case err != nil || mode == runtime.Native:
		return 0, fmt.Errorf("MCP has no mode %q; its modes are fixed, proxy and swap", name)
	case mode == runtime.Swap && tree.Name() == "":
		return 0, errors.New("swap needs a tree: without one, what is offered never changes")
	}
	return mode, nil
}

// scopeOf hashes the package, the tree and its parameters. It survives a recompile, as walks do.
// It leaves out the parameters that callers give, or a change in those would be a way to a clean session.
func (s *Server) scopeOf() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", s.program.Name(), s.config.Tree, string(s.commonParams)))
	return string(sum[:])
}

// keyFor returns the store's key for a secret name, such as a handle. It is a hash, so that reading the store does not
// reveal the name.
func (s *Server) keyFor(kind, secret string) string {
	sum := sha256.Sum256([]byte(s.scope + secret))
	return "gateway/" + kind + "/" + hex.EncodeToString(sum[:16])
}

// Mode returns how the server shows its tools.
func (s *Server) Mode() runtime.Mode { return s.mode }

// faceFor returns what a request is shown. One that names no session, though it needs one, is shown no handles either.
func (s *Server) faceFor(request *sdk.RequestExtra, isSessionless bool) face {
	if session, err := s.sessionOf(request, isSessionless); session == "" && err == nil {
		return s.withHandles
	}
	return s.inSession
}

func (s *Server) newFace(inSession bool) face {
	return face{tools: sync.OnceValue(func() []runtime.Definition {
		return s.declare(s.tree.Definitions(s.mode, runtime.MCP), inSession)
	})}
}

// writeInstructions returns the text that a client gets in the handshake.
func (s *Server) writeInstructions(start *runtime.Walk, inSession bool) (string, error) {
	var finding, stepping string
	if s.mode == runtime.Proxy {
		finding = fmt.Sprintf("Find tools with %s, and call them with %s.", s.program.MetaName(runtime.FindTools), s.program.MetaName(runtime.CallTool))
	}
	if s.hasCallReadonly {
		finding += " For one that is marked readonly, use " + s.ownName(callReadonlyTool) + "."
	}
	if s.config.Tree != "" && s.mode != runtime.Swap {
		stepping = "These tools go in steps, and each result says what may come next."
	}
	if s.config.Tree != "" && !inSession {
		stepping += " It also gives a walk handle: pass that back in every later call of the same task." +
			" A call without it starts again at the first step."
	}
	// Fixed names the first tools without their schemas, which a large catalog would have to build first.
	next, err := runtime.NewGuide(start, runtime.Fixed).Next(nil)
	opening := next.String()
	if opening != "" {
		opening = "At the first step:\n" + opening
	}
	return texts.Paragraphs(s.tree.Instructions(), finding, stepping, opening, s.upstreams.instructions), err
}

// protocolServer answers for tools itself, since the SDK's registry would parse every schema at the start
// and round the numbers in results. A swap server is for one session.
func (s *Server) protocolServer(session *swapSession) *sdk.Server {
	options := &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: session != nil || s.config.Reloads}},
	}
	offerEverything(options)
	if session != nil {
		options.SupportedProtocolVersions = slices.DeleteFunc(sdk.SupportedProtocolVersions(), func(v string) bool { return v >= sessionless })
	}
	server := sdk.NewServer(&sdk.Implementation{Name: s.program.Name(), Version: cmp.Or(s.program.Fingerprint, "1")}, options)
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			s, err := s.enter(method, request)
			if err != nil {
				return nil, err
			}
			defer s.leave(method)
			if s.caller != "" {
				ctx = caller.With(ctx, s.caller)
			}
			switch request := request.(type) {
			case *sdk.ListToolsRequest:
				return s.listTools(ctx, request, session)
			case *sdk.CallToolRequest:
				return s.newCall(ctx, request, session).serve(ctx)
			}
			result, err := s.passOn(ctx, method, request, session, next)
			if err == nil {
				s.introduce(request, result)
			}
			return result, err
		}
	})
	return server
}

// introduce fills in the part of a handshake that depends on the program and on the caller.
func (s *Server) introduce(request sdk.Request, result sdk.Result) {
	switch result := result.(type) {
	case *sdk.InitializeResult:
		result.Instructions = s.inSession.instructions
		s.upstreams.narrow(result.Capabilities)
	case *sdk.DiscoverResult:
		result.Instructions = s.faceFor(request.GetExtra(), true).instructions
		s.upstreams.narrow(result.Capabilities)
		if s.caller != "" {
			result.CacheScope = "private"
		}
	}
}

// Close refuses new calls, gives those that are running five seconds, and then cancels them.
// It returns when their outcomes are stored. Run and Serve do this as they end.
func (s *Server) Close() {
	s.closeOnce.Do(func() {
		s.closing.Store(true)
		defer s.cancelCalls()
		defer time.AfterFunc(gracePeriod, s.cancelCalls).Stop()
		abandon := time.After(2 * gracePeriod) // a handler may ignore its context
		for range cap(s.slots) {
			select {
			case s.slots <- struct{}{}:
			case <-abandon:
				return
			}
		}
	})
}
