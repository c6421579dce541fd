package runtime

import (
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file holds what a walk remembers of its calls, for later expressions to read.
//
// Each variable has its latest value. But an offer rests on the calls that opened it, and it can outlast a later call
// of the same step: one that takes no branch, or one that fails in another way. So when a call overwrites a variable,
// the offers that it does not open keep the earlier value, and pass it on to the offers that they open in turn.
// In most walks no offer outlasts such a call, and nothing is kept twice.

// variable names a value that a walk keeps. Each use of a sub-tree has a frame of its own.
type variable struct {
	frame int32
	name  string
}

// held is the value of a variable, less the fields that nothing read when it was stored.
type held struct {
	value jsonv.Value
	only  table.Projection
}

// offer is something at a position that has expressions: an open step, or a scope with its standing steps and
// prompts. A step can be both at once, so the two are numbered apart.
type offer int32

func openStep(step int32) offer { return offer(2 * step) }

func inScope(scope int32) offer { return offer(2*scope + 1) }

func (o offer) node() int32 { return int32(o / 2) }

func (o offer) isScope() bool { return o%2 == 1 }

// earlierValue is what a variable held before a later call, for the offers that still rest on it.
type earlierValue struct {
	variable
	held
	offers gate.Bits
}

// offerOf returns the offer that holds a step at the walk's position. It matters only if there are earlier values.
func (s *state) offerOf(step int32) offer {
	if s.tree.Nodes[step].Standing && len(s.earlier) > 0 {
		for _, scope := range s.position.Scopes(s.tree, nil) {
			if slices.Contains(s.tree.Nodes[scope].Always, step) {
				return inScope(scope)
			}
		}
	}
	return openStep(step)
}

// earlierFor returns the value that an offer keeps of a variable. What the current call has written goes first.
func (w *Walk) earlierFor(o offer, v variable) (jsonv.Value, bool) {
	for i := range w.earlier {
		if e := &w.earlier[i]; e.variable == v && e.offers.Has(int32(o)) {
			return e.value, !w.hasWritten(v)
		}
	}
	return "", false
}

func (w *Walk) hasWritten(v variable) bool {
	return slices.ContainsFunc(w.overwritten, func(old earlierValue) bool { return old.variable == v })
}

func (w *Walk) forgetWrites() {
	if len(w.overwritten) > 0 {
		clear(w.overwritten)
		w.overwritten = w.overwritten[:0]
	}
}

// keep stores one part of a call, as far as a later expression reads it.
func (w *Walk) keep(node *table.Node, part table.Keep, value jsonv.Value) {
	if node.Keep&part == 0 && !w.keepAll {
		w.dropStale(node, part)
		return
	}
	binds := node.Binds && node.Keep&part != 0
	for _, name := range [...]string{node.Name, node.Group} {
		if name != "" {
			read := w.toKeep(node, part.Var(name))
			w.write(variable{node.Frame, read.Var}, held{read.Only.Apply(value), read.Only}, binds)
		}
	}
}

// keepCall adds a successful call to its step's calls(), if anything reads that.
func (w *Walk) keepCall(node *table.Node, args, out jsonv.Value) {
	if node.Keep&table.KeepCalls == 0 {
		w.dropStale(node, table.KeepCalls)
		return
	}
	read := w.toKeep(node, table.KeepCalls.Var(node.Name))
	w.listAt(variable{node.Frame, read.Var}).add(args, out, read)
}

func (w *Walk) toKeep(node *table.Node, variable string) table.Read {
	if w.keepAll {
		return table.Read{Var: variable}
	}
	return node.Reads.Of(variable)
}

// dropStale forgets what an earlier program kept of a step, which a later one would take to be up to date.
func (w *Walk) dropStale(node *table.Node, part table.Keep) {
	if !w.guarded {
		return
	}
	v := variable{node.Frame, part.Var(node.Name)}
	delete(w.vars, v)
	if w.calls[v] != nil {
		delete(w.calls, v)
		w.rewritten = true
	}
}

func (s *state) listAt(v variable) *callList {
	if s.calls[v] == nil {
		if s.calls == nil {
			s.calls = map[variable]*callList{}
		}
		s.calls[v] = &callList{}
	}
	return s.calls[v]
}

// latest returns a variable as the latest call has left it.
func (s *state) latest(v variable) jsonv.Value {
	if kept, ok := s.vars[v]; ok {
		return kept.value
	}
	return s.calls[v].view().Value()
}

// write sets a variable during a call. If offers are bound to it, it notes the old value for handDown.
func (w *Walk) write(v variable, value held, bound bool) {
	old, had := w.vars[v]
	_, isParam := table.ParamOf(v.name) // one that was left out is absent, and stays so for the offers that it opened
	if bound && (had || isParam) {
		w.overwritten = append(w.overwritten, earlierValue{variable: v, held: old})
	}
	w.set(v, value)
}

func (s *state) set(v variable, value held) {
	if value.value == "" {
		delete(s.vars, v)
		return
	}
	if s.vars == nil {
		s.vars = map[variable]held{}
	}
	s.vars[v] = value
}

func (s *state) bindParams(frame int32, params jsonv.Value) {
	for name, value := range params.Members() {
		s.set(variable{frame, table.ParamVar(name)}, held{value: value})
	}
}

// move puts the walk where its route leads after a call of step, and settles which values each offer reads there.
func (w *Walk) move(step int32, failed bool) {
	rests := len(w.earlier)+len(w.overwritten) > 0
	var few [8]int32
	var scopesBefore []int32
	if rests {
		scopesBefore = w.position.Scopes(w.tree, few[:0])
	}
	moved := false
	if failed {
		w.position.Widen(w.route.Opened)
	} else if w.position.Move(w.tree, step, w.route.Opened) {
		w.at, moved = step, true
	}
	if rests {
		w.handDown(step, moved, scopesBefore)
	}
}

// handDown gives the offers that a call has opened what the call's own offer kept, less what the call has written.
// The other offers keep what they had, and also what the call has overwritten.
func (w *Walk) handDown(step int32, moved bool, scopesBefore []int32) {
	var fewOpened, fewStanding [8]offer
	opened, standing := w.appendOffers(fewOpened[:0], fewStanding[:0], step, moved, scopesBefore)
	if len(standing) == 0 && len(w.earlier) == 0 {
		return
	}
	var kept []earlierValue
	for _, e := range w.earlier {
		var offers gate.Bits
		for _, o := range standing {
			if e.offers.Has(int32(o)) {
				offers.Add(int32(o))
			}
		}
		if e.offers.Has(int32(w.world.offer)) && !w.hasWritten(e.variable) {
			for _, o := range opened {
				offers.Add(int32(o))
			}
		}
		if offers != nil {
			kept = append(kept, earlierValue{e.variable, e.held, offers})
		}
	}
	for _, old := range w.overwritten {
		for _, o := range standing {
			keepsOlder := slices.ContainsFunc(kept, func(e earlierValue) bool { return e.variable == old.variable && e.offers.Has(int32(o)) })
			if !keepsOlder && old.value != w.vars[old.variable].value && w.liesIn(o.node(), old.frame) {
				old.offers.Add(int32(o))
			}
		}
		if old.offers != nil {
			kept = append(kept, old)
		}
	}
	w.earlier = kept
}

// liesIn reports whether a node is part of a frame, or of a sub-tree that the frame uses.
func (s *state) liesIn(n, frame int32) bool {
	nodes := s.tree.Nodes
	inner := nodes[n].Frame
	for inner > frame {
		inner = nodes[nodes[inner].Parent].Frame
	}
	return inner == frame
}

// appendOffers sorts the offers at the new position into those that the call has opened and those that stood before.
func (w *Walk) appendOffers(opened, standing []offer, step int32, moved bool, scopesBefore []int32) (_, _ []offer) {
	for _, n := range w.position.Open {
		switch {
		case w.tree.Nodes[n].Kind != table.Step:
		case w.route.Has(n):
			opened = append(opened, openStep(n))
		default:
			standing = append(standing, openStep(n))
		}
	}
	var few [8]int32
	for _, scope := range w.position.Scopes(w.tree, few[:0]) {
		node := &w.tree.Nodes[scope]
		begun := w.route.Has(scope)
		if node.Kind == table.Step {
			// A step's scope begins with its success. The tools of one selector share their standing steps.
			begun = moved && slices.Equal(node.Always, w.tree.Nodes[step].Always)
		}
		switch {
		case scope == 0: // no call leads to the tree's body
		case begun || !slices.Contains(scopesBefore, scope):
			opened = append(opened, inScope(scope))
		default:
			standing = append(standing, inScope(scope))
		}
	}
	return opened, standing
}

// outdatedNeed returns a need of a step that a later call has met than the one which the step has just read, or nil.
// Such a need, with a label or a since, says nothing about the call that the step would act on.
func (w *Walk) outdatedNeed(step *table.Node) *table.Need {
	for _, v := range w.world.readEarlier {
		group, _ := table.SplitVar(v.name)
		name := table.GroupName(group)
		for i, need := range step.Needs {
			if slices.ContainsFunc(need.Facts, func(fact int32) bool { return w.renewedBy(fact, v.frame, name) }) {
				return &step.Needs[i]
			}
		}
	}
	return nil
}

// renewedBy reports whether the tool of a named step has set a fact that some call has also withdrawn.
func (s *state) renewedBy(fact, frame int32, name string) bool {
	var tools, setters []int32
	withdrawn := false
	for step := range s.history {
		node := &s.tree.Nodes[step]
		if node.Frame == frame && node.Name == name {
			tools = append(tools, node.Tool)
		}
		if slices.Contains(node.Sets, fact) {
			setters = append(setters, node.Tool)
		}
		withdrawn = withdrawn || slices.Contains(node.Clears, fact)
	}
	return withdrawn && slices.ContainsFunc(tools, func(tool int32) bool { return slices.Contains(setters, tool) })
}
