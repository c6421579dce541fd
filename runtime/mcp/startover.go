package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/internal/callname"
)

// This file has the two ways in which a session forgets: it starts its tree over, or lets a call be tried again after an
// unknown outcome. Each needs a person's yes, unless it forgets no restriction, and a yes is for the moment of its question.

const (
	maxFirstOffer = 8

	startOverDefinition = `{"description":"Drops the current task and goes back to the first step. The user may be asked.",` +
		`"inputSchema":{"type":"object","properties":{}},"annotations":{"destructiveHint":false,"openWorldHint":false}}`
)

var errMovedOn = &refusal{"moved on", "The session moved on meanwhile, so nothing changed. Try again if it is still wanted."}

// offersStartOver reports whether the requests of a session have the tool start_over.
func (s *Server) offersStartOver(session string) bool { return session != "" && s.config.Tree != "" }

// makeWay deals with a refusal that starting over or a person can lift, and reports whether to try the call again.
func (c *call) makeWay(ctx context.Context) bool {
	refused, ok := errors.AsType[*runtime.CallError](c.err)
	if !ok || refused.Outcome != runtime.Refused || !errors.Is(refused, runtime.ErrNotOffered) {
		return false
	}
	var err error
	if barred := sibling.Runtime.BarredBy(refused); barred != nil {
		err = c.settle(ctx, barred)
	} else if from, begins := c.beginsAnotherTask(ctx); begins {
		err = c.startOverFrom(ctx, from)
	} else {
		return false
	}
	if why, ok := errors.AsType[*refusal](err); ok {
		c.err = fmt.Errorf("%w\n%s", c.err, why.text)
	} else if err != nil {
		c.err = err
	}
	return err == nil
}

// beginsAnotherTask reports whether the call is of a first step where its session may finish, and if so where that stands.
func (c *call) beginsAnotherTask(ctx context.Context) (from sibling.Standing, begins bool) {
	if !c.place.isSession {
		return from, false
	}
	tool, _ := c.server.program.Tool(c.request.Name)
	err := c.server.walks.View(ctx, c.place.id, func(walk *runtime.Walk) {
		from = sibling.Runtime.StandingOf(walk)
		begins = sibling.Runtime.BeginsAnotherTask(walk, tool)
	})
	return from, begins && err == nil
}

// settle asks whether a call may be tried again, and if so lifts the entries that bar it. Those of a flow or an agent
// include what bars the calls within it, or it could only fail.
func (c *call) settle(ctx context.Context, barred []string) error {
	s := c.server
	var from sibling.Standing
	tool, _ := s.program.Tool(c.request.Name)
	err := s.walks.View(ctx, c.place.id, func(walk *runtime.Walk) {
		from = sibling.Runtime.StandingOf(walk)
		barred = slices.Concat(barred, sibling.Runtime.BarredWithin(walk, tool))
	})
	if err != nil {
		return err
	}
	lift := func(walk *runtime.Walk) {
		for _, entry := range barred {
			walk.Settle(entry)
		}
	}
	warning := doubtAbout(strings.Join(barred, ", "))
	if err := c.needYes(ctx, from, warning, "Allow it to be tried again?", "Trying it again"); err != nil {
		return err
	}
	var moved error
	err = s.walks.Update(ctx, c.place.id, func(walk *runtime.Walk) {
		moved = errMovedOn
		if walk.Running() != nil || !sibling.Runtime.StandingOf(walk).Equal(from) {
			return
		}
		moved = nil
		lift(walk)
	})
	if err == nil && moved == nil && c.sessionWalk != "" {
		err = s.walks.Update(ctx, c.sessionWalk, lift)
	}
	if err := cmp.Or(err, moved); err != nil {
		return err
	}
	return s.log(c.handle, c.session, position{}, audit.Record{Kind: audit.Settle, Tool: c.toolName()})
}

func doubtAbout(call string) string {
	return "An earlier call of " + call + " was cut short, and may or may not have taken effect."
}

