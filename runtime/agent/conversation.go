package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/store"
)

// Ways to use a Conversation out of order. Test for them with errors.Is.
var (
	ErrNoConversation = errors.New("there is no such conversation")
	ErrStarted        = errors.New("the conversation has already started")
	ErrUnfinished     = errors.New("the last turn still has calls to make; answer what it waits for, or resume it")
	ErrNotWaiting     = errors.New("the conversation is not waiting for that")
)

// Conversation is an agent's walk and history, kept in a store. Any process with the same program can take it up,
// and two that try at once take turns. A call is stored as running before it starts, so none runs twice.
type Conversation[In, Out any] struct {
	// Watch, if set, is given events as they happen, as from Agent.Stream but with no Done.
	Watch func(Event[Out])

	agent *Agent[In, Out]
	store store.Store
	id    string
}

// Turn is where a conversation stands. If it has neither Result, Text nor Waiting, it was interrupted.
type Turn[Out any] struct {
	Result  *Out     // the agent's result, if it gave one
	Text    string   // what it said to the user, if it did not
	Waiting *Waiting // what it has paused for
	Usage   model.Usage
}

// Conversation returns the conversation with an id, which need not have started.
func (a *Agent[In, Out]) Conversation(s store.Store, id string) *Conversation[In, Out] {
	return &Conversation[In, Out]{agent: a, store: s, id: id}
}

// Start takes the first turn. The agent may answer with text, as often as it needs to, before it gives a result.
func (c *Conversation[In, Out]) Start(ctx context.Context, in In) (Turn[Out], error) {
	return c.holdAndRun(ctx, func(r *run, tool runtime.Tool, saved *storedHead) (err error) {
		if saved.State != nil {
			return ErrStarted
		}
		saved.State, err = r.begin(ctx, tool, in, "")
		if err == nil {
			saved.State.Talks = true
		}
		return err
	})
}

// Run is Agent.Run that can pause and outlast a crash. With the same input again, it goes on from where it stopped,
// or returns the result that it has.
func (c *Conversation[In, Out]) Run(ctx context.Context, in In) (Turn[Out], error) {
	return c.holdAndRun(ctx, func(r *run, tool runtime.Tool, saved *storedHead) error {
		fresh, err := r.begin(ctx, tool, in, "")
		switch {
		case err != nil:
		case saved.State == nil:
			saved.State = fresh
		case !jsonv.Equal(jsonv.Value(saved.State.Args), jsonv.Value(fresh.Args)):
			err = fmt.Errorf("%w, with other input", ErrStarted)
		}
		return err
	})
}

// Send gives the agent the user's next message, even after a result. Limits on steps, tokens and time start afresh.
func (c *Conversation[In, Out]) Send(ctx context.Context, text string) (Turn[Out], error) {
	return c.holdAndContinue(ctx, func(_ *run, saved *storedHead) error {
		s := saved.State
		switch {
		case strings.TrimSpace(text) == "":
			return errors.New("the message is empty")
		case s.Answering:
			return ErrUnfinished
		case s.Refused:
			s.Said = "" // or every later message would be refused along with it
		}
		s.turn, s.Talks, s.Said, saved.Waiting = turn{}, true, texts.Paragraphs(s.Said, text), nil
		return nil
	})
}

// Approve decides on the call that Turn.Waiting named, and goes on.
func (c *Conversation[In, Out]) Approve(ctx context.Context, waitingID string, approved bool) (Turn[Out], error) {
	return c.decide(ctx, &decision{id: waitingID, approved: approved}, false)
}

// Answer answers the question that Turn.Waiting named, and goes on. An empty answer stands for the default.
func (c *Conversation[In, Out]) Answer(ctx context.Context, waitingID, answer string) (Turn[Out], error) {
	return c.decide(ctx, &decision{id: waitingID, answer: answer}, true)
}

// Resume goes on with a turn that an error, a crash or a pause has interrupted.
func (c *Conversation[In, Out]) Resume(ctx context.Context) (Turn[Out], error) {
	return c.holdAndContinue(ctx, func(*run, *storedHead) error { return nil })
}

// Load returns the latest turn and the messages so far. It runs nothing, and does not wait for a running turn.
func (c *Conversation[In, Out]) Load(ctx context.Context) (Turn[Out], []model.Message, error) {
	tool, err := c.tool()
	if err != nil {
		return Turn[Out]{}, nil, err
	}
	body, err := peekRecord(ctx, c.store, c.storage().head())
	if err != nil {
		return Turn[Out]{}, nil, err
	}
	saved, err := c.storage().load(ctx, body, tool)
	if err == nil && saved.State == nil {
		err = ErrNoConversation
	}
	if err != nil {
		return Turn[Out]{}, nil, err
	}
	turn, err := c.turn(tool, saved)
	return turn, saved.State.Messages, err
}

