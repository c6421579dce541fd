package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// Keys of _meta, for clients that are programs.
const (
	metaWalk   = "dendron/walk"    // of a result: its handle
	metaCallID = "dendron/call-id" // of a call: a repeat gets the recorded answer, and nothing runs

	maxCallIDBytes = 128
)

// refusal is why the gateway itself, and not the gate, turned a call away. Its text is for the model.
type refusal struct{ reason, text string }

func (r *refusal) Error() string { return r.text }

var (
	errBusy    = &refusal{"busy", "The server is running all the calls that it can. Nothing ran; try again shortly."}
	errClosing = &refusal{"closing", "The server is shutting down. Nothing ran; try again shortly."}
	errFull    = &refusal{"too many walks", "The server has as many sessions and open walks as it can hold, so no new one can start. Nothing ran; try again later."}
	errNoWalk  = &refusal{"no such walk", "That walk is unknown or has expired, so nothing ran. Check the handle against the last result." +
		" To start again from the first step, call without the walk argument."}
	errChanged = &refusal{"program changed", "The server's steps have changed since that walk began, so nothing ran." +
		" To start again from the first step, call without the walk argument."}
	errUnlogged     = &refusal{"not logged", "The server cannot write its audit log, so nothing ran."}
	errServerFailed = &refusal{"server failure", "The server failed before the call began, so nothing ran. Try again shortly."}
)

// call is one tools/call, from its arrival to its answer.
type call struct {
	guest
	from *source // nil unless it stands for reading a resource or getting a prompt

	server  *Server
	message *sdk.CallToolRequest
	swap    *swapSession
	session string // "" if the request is in none
	began   time.Time

	request  runtime.Request // without the handle, and unwrapped from call_tool
	isMeta   bool            // it is for a meta tool or one of the gateway's own, so no tool of the program runs
	place    place           // of its walk; empty if it needs none
	approval approval

	// These are for a call outside its session's walk.
	handle           string
	sessionWalk      string // the id of that walk, if the call is in a session at all
	ownWalkArg       string // the argument named walk, if the tool itself declares one
	isFirstWithID    bool   // it has a call id and came with no handle
	watchesForDoubts bool

	result runtime.Result
	err    error
	next   runtime.Next
	after  position
	waived []*runtime.RuleError
	whole  jsonv.Value // the result before ensure and hide
}

// callKey is where a context has its call, which back ends see as its client.
type callKey = relay.Key

func (s *Server) newCall(ctx context.Context, message *sdk.CallToolRequest, swap *swapSession) *call {
	c := &call{server: s, message: message, swap: swap, began: time.Now()}
	c.arrive(ctx, s, message, message.Params.Meta)
	return c
}

func (c *call) answer(ctx context.Context) (sdk.Result, error) {
	s, message := c.server, c.message
	c.session, c.err = s.sessionOf(message.Extra, isSessionless(message.Params.Meta))
	name := message.Params.Name
	_, isTool := s.program.Tool(name)
	_, isMeta := s.program.Meta(name)
	if !isTool && !isMeta && s.ownTool(name, c.session) == "" && c.err == nil {
		c.err = &refusal{reason: "no such tool"}
		c.logEnd()
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown tool " + jsonv.Text(name).Brief()}
	}
	if c.err == nil {
		c.err = s.reserveSlot()
	}
	if c.err == nil {
		defer s.releaseSlot()
		var done func()
		ctx, done = c.newContext(ctx)
		defer done()
		c.run(ctx)
	}
	if question := c.approval.question; question != nil {
		return question, nil
	}
	c.logEnd()
	if err := c.refusalForClient(); err != nil {
		return nil, err
	}
	if c.from != nil {
		return c.replyAsFeature()
	}
	return c.reply(context.WithoutCancel(ctx)), nil
}

func (s *Server) reserveSlot() error {
	if s.closing.Load() {
		return errClosing
	}
	if !s.calls.take(s.caller) {
		return errBusy
	}
	select {
	case s.slots <- struct{}{}:
		return nil
	default:
		s.calls.giveBack(s.caller)
		return errClosing // Close is taking the slots
	}
}

func (s *Server) releaseSlot() {
	<-s.slots
	s.calls.giveBack(s.caller)
}

// newContext returns the context that the call runs in. It carries the call, for Approve, and ends with the server.
func (c *call) newContext(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callKey{}, c))
	stop := context.AfterFunc(c.server.life, cancel)
	c.allowPause(cancel)
	if older := olderRequestIn(ctx); older != nil {
		context.AfterFunc(ctx, older.allowCancel(c.message.ID, cancel))
	}
	if c.server.program.Rules != nil && c.server.config.Audit != nil {
		ctx = sibling.Runtime.WithWitness(ctx, c.witness)
	}
	if token := c.message.Params.GetProgressToken(); token != nil {
		live := ctx
		ctx = runtime.WithProgress(ctx, func(p runtime.Progress) {
			if c.server.screens != "" || len(c.server.program.Fetched) > 0 {
				p.Message = "" // no rule judges it, and it may come from any tool that runs for this call
			}
			if live.Err() == nil { // progress may not follow the result
				_ = c.message.Session.NotifyProgress(live, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message})
			}
		})
	}
	return ctx, func() { stop(); cancel() }
}