// startOver answers the tool of that name.
func (c *call) startOver(ctx context.Context) error {
	s := c.server
	var from sibling.Standing
	err := s.walks.View(ctx, c.place.id, func(walk *runtime.Walk) { from = sibling.Runtime.StandingOf(walk) })
	if errors.Is(err, runtime.ErrChanged) {
		return c.startOverAfterChange(ctx)
	}
	if err != nil {
		return err
	}
	return c.startOverFrom(ctx, from)
}

func (c *call) startOverFrom(ctx context.Context, from sibling.Standing) error {
	if len(from.Restrictions) > 0 {
		warning := "Starting over would forget these:\n- " + strings.Join(from.Restrictions, "\n- ")
		if err := c.needYes(ctx, from, warning, "Allow a new task to begin?", "Beginning another task"); err != nil {
			return err
		}
	}
	var moved error
	err := c.server.walks.Update(ctx, c.place.id, func(walk *runtime.Walk) { moved = sibling.Runtime.StartOver(walk, from, c.server.config.Params) })
	switch {
	case err != nil:
		return err
	case moved != nil:
		return errMovedOn
	}
	c.noteStartOver(ctx)
	return nil
}

// startOverAfterChange always asks, since the program that could tell what would be forgotten is gone.
func (c *call) startOverAfterChange(ctx context.Context) error {
	s := c.server
	warning := "The server's steps have changed, so the current task cannot go on. Starting over would forget its limits."
	if err := c.needYes(ctx, sibling.Standing{}, warning, "Allow a new task to begin?", "Beginning another task"); err != nil {
		return err
	}
	if err := s.newWalks(lostOrAtStart{s.program, s.config.Params}).Update(ctx, c.place.id, func(*runtime.Walk) {}); err != nil {
		return err
	}
	c.noteStartOver(ctx)
	return nil
}

func (c *call) noteStartOver(ctx context.Context) {
	c.server.open.told(c.place.key).Forget()
	c.server.logStart(ctx, c.place, "", c.session, audit.StartOver)
}

// lostOrAtStart is a store.Program that resumes a walk at its start if its place is gone.
type lostOrAtStart struct {
	*runtime.Program
	params any
}

func (p lostOrAtStart) Resume(saved []byte, handlers any, opts ...runtime.Option) (*runtime.Walk, error) {
	walk, err := p.Program.Resume(saved, handlers, opts...)
	if errors.Is(err, runtime.ErrChanged) {
		return sibling.Runtime.ResumeAtStart(p.Program, saved, p.params, handlers, opts...)
	}
	return walk, err
}

// needYes returns nil if the user agrees, and otherwise a refusal that says what needed it.
func (c *call) needYes(ctx context.Context, at sibling.Standing, warning, request, what string) error {
	digest := callname.Asked(warning, nil, c.place.id, fmt.Sprint(at.Task, at.Writes))
	granted, err := c.confirm(ctx, question{tool: c.toolName(), warning: warning, request: request, digest: digest})
	switch {
	case err != nil:
		return &refusal{"no approval", what + " needs the user's approval, but " + err.Error() + "."}
	case !granted:
		return &refusal{"no approval", what + " needs the user's approval, and the user said no."}
	}
	return nil
}

// adviceOnForgetting is what to add to the offer about beginning another task, or trying a call again.
func (c *call) adviceOnForgetting(walk *runtime.Walk) string {
	s := c.server
	tool, isTool := s.program.Tool(c.request.Name)
	switch {
	case isTool && c.outcome() == runtime.Unknown && !tool.Repeatable():
		return "If you call " + tool.Alias() + " again, the user is asked first."
	case !c.place.isSession || s.config.Tree == "" || walk.Step() == "" || !walk.MayFinish() || !sibling.Runtime.IsOver(walk):
		return ""
	case s.mode == runtime.Swap || len(s.firstOffer) == 0:
		return "To begin another task, call " + s.ownName(startOverTool) + "."
	}
	return "To begin another task, call: " + strings.Join(s.firstOffer, ", ") + "."
}

func aliasesOf(tools []runtime.Tool) (names []string) {
	for _, tool := range tools[:min(len(tools), maxFirstOffer)] {
		names = append(names, tool.Alias())
	}
	return names
}
