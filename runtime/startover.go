package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/table"
)

// This file lets a walk that is its own session begin its tree again, for the next task, and says what that would forget.
//
// What belongs to the session stays: the history that package rules go by, the bar, and the answers to call ids. The
// tree's own history goes, so the new task inherits no success, and each task is a walk that the proofs cover.

func (lender) NeedsSession(t *Tree) bool {
	restricts := func(n table.Node) bool {
		return n.Limit > 0 || n.Keep&table.KeepCalls != 0 || len(n.Clears) > 0 || endsForGood(&n)
	}
	isNever := func(a table.Assertion) bool { return a.Never }
	return t.program.Rules != nil || slices.ContainsFunc(t.table.Nodes, restricts) || slices.ContainsFunc(t.table.Assertions, isNever)
}

func endsForGood(n *table.Node) bool { return gate.Ends(n) && n.Scope == table.NoScope }

func (lender) IsOver(w *Walk) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	isStep := func(n int32) bool { return w.tree.Nodes[n].Kind == table.Step }
	return !slices.ContainsFunc(w.position.Open, isStep)
}

func (lender) StandingOf(w *Walk) lent.Standing {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.standing()
}

func (w *Walk) standing() lent.Standing {
	s := lent.Standing{Task: w.task}
	for step, past := range w.history {
		node := &w.tree.Nodes[step]
		if !w.toolOf(step).row().ReadOnly {
			s.Writes += int(past.Attempts)
		}
		if node.Limit > 0 {
			s.Restrictions = append(s.Restrictions, fmt.Sprintf("%s has used %d of its limit of %d", node.Name, past.Attempts, node.Limit))
		}
		if node.Keep&table.KeepCalls != 0 && past.LastSuccess > 0 {
			s.Restrictions = append(s.Restrictions, "the earlier calls of "+node.Name)
		}
	}
	if slices.ContainsFunc(w.position.Open, func(n int32) bool { return endsForGood(&w.tree.Nodes[n]) }) {
		s.Restrictions = append(s.Restrictions, "the task is done for good")
	}
	for i := range w.tree.Assertions {
		if a := &w.tree.Assertions[i]; a.Never && (a.Rules == nil && w.facts.Meets(&a.Need) || a.Rules != nil && w.hasTried(a.Clause().Of)) {
			s.Restrictions = append(s.Restrictions, a.Source)
		}
	}
	for i := range w.tree.Nodes {
		if rules := w.tree.Nodes[i].Rules; rules != nil {
			for j := range rules.List {
				s.Restrictions = w.appendTouched(s.Restrictions, &rules.List[j])
			}
		}
	}
	slices.Sort(s.Restrictions)
	s.Restrictions = slices.Compact(s.Restrictions)
	s.Remembers = len(s.Restrictions)+len(w.unsettled.list()) > 0 || !w.answers.IsEmpty() || !w.ruleHistory.isEmpty() || !w.sessionHistory.isEmpty()
	return s
}

// appendTouched appends the clauses of a tree's rule that this task's calls have made stricter, or may have.
func (w *Walk) appendTouched(touched []string, rule *table.Rule) []string {
	for i := range rule.Clauses {
		clause := &rule.Clauses[i]
		names := clause.Of
		switch {
		case clause.Kind == table.ClauseRule:
			touched = w.appendTouched(touched, clause.Rule)
			continue
		case clause.Kind == table.ClauseNeeds || clause.Kind == table.ClauseNeedsTried:
			continue
		case clause.Expr != nil || clause.Fetch != nil:
			names = w.namesThatRulesRead()
		}
		if w.hasTried(names) {
			touched = append(touched, "rule "+rule.Name+": "+clause.Source)
		}
	}
	return touched
}

// namesThatRulesRead returns the tools and steps whose earlier calls some rule reads. The tables do not say which.
func (w *Walk) namesThatRulesRead() (names table.NameSet) {
	for _, read := range w.program.Rules.Reads {
		name, _ := table.SplitHistoryVar(read.Var)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (w *Walk) hasTried(names table.NameSet) bool {
	h := w.ruleHistory
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sum(query{names: names}).Attempts > 0
}

func (lender) BeginsAnotherTask(w *Walk, tool Tool) bool {
	fresh, err := w.atStart(w.Params())
	if err != nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if tool.program != w.program || w.at == 0 || !w.mayFinish() {
		return false
	}
	step, isFirst := fresh.position.Find(fresh.tree, tool.id)
	_, isHere := w.position.Find(w.tree, tool.id)
	return isFirst && !isHere && fresh.facts.Unmet(&fresh.tree.Nodes[step]) == nil
}

func (lender) FirstSteps(start *Walk) []Tool {
	return slices.DeleteFunc(slices.Clone(start.Offered()), func(tool Tool) bool {
		step, ok := start.position.Find(start.tree, tool.id)
		return !ok || start.tree.Nodes[step].Standing
	})
}

// atStart returns a new walk of the same tree, which can run nothing.
func (w *Walk) atStart(params any) (*Walk, error) {
	return w.Program().Start(w.Tree(), params, nil, WithRunner(nil), WithClock(w.clock))
}

var errMovedOn = errors.New("the session has moved on meanwhile")

func (lender) StartOver(w *Walk, from lent.Standing, params any) error {
	fresh, err := w.atStart(params)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch now := w.standing(); {
	case w.busyWith() != nil:
		return ErrBusy
	case fresh.program != w.program || !now.Equal(from):
		return errMovedOn
	}
	fresh.ledger, fresh.found, fresh.withheld, fresh.task = w.ledger, w.found, w.withheld, w.task
	fresh.away = w.away
	w.state = fresh.state
	w.beginTask()
	return nil
}

// beginTask takes what was the last task's out of a walk's ledger.
func (w *Walk) beginTask() {
	w.task++
	w.calls, w.rewritten = nil, true
	if w.ruleHistory != nil {
		w.sessionHistory, w.ruleHistory = cmp.Or(w.sessionHistory, w.ruleHistory), newHistory()
	}
}

func (lender) ResumeAtStart(p *Program, saved []byte, params, handlers any, opts ...Option) (*Walk, error) {
	s, err := readSavedWalk(saved)
	if err != nil {
		return nil, err
	}
	w, err := p.Start(s.Tree, params, handlers, opts...)
	if err != nil {
		return nil, err
	}
	if err := w.restoreLedger(s, nil); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if call := s.Running; call != nil && call.Step >= 0 && call.Step < len(s.Nodes) {
		s.Unsettled = append(s.Unsettled, s.Nodes[call.Step].Tool)
	}
	w.restoreToolSets(s)
	if w.ruleHistory != nil {
		w.engine = RuleEngine{}
	}
	w.beginTask()
	return w, nil
}
