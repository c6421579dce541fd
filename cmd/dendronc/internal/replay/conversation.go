package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// conversation is the replay of one.
type conversation struct {
	*Options
	program  *runtime.Program
	recorded *recording.Conversation
	known    knowledge

	options []runtime.Option
	walk    *runtime.Walk
	// treeless takes the calls that the tree refuses, and those of agents and flows. They did run, so the package's
	// rules have to judge and count them.
	treeless *runtime.Walk

	call       *recording.Call // the one being replayed
	notes      [][]note        // for each call up to that
	done       chan error
	needsClock bool
}

// note is one thing that the gate had to say about a call.
type note struct {
	topic
	reason string
}

func (c *conversation) replay() error {
	c.notes = make([][]note, 0, len(c.recorded.Calls))
	for i := range c.recorded.Calls {
		c.call, c.notes = &c.recorded.Calls[i], append(c.notes, nil)
		err := c.replayCall()
		if err == nil && c.needsClock {
			err = errors.New("an expression reads now(), and the recording does not say what time it was; give --now")
		}
		if err == nil {
			err = c.known.dataError
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", c.recorded.File, c.call.Line, err)
		}
	}
	return nil
}

// start begins a walk. A later one of the same conversation keeps the history that the package's rules go by.
func (c *conversation) start(ownParams string) (err error) {
	if c.options == nil {
		c.options = []runtime.Option{
			sibling.Runtime.Rehearse(c.noteConfirm), runtime.WithObserver(c.noteWaived), runtime.WithClock(c.now),
		}
		if c.Tree != "" {
			c.options = append(c.options, runtime.WithSession(runtime.NewSession()))
		}
		c.treeless, err = c.program.Start("", nil, &c.known, c.options...)
		c.walk = c.treeless
	}
	if err != nil || c.Tree == "" {
		return err
	}
	params := map[string]json.RawMessage{}
	maps.Copy(params, c.Params)
	if ownParams != "" && json.Unmarshal([]byte(ownParams), &params) != nil {
		return errors.New(`"tree_params" must be a JSON object`)
	}
	text, err := json.Marshal(params)
	if err == nil {
		c.walk, err = c.program.Start(c.Tree, json.RawMessage(text), &c.known, c.options...)
	}
	if isAboutArguments(err) {
		return fmt.Errorf(`%w; give the tree's parameters with --params, or as a conversation's "tree_params"`, err)
	}
	return err
}

func (c *conversation) now() time.Time {
	if !c.call.Time.IsZero() {
		return c.call.Time
	}
	c.needsClock = c.Now.IsZero()
	return c.Now
}

func (c *conversation) replayCall() error {
	call := c.call
	if call.Role == recording.Start {
		return c.start(call.Args)
	}
	if call.Outcome == runtime.Refused && c.walk == nil {
		c.note(NotRun, call.Result) // it may have had no walk, so nothing gives the tree's parameters
		return nil
	}
	if c.walk == nil {
		if err := c.start(c.recorded.Params); err != nil {
			return err
		}
	}
	if call.Role == recording.Settle {
		c.settle(call.Name)
		return nil
	}
	request, err := c.program.Unwrap(runtime.Request{Name: call.Name, Args: []byte(call.Args)})
	tool, isTool := c.program.Tool(request.Name)
	c.classify(request.Name)
	switch _, isMeta := c.program.Meta(request.Name); {
	case call.Outcome == runtime.Refused || call.Outcome == runtime.Denied:
		c.note(NotRun, call.Result)
	case call.Role == recording.Fetch:
		c.known.learnFetch(tool, call)
	case err != nil:
		c.note(BadArguments, causeOf(err))
	case isMeta:
		_, _ = runtime.Guide{Walk: c.walk}.Do(context.Background(), request) // only for the tools that it reveals
	case !isTool:
		c.note(UnknownTool, "the package has no such tool")
		c.known.learn(tool, "", call, false)
	default:
		call.Name, call.Args = tool.Name(), string(request.Args)
		if pending := c.admit(tool, request); pending != nil {
			typed := c.end(pending)
			c.known.learn(tool, jsonv.Value(pending.Args()), call, typed)
		} else {
			c.known.learn(tool, "", call, false)
		}
	}
	return nil
}

// settle lifts the bar that a person lifted at the gateway.
func (c *conversation) settle(name string) {
	c.walk.Settle(name)
	if tool, ok := c.program.Tool(name); ok {
		for _, entry := range sibling.Runtime.BarredWithin(c.walk, tool) {
			c.walk.Settle(entry)
		}
	}
}

