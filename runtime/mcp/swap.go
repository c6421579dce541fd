package mcp

import (
	"context"
	"errors"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// swapSession is one client's session in swap mode. It has one walk, and its list is what that walk offers.
type swapSession struct {
	protocol *sdk.Server

	mu     sync.Mutex
	listed []runtime.Definition
}

// serverForSession returns the SDK's server for a new connection.
func (s *Server) serverForSession() *sdk.Server {
	if s.mode != runtime.Swap {
		return s.shared
	}
	session := new(swapSession)
	session.protocol = s.protocolServer(session)
	return session.protocol
}

func (ss *swapSession) tools(ctx context.Context, s *Server, request *sdk.ListToolsRequest) ([]runtime.Definition, error) {
	s.tellOfReloads(ss.protocol, request.Session)
	session, err := s.sessionOf(request.Extra, false)
	if err != nil {
		return nil, err
	}
	var offered []runtime.Definition
	at, err := s.openSession(ctx, session, "")
	if err == nil {
		err = s.walks.View(ctx, at.id, func(walk *runtime.Walk) { offered = s.guide(walk, nil).Definitions(runtime.MCP) })
	}
	switch {
	case errors.Is(err, store.ErrNoWalk):
		s.open.forget(at.key)
		offered = s.firstTools // the next call starts there
	case errors.As(err, new(*refusal)):
		return nil, err
	case err != nil && !errors.Is(err, runtime.ErrChanged): // after a change, only start_over is left
		return nil, s.storeFailure(err)
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.listed = offered
	return s.declare(offered, true), nil
}

// refreshList tells the client if its list is out of date.
func (ss *swapSession) refreshList(s *Server, walk *runtime.Walk) {
	offered := s.guide(walk, nil).Definitions(runtime.MCP)
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if !slices.Equal(offered, ss.listed) {
		ss.listed = offered
		sendListChanged(ss.protocol)
	}
}
