package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/sessions"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// This file finds the session that a call is in. The application names it, so no model can leave its history behind.

// SessionHeader is where a client on HTTP names its session. Whoever can reach the server and knows a name is in
// that session, unless callers are told apart.
const SessionHeader = "Dendron-Session"

const (
	maxSessionBytes = 256

	// forever stands in for the TTL of a session that ends with its process.
	forever = 100 * 365 * 24 * time.Hour
)

var (
	errNoSession = &refusal{"no session", fmt.Sprintf("This server must know which session a call is in. Nothing ran, and no call can"+
		" until the client sends the HTTP header %s, once, with a name of 1 to %d bytes for this conversation.", SessionHeader, maxSessionBytes)}
	errOtherWalk = &refusal{"another walk", "This session has a walk already, so it cannot take up that one, and nothing ran." +
		" Call without the walk argument, or ask the user to start a new session."}
)

// beginProcessSession is for a server that has one client for all its life.
func (s *Server) beginProcessSession() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	if s.outlastsTTL {
		lasting := *s.current.Load()
		lasting.config.TTL = forever
		lasting.walks = lasting.newWalks(lasting.program)
		s.current.Store(&lasting)
	}
}

func (s *Server) endProcessSession(ctx context.Context) {
	if s.config.Session == "" && !s.config.Callers {
		s.dropSession(ctx, s.process)
	}
}

// dropSession is for the session of a client that has gone for good, which nobody could find again.
func (s *Server) dropSession(ctx context.Context, name string) {
	if s.config.Callers {
		s = s.scopedTo(s.callerOf(ctx))
	}
	key := s.sessionKey(name)
	s.open.forget(key)
	// Both expire anyway. A walk that the session took up by its handle stays.
	_ = sessions.End(context.WithoutCancel(ctx), s.config.Store, s.walks, sessions.Session{Key: key, Walk: key})
}

// EndSession ends a session, and so forgets all that it has done. A later call under its name begins a new one.
// With Config.Callers, ctx comes from WithCaller and says whose session it is.
func (s *Server) EndSession(ctx context.Context, name string) error {
	s = s.current.Load()
	if s.config.Callers {
		whose, _ := ctx.Value(callerKey{}).(Caller)
		if whose.ID == "" {
			return errNoCaller
		}
		s = s.scopedTo(whose.ID)
	}
	key := s.sessionKey(name)
	session, err := sessions.Get(ctx, s.config.Store, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	defer s.open.forget(key)
	return sessions.End(ctx, s.config.Store, s.walks, session)
}

// sessionOf returns the session that a request is in, or "" if it names none. A header that names none well is an error,
// since its sender counts on a session.
func (s *Server) sessionOf(request *sdk.RequestExtra, isSessionless bool) (string, error) {
	if request == nil || request.Header == nil {
		return s.process, nil
	}
	names := request.Header.Values(SessionHeader)
	// The protocol's sessions in swap mode end with the process, and a client would go on in a new one unasked.
	if len(names) == 0 && !isSessionless && (s.mode != runtime.Swap || !s.hasStore || !s.needsSession) {
		names = request.Header.Values(protocolSessionHeader)
	}
	switch {
	case len(names) == 0 && !s.needsSession && s.mode != runtime.Swap:
		return "", nil
	case len(names) != 1 || names[0] == "" || len(names[0]) > maxSessionBytes:
		return "", errNoSession
	}
	return names[0], nil
}

// sessionKey keeps sessions apart from handles, so that no model can pass the name of one as the other.
func (s *Server) sessionKey(name string) string { return s.keyFor("session", name) }

// enterSession gives a call the walk of its session.
//
// A handle may still come, from a conversation that began outside any session. If that is the session's first call, the
// session takes up the handle's walk. Later, a second walk is allowed only where it could forget nothing.
func (c *call) enterSession(ctx context.Context) error {
	s, carried := c.server, ""
	if c.handle != "" {
		_, err := s.walks.Idle(ctx, s.walkID(c.handle))
		if err == nil {
			carried = s.walkID(c.handle)
		} else if !errors.Is(err, store.ErrNoWalk) {
			return err
		}
	}
	place, err := s.openSession(ctx, c.session, carried)
	switch {
	case err != nil:
		return err
	case carried == "" || carried == place.id:
		c.place, c.handle = place, ""
	case s.needsSession:
		c.handle = ""
		return errOtherWalk
	default:
		c.place, c.sessionWalk = placeOf(carried), place.id
	}
	return nil
}

// doInSecondWalk runs a call under its session's bar, and leaves the session with whatever the call has barred.
func (c *call) doInSecondWalk(ctx context.Context) {
	s := c.server
	c.err = s.copyBar(ctx, c.sessionWalk, c.place.id)
	if c.err != nil {
		return
	}
	c.do(ctx)
	if tool, _ := s.program.Tool(c.request.Name); c.passedGate() && !tool.Repeatable() {
		_ = s.storeFailure(s.copyBar(context.WithoutCancel(ctx), c.place.id, c.sessionWalk)) // the call's own answer matters more
	}
}

func (s *Server) copyBar(ctx context.Context, from, to string) error {
	var entries []string
	if err := s.walks.View(ctx, from, func(walk *runtime.Walk) { entries = walk.Unsettled() }); err != nil || len(entries) == 0 {
		return err
	}
	return s.walks.Update(ctx, to, func(walk *runtime.Walk) { sibling.Runtime.Bar(walk, entries) })
}

// openSession sees that a session has a walk. A new session takes the one with the id carried, if that is not empty.
func (s *Server) openSession(ctx context.Context, name, carried string) (place, error) {
	key := s.sessionKey(name)
	if id, ok := s.open.walkOf(key); ok {
		return place{key, id, true}, nil
	}
	if _, err := sessions.Get(ctx, s.config.Store, key); errors.Is(err, store.ErrNotFound) {
		if err := s.makeRoom(ctx); err != nil {
			return place{}, err
		}
	}
	fresh := sessions.Session{Key: key, Name: name, Caller: s.caller, Package: s.program.Name(), Tree: s.config.Tree, Walk: cmp.Or(carried, key), TTL: s.config.TTL}
	session, err := sessions.Open(ctx, s.config.Store, fresh)
	if err != nil {
		return place{}, err
	}
	found := place{key, session.Walk, true}
	if err := s.createIfAbsent(ctx, found, "", name); err != nil {
		return place{}, err
	}
	s.open.trust(key, s.config.TTL/4)
	return found, nil
}
