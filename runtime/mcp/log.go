package mcp

import (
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
	offered := walk.Offered()
	for _, tool := range offered[:min(len(offered), maxLoggedTools)] {
		p.offered = append(p.offered, tool.Name())
	}
	return p
}

func (s *Server) log(handle string, p position, r audit.Record) error {
	if s.config.Audit == nil {
		return nil
	}
	r.Walk, r.Package, r.Tree = audit.WalkName(handle), s.program.Name(), s.config.Tree
	r.At, r.Offered, r.MayFinish = p.at, p.offered, p.mayFinish
	if err := s.config.Audit.Write(r); err != nil {
		s.config.Logger.Error("the audit log cannot be written", "error", err)
		return errUnlogged
	}
	return nil
}

func (s *Server) logStart(ctx context.Context, handle, id string) {
	if s.config.Audit == nil {
		return
	}
	// If either fails, so will the call that follows.
	_ = s.walks.View(ctx, id, func(walk *runtime.Walk) {
		_ = s.log(handle, positionOf(walk), audit.Record{Kind: audit.Start, Args: jsonv.Value(walk.Params())})
	})
}

func (c *call) logRequest() error {
	if c.server.config.Audit == nil || c.isMeta {
		return nil
	}
	return c.server.log(c.handle, position{}, audit.Record{Kind: audit.Request, Tool: c.toolName()})
}

func (c *call) logApproval(tool runtime.Tool, outcome string) error {
	return c.server.log(c.handle, position{}, audit.Record{Kind: audit.Approval, Tool: tool.Name(), Outcome: outcome})
}

func (c *call) logEnd() {
	log := c.server.config.Audit
	if log == nil {
		return
	}
	r := audit.Record{
		Kind: audit.Call, Tool: c.toolName(), Outcome: c.outcome().String(), Labels: c.result.Labels,
		Repeated: c.result.Repeated, Micros: time.Since(c.began).Microseconds(),
	}
	if c.isMeta {
		r.Kind = audit.Search
	}
	if c.outcome() == runtime.Refused {
		r.Reason = reasonFor(c.err)
	}
	if log.Texts {
		r.Result = c.result.Text
		r.Args, _ = jsonv.Parse(c.request.Args) // what is not JSON is left out
		if c.err != nil {
			r.Error = c.err.Error()
		}
	}
	_ = c.server.log(c.handle, c.after, r) // the call is over, and its result must not be lost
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
