package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/store"
)

// This file serves a program with rules, whose history no model may be able to leave behind.
//
// A session is one stored walk, named by the application. That walk saves the history and the bar with itself, so one
// write to the store both judges a call and records it, on any replica.

// SessionHeader is where a client on HTTP names its session. Whoever can reach the server and knows a name is in
// that session.
const SessionHeader = "Dendron-Session"

const (
	maxSessionBytes = 256
	maxFirstOffer   = 8

	// forever stands in for the TTL of a session that ends with its process.
	forever = 100 * 365 * 24 * time.Hour
)

var (
	errNoSession = &refusal{"no session", fmt.Sprintf("This server has rules, so it must know which session a call is in. Nothing ran, and no call can"+
		" until the client sends the HTTP header %s, once, with a name of 1 to %d bytes for this conversation.", SessionHeader, maxSessionBytes)}
	errSessionsFull   = &refusal{"too many sessions", "The server has as many sessions as it can hold, so this one cannot begin. Nothing ran; try again later."}
	errSessionChanged = &refusal{"program changed", "The server's steps have changed since this session began, so nothing ran," +
		" and nothing can until the user starts a new session."}
)

// beginProcessSession is for a server that has one client for all its life.
func (s *Server) beginProcessSession() error {
	switch {
	case !s.hasSessions || s.config.Session != "":
	case s.hasStore:
		return errors.New("the program has rules, and a later process could not find this one's session in the store: name it in Config.Session")
	default:
		s.config.TTL = forever
		s.walks = s.newWalks()
	}
	return nil
}

// sessionOf returns the session that a request is in, or "" if it names none.
func (s *Server) sessionOf(request *sdk.RequestExtra, isSessionless bool) string {
	if request == nil || request.Header == nil {
		return s.process
	}
	names := request.Header.Values(SessionHeader)
	// The protocol's sessions in swap mode end with the process, and a client would go on in a new one unasked.
	if len(names) == 0 && !isSessionless && (s.mode != runtime.Swap || !s.hasStore) {
		names = request.Header.Values(protocolSessionHeader)
	}
	if len(names) != 1 || len(names[0]) > maxSessionBytes {
		return ""
	}
	return names[0]
}

// openSession sees that a session has its walk. It never makes room by dropping another.
func (s *Server) openSession(ctx context.Context, session string) error {
	if session == "" {
		return errNoSession
	}
	id := s.walkID(session)
	isOpen, count := s.open.lookUp(id)
	if isOpen {
		return nil
	}
	err := s.walks.View(ctx, id, func(*runtime.Walk) {})
	switch {
	case !errors.Is(err, store.ErrNoWalk):
		return err
	case count >= s.config.MaxWalks:
		return errSessionsFull
	}
	err = s.createWalk(ctx, session, session)
	if errors.Is(err, store.ErrConflict) {
		return nil // another of its calls came first
	}
	return err
}

// offersNewTasks reports whether a call of a first step can take a session's walk back to the start.
// In swap mode such a tool is not listed.
func (s *Server) offersNewTasks() bool {
	return s.hasSessions && s.config.Tree != "" && s.mode != runtime.Swap
}

// startOver takes the walk back to its start for a call that it has just refused, if that forgets nothing.
func (c *call) startOver(ctx context.Context) (started bool) {
	s := c.server
	if !s.offersNewTasks() || c.outcome() != runtime.Refused || !errors.Is(c.err, runtime.ErrNotOffered) {
		return false
	}
	tool, ok := s.program.Tool(c.request.Name)
	if !ok || s.walks.Update(ctx, c.walkID, func(walk *runtime.Walk) { started = sibling.Runtime.StartOver(walk, tool) }) != nil {
		return false // the refusal stands
	}
	if started {
		s.logStart(ctx, c.handle, c.session, audit.StartOver)
	}
	return started
}

func aliasesOf(tools []runtime.Tool) (names []string) {
	for _, tool := range tools[:min(len(tools), maxFirstOffer)] {
		names = append(names, tool.Alias())
	}
	return names
}