// Delete removes the conversation, once no turn is running.
func (c *Conversation[In, Out]) Delete(ctx context.Context) error {
	return holdRecord(ctx, c.store, c.storage().head(), c.agent.config.lease, func(ctx context.Context, held lent.HeldRecord) error {
		if err := held.Save(ctx, nil); err != nil {
			return err
		}
		return c.storage().deleteChunks(ctx)
	})
}

func (c *Conversation[In, Out]) storage() storage { return storage{c.store, c.id} }

func (c *Conversation[In, Out]) tool() (runtime.Tool, error) {
	tool, err := c.agent.tool()
	switch {
	case err != nil:
	case c.id == "":
		err = errors.New("a conversation needs an id")
	case sibling.Agent(tool).Command != nil:
		err = fmt.Errorf("agent %s is an outside command, so it cannot be paused or stored", tool)
	}
	return tool, err
}

func (c *Conversation[In, Out]) decide(ctx context.Context, d *decision, isAnswer bool) (Turn[Out], error) {
	return c.holdAndContinue(ctx, func(r *run, saved *storedHead) error {
		if w := saved.Waiting; w == nil || w.ID != d.id || isAnswer != (w.Question != nil) {
			return ErrNotWaiting
		}
		r.decision = d
		return nil
	})
}

func (c *Conversation[In, Out]) holdAndContinue(ctx context.Context, prepare func(*run, *storedHead) error) (Turn[Out], error) {
	return c.holdAndRun(ctx, func(r *run, _ runtime.Tool, saved *storedHead) error {
		if saved.State == nil {
			return ErrNoConversation
		}
		return prepare(r, saved)
	})
}

// holdAndRun holds the conversation, lets prepare change it, and runs it as far as it goes.
func (c *Conversation[In, Out]) holdAndRun(ctx context.Context, prepare func(*run, runtime.Tool, *storedHead) error) (turn Turn[Out], err error) {
	tool, err := c.tool()
	if err == nil {
		err = c.agent.config.checkReplayable(ctx, tool)
	}
	if err != nil {
		return turn, err
	}
	err = holdRecord(ctx, c.store, c.storage().head(), c.agent.config.lease, func(ctx context.Context, held lent.HeldRecord) error {
		saved, err := c.storage().load(ctx, held.Body(), tool)
		if err != nil {
			return err
		}
		r := &run{config: c.agent.config, conversation: c.id}
		if err := prepare(r, tool, saved); err != nil {
			return err
		}
		if c.Watch != nil {
			w := newWatcher(tool, c.Watch)
			defer w.reset()
			w.top, r.watch = saved.State, w.pass
		}
		if !saved.State.ended() {
			save := func(ctx context.Context) error { return c.storage().save(ctx, held, saved) }
			if err := r.takeTurn(ctx, tool, saved, save); err != nil {
				return err
			}
		}
		turn, err = c.turn(tool, saved)
		return err
	})
	return turn, err
}

func (r *run) takeTurn(ctx context.Context, tool runtime.Tool, saved *storedHead, save func(context.Context) error) error {
	// The user's message is kept even if the process dies before the model answers.
	if err := save(ctx); err != nil {
		return err
	}
	// It stops waiting only once something happens, so a decision that met an error can be given again.
	r.save = func(ctx context.Context) error {
		saved.Waiting = nil
		return save(ctx)
	}
	err := r.advance(ctx, tool, saved.State, true)
	if errors.Is(err, ErrPause) {
		saved.Waiting, err = r.waiting, nil
	} else if err == nil {
		saved.Waiting = nil
	}
	return errors.Join(err, save(ctx))
}

func (c *Conversation[In, Out]) turn(tool runtime.Tool, saved *storedHead) (Turn[Out], error) {
	s := saved.State
	turn := Turn[Out]{Waiting: saved.Waiting, Usage: s.Spent.Usage}
	switch {
	case !s.ended():
	case s.Result != "":
		// The type may have changed since the result was stored.
		result, err := sibling.Runtime.CheckResult(tool, json.RawMessage(s.Result))
		if err != nil {
			return turn, fmt.Errorf("%w: %w", runtime.ErrChanged, err)
		}
		turn.Result = toolcall.Decode[Out](tool, jsonv.Value(result))
	default:
		turn.Text = s.reply().Text
	}
	return turn, nil
}
