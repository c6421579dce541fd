package runtime

import (
	"log"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file records a call in each history that it counts in.

// recordedAs yields what a history knows of the call's tool, and of its step if rules watch that. Steps and their labels
// mean something only in their own walk.
func (r *ruling) recordedAs(h *history, yield func(*toolCalls)) {
	p := r.call
	yield(h.callsOf(p.tool.Name()))
	if p.node.Watched != "" && h == p.walk.ruleHistory {
		yield(h.callsOf(p.node.Watched))
	}
}

// recordAttempt needs the locks that judge has left.
func (r *ruling) recordAttempt() {
	r.began = r.fewBegan[:0]
	for _, h := range r.histories {
		h.Clock++
		r.began = append(r.began, h.Clock)
		r.recordedAs(h, func(calls *toolCalls) { calls.attempt(r.keys, h.Clock) })
	}
	r.logWaived(r.waived)
}

func (r *ruling) logWaived(waived []*RuleError) {
	if r.call.walk.rehearsal != nil {
		return
	}
	for _, refusal := range waived {
		log.Printf("dendron: observe mode let %s through, which rule %s refuses: %s", r.call.tool.Name(), refusal.Rule, refusal.Clause)
	}
}

// recordEnd notes how the call ended, and lets the next write have its turn. The walk is locked.
func (r *ruling) recordEnd(outcome Outcome, out jsonv.Value, labels []string) {
	p := r.call
	r.lock()
	for i, h := range r.histories {
		e := ending{outcome: outcome, resumed: r.began == nil || r.rejoined}
		if r.began == nil {
			e.began = h.callsOf(p.tool.Name()).LastAttempt
		} else {
			e.began = r.began[i]
		}
		if h.Clock != e.began {
			h.Clock++
		}
		e.ended, e.success = h.Clock, e.began
		if p.tool.isComposite() {
			e.success = e.ended // after the calls within it
		}
		if h == p.walk.ruleHistory {
			e.labels = labels
		}
		r.recordedAs(h, func(calls *toolCalls) {
			calls.end(r.keys, e)
			if outcome == Succeeded {
				calls.keep(p.tool, p.args, out)
			}
		})
		if outcome == Unknown && !p.watched.Load() { // the record of the calls within it went with their process
			for inner := range p.tool.within {
				h.reveal(inner.Name())
			}
		}
	}
	r.unlock()
	p.giveUpTurns()
}

// resumeRuling gives a call from a saved walk the ruling that its end needs. The walk is locked.
func (p *Pending) resumeRuling() {
	if !p.walk.isRuled(p.around) {
		return
	}
	p.ruling, p.ruled = p.walk.newRuling(p), true
	if p.ruling.evaluateKeys("") != nil {
		p.ruling.keys = nil // the program has changed since, and the call counts for every key
	}
}

// suspend lets go of all that a running call holds in this process, which will not see it end. The walk is locked.
func (r *ruling) suspend() {
	r.lock()
	for _, h := range r.histories[:len(r.began)] {
		r.recordedAs(h, func(calls *toolCalls) {
			calls.update(r.keys, func(t *tally) { t.running = max(t.running-1, 0) })
		})
	}
	r.began = nil
	r.unlock()
	r.call.giveUpTurns()
}

// recallHistory gives rules the calls that a walk made under a program that did not record them.
func (w *Walk) recallHistory() {
	h := w.ruleHistory
	h.mu.Lock()
	defer h.mu.Unlock()
	recalled := map[string]bool{}
	recall := func(name string, t tally) {
		if h.Tools[name] == nil || recalled[name] {
			recalled[name] = true
			h.callsOf(name).add(&t, "")
			if calls := h.Tools[name]; calls.LastAttempt == t.LastAttempt {
				calls.Labels = t.Labels
			}
		}
	}
	// The walk's own clock says nothing of where its calls stand among those that are recorded already. So they count
	// as the latest attempts, and as no success that a need could go by.
	unordered := h.Clock > 0
	h.Clock += w.attempts
	for step, past := range w.history {
		tool := w.toolOf(step)
		t := tally{Attempts: int(past.Attempts), LastAttempt: past.LastAttempt, LastTried: past.LastAttempt, LastSuccess: past.LastSuccess, Labels: past.Labels}
		t.Successes = min(past.LastSuccess, 1)
		if w.unsettled.has(tool.Name()) || w.running != nil && w.running.step == step {
			t.Doubts = 1
		}
		if unordered {
			t.LastAttempt, t.LastTried, t.LastSuccess = h.Clock, 0, 0
		}
		recall(tool.Name(), t)
		if watched := w.tree.Nodes[step].Watched; watched != "" {
			recall(watched, t)
		}
		for inner := range tool.within {
			if !unordered {
				recall(inner.Name(), tally{Attempts: 1, Doubts: 1, LastAttempt: t.LastAttempt})
			}
		}
	}
	if len(recalled) == 0 {
		h.Clock -= w.attempts
	}
}