func (c *call) run(ctx context.Context) {
	s := c.server
	parseErr := c.parse()
	c.unqualify()
	if s.ownTool(c.request.Name, c.session) == readResultTool {
		c.result.Text, c.next.Offer, c.err = s.readResult(ctx, c.owner(), c.request.Args)
		return
	}
	defer c.sanitizeError(ctx)
	c.err = c.readApproval(ctx)
	if c.err != nil {
		return
	}
	if c.session != "" {
		c.err = c.enterSession(ctx)
	} else {
		c.err = c.findByHandle(ctx)
	}
	if c.err == nil && len(s.config.CallerParams) > 0 {
		c.err = c.followCaller(ctx)
	}
	if c.err != nil {
		return
	}
	if !c.place.isSession {
		ctx = c.watchForDoubts(ctx)
	}
	c.err = cmp.Or(parseErr, c.logRequest())
	if c.place.id == "" {
		c.runAlone(ctx)
	} else {
		c.runInWalk(ctx)
	}
}

// parse takes the handle out of the arguments, and the call out of call_tool.
func (c *call) parse() (err error) {
	s, params := c.server, c.message.Params
	c.request = runtime.Request{Name: params.Name, Args: params.Arguments}
	onlyReads := s.ownTool(params.Name, c.session) == callReadonlyTool
	if onlyReads {
		c.request.Name = s.program.MetaName(runtime.CallTool)
	}
	c.takeHandle()
	c.request, err = s.program.Unwrap(c.request)
	if c.request.Name != params.Name {
		c.takeHandle() // models also put it among the inner arguments
	}
	own := s.ownTool(c.request.Name, c.session)
	_, c.isMeta = s.program.Meta(c.request.Name)
	c.isMeta = c.isMeta || own == startOverTool || own == readResultTool
	if tool, isTool := s.program.Tool(c.request.Name); onlyReads && (isTool && !isReadonly(tool) || own == startOverTool) {
		return &refusal{"not readonly", fmt.Sprintf("%s is not readonly, so nothing ran. Call it with %s.", c.request.Name, s.program.MetaName(runtime.CallTool))}
	}
	if id, given := params.Meta[metaCallID]; given {
		c.request.ID, _ = id.(string)
		if c.request.ID == "" || len(c.request.ID) > maxCallIDBytes {
			return &refusal{"bad call id", fmt.Sprintf("%s must be a string of 1 to %d bytes. Nothing ran.", metaCallID, maxCallIDBytes)}
		}
	}
	return err
}

// runAlone serves a catalog outside any session, where nothing need be kept.
func (c *call) runAlone(ctx context.Context) {
	s := c.server
	walk, err := s.program.Start("", nil, s.handlers, s.config.Options...)
	if err != nil {
		c.err = err
		return
	}
	guide := s.guide(walk, new(runtime.Told))
	if c.err == nil {
		c.result, c.err = guide.Do(ctx, c.request)
	}
	if c.hasBadArgs() {
		c.next, _ = guide.Next(c.err) // it gives the tool's schema, and a catalog has no prompt that could fail
	}
}

func (c *call) hasBadArgs() bool { return !c.isMeta && errors.As(c.err, new(*runtime.ArgsError)) }

func (c *call) runInWalk(ctx context.Context) {
	s := c.server
	switch {
	case c.err != nil:
	case s.ownTool(c.request.Name, c.session) == startOverTool && c.place.isSession:
		c.result.Text, c.err = "A new task has begun.", c.startOver(ctx)
	case c.isMeta:
		told, tries := c.told(), 0
		err := s.walks.Update(ctx, c.place.id, func(walk *runtime.Walk) {
			tries++
			if tries > 1 {
				told.Forget() // the model never saw what the earlier try returned
			}
			c.result, c.err = s.guide(walk, told).Do(ctx, c.request)
		})
		c.err = cmp.Or(err, c.err)
	case c.sessionWalk != "":
		c.doInSecondWalk(ctx)
	default:
		c.do(ctx)
	}
	if c.approval.question != nil || errors.Is(c.err, store.ErrNoWalk) && !c.passedGate() {
		return
	}
	if c.isFirstWithID && c.handle != "" {
		c.handOut(ctx)
	}
	c.describeNext(ctx, c.told())
}

