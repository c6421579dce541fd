package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/internal/sessions"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
)

// session is one conversation of the assistant, with its sub-agents.
type session struct {
	*settings
	policy  *policy
	host    *host.Host
	record  sessions.Session
	walks   *store.Walks
	options []runtime.Option

	confirms map[string]bool // the tools of this event that need approval
}

func (s *settings) open(ctx context.Context, p *policy, name string) (*session, error) {
	h, err := host.Open(ctx, p.Program, host.Config{Store: s.store})
	if err != nil {
		return nil, err
	}
	key := "hook/" + digest(p.Tables.Package, p.tree, string(p.params), name)
	opened := &session{
		settings: s, policy: p, host: h, confirms: map[string]bool{},
		record: sessions.Session{Key: key, Name: name, Package: p.Tables.Package, Tree: p.tree, Walk: key, TTL: s.ttl},
	}
	// Answers would put the text of every file that is read in the store.
	opened.options = []runtime.Option{sibling.Runtime.WithoutAnswers(), runtime.WithRunner(h.Runner())}
	if s.client.ask != nil {
		opened.options = append(opened.options, runtime.WithApprover(opened.leaveToAssistant))
	}
	opened.walks = store.NewWalks(h.Store, p, nil, store.WalksConfig{TTL: s.ttl, Options: opened.options})
	return opened, nil
}

func (s *session) close() { _ = s.host.Close() } // all that matters has been stored

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// nameIn is what the walk lists a call as. It holds the arguments, so if something changes them once they have been
// judged, the call that ends is not taken for this one.
func (c call) nameIn(e *event) string {
	return digest(e.CallID, e.Tool, c.tool.Name(), string(jsonv.Canonical(c.args)))
}

// leaveToAssistant admits a call that needs approval. The assistant then asks, and never says what the answer was.
func (s *session) leaveToAssistant(_ context.Context, approval runtime.Approval) (bool, error) {
	s.confirms[approval.Tool.Name()] = true
	return true, nil
}

func (s *session) begin(ctx context.Context, e *event, calls []call) (v verdict, _ error) {
	if _, err := sessions.Open(ctx, s.host.Store, s.record); err != nil {
		return v, err
	}
	judge := func(walk *runtime.Walk) { v = s.judge(ctx, walk, e, calls) }
	err := s.walks.Update(ctx, s.record.Walk, judge)
	if errors.Is(err, store.ErrNoWalk) {
		err = s.walks.Create(ctx, s.record.Walk, s.policy.tree, s.policy.params)
		if err == nil || errors.Is(err, store.ErrConflict) { // another of its calls came first
			err = s.walks.Update(ctx, s.record.Walk, judge)
		}
	}
	if errors.Is(err, runtime.ErrChanged) {
		err = fmt.Errorf("%w; begin a new conversation, or end this session with `dendron sessions end`", err)
	}
	return v, err
}

// judge admits all of an event's calls, or none.
func (s *session) judge(ctx context.Context, walk *runtime.Walk, e *event, calls []call) verdict {
	// With no id, a repeated event cannot be told from a second call with the same arguments.
	if e.CallID != "" {
		if question, isRepeat := sibling.Runtime.IsAway(walk, calls[len(calls)-1].nameIn(e)); isRepeat {
			return verdict{question: question}
		}
	}
	// One admission that fails changes nothing. Anything more is tried on a copy first. A command may do its parts in
	// any order, so it has to pass in both.
	if len(calls) > 1 || sibling.Runtime.BeginsAnotherTask(walk, calls[0].tool) {
		backward := slices.Clone(calls)
		slices.Reverse(backward)
		for _, order := range [][]call{calls, backward}[:min(len(calls), 2)] {
			trial, err := s.copyOf(walk)
			if err != nil {
				return verdict{refusal: refusalOf(e.Tool, err)}
			}
			if v := s.admitAll(ctx, trial, e, order); v.refusal != "" {
				return v
			}
		}
	}
	return s.admitAll(ctx, walk, e, calls)
}

func (s *session) copyOf(walk *runtime.Walk) (*runtime.Walk, error) {
	saved, err := walk.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return s.policy.Resume(saved, nil, s.options...)
}

