package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/callname"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// This file serves requests that are in no session, where the tree has nothing that a second walk could forget.
// A conversation's walk is then named by a handle, which results give and calls pass back.

var errMisplaced = &refusal{"bad arguments", "This tool's walk argument is its own, and not for the handle, so nothing ran." +
	" Pass the handle as " + reservedPrefix + walkArgument + " or, in call_tool, beside the arguments."}

// takeHandle removes the handle from the arguments, and keeps the first one that it finds.
func (c *call) takeHandle() {
	s := c.server
	tool, isTool := s.program.Tool(c.request.Name)
	if isTool && s.config.Tree == "" || !bytes.Contains(c.request.Args, []byte(walkArgument)) {
		return
	}
	args, err := jsonv.Parse(c.request.Args)
	if err == nil && args.Kind() == jsonv.StringKind {
		args, err = jsonv.Parse([]byte(args.Text())) // the gate would repair this too
	}
	if err != nil || args.Kind() != jsonv.ObjectKind {
		return // the gate says what is wrong
	}
	name := walkArgument
	if isTool {
		definition, _ := s.tree.View(tool, runtime.Schema)
		name = handleArgument(jsonv.Value(definition))
		if name != walkArgument {
			c.ownWalkArg = args.Field(walkArgument).Plain()
		}
	}
	if handle := args.Field(name); handle != "" {
		c.request.Args = []byte(withMember(args, name, ""))
		if s.config.Tree != "" && c.handle == "" && !handle.IsNull() {
			c.handle = handle.Plain()
		}
	}
}

// findByHandle gives a call the walk that its handle names, or a new one. With no tree and no call id, it needs none.
func (c *call) findByHandle(ctx context.Context) error {
	s := c.server
	if strings.HasPrefix(c.ownWalkArg, "walk_") && s.walks.View(ctx, s.walkID(c.ownWalkArg), func(*runtime.Walk) {}) == nil {
		c.handle, c.request.Args = c.ownWalkArg, nil // keeps the handle out of the logged arguments
		return errMisplaced
	}
	if c.handle != "" {
		c.place = placeOf(s.walkID(c.handle))
		return nil
	}
	c.isFirstWithID = c.request.ID != "" && !c.isMeta
	if s.config.Tree == "" && !c.isFirstWithID {
		return nil
	}
	if err := s.makeRoom(ctx); err != nil {
		return err
	}
	if s.config.Tree != "" {
		c.handle = store.NewWalkID()
		c.place = placeOf(s.walkID(c.handle))
	}
	if c.isFirstWithID {
		c.place = placeOf(s.keyFor("call", callname.Of(c.request.Args, c.request.Name, c.request.ID)))
	}
	return s.createIfAbsent(ctx, c.place, c.handle, "")
}

// handOut follows a first call with an id, which has run in a walk that its repeats can find. Each sender gets a copy of
// that walk, since two clients might hit on the same id.
func (c *call) handOut(ctx context.Context) {
	s, own := c.server, placeOf(c.server.walkID(c.handle))
	_ = s.walks.View(ctx, c.place.id, func(walk *runtime.Walk) { s.touch(c.place, new(runtime.Told), walk) })
	if err := s.storeFailure(s.walks.Copy(context.WithoutCancel(ctx), c.place.id, own.id)); err != nil {
		c.handle = ""
		return
	}
	c.place = own
	s.open.add(s.newOpenWalk(own))
}

// watchForDoubts keeps a new walk from repeating, unasked, a call whose outcome is unknown. With no session to bar the tool
// in, the store remembers that one call, by its final arguments.
func (c *call) watchForDoubts(ctx context.Context) context.Context {
	s := c.server
	tool, ok := s.program.Tool(c.request.Name)
	if !ok || tool.Repeatable() || sibling.Flow(tool) != nil || sibling.Agent(tool) != nil {
		return ctx
	}
	c.watchesForDoubts = true
	return runtime.WithHooks(ctx, &runtime.Hooks{
		Before: func(ctx context.Context, call runtime.Approval) (json.RawMessage, error) {
			doubted, err := c.isDoubted(ctx, call)
			if !doubted || c.approval.granted {
				return call.Args, err
			}
			granted, err := Approve(ctx, call)
			if err == nil && !granted {
				err = runtime.ErrDenied
			}
			return call.Args, err
		},
		After: func(ctx context.Context, call runtime.Approval, _ runtime.Result, err error) {
			ctx = context.WithoutCancel(ctx)
			if callErr, ok := errors.AsType[*runtime.CallError](err); ok && callErr.Outcome == runtime.Unknown {
				_, err = s.config.Store.Put(ctx, s.doubtKey(call), nil, store.Any, s.config.TTL)
				_ = s.storeFailure(err)
			} else if err == nil && c.approval.granted {
				_ = s.config.Store.Delete(ctx, s.doubtKey(call), store.Any) // at worst, a person is asked again
			}
		},
	})
}

// doubtKey goes by the value of the arguments, whatever their order.
func (s *Server) doubtKey(call runtime.Approval) string {
	return s.keyFor("doubt", callname.Of([]byte(jsonv.Canonical(jsonv.Value(call.Args))), call.Tool.Name()))
}

func (c *call) isDoubted(ctx context.Context, call runtime.Approval) (bool, error) {
	if !c.watchesForDoubts {
		return false, nil
	}
	_, err := c.server.config.Store.Get(ctx, c.server.doubtKey(call))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return err == nil, c.server.storeFailure(err)
}
