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

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// Keys of _meta, for clients that are programs.
const (
	metaWalk   = "dendron/walk"    // of a result: its handle
	metaCallID = "dendron/call-id" // of a call: a repeat in the same walk gets the recorded answer, and nothing runs

	maxCallIDBytes = 128
)

// refusal is why the gateway itself, and not the gate, turned a call away. Its text is for the model.
type refusal struct{ reason, text string }

func (r *refusal) Error() string { return r.text }

var (
	errBusy    = &refusal{"busy", "The server is running all the calls that it can. Nothing ran; try again shortly."}
	errClosing = &refusal{"closing", "The server is shutting down. Nothing ran; try again shortly."}
	errFull    = &refusal{"too many walks", "The server has as many open walks as it can hold, so no new one can start. Nothing ran; try again later."}
	errNoWalk  = &refusal{"no such walk", "That walk is unknown or has expired, so nothing ran. Check the handle against the last result." +
		" To start again from the first step, call without the walk argument."}
	errChanged = &refusal{"program changed", "The server's steps have changed since that walk began, so nothing ran." +
		" To start again from the first step, call without the walk argument."}
	errMisplaced = &refusal{"bad arguments", "This tool's walk argument is its own, and not for the handle, so nothing ran." +
		" Pass the handle as " + reservedPrefix + walkArgument + " or, in call_tool, beside the arguments."}
	errUnlogged     = &refusal{"not logged", "The server cannot write its audit log, so nothing ran."}
	errServerFailed = &refusal{"server failure", "The server failed before the call began, so nothing ran. Try again shortly."}
)

// call is one tools/call, from its arrival to its answer.
type call struct {
	server  *Server
	message *sdk.CallToolRequest
	swap    *swapSession
	session string // "" if the request is in none
	began   time.Time

	request    runtime.Request // without the handle, and unwrapped from call_tool
	isMeta     bool            // it is for a meta tool or read_result, so no tool of the program runs
	handle     string
	ownWalkArg string // the argument named walk, if the tool itself declares one
	walkID     string // in the store
	approval   approval

	result runtime.Result
	err    error
	next   runtime.Next
	after  position
	waived []*runtime.RuleError
	whole  jsonv.Value // the result before ensure and hide
}

type callKey struct{}

func (s *Server) callTool(ctx context.Context, message *sdk.CallToolRequest, swap *swapSession) (sdk.Result, error) {
	c := &call{server: s, message: message, swap: swap, began: time.Now()}
	c.session = s.sessionOf(message.Extra, isSessionless(message.Params.Meta))
	if s.hasSessions {
		c.handle = c.session
	}
	name := message.Params.Name
	_, isTool := s.program.Tool(name)
	_, isMeta := s.program.Meta(name)
	if !isTool && !isMeta && !s.isReadResult(name) {
		c.err = &refusal{reason: "no such tool"}
		c.logEnd()
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown tool " + jsonv.Text(name).Brief()}
	}
	c.err = s.reserveSlot()
	if c.err == nil {
		defer func() { <-s.slots }()
		var done func()
		ctx, done = c.newContext(ctx)
		defer done()
		c.run(ctx)
	}
	if question := c.approval.question; question != nil {
		return question, nil
	}
	c.logEnd()
	return c.reply(context.WithoutCancel(ctx)), nil
}

func (s *Server) reserveSlot() error {
	if s.closing.Load() {
		return errClosing
	}
	select {
	case s.slots <- struct{}{}:
		return nil
	default:
		return errBusy
	}
}

// newContext returns the context that the call runs in. It carries the call, for Approve, and ends with the server.
func (c *call) newContext(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, callKey{}, c))
	stop := context.AfterFunc(c.server.life, cancel)
	if older := olderRequestIn(ctx); older != nil {
		context.AfterFunc(ctx, older.allowCancel(c.message.ID, cancel))
	}
	if c.server.hasSessions && c.server.config.Audit != nil {
		ctx = sibling.Runtime.WithWitness(ctx, c.witness)
	}
	if token := c.message.Params.GetProgressToken(); token != nil {
		live := ctx
		ctx = runtime.WithProgress(ctx, func(p runtime.Progress) {
			if live.Err() == nil { // progress may not follow the result
				_ = c.message.Session.NotifyProgress(live, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message})
			}
		})
	}
	return ctx, func() { stop(); cancel() }
}

func (c *call) run(ctx context.Context) {
	s := c.server
	unwrapErr := c.parse()
	if s.isReadResult(c.request.Name) {
		c.isMeta = true
		c.result.Text, c.next.Offer, c.err = s.readResult(ctx, c.owner(), c.request.Args)
		return
	}
	defer c.sanitizeError(ctx)
	c.err = c.readApproval(ctx)
	if c.err != nil {
		return
	}
	c.err = c.findWalk(ctx)
	if c.err != nil {
		return
	}
	c.err = cmp.Or(unwrapErr, c.logRequest())
	if s.config.Tree == "" && !s.hasSessions {
		c.runAlone(ctx)
	} else {
		c.runInWalk(ctx)
	}
}

// parse takes the handle out of the arguments, and the call out of call_tool.
func (c *call) parse() (err error) {
	s, params := c.server, c.message.Params
	c.request = runtime.Request{Name: params.Name, Args: params.Arguments}
	c.takeHandle()
	c.request, err = s.program.Unwrap(c.request)
	if c.request.Name != params.Name {
		c.takeHandle() // models also put it among the inner arguments
	}
	_, c.isMeta = s.program.Meta(c.request.Name)
	if id, given := params.Meta[metaCallID]; given {
		c.request.ID, _ = id.(string)
		if c.request.ID == "" || len(c.request.ID) > maxCallIDBytes {
			return &refusal{"bad call id", fmt.Sprintf("%s must be a string of 1 to %d bytes. Nothing ran.", metaCallID, maxCallIDBytes)}
		}
	}
	return err
}

