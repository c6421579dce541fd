package runtime

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// This file is for calls that another program runs, and whose end it may report later or never.
//
// Each is set aside, and the walk itself keeps the ticket, so one save both counts the call and lists it. Even a call that
// could move the walk is set aside. It takes its branches only if the walk still stands where it did, and the caller
// is told not to let a second such call overtake a write. A call that never comes back stays an attempt in doubt.

// Beyond these, the oldest calls that are away can no longer come back.
const (
	maxAway      = 64
	maxAwayBytes = 256 << 10
)

type awayCall struct {
	Name   string          `json:"name"`
	Note   string          `json:"note,omitempty"`
	Ticket json.RawMessage `json:"ticket"`

	// The rest is only for a call that could move the walk.
	From    *stance `json:"from,omitempty"`
	Reads   bool    `json:"reads,omitempty"`
	Awaited string  `json:"awaited,omitempty"` // its tool, if it is a write that may still be running
}

// stance differs after each move of a walk.
type stance struct {
	Task  int `json:"task,omitempty"`
	Since int `json:"since"` // the attempt by which the walk came to its step
}

func (w *Walk) stance() stance {
	s := stance{Task: w.task}
	if past := w.history[w.at]; past != nil {
		s.Since = past.LastSuccess
	}
	return s
}

func mayMove(node *table.Node) bool {
	leadsOn := func(b table.Branch) bool { return len(b.Targets) > 0 }
	return !node.Standing || len(node.OnError) > 0 || slices.ContainsFunc(node.Branches, leadsOn)
}

func (lender) SendAway(p *Pending, name, note string) {
	w := p.walk
	call := awayCall{Name: name, Note: note}
	w.mu.Lock()
	if mayMove(p.node) {
		call.From, call.Reads = new(w.stance()), p.tool.row().ReadOnly
		if !call.Reads {
			call.Awaited = p.tool.Name()
		}
	}
	w.setAside(p)
	w.wakeWaiters()
	w.mu.Unlock()
	call.Ticket = lender{}.Detach(p)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.away = slices.DeleteFunc(w.away, func(earlier awayCall) bool { return earlier.Name == name })
	size := 0
	for i := range w.away {
		earlier := &w.away[i]
		size += len(earlier.Ticket)
		if earlier.Reads && call.From != nil {
			earlier.From = &stance{Task: -1} // or it could take the walk from under this call
		}
	}
	for i := 0; i < len(w.away) && (len(w.away) >= maxAway || size > maxAwayBytes); {
		if w.awaits(w.away[i]) {
			i++
			continue
		}
		size -= len(w.away[i].Ticket)
		w.away = slices.Delete(w.away, i, i+1)
	}
	w.away = append(w.away, call)
}

func (w *Walk) awaits(call awayCall) bool {
	return call.Awaited != "" && call.From != nil && *call.From == w.stance()
}

func (w *Walk) indexOfAway(name string) int {
	return slices.IndexFunc(w.away, func(call awayCall) bool { return call.Name == name })
}

func (lender) IsAway(w *Walk, name string) (note string, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := w.indexOfAway(name); i >= 0 {
		return w.away[i].Note, true
	}
	return "", false
}

func (lender) WouldOvertake(w *Walk, tool Tool) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if step, ok := w.position.Find(w.tree, tool.id); ok && !mayMove(&w.tree.Nodes[step]) {
		return ""
	}
	if i := slices.IndexFunc(w.away, w.awaits); i >= 0 {
		return w.away[i].Awaited
	}
	return ""
}

func (lender) StopAwaiting(w *Walk) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.away {
		w.away[i].Awaited = ""
	}
}

func (lender) BringBack(ctx context.Context, w *Walk, name string) (*Pending, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := w.indexOfAway(name)
	if i < 0 {
		return nil, nil
	}
	call := w.away[i]
	w.away = slices.Delete(w.away, i, i+1)
	p, err := w.rejoin(ctx, call.Ticket, func(p *Pending) bool {
		if mayMove(p.node) {
			step, isOpen := w.position.Find(w.tree, p.tool.id)
			return isOpen && step == p.step && call.From != nil && *call.From == w.stance()
		}
		return p.history.LastAttempt == p.aside.Attempt // only a step's latest call sets its labels
	})
	if err == nil && !p.isOfEarlierTask() && p.aside.Attempt != w.attempts && p.outdatesOthers() {
		// Its effect may have come at any time until now, so what began meanwhile did not come after it.
		w.attempts++
		p.history.LastAttempt = w.attempts
		w.facts.Attempt(w.tree, p.step)
	}
	return p, err
}

// outdatesOthers reports whether the call is a write that some `since` of the tree names.
func (p *Pending) outdatesOthers() bool {
	isOthers := func(fact int32) bool { return !slices.Contains(p.node.Sets, fact) }
	return !p.tool.row().ReadOnly && slices.ContainsFunc(p.node.Clears, isOthers)
}
