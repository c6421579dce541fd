package runtime

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lets a walk that is its own session begin its tree again, for the next task. What belongs to the session
// stays: the history that package rules go by, the bar, and the answers to call ids.

func (lender) MayStartOver(w *Walk) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mayStartOver()
}

func (w *Walk) mayStartOver() bool {
	// An assertion with Rules goes by the history that stays, so the earlier walk's successes would count for it.
	goesByThePast := func(a table.Assertion) bool { return a.Never || a.Rules != nil }
	return w.at != 0 && w.busyWith() == nil && w.mayFinish() &&
		!slices.ContainsFunc(w.tree.Nodes, restrictsLaterCalls) && !slices.ContainsFunc(w.tree.Assertions, goesByThePast)
}

// restrictsLaterCalls reports whether a walk that began again could forget something that a node holds against it.
func restrictsLaterCalls(n table.Node) bool {
	return n.Rules != nil || n.Limit > 0 || n.Keep&table.KeepCalls != 0 || gate.Ends(&n) && n.Scope == table.NoScope
}

func (lender) StartOver(w *Walk, first Tool) bool {
	fresh, err := w.Program().Start(w.Tree(), w.Params(), nil, WithRunner(nil), WithClock(w.clock))
	if err != nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if first.program != w.program || fresh.program != w.program || !w.mayStartOver() {
		return false
	}
	_, isFirst := fresh.position.Find(w.tree, first.id)
	_, isHere := w.position.Find(w.tree, first.id)
	if !isFirst || isHere {
		return false
	}
	fresh.ledger, fresh.found, fresh.withheld = w.ledger, w.found, w.withheld
	w.state = fresh.state
	return true
}