// do puts the call of a tool to its walk.
func (c *call) do(ctx context.Context) {
	walks := c.server.walks
	c.result, c.err = walks.Do(ctx, c.place.id, c.request)
	// A first step may both begin another task and be barred.
	for tries := 0; tries < 2 && c.err != nil && c.makeWay(ctx); tries++ {
		c.result, c.err = walks.Do(ctx, c.place.id, c.request)
	}
}

// told returns what the call's conversation has heard. A catalog is told nothing unasked, so it keeps no track.
func (c *call) told() *runtime.Told {
	if c.server.config.Tree == "" {
		return new(runtime.Told)
	}
	return c.server.open.told(c.place.key)
}

// describeNext works out what to tell the model about the walk after the call.
func (c *call) describeNext(ctx context.Context, told *runtime.Told) {
	s := c.server
	var promptErr error
	viewErr := s.walks.View(context.WithoutCancel(ctx), c.place.id, func(walk *runtime.Walk) {
		// A refusal in a session may come from a sub-agent or a new chat, which has heard nothing so far.
		isLost := c.place.isSession && !c.isMeta && !c.passedGate()
		if elsewhere := s.touch(c.place, told, walk); elsewhere || isLost || c.result.Repeated {
			told.Forget()
		}
		if s.config.Tree != "" || c.hasBadArgs() {
			c.next, promptErr = s.guide(walk, told).Next(c.err)
		}
		if advice := c.adviceOnForgetting(walk); advice != "" {
			c.next.Offer = strings.TrimSpace(c.next.Offer + "\n" + advice)
		}
		if s.config.Audit != nil {
			c.after = positionOf(walk)
		}
		if c.swap != nil {
			c.swap.refreshList(s, walk)
		}
	})
	if ctx.Err() != nil {
		told.Forget() // the client has gone, so the model will not see this note
	}
	if errors.Is(viewErr, store.ErrNoWalk) && !c.passedGate() {
		c.err = viewErr
	} else if err := cmp.Or(viewErr, promptErr); err != nil && !errors.Is(err, runtime.ErrChanged) {
		s.config.Logger.Error("the next step could not be described", "walk", c.walkName(), "error", err)
	}
}

// walkName is what logs call the call's walk.
func (c *call) walkName() string { return audit.WalkName(cmp.Or(c.handle, c.session)) }

// passedGate reports whether the call may have run. If so, whatever its error wraps came from the tool.
func (c *call) passedGate() bool { return !c.isMeta && c.outcome() != runtime.Refused }

func (c *call) outcome() runtime.Outcome {
	switch callErr, ok := errors.AsType[*runtime.CallError](c.err); {
	case ok:
		return callErr.Outcome
	case c.err == nil:
		return runtime.Succeeded
	case errors.Is(c.err, runtime.ErrUnknownOutcome):
		return runtime.Unknown
	}
	return runtime.Refused
}

func (s *Server) guide(walk *runtime.Walk, told *runtime.Told) runtime.Guide {
	return runtime.Guide{Walk: walk, Mode: s.mode, Told: told, Embed: s.config.Embed, MarksReadonly: s.hasCallReadonly}
}

// sanitizeError leaves the call with an error that is fit for the model. A store's own may name hosts and tables.
func (c *call) sanitizeError(ctx context.Context) {
	_, fromGate := errors.AsType[*runtime.CallError](c.err)
	_, fromGateway := errors.AsType[*refusal](c.err)
	switch {
	case c.err == nil || fromGate || fromGateway:
	case c.outcome() == runtime.Unknown:
		c.server.config.Logger.Error("a result was not stored", "walk", c.walkName(), "error", c.err)
		c.err = fmt.Errorf("%s ran, but the server could not record its result, so %w", c.request.Name, runtime.ErrUnknownOutcome)
	case errors.Is(c.err, store.ErrNoWalk):
		c.loseWalk(errNoWalk)
	case errors.Is(c.err, runtime.ErrChanged):
		c.server.config.Logger.Warn("a walk cannot be resumed", "walk", c.walkName(), "error", c.err)
		c.loseWalk(errChanged)
	default:
		if ctx.Err() == nil {
			c.server.config.Logger.Error("a call could not begin", "walk", c.walkName(), "error", c.err)
		}
		c.err = errServerFailed
	}
}

func (c *call) loseWalk(why *refusal) {
	s := c.server
	switch {
	case !c.place.isSession:
	case why == errNoWalk:
		s.open.forget(c.place.key)
		why = &refusal{why.reason, "This session has ended, so nothing ran. The next call begins a new one, from the first step."}
	case s.config.Tree != "":
		why = &refusal{why.reason, "The server's steps have changed since this task began, so nothing ran. To go on, call " + s.ownName(startOverTool) + "."}
	default:
		why = &refusal{why.reason, "The server's tools have changed since this session began, so nothing ran, and nothing can until the user starts a new session."}
	}
	if c.swap != nil {
		sendListChanged(c.swap.protocol)
	}
	c.handle, c.err = "", why
}
