package runtime

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file finds the rules that bind a call, and the histories that they go by.
//
// A call can run within others: a walk calls a flow, which calls an agent, which has a walk of its own. The call is
// bound by its package's rules, judged by the history of the outermost walk or of its session. It is also bound by the
// rules of the trees around it, each judged by the history of its own walk. And it counts in all of those histories.

// authority is one set of rules, with all that judging by them takes.
type authority struct {
	rules   *table.Rules
	history *history
	walk    *Walk    // which runs their fetches
	program *Program // whose tools those name
	observe bool
	binding *table.Binding // in a ruling: what the rules say about its tool, if anything

	// The tree's parameters are in a frame of the walk. For a call within the walk's own they are a copy.
	frame  int32
	params map[string]jsonv.Value
}

// surroundings is what the walks around a call bring to it.
type surroundings struct {
	engine    ruleEngine
	sessions  []*history // that package rules go by
	histories []*history // that the call counts in
	trees     []authority
	observe   bool // the outermost walk only observes
}

// surroundings returns what a call that was admitted under rules brings to the calls within it.
func (e RuleEngine) surroundings(caller *Pending) *surroundings {
	outer := surroundingsOf(caller.caller)
	w := caller.walk
	w.mu.Lock()
	defer w.mu.Unlock()
	around := &surroundings{engine: e, sessions: w.appendSessions(nil, outer), histories: w.appendHistories(nil, outer), observe: w.observes(outer)}
	around.trees = w.appendAssertions(w.appendTrees(nil, outer, caller.step), caller.step)
	for i := range around.trees {
		if tree := &around.trees[i]; tree.params == nil {
			tree.params = w.paramsOf(tree.frame)
		}
	}
	return around
}

func (s *state) paramsOf(frame int32) map[string]jsonv.Value {
	params := map[string]jsonv.Value{}
	for _, field := range cmp.Or(s.tree.Nodes[frame].Params, s.tree.Params).Fields {
		name := table.ParamVar(field.Name)
		params[name] = s.vars[variable{frame, name}].value
	}
	return params
}

// isRuled reports whether calls have to be judged by rules, or at least recorded for them.
func (w *Walk) isRuled(around *surroundings) bool {
	return w.ruleHistory != nil || w.session != nil || around != nil
}

func (w *Walk) observes(around *surroundings) bool {
	if around != nil {
		return around.observe
	}
	return w.observeRules
}

func (w *Walk) appendSessions(sessions []*history, around *surroundings) []*history {
	if around != nil {
		sessions = append(sessions, around.sessions...)
	}
	switch {
	case w.session != nil && !slices.Contains(sessions, w.session.history):
		return append(sessions, w.session.history)
	case len(sessions) == 0:
		return append(sessions, cmp.Or(w.sessionHistory, w.ruleHistory))
	}
	return sessions
}

// appendHistories returns them in the order in which they are locked.
func (w *Walk) appendHistories(histories []*history, around *surroundings) []*history {
	if around != nil {
		histories = append(histories, around.histories...)
	}
	if w.session != nil && w.place == nil { // a replica's history is written only from its log
		histories = append(histories, w.session.history)
	}
	if w.ruleHistory != nil {
		histories = append(histories, w.ruleHistory)
	}
	if w.sessionHistory != nil {
		histories = append(histories, w.sessionHistory)
	}
	if len(histories) > 1 {
		slices.SortFunc(histories, func(a, b *history) int { return cmp.Compare(a.order, b.order) })
	}
	return slices.Compact(histories)
}

// appendTrees appends the rules of the trees that a step lies in, the outermost first.
func (w *Walk) appendTrees(trees []authority, around *surroundings, step int32) []authority {
	if around != nil {
		trees = append(trees, around.trees...)
	}
	first, nodes := len(trees), w.tree.Nodes
	for frame := nodes[step].Frame; ; frame = nodes[nodes[frame].Parent].Frame {
		if rules := nodes[frame].Rules; rules != nil {
			trees = append(trees, w.ownAuthority(rules, frame))
		}
		if frame == 0 {
			break
		}
	}
	slices.Reverse(trees[first:])
	return trees
}

func (w *Walk) ownAuthority(rules *table.Rules, frame int32) authority {
	return authority{rules: rules, history: w.ruleHistory, walk: w, program: w.program, observe: w.observeRules, frame: frame}
}

// appendAuthorities appends all that may bind a call of a step, in the order in which they judge it.
func (w *Walk) appendAuthorities(all []authority, around *surroundings, sessions []*history, step int32) []authority {
	if rules := w.program.Rules; rules != nil && len(rules.List) > 0 {
		for _, session := range sessions {
			all = append(all, authority{rules: rules, history: session, walk: w, program: w.program, observe: w.observes(around)})
		}
	}
	all = w.appendTrees(all, around, step)
	if node := &w.tree.Nodes[step]; node.Rules != nil {
		all = append(all, w.ownAuthority(node.Rules, node.Frame))
	}
	return w.appendAssertions(all, step)
}

// appendAssertions appends the assertions about a step that the gate checks itself. They rest on rules, and so they are
// not kept where rules are only observed.
func (w *Walk) appendAssertions(all []authority, step int32) []authority {
	for i := range w.tree.Assertions {
		if a := &w.tree.Assertions[i]; a.Rules != nil && !w.observeRules && a.IsAbout(step) {
			all = append(all, w.ownAuthority(a.Rules, 0))
		}
	}
	return all
}

// rulesForbidEnd reports whether such an assertion keeps the walk from finishing at a node.
func (w *Walk) rulesForbidEnd(end int32) bool {
	return slices.ContainsFunc(w.appendAssertions(nil, end), func(a authority) bool {
		a.history.mu.Lock()
		defer a.history.mu.Unlock()
		return !a.history.allows(&a.rules.List[0].Clauses[0], "")
	})
}

// hides reports whether some clause keeps a step from being offered. The walk is locked.
func (RuleEngine) hides(w *Walk, step int32) bool {
	var fewSessions [2]*history
	var few [4]authority
	name := w.toolOf(step).Name()
	for _, a := range w.appendAuthorities(few[:0], w.around, w.appendSessions(fewSessions[:0], w.around), step) {
		if binding := a.rules.For(name); binding != nil && binding.Hides && !a.observe && a.history.hides(binding) {
			return true
		}
	}
	return false
}

func (h *history) hides(binding *table.Binding) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(binding.Clauses, func(clause table.BoundClause) bool { return clause.Hides() && !h.allows(clause.Clause, "") })
}