// classify finds the failures that a format has no mark for: those that the user describes, and the gate's own.
func (c *conversation) classify(name string) {
	call := c.call
	if call.Outcome != runtime.Succeeded && call.Outcome != runtime.Failed {
		return
	}
	if rest, ok := strings.CutPrefix(call.Result, name); ok {
		for outcome := runtime.Refused; outcome <= runtime.Unknown; outcome++ {
			if strings.HasPrefix(rest, " "+outcome.Verb()+": ") {
				call.Outcome = outcome
				return
			}
		}
	}
	if slices.ContainsFunc(c.Failures, func(failure *regexp.Regexp) bool { return failure.MatchString(call.Result) }) {
		call.Outcome = runtime.Failed
	}
}

// admit notes why the gate would refuse a call, and then gets it in if it can.
func (c *conversation) admit(tool runtime.Tool, request runtime.Request) *runtime.Pending {
	ctx := context.Background()
	walk := c.walk
	if c.call.Role == recording.Inner {
		walk = c.treeless
	}
	pending, err := walk.Admit(ctx, request)
	if err == nil {
		return pending
	}
	if barred := len(c.walk.Unsettled()); barred > 0 && sibling.Runtime.IsUnsettled(err) {
		c.note(Barred, causeOf(err))
		c.walk.Settle(tool.Name())
		if len(c.walk.Unsettled()) < barred {
			return c.admit(tool, request)
		}
	}
	treelessErr := err
	if walk != c.treeless {
		pending, treelessErr = c.treeless.Admit(ctx, request)
	}
	if walk == c.treeless || isAboutArguments(err) && isAboutArguments(treelessErr) {
		c.note(BadArguments, causeOf(err))
	} else {
		c.note(TreeRefused, causeOf(err))
	}
	return pending
}

func isAboutArguments(err error) bool { return errors.As(err, new(*runtime.ArgsError)) }

// causeOf leaves out the list of tools that a model would be offered.
func causeOf(err error) string {
	if refusal, ok := errors.AsType[*runtime.CallError](err); ok {
		err = refusal.Cause
	}
	return err.Error()
}

// end gives an admitted call its recorded ending, and reports whether that is a result of its tool's type.
func (c *conversation) end(pending *runtime.Pending) bool {
	switch c.call.Outcome {
	case runtime.Succeeded:
		_, err := pending.Record(c.call.Result)
		return c.noteEnd(err)
	case runtime.Failed:
		_ = pending.Fail(errors.New(c.call.Result)) // it returns that failure
	default:
		c.note(NoResult, c.call.Result)
		_ = pending.Fail(runtime.ErrUnknownOutcome)
	}
	return false
}

// noteEnd reports whether a result is of its tool's type.
func (c *conversation) noteEnd(err error) bool {
	failure, ok := errors.AsType[*runtime.CallError](err)
	if !ok {
		return true
	}
	if withheld, ok := errors.AsType[*runtime.RuleError](err); ok {
		c.noteRule(Withheld, withheld)
	} else if failure.Outcome == runtime.Succeeded {
		c.note(TreeFailed, causeOf(err))
	} else if mismatch, ok := errors.AsType[*runtime.ArgsError](err); ok {
		c.note(WrongType, mismatch.Error())
	} else {
		c.note(WrongType, causeOf(err))
	}
	return failure.Outcome == runtime.Succeeded
}

func (c *conversation) note(kind Kind, reason string) {
	c.addNote(note{topic{Kind: kind}, reason})
}

func (c *conversation) addNote(n note) {
	notes := &c.notes[len(c.notes)-1]
	if !slices.ContainsFunc(*notes, func(other note) bool { return other.topic == n.topic }) {
		*notes = append(*notes, n)
	}
}

func (c *conversation) noteRule(kind Kind, refusal *runtime.RuleError) {
	reason := refusal.Reason
	if unknown, ok := errors.AsType[*noAnswer](refusal); ok {
		kind, reason = Unjudged, unknown.Error()
	} else if cause := refusal.Unwrap(); cause != nil {
		reason += ": " + cause.Error()
	}
	c.addNote(note{topic{kind, refusal.Rule, refusal.Clause}, reason})
}

func (c *conversation) noteWaived(event runtime.Event) {
	for _, refusal := range event.Waived {
		if strings.HasPrefix(refusal.Clause, "ensure") {
			c.noteRule(Withheld, refusal)
		} else {
			c.noteRule(Refused, refusal)
		}
	}
}

func (c *conversation) noteConfirm(clause table.BoundClause, question string) {
	if clause.Clause == nil {
		c.note(Approval, "")
	} else {
		c.addNote(note{topic{Approval, clause.Within.Name, clause.Source}, question})
	}
}
