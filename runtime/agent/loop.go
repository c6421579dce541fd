package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/table"
)

// loop runs one agent.
type loop struct {
	*state
	shared     *run
	tool       runtime.Tool
	agent      *table.Agent
	tree       *runtime.Tree
	mode       runtime.Mode
	guide      runtime.Guide
	candidates []*candidate
	current    int         // the index of the model that answered last
	usage      model.Usage // of the latest reply
	lastErr    error       // of its last call
}

func (r *run) newLoop(ctx context.Context, tool runtime.Tool, s *state) (l *loop, err error) {
	l = &loop{state: s, shared: r, tool: tool, agent: sibling.Agent(tool)}
	if s.walk == nil {
		s.walk, err = r.program.Resume([]byte(s.Walk), r.handlers, r.optionsOfWalk(ctx, s)...)
		if err != nil {
			return nil, fatalError{err}
		}
	}
	l.tree, err = r.program.Tree(s.walk.Tree())
	if err != nil {
		return nil, err
	}
	if err := l.openModels(ctx); err != nil {
		return nil, err
	}
	return l, l.chooseMode()
}

func (l *loop) run(ctx context.Context) error {
	for !l.ended() {
		if !l.Answering {
			if err := l.ask(ctx); err != nil {
				return err
			}
		}
		if err := l.answerCalls(ctx); err != nil {
			return err
		}
		if err := l.endStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ask gets the model's next reply.
func (l *loop) ask(ctx context.Context) error {
	if err := l.prepareMessage(ctx); err != nil {
		return err
	}
	next := l.Next
	next.Role, next.Text = model.User, texts.Paragraphs(l.Said, next.Text)
	next.FromPerson = l.Said != "" && len(next.Results) > 0
	if limit := l.agent.Limits.MaxSteps; limit > 0 && l.Steps == limit {
		next.Text = texts.Paragraphs(next.Text, "You have used all your steps. "+l.howToFinish())
	}
	messages := append(l.Messages, next) //nolint:gocritic // l.Messages takes it only along with the reply
	reply, err := l.generate(ctx, messages)
	if err != nil {
		return err
	}
	l.budget.spend(reply.Usage)
	l.Refused = reply.Stop == model.Refusal
	if l.Refused {
		return fmt.Errorf("%w: %s", ErrRefused, cmp.Or(reply.Message.Text, "it gave no reason"))
	}
	reply.Message.Role = model.Assistant
	messages = append(messages, reply.Message)
	l.Messages, l.Next, l.Said = messages, model.Message{}, ""
	l.Answering, l.CutOff, l.usage, l.lastErr = true, reply.Stop == model.CutOff, reply.Usage, nil
	l.Steps++
	return nil
}

// prepareMessage sees that the run may go on, and finishes the answer to the model's latest reply.
func (l *loop) prepareMessage(ctx context.Context) error {
	if l.shared.recorder != nil && sibling.Runtime.UnderRules(ctx) {
		return l.prepareAsRecorded(ctx)
	}
	if err := l.mayGoOn(ctx, l.walk.Stuck()); err != nil {
		return err
	}
	return l.describeChanges()
}

func (l *loop) mayGoOn(ctx context.Context, stuck bool) error {
	limits := &l.agent.Limits
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case stuck:
		return fmt.Errorf("%w %s: it may not finish there, and no tool leads on%s", ErrStuck, l.place(), l.lastFailure())
	case l.Misses > limits.Retries:
		return l.noResult()
	case l.Steps >= limits.MaxSteps && !l.walk.MayFinish():
		return fmt.Errorf("%w (%d) %s, where it may not finish", ErrMaxSteps, limits.MaxSteps, l.place())
	}
	return l.budget.checkTokens()
}

func (l *loop) place() string {
	if step := l.walk.Step(); step != "" {
		return "after " + step
	}
	return "at the start"
}

func (l *loop) lastFailure() string {
	if call, ok := errors.AsType[*runtime.CallError](l.lastErr); ok {
		return fmt.Sprintf("; the last call, of %s, ended with: %v", call.Name, call.Cause)
	}
	return ""
}

func (l *loop) noResult() error {
	err := &NoResultError{Tries: l.Misses, Reason: l.Next.Text, Output: l.reply().Text}
	if last := len(l.Next.Results) - 1; last >= 0 {
		err.Reason, err.Output = l.Next.Results[last].Text, l.reply().Calls[last].Args
	}
	return err
}

// outOfSteps reports whether the latest reply came after the steps were used up, and so may only finish.
func (l *loop) outOfSteps() bool { return l.Steps > l.agent.Limits.MaxSteps }

// endStep deals with a reply once its calls have their answers.
func (l *loop) endStep(ctx context.Context) error {
	reply := l.reply()
	text, reminder := strings.TrimSpace(reply.Text) != "", ""
	switch {
	case len(reply.Calls) > 0:
	case l.CutOff:
		reminder = "Your reply was cut off at the limit of its length. Make it shorter."
	case text && l.agent.Finish == nil && l.walk.MayFinish():
		l.Result = string(jsonv.Text(reply.Text))
	case text && l.Talks:
		l.Replied = true
	case l.walk.MayFinish():
		reminder = "That gave no result. " + l.howToFinish()
	default:
		reminder = "That did nothing, and " + l.notFinished()
	}
	if err := l.runStepCallback(ctx); err != nil {
		return fatalError{err}
	}
	l.Answering = false
	if l.ended() {
		return nil
	}
	l.tell(reminder)
	if l.CutOff || l.outOfSteps() || !slices.ContainsFunc(reply.Calls, func(call model.Call) bool { return !l.isFinish(call.Name) }) {
		l.Misses++
	} else {
		l.Misses = 0
	}
	return nil
}

func (l *loop) howToFinish() string {
	if l.agent.Finish == nil {
		return "Give your answer now, as plain text."
	}
	return "Call " + l.agent.Finish.Name + " with your result."
}

func (l *loop) notFinished() string {
	const maxNamed = 30
	offered := l.walk.Offered()
	names := make([]string, min(len(offered), maxNamed))
	for i := range names {
		names[i] = offered[i].Alias()
	}
	if len(names) == 0 {
		return "the task is not finished."
	}
	return "the task is not finished. You may call: " + strings.Join(names, ", ") + "."
}
