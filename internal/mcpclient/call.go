package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// What errors.Is can find in the error of a call. With neither, the call may have taken effect.
var (
	ErrNotSent = errors.New("the server did not take the request")
	ErrRefused = errors.New("the server answered with an error")
)

// maxWaitingReports is how far a call's progress may be behind before reports are dropped.
const maxWaitingReports = 256

// Progress is a server's report on a call.
type Progress = mcp.ProgressNotificationParams

// Call calls a tool, and returns the whole result: its content, structuredContent and isError.
// Report may be nil. It runs on the caller's goroutine.
func (c *Client) Call(ctx context.Context, tool string, arguments jsonv.Value, report func(*Progress)) (jsonv.Value, error) {
	e := &exchange{method: callMethod, report: report}
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))}
	if report != nil {
		token := "p" + strconv.FormatInt(c.tokens.Add(1), 10)
		params.Meta, e.reports = mcp.Meta{"progressToken": token}, make(chan *Progress, maxWaitingReports)
		c.tap.watching.Store(token, e)
		defer c.tap.watching.Delete(token)
	}
	if c.process != nil {
		size := int64(len(tool) + len(arguments) + envelopeBytes)
		e.cannotBlock = c.process.unread.Add(size) <= leastPipeBytes
		defer func() {
			if e.result.Load() != nil || e.refusal.Load() != nil {
				c.process.unread.Add(-size)
			}
		}()
	}
	return c.run(ctx, e, func(ctx context.Context) error {
		_, err := c.session.CallTool(ctx, params)
		return err
	})
}

// exchange asks the tap about a request. It travels in the request's context.
type exchange struct {
	method      string
	emptyCursor bool // the SDK would leave it out
	cannotBlock bool // it fits in the pipe, even if the command is not reading
	report      func(*Progress)
	reports     chan *Progress

	id      atomic.Pointer[jsonrpc.ID]
	sent    atomic.Bool
	result  atomic.Pointer[json.RawMessage]
	refusal atomic.Pointer[jsonrpc.Error]
}

type exchangeKey struct{}

// run makes a request through the SDK, and returns the result as it arrived, even one that the SDK cannot decode.
func (c *Client) run(ctx context.Context, e *exchange, request func(context.Context) error) (jsonv.Value, error) {
	if ctx.Err() != nil {
		return "", marked{context.Cause(ctx), ErrNotSent}
	}
	// A write to a command that is not reading blocks whatever the context says, so the caller does not wait for it.
	abandon := ctx.Done()
	if c.tap.http != nil {
		abandon = nil
		// The SDK leaves an HTTP request open when its session closes.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer context.AfterFunc(c.life, func() { cancel(errors.New("the connection was closed")) })()
		// A stream that has time to end leaves its connection for the next request.
		defer time.AfterFunc(gracePeriod, func() { cancel(nil) })
	}
	send := func() error {
		err := request(context.WithValue(ctx, exchangeKey{}, e))
		if id := e.id.Load(); id != nil {
			c.tap.waiting.Delete(*id)
		}
		return outbound.WithoutURL(err)
	}
	if e.cannotBlock && e.report == nil {
		err := send()
		return e.outcome(cmp.Or(context.Cause(ctx), err))
	}
	done := make(chan error, 1)
	go func() { done <- send() }()
	for {
		select {
		case report := <-e.reports:
			e.report(report)
		case <-abandon:
			return "", context.Cause(ctx)
		case err := <-done:
			for range len(e.reports) {
				e.report(<-e.reports)
			}
			return e.outcome(cmp.Or(context.Cause(ctx), err))
		}
	}
}

func (e *exchange) outcome(err error) (jsonv.Value, error) {
	raw, refusal := e.result.Load(), e.refusal.Load()
	err = cmp.Or(err, errors.New("the server sent no result"))
	switch {
	case raw != nil:
	case refusal != nil:
		err = fmt.Errorf("%s (error %d)", refusal.Message, refusal.Code)
		if len(refusal.Data) > 0 {
			err = fmt.Errorf("%w: %s", err, refusal.Data)
		}
		// The last two are what the TypeScript SDK sends when a server behind it is lost or late.
		if code := refusal.Code; code == jsonrpc.CodeInternalError || code == -32000 || code == -32001 {
			return "", err
		}
		return "", marked{err, ErrRefused}
	case !e.sent.Load():
		return "", marked{err, ErrNotSent}
	default:
		return "", err
	}
	result, err := jsonv.Parse(*raw)
	switch {
	case err != nil || result.Kind() != jsonv.ObjectKind:
		return "", errors.New("the server's result is not a JSON object")
	case result.Field("resultType") == `"input_required"`:
		return "", marked{errors.New("the server asks for input from a person, which cannot be given here"), ErrRefused}
	}
	return result, nil
}

// marked adds a sentinel to an error without changing its text.
type marked struct {
	error
	as error
}

func (m marked) Unwrap() []error { return []error{m.error, m.as} }
