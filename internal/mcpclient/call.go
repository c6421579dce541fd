package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// What errors.Is can find in the error of a call. With neither, the call may have taken effect.
var (
	ErrNotSent = errors.New("the server did not take the request")
	ErrRefused = errors.New("the server answered with an error")
)

const (
	listMethod = "tools/list"
	callMethod = "tools/call"
)

// maxWaitingReports is how far a call's progress may be behind before reports are dropped.
const maxWaitingReports = 256

// Progress is a server's report on a call.
type Progress = mcp.ProgressNotificationParams

// Call calls a tool, and returns the whole result: its content, structuredContent and isError.
// Report may be nil. It runs on the caller's goroutine.
func (c *Client) Call(ctx context.Context, tool string, arguments jsonv.Value, report func(*Progress)) (jsonv.Value, error) {
	try := func(answers mcp.InputResponseMap, state string) (jsonv.Value, error) {
		p := &pending{method: callMethod, report: report}
		params := &mcp.CallToolParams{Meta: c.meta(ctx), Name: tool, Arguments: json.RawMessage(cmp.Or(arguments, "{}")), InputResponses: answers, RequestState: state}
		if report != nil {
			token := "p" + strconv.FormatInt(c.tokens.Add(1), 10)
			params.Meta = with(params.Meta, "progressToken", token)
			p.reports = make(chan *Progress, maxWaitingReports)
			c.recorder.byToken.Store(token, p)
			defer c.recorder.byToken.Delete(token)
		}
		return c.run(ctx, p, func(ctx context.Context) error {
			_, err := c.session.CallTool(ctx, params)
			return err
		})
	}
	return c.finish(ctx, try)
}

// pending is a request that is under way. It reaches the recorder in the request's context, and the recorder fills in
// the second group of fields.
type pending struct {
	method      string
	emptyCursor bool // it asks for the page whose cursor is ""
	report      func(*Progress)
	reports     chan *Progress

	id      atomic.Pointer[jsonrpc.ID]
	sent    atomic.Bool
	result  atomic.Pointer[json.RawMessage]
	refusal atomic.Pointer[jsonrpc.Error]
}

type pendingKey struct{}

func pendingIn(ctx context.Context) *pending {
	p, _ := ctx.Value(pendingKey{}).(*pending)
	return p
}

// run makes a request through the SDK, and returns the result as it arrived, even one that the SDK cannot decode.
func (c *Client) run(ctx context.Context, p *pending, request func(context.Context) error) (jsonv.Value, error) {
	if ctx.Err() != nil {
		return "", marked{context.Cause(ctx), ErrNotSent}
	}
	if err := c.awaitHealth(ctx); err != nil {
		return "", marked{err, ErrNotSent}
	}
	c.recorder.health.running.Add(1)
	defer c.recorder.health.running.Add(-1)
	if c.recorder.http != nil {
		// The SDK leaves an HTTP request open when its session closes.
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer context.AfterFunc(c.life, func() { cancel(errors.New("the connection was closed")) })()
		// Cancelling at once would close the connection of a stream that is about to end, and it could not be reused.
		defer time.AfterFunc(gracePeriod, func() { cancel(nil) })
	}
	send := func() error {
		err := request(context.WithValue(ctx, pendingKey{}, p))
		if id := p.id.Load(); id != nil {
			c.recorder.byID.Delete(*id)
		}
		if err != nil && ctx.Err() != nil && p.method != listMethod { // a server that never lists may still take calls
			c.suspect(ctx.Err())
		}
		return cmp.Or(context.Cause(ctx), plainError(err))
	}
	if p.report == nil {
		return p.outcome(send())
	}
	return p.outcome(p.reportDuring(send))
}

// reportDuring passes progress to the caller, on the caller's goroutine, until send returns.
func (p *pending) reportDuring(send func() error) error {
	done := make(chan error, 1)
	go func() { done <- send() }()
	for {
		select {
		case progress := <-p.reports:
			p.report(progress)
		case err := <-done:
			for range len(p.reports) {
				p.report(<-p.reports)
			}
			return err
		}
	}
}

// outcome returns the recorded result. If there is none, its error says whether the request may have taken effect.
func (p *pending) outcome(err error) (jsonv.Value, error) {
	raw, refusal := p.result.Load(), p.refusal.Load()
	err = cmp.Or(err, errors.New("the server sent no result"))
	switch {
	case raw != nil:
	case refusal != nil:
		err = mcplines.RefusalOf(refusal)
		// The last two are what the TypeScript SDK sends when a server behind it is lost or late.
		if code := refusal.Code; code == jsonrpc.CodeInternalError || code == -32000 || code == -32001 {
			return "", err
		}
		return "", marked{err, ErrRefused}
	case !p.sent.Load():
		return "", marked{err, ErrNotSent}
	default:
		return "", err
	}
	result, err := jsonv.Parse(*raw)
	if err != nil || result.Kind() != jsonv.ObjectKind {
		return "", errors.New("the server's result is not a JSON object")
	}
	return result, nil
}

// marked adds a sentinel to an error without changing its text.
type marked struct {
	error
	as error
}

func (m marked) Unwrap() []error { return []error{m.error, m.as} }