func (s *session) admitAll(ctx context.Context, walk *runtime.Walk, e *event, calls []call) verdict {
	var questions []string
	for _, c := range calls {
		pending, asked, err := s.admit(ctx, walk, c)
		if err != nil {
			return verdict{refusal: refusalOf(e.Tool, err)}
		}
		questions = append(questions, asked...)
		sibling.Runtime.SendAway(pending, c.nameIn(e), strings.Join(questions, "\n"))
	}
	return verdict{question: strings.Join(questions, "\n")}
}

func (s *session) admit(ctx context.Context, walk *runtime.Walk, c call) (_ *runtime.Pending, questions []string, _ error) {
	earlier := sibling.Runtime.WouldOvertake(walk, c.tool)
	beginsAnother := sibling.Runtime.BeginsAnotherTask(walk, c.tool)
	if earlier != "" && (s.client.ask == nil || beginsAnother) {
		return nil, nil, fmt.Errorf("an earlier call of %s has not been seen to end. Wait for its result; if it has none, wait for the user's next message", earlier)
	}
	if earlier != "" {
		questions = append(questions, "An earlier call of "+earlier+" has not been seen to end. Go on only if it did not run.")
	}
	if beginsAnother {
		if err := s.startOver(walk); err != nil {
			return nil, nil, err
		}
	}
	var question string
	seeFinal := func(_ context.Context, final runtime.Approval) (json.RawMessage, error) {
		if final.Tool == c.tool { // and not a call within a fetch
			question = final.Question
			return final.Args, c.checkUnchanged(jsonv.Value(final.Args))
		}
		return final.Args, nil
	}
	pending, err := walk.Admit(runtime.WithHooks(ctx, &runtime.Hooks{Before: seeFinal}), runtime.Request{Name: c.tool.Name(), Args: []byte(c.args)})
	if s.confirms[c.tool.Name()] {
		questions = append(questions, cmp.Or(question, "The policy asks before "+c.tool.Name()+"."))
	}
	return pending, questions, err
}

// startOver forgets no restriction. It cannot ask to, since the hook would never hear a no.
func (s *session) startOver(walk *runtime.Walk) error {
	from := sibling.Runtime.StandingOf(walk)
	if len(from.Restrictions) > 0 {
		return fmt.Errorf("it would begin another task, and forget that %s. Only the user can do that, in a new conversation", strings.Join(from.Restrictions, "; "))
	}
	return sibling.Runtime.StartOver(walk, from, s.policy.params)
}

// refusalOf words a refusal for the model, which knows the assistant's tools and not the package's.
func refusalOf(tool string, err error) string {
	refusal, ok := errors.AsType[*runtime.CallError](err)
	if !ok {
		return fmt.Sprintf("The policy refuses this call of %s: %v", tool, err)
	}
	if refusal.Name != tool {
		tool += ", as " + refusal.Name
	}
	text := refusalOf(tool, refusal.Cause)
	switch {
	case errors.Is(err, runtime.ErrNoApprover):
		text += ". The user can do it themselves."
	case errors.Is(err, runtime.ErrNotOffered) && !errors.As(err, new(*runtime.RuleError)) && refusal.Offered != nil:
		text += ". It now allows: " + strings.Join(refusal.Offered, ", ") + "."
	}
	return text
}

// end does nothing for a call that is not away, so a repeated event counts once.
func (s *session) end(ctx context.Context, e *event, calls []call) error {
	end := s.client.ending(e)
	var lost error
	err := s.updateIfBegun(ctx, func(walk *runtime.Walk) {
		lost = nil
		for _, c := range calls {
			pending, err := sibling.Runtime.BringBack(ctx, walk, c.nameIn(e))
			lost = errors.Join(lost, err)
			if pending != nil {
				end.apply(pending)
			}
		}
	})
	return cmp.Or(err, lost)
}

// apply ends a call. The errors that come of that only repeat the outcome, which the model has from the assistant.
func (e ending) apply(pending *runtime.Pending) {
	switch {
	case e.outcome == declined:
	case e.outcome == failed:
		_ = pending.Fail(errors.New(e.text))
	case e.outcome == succeeded || e.outcome == unreported && sibling.Row(pending.Tool()).Result != nil:
		_, _ = pending.Record(e)
	default:
		_ = pending.Fail(runtime.ErrUnknownOutcome)
	}
}

func (s *session) updateIfBegun(ctx context.Context, change func(*runtime.Walk)) error {
	if err := s.walks.Update(ctx, s.record.Walk, change); !errors.Is(err, store.ErrNoWalk) {
		return err
	}
	return nil
}
