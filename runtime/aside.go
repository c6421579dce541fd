package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lets a call that cannot move its walk run beside others.
//
// Such a call is judged and counted as attempted like any other, and is then set aside, which frees the walk. Its success
// counts from when it began, so a read never passes for one made after a write that overtook it. The walk does not list
// these calls. If it is saved meanwhile, whoever runs the call keeps a ticket, by which the call rejoins it to end.

// aside is where a call stood when it was set aside.
type aside struct {
	Task    int `json:"task,omitempty"`
	Attempt int `json:"attempt"`

	ended bool
}

// errStillRunning answers a repeat of the id of a call that has been set aside.
var errStillRunning = fmt.Errorf("%w, with this id", ErrBusy)

func (lender) SideBySide() Option { return func(o *options) { o.sideBySide = true } }

func (p *Pending) staysPut() bool {
	return p.node.Standing && len(p.node.Branches)+len(p.node.OnError) == 0 && !p.tool.isComposite() && p.entry == nil
}

// mayRunBesideOthers reports whether no guard could tell this call's overlapping with others from its coming first.
// One that reads its result could. So could rules, if a Go handler made calls of its own after the walk had been saved.
func (p *Pending) mayRunBesideOthers() bool {
	tool := p.tool.row()
	return tool.ReadOnly && p.staysPut() && !p.isRead() && (tool.Via != nil || p.ruling == nil)
}

func (w *Walk) setAside(p *Pending) {
	w.running = nil
	w.answers.record(p, answer{Running: true})
	p.aside = &aside{Task: w.task, Attempt: w.attempts}
}

// isOfEarlierTask reports whether the walk has started over, or has changed its program, since the call was set aside.
// The call then counts only in the session.
func (p *Pending) isOfEarlierTask() bool {
	return p.aside != nil && (p.aside.Task != p.walk.task || p.tool.program != p.walk.program)
}

// noteSuccess records that the call's step has succeeded.
func (w *Walk) noteSuccess(p *Pending) {
	if p.aside == nil || p.aside.Attempt == w.attempts {
		p.history.LastSuccess = p.history.LastAttempt
		w.facts.Succeed(w.tree, p.step, w.route.Labels)
		return
	}
	p.history.LastSuccess = max(p.history.LastSuccess, p.aside.Attempt)
	for _, fact := range p.node.Sets {
		if w.tree.Facts[fact].Label == "" && !w.withdrawnAfter(p.aside.Attempt, fact) {
			w.facts.Add(fact)
		}
	}
}

func (s *state) withdrawnAfter(attempt int, fact int32) bool {
	for step, past := range s.history {
		if past.LastAttempt > attempt && slices.Contains(s.tree.Nodes[step].Clears, fact) {
			return true
		}
	}
	return false
}

// ticket is the stored form of a call that has been set aside.
type ticket struct {
	Version int    `json:"version"`
	Program string `json:"program"`
	Tool    string `json:"tool"`
	savedCall
	aside
	// The readings of the histories' clocks as it began.
	InSession int `json:"in_session,omitempty"`
	InWalk    int `json:"in_walk,omitempty"`
}

const ticketVersion = 1

func (lender) Detach(p *Pending) []byte {
	if p.aside == nil {
		return nil
	}
	w := p.walk
	w.mu.Lock()
	defer w.mu.Unlock()
	t := ticket{Version: ticketVersion, Program: w.program.Fingerprint, Tool: p.tool.Name(), savedCall: *p.save(int(p.step)), aside: *p.aside}
	if r := p.ruling; r != nil {
		for i, h := range r.histories {
			if h == w.ruleHistory {
				t.InWalk = r.began[i]
			}
			if h == r.sessions[0] {
				t.InSession = r.began[i]
			}
		}
		r.suspend()
	}
	p.aside.ended = true
	saved, _ := json.Marshal(t) // strings and numbers cannot fail
	return saved
}

func (lender) Rejoin(ctx context.Context, w *Walk, saved []byte) (*Pending, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rejoin(ctx, saved, func(*Pending) bool { return false })
}

// rejoin has a call whose step has branches count only in the session, unless mayBranch says that it can still take them.
func (w *Walk) rejoin(ctx context.Context, saved []byte, mayBranch func(*Pending) bool) (*Pending, error) {
	var t ticket
	if json.Unmarshal(saved, &t) != nil || t.Version != ticketVersion {
		return nil, errors.New("the record of a running call is damaged, or of a later format")
	}
	step, err := w.stepOf(&t)
	if err != nil {
		return nil, err
	}
	p := &Pending{
		walk: w, id: t.ID, digest: t.Digest, args: jsonv.Value(t.Args), sent: jsonv.Value(cmp.Or(t.Sent, t.Args)),
		tool: w.toolOf(step), step: step, node: &w.tree.Nodes[step], history: w.history[step], admitted: ctx, aside: &t.aside,
	}
	if p.history == nil || p.history.LastAttempt < t.Attempt || !p.staysPut() && !mayBranch(p) {
		p.aside.Task = -1
	}
	if engine := w.engineIn(nil); engine != nil {
		engine.resume(p)
		p.ruling.rejoin(&t)
	}
	return p, nil
}

// stepOf finds a ticket's step. In another program, it takes the one that a call of the tool would now be.
func (w *Walk) stepOf(t *ticket) (int32, error) {
	tool, ok := w.program.Tool(t.Tool)
	step := int32(t.Step)
	if ok && t.Program != w.program.Fingerprint {
		step, ok = w.position.Find(w.tree, tool.id)
	}
	if !ok || step < 0 || int(step) >= len(w.tree.Nodes) || w.tree.Nodes[step].Kind != table.Step || w.toolOf(step) != tool {
		return 0, fmt.Errorf("%w: it no longer offers %s", ErrChanged, t.Tool)
	}
	return step, nil
}

// rejoin has a call end only in the histories that saw it begin. In one that rules have begun since, it stays in doubt,
// so that it restricts later calls and meets no need.
func (r *ruling) rejoin(t *ticket) {
	r.rejoined = true
	r.histories = slices.DeleteFunc(r.histories, func(h *history) bool {
		began := t.InSession
		if h != r.sessions[0] {
			if r.call.isOfEarlierTask() {
				return true
			}
			began = t.InWalk
		}
		if began == 0 {
			h.mu.Lock()
			defer h.mu.Unlock()
			r.recordedAs(h, func(calls *toolCalls) { h.reveal(calls.name) })
			return true
		}
		r.began = append(r.began, began)
		return false
	})
}

func (lender) RunDetached(ctx context.Context, p *Pending) (end func(rejoined *Pending) (Result, error)) {
	p.context.pending.Store(p)
	result, out, err := p.run(ctx)
	return func(rejoined *Pending) (Result, error) {
		rejoined.hooks, rejoined.suggested = p.hooks, p.suggested
		if p.ruling != nil && rejoined.ruling != nil {
			rejoined.ruling.waived = p.ruling.waived
		}
		return rejoined.end(result, out, err)
	}
}

func (lender) IsStillRunning(err error) bool { return errors.Is(err, errStillRunning) }
