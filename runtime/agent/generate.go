package agent

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/model"
)

// candidate is an agent's model or one of its fallbacks. Its request is kept, and updated for each step.
type candidate struct {
	model   model.Model
	info    model.Info
	request model.Request
}

func (l *loop) openModels(ctx context.Context) error {
	models := l.shared.models
	if models == nil {
		for _, setting := range l.agent.Models {
			name, err := setting.Resolve()
			if err != nil {
				return fmt.Errorf("its model: %w", err)
			}
			opened, err := model.Open(ctx, name, l.shared.sources...)
			if err != nil {
				return err
			}
			models = append(models, opened)
		}
	}
	l.candidates = lists.Map(models, func(m model.Model) *candidate { return &candidate{model: m, info: m.Info()} })
	return nil
}

// findModel returns the first model of which something is true, or nil.
func (l *loop) findModel(is func(model.Info) bool) *candidate {
	return lists.Find(l.candidates, func(s *candidate) bool { return is(s.info) })
}

func (l *loop) generate(ctx context.Context, messages []model.Message) (*model.Reply, error) {
	if l.shared.recorder == nil {
		return l.tryModels(ctx, messages)
	}
	work := Work{Name: l.ID + "/" + strconv.Itoa(len(messages)/2+1) + " model", Repeatable: true}
	return record(ctx, l.shared.recorder, work, func(ctx context.Context) (*model.Reply, error) {
		l.shared.live = true
		return l.tryModels(ctx, messages)
	})
}

// tryModels starts from the model that answered last, so that one outage is waited for only once in a turn.
func (l *loop) tryModels(ctx context.Context, messages []model.Message) (*model.Reply, error) {
	var failures []error
	for range l.candidates {
		s := l.candidates[l.current]
		reply, err := l.tryModel(ctx, s, l.request(s, messages))
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		if !errors.As(err, new(*model.Error)) { // which names the model itself
			err = fmt.Errorf("model %s: %w", s.info.Name, err)
		}
		failures = append(failures, err)
		l.current = (l.current + 1) % len(l.candidates)
	}
	return nil, errors.Join(failures...)
}

func (l *loop) tryModel(ctx context.Context, s *candidate, request *model.Request) (reply *model.Reply, err error) {
	ctx, end := l.shared.trace(ctx, Activity{Kind: ModelActivity, Agent: l.Agent, Model: s.info, Request: request})
	if l.shared.watch == nil {
		reply, err = s.model.Generate(ctx, request, nil)
	} else {
		relay := &relay{loop: l}
		l.emit(update{kind: replyBegins})
		reply, err = s.model.Generate(ctx, request, relay.pass)
		if err != nil {
			relay.pass(model.Delta{Kind: model.Restart})
		}
	}
	end(func(a *Activity) {
		a.Reply, a.Err = reply, err
		if reply != nil {
			a.Usage = reply.Usage
		}
	})
	return reply, err
}