// takeHandle removes the handle from the arguments, and keeps the first one that it finds.
func (c *call) takeHandle() {
	s := c.server
	tool, isTool := s.program.Tool(c.request.Name)
	if isTool && !s.usesHandles {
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
		if s.usesHandles && c.handle == "" && !handle.IsNull() {
			c.handle = handle.Plain()
		}
	}
}

// findWalk settles which walk the call belongs to. Outside a session, a call with no handle starts one.
func (c *call) findWalk(ctx context.Context) (err error) {
	switch s := c.server; {
	case s.hasSessions:
		err = s.openSession(ctx, c.session)
	case s.config.Tree == "":
		return nil
	case strings.HasPrefix(c.ownWalkArg, "walk_") && s.walks.View(ctx, s.walkID(c.ownWalkArg), func(*runtime.Walk) {}) == nil:
		c.handle, c.request.Args = c.ownWalkArg, nil // keeps the handle out of the logged arguments
		return errMisplaced
	case c.swap != nil:
		c.handle, err = c.swap.walk(ctx, c.session)
	case c.handle == "":
		c.handle, err = s.startWalk(ctx, c.session)
	}
	c.walkID = c.server.walkID(c.handle)
	return err
}

// runAlone serves a catalog, where no call depends on another and so nothing need be kept.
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
	told := new(runtime.Told) // a catalog is told nothing unasked, so it keeps no track
	if s.config.Tree != "" {
		told = s.open.told(c.walkID)
	}
	switch {
	case c.err != nil:
	case c.isMeta:
		tries := 0
		err := s.walks.Update(ctx, c.walkID, func(walk *runtime.Walk) {
			tries++
			if tries > 1 {
				told.Forget() // the model never saw what the earlier try returned
			}
			c.result, c.err = s.guide(walk, told).Do(ctx, c.request)
		})
		c.err = cmp.Or(err, c.err)
	default:
		c.result, c.err = s.walks.Do(ctx, c.walkID, c.request)
		if c.startOver(ctx) {
			told.Forget()
			c.result, c.err = s.walks.Do(ctx, c.walkID, c.request)
		}
	}
	if c.approval.question != nil || errors.Is(c.err, store.ErrNoWalk) && !c.passedGate() {
		return
	}
	c.describeNext(ctx, told)
}

// describeNext works out what to tell the model about the walk after the call.
func (c *call) describeNext(ctx context.Context, told *runtime.Told) {
	s := c.server
	var promptErr error
	viewErr := s.walks.View(context.WithoutCancel(ctx), c.walkID, func(walk *runtime.Walk) {
		if elsewhere := s.open.touch(c.walkID, told, walk.Attempts(), s.config.TTL); elsewhere || c.result.Repeated {
			told.Forget()
		}
		if s.config.Tree != "" || c.hasBadArgs() {
			c.next, promptErr = s.guide(walk, told).Next(c.err)
		}
		if s.offersNewTasks() && sibling.Runtime.MayStartOver(walk) {
			c.next.Offer = strings.TrimSpace(c.next.Offer + "\nTo begin another task, call: " + strings.Join(s.firstOffer, ", ") + ".")
		}
		if s.config.Audit != nil {
			c.after = positionOf(walk)
		}
		if c.swap != nil {
			c.swap.refreshList(walk)
		}
	})
	if ctx.Err() != nil {
		told.Forget() // the client has gone, so the model will not see this note
	}
	if errors.Is(viewErr, store.ErrNoWalk) && !c.passedGate() {
		c.err = viewErr
	} else if err := cmp.Or(viewErr, promptErr); err != nil && !errors.Is(err, runtime.ErrChanged) {
		s.config.Logger.Error("the next step could not be described", "walk", audit.WalkName(c.handle), "error", err)
	}
}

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
	return runtime.Guide{Walk: walk, Mode: s.mode, Told: told, Embed: s.config.Embed}
}

// sanitizeError leaves the call with an error that is fit for the model. A store's own may name hosts and tables.
func (c *call) sanitizeError(ctx context.Context) {
	_, fromGate := errors.AsType[*runtime.CallError](c.err)
	_, fromGateway := errors.AsType[*refusal](c.err)
	switch {
	case c.err == nil || fromGate || fromGateway:
	case errors.Is(c.err, store.ErrNoWalk):
		c.loseWalk(errNoWalk)
	case errors.Is(c.err, runtime.ErrChanged):
		c.server.config.Logger.Warn("a walk cannot be resumed", "walk", audit.WalkName(c.handle), "error", c.err)
		c.loseWalk(errChanged)
	case c.outcome() == runtime.Unknown:
		c.server.config.Logger.Error("a result was not stored", "walk", audit.WalkName(c.handle), "error", c.err)
		c.err = fmt.Errorf("%s ran, but the server could not record its result, so %w", c.request.Name, runtime.ErrUnknownOutcome)
	default:
		if ctx.Err() == nil {
			c.server.config.Logger.Error("a call could not begin", "walk", audit.WalkName(c.handle), "error", c.err)
		}
		c.err = errServerFailed
	}
}

func (c *call) loseWalk(why *refusal) {
	if c.server.hasSessions && why == errChanged {
		c.err = errSessionChanged // a new walk would forget its restrictions
		return
	}
	if c.swap != nil {
		c.swap.forget(c.handle)
	}
	if c.swap != nil || c.server.hasSessions {
		c.server.open.forget(c.walkID)
		why = &refusal{why.reason, "This session's walk has ended, so nothing ran. The next call starts again from the first step."}
	}
	c.handle, c.err = "", why
}
