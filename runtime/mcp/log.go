package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const maxLoggedTools = 30

// position is where a walk stands, as the audit log has it.
type position struct {
	at        string
	offered   []string
	mayFinish bool
}

func positionOf(walk *runtime.Walk) position {
	p := position{at: walk.Step(), mayFinish: walk.MayFinish()}
	if walk.Tree() == "" {
		return p // it offers the whole catalog
	}
	offered := walk.Offered()
	for _, tool := range offered[:min(len(offered), maxLoggedTools)] {
		p.offered = append(p.offered, tool.Name())
	}
	return p
}

func (s *Server) log(handle, session string, p position, r audit.Record) error {
	if s.config.Audit == nil {
		return nil
	}
	r.Walk, r.Package, r.Tree = audit.WalkName(cmp.Or(handle, session)), s.program.Name(), s.config.Tree
	r.Session, r.Caller = audit.WalkName(session), s.caller
	r.At, r.Offered, r.MayFinish = p.at, p.offered, p.mayFinish
	if err := s.config.Audit.Write(r); err != nil {
		s.config.Logger.Error("the audit log cannot be written", "error", err)
		return errUnlogged
	}
	return nil
}

func (s *Server) logStart(ctx context.Context, at place, handle, session string, kind audit.Kind) {
	if s.config.Audit == nil {
		return
	}
	// If either fails, so will the call that follows.
	_ = s.walks.View(ctx, at.id, func(walk *runtime.Walk) {
		_ = s.log(handle, session, positionOf(walk), audit.Record{Kind: kind, Args: jsonv.Value(walk.Params())})
	})
}

func (c *call) logRequest() error {
	if c.server.config.Audit == nil || c.isMeta {
		return nil
	}
	return c.server.log(c.handle, c.session, position{}, audit.Record{Kind: audit.Request, Tool: c.toolName()})
}

func (c *call) logApproval(q question, outcome string) error {
	return c.server.log(c.handle, c.session, position{}, audit.Record{Kind: audit.Approval, Tool: q.tool, Outcome: outcome, Question: q.warning})
}

// witness logs the fetches and the inner calls as they end, and keeps for logEnd what rules did with the call itself.
func (c *call) witness(event runtime.Event, within string, args, out jsonv.Value) {
	if event.FetchedFor == "" && within == "" {
		c.waived, c.whole = event.Waived, out
		return
	}
	r := audit.Record{Kind: audit.Inner, Tool: event.Name, Outcome: event.Outcome.String(), Labels: event.Labels, For: event.FetchedFor, Within: within, Args: args}
	if event.FetchedFor != "" {
		r.Kind = audit.Fetch
	}
	if out != "" {
		r.Result = out.Plain()
	}
	if event.Err != nil {
		r.Error = event.Err.Error()
	}
	explain(&r, event.Outcome, event.Err, event.Waived)
	_ = c.server.log(c.handle, c.session, position{}, r) // it has run already
}

// explain says in a record why its call was refused, or would have been.
func explain(r *audit.Record, outcome runtime.Outcome, err error, waived []*runtime.RuleError) {
	if outcome == runtime.Refused {
		r.Reason = reasonFor(err)
	}
	if rule, ok := errors.AsType[*runtime.RuleError](err); ok {
		r.Refused = &audit.Clause{Rule: rule.Rule, Clause: rule.Clause}
	}
	for _, rule := range waived {
		r.Waived = append(r.Waived, audit.Clause{Rule: rule.Rule, Clause: rule.Clause})
	}
}

func (c *call) logEnd() {
	log, onCall := c.server.config.Audit, c.server.config.OnCall
	if log == nil && onCall == nil {
		return
	}
	r := audit.Record{
		Kind: audit.Call, Tool: c.toolName(), Outcome: c.outcome().String(), Labels: c.result.Labels,
		Repeated: c.result.Repeated, Micros: time.Since(c.began).Microseconds(),
	}
	if c.isMeta {
		r.Kind = audit.Search
	}
	explain(&r, c.outcome(), c.err, c.waived)
	if onCall != nil {
		r.Caller = c.server.caller
		onCall(r)
	}
	if log != nil && log.Texts {
		r.Result = c.result.Text
		if c.whole != "" && c.whole.Plain() != r.Result {
			r.Whole = c.whole
		}
		r.Args, _ = jsonv.Parse(c.request.Args) // what is not JSON is left out
		if c.err != nil {
			r.Error = c.err.Error()
		}
	}
	_ = c.server.log(c.handle, c.session, c.after, r) // the call is over, and its result must not be lost
}

// toolName leaves out a name that the model made up, which could hold anything.
func (c *call) toolName() string {
	name := c.request.Name
	if name == "" {
		name = c.message.Params.Name
	}
	if tool, ok := c.server.program.Tool(name); ok {
		return tool.Name()
	}
	if c.isMeta {
		return name
	}
	return ""
}

func reasonFor(err error) string {
	if ours, ok := errors.AsType[*refusal](err); ok {
		return ours.reason
	}
	switch _, badArgs := errors.AsType[*runtime.ArgsError](err); {
	case errors.As(err, new(*runtime.RuleError)):
		return "rule" // whatever it wraps
	case badArgs:
		return "bad arguments"
	case errors.Is(err, runtime.ErrNotOffered):
		return "not offered"
	case errors.Is(err, errCannotAsk), errors.Is(err, errDismissed), errors.Is(err, errSpent):
		return "no approval"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "rule"
}
