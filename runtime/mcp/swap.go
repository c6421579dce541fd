package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// swapSession is one client's session in swap mode. It has one walk, and its list is what that walk offers.
type swapSession struct {
	server   *Server
	protocol *sdk.Server

	mu     sync.Mutex
	handle string
	listed []runtime.Definition
}

// serverForSession returns the SDK's server for a new connection.
func (s *Server) serverForSession() *sdk.Server {
	if s.mode != runtime.Swap {
		return s.shared
	}
	session := &swapSession{server: s}
	session.protocol = s.protocolServer(session)
	return session.protocol
}

func (ss *swapSession) walk(ctx context.Context, session string) (handle string, err error) {
	if ss.server.hasSessions {
		return session, ss.server.openSession(ctx, session)
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.handle == "" {
		ss.handle, err = ss.server.startWalk(ctx, session)
	}
	return ss.handle, err
}

func (ss *swapSession) forget(handle string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.handle == handle || ss.server.hasSessions {
		ss.handle = ""
		ss.sendListChanged()
	}
}

func (ss *swapSession) tools(ctx context.Context, session string) ([]runtime.Definition, error) {
	s := ss.server
	handle, err := ss.walk(ctx, session)
	if err != nil {
		if !errors.As(err, new(*refusal)) {
			err = s.storeFailure(err)
		}
		return nil, err
	}
	var offered []runtime.Definition
	err = s.walks.View(ctx, s.walkID(handle), func(walk *runtime.Walk) { offered = s.guide(walk, nil).Definitions(runtime.MCP) })
	if s.hasSessions && errors.Is(err, runtime.ErrChanged) {
		return nil, errSessionChanged
	}
	if errors.Is(err, store.ErrNoWalk) || errors.Is(err, runtime.ErrChanged) {
		ss.forget(handle)
		offered, err = s.firstTools, nil // the next call starts there
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.listed = offered
	return s.declare(offered), s.storeFailure(err)
}

// refreshList tells the client if its list is out of date.
func (ss *swapSession) refreshList(walk *runtime.Walk) {
	offered := ss.server.guide(walk, nil).Definitions(runtime.MCP)
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if !slices.Equal(offered, ss.listed) {
		ss.listed = offered
		ss.sendListChanged()
	}
}

// sendListChanged tells the client to list the tools again. The SDK does that only when its registry changes, which no request here reaches.
func (ss *swapSession) sendListChanged() {
	ss.protocol.AddTool(&sdk.Tool{Name: "changed", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
}
