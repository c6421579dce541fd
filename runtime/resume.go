package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// ErrChanged says that a walk cannot go on under a program, because the program has lost something that it uses.
var ErrChanged = errors.New("the program has changed")

var errDamaged = errors.New("the saved walk is damaged")

// Resume goes on with a saved walk. The program may have been recompiled, if it keeps the walk's steps.
// Handlers is as for Start.
func (p *Program) Resume(saved []byte, handlers any, opts ...Option) (*Walk, error) {
	var s savedWalk
	if err := json.Unmarshal(saved, &s); err != nil && s.Version <= savedWalkVersion {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	switch {
	case s.Version > savedWalkVersion:
		return nil, fmt.Errorf("the walk was saved in format %d, and this runtime reads up to %d", s.Version, savedWalkVersion)
	case s.Version < 1:
		return nil, errors.New("this is not a saved walk: it has no version")
	}
	w, err := p.restore(&s, handlers, opts)
	if err == nil {
		err = w.checkFetchable()
	}
	if err != nil {
		return nil, fmt.Errorf("resuming a walk of %s.%s: %w", s.Package, cmp.Or(s.Tree, "*"), err)
	}
	if w.running != nil && !w.keepRunning {
		_ = w.running.Fail(fmt.Errorf("it was interrupted, so %w", ErrUnknownOutcome)) // observers and a repeat of its id get this
	}
	return w, nil
}

func (lender) Upgrade(w *Walk, next *Program, prove func(*gate.State) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busyWith() != nil {
		return ErrBusy
	}
	upgraded, err := next.restore(w.save(), nil, []Option{WithSession(w.session)})
	if err != nil {
		return err
	}
	if prove != nil {
		if err := prove(upgraded.gateState()); err != nil {
			return err
		}
		upgraded.guarded = false
	}
	w.state = upgraded.state
	return nil
}

func (s *state) gateState() *gate.State {
	attempts := make(map[int32]int32, len(s.history))
	for step, h := range s.history {
		attempts[step] = h.Attempts
	}
	return &gate.State{Tree: s.tree, Position: s.position, Facts: s.facts, Attempts: attempts}
}

func (p *Program) restore(s *savedWalk, handlers any, opts []Option) (*Walk, error) {
	if s.Package != p.Package {
		return nil, fmt.Errorf("this program is package %s", p.Package)
	}
	w, err := p.newWalk(s.Tree, handlers, opts)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	}
	recompiled := s.Program != p.Fingerprint
	w.guarded = s.Guarded || recompiled

	nodes, err := w.findNodes(s.Nodes)
	if err != nil {
		return nil, err
	}
	if err := w.restorePosition(s, nodes); err != nil {
		return nil, err
	}
	if err := w.restoreMemory(s.Nodes, nodes); err != nil {
		return nil, err
	}
	if err := w.restoreEarlier(s.Earlier, nodes); err != nil {
		return nil, err
	}
	w.replayHistory()
	if recompiled {
		if err := w.checkMemory(nodes); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrChanged, err)
		}
	}
	if recompiled || s.Version == 1 {
		w.guessValues()
	}
	w.found, w.withheld = p.toolSet(s.Found), p.toolSet(s.Withheld)
	for _, name := range s.Unsettled {
		if tool, ok := p.Tool(name); ok {
			name = tool.Name() // it may have been given another outside name
		}
		w.unsettled.add(name)
	}
	if err := w.answers.restore(s); err != nil {
		return nil, err
	}
	if s.Running != nil {
		if err := w.restoreCall(s.Running, nodes); err != nil {
			return nil, err
		}
	}
	w.ruleHistory = cmp.Or(s.History, w.ruleHistory)
	if w.ruleHistory != nil {
		w.recallHistory()
	}
	if w.running != nil {
		w.running.resumeRuling()
	}
	return w, w.checkSession(s)
}

// findNodes returns the index in the tree of each saved node.
func (s *state) findNodes(saved []savedNode) ([]int32, error) {
	if len(saved) == 0 {
		return nil, errDamaged
	}
	all := s.tree.Nodes
	found := make([]int32, len(saved))
	for i := 1; i < len(saved); i++ {
		want := saved[i]
		if want.In < 0 || want.In >= i {
			return nil, errDamaged
		}
		matches := func(n int32) bool { return all[n].Parent == found[want.In] && keyOf(&all[n]) == want.Key }
		n := want.Index
		if n < 1 || int(n) >= len(all) || !matches(n) {
			for n = found[want.In] + 1; int(n) < len(all) && !matches(n); {
				n++
			}
		}
		if int(n) == len(all) {
			return nil, fmt.Errorf("%w: it no longer has %s", ErrChanged, pathOf(saved, i))
		}
		tool := ""
		if all[n].Kind == table.Step {
			tool = s.toolOf(n).Name()
		}
		if tool != want.Tool {
			return nil, fmt.Errorf("%w: %s no longer calls %s", ErrChanged, pathOf(saved, i), cmp.Or(want.Tool, "nothing"))
		}
		found[i] = n
	}
	return found, nil
}

func pathOf(saved []savedNode, i int) string {
	if saved[i].In == 0 {
		return saved[i].Key
	}
	return pathOf(saved, saved[i].In) + " -> " + saved[i].Key
}

func (s *state) restorePosition(saved *savedWalk, nodes []int32) error {
	for _, i := range append([]int{saved.At, max(saved.Rest, 0)}, saved.Open...) {
		if i < 0 || i >= len(nodes) {
			return errDamaged
		}
	}
	s.at, s.position.Rest = nodes[saved.At], table.NoScope
	if saved.Rest >= 0 {
		s.position.Rest = nodes[saved.Rest]
	}
	for _, i := range saved.Open {
		s.position.Open = append(s.position.Open, nodes[i])
	}
	return nil
}

func (s *state) restoreMemory(saved []savedNode, nodes []int32) error {
	s.history = map[int32]*stepHistory{}
	for i, node := range saved {
		if h := node.History; h != nil {
			if node.Tool == "" || i == 0 || h.LastSuccess > h.LastAttempt {
				return errDamaged
			}
			s.history[nodes[i]] = h
			s.attempts = max(s.attempts, h.LastAttempt)
		}
		for name, text := range node.Vars {
			value, err := jsonv.Parse([]byte(text))
			if err != nil {
				return fmt.Errorf("%w: %s: %w", errDamaged, name, err)
			}
			s.set(variable{nodes[i], name}, value)
		}
		for name, values := range node.Pins {
			s.setPinValues(table.PinRef{Lead: nodes[i], Name: name}, values)
		}
	}
	return nil
}

func (s *state) restoreEarlier(saved []savedEarlier, nodes []int32) error {
	for _, from := range saved {
		stray := func(i int) bool { return i < 0 || i >= len(nodes) }
		if stray(from.Frame) || slices.ContainsFunc(from.Steps, stray) || slices.ContainsFunc(from.Scopes, stray) {
			return errDamaged
		}
		e := earlierValue{variable: variable{nodes[from.Frame], from.Name}}
		if from.Value != "" {
			var err error
			e.value, err = jsonv.Parse([]byte(from.Value))
			if err != nil {
				return fmt.Errorf("%w: %s: %w", errDamaged, from.Name, err)
			}
		}
		for _, i := range from.Steps {
			e.offers.Add(int32(openStep(nodes[i])))
		}
		for _, i := range from.Scopes {
			e.offers.Add(int32(inScope(nodes[i])))
		}
		s.earlier = append(s.earlier, e)
	}
	return nil
}

// replayHistory works out the facts. Only each step's latest attempt and latest success bear on them.
func (s *state) replayHistory() {
	type event struct {
		time int
		step int32
	}
	var events []event
	for step, h := range s.history {
		events = append(events, event{h.LastAttempt, step})
		if h.LastSuccess != 0 && h.LastSuccess != h.LastAttempt {
			events = append(events, event{h.LastSuccess, step})
		}
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
	for _, e := range events {
		s.facts.Attempt(s.tree, e.step)
		if h := s.history[e.step]; e.time == h.LastSuccess {
			s.facts.Succeed(s.tree, e.step, h.Labels)
		}
	}
}

// checkMemory makes sure that what was kept under another program is what this one's expressions expect.
func (s *state) checkMemory(nodes []int32) error {
	for _, n := range nodes {
		if node := &s.tree.Nodes[n]; n == 0 || node.Kind == table.Subtree {
			if err := s.checkFrame(n, cmp.Or(node.Params, s.tree.Params)); err != nil {
				return err
			}
		}
	}
	latestFirst := func(a, b int32) int { return cmp.Compare(s.history[b].LastSuccess, s.history[a].LastSuccess) }
	checked := map[variable]bool{}
	for _, step := range slices.SortedFunc(maps.Keys(s.history), latestFirst) {
		node := &s.tree.Nodes[step]
		if v := (variable{node.Frame, node.Name}); s.history[step].LastSuccess != 0 && !checked[v] {
			checked[v] = true
			if err := s.checkStep(node); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *state) checkFrame(frame int32, params *table.Type) error {
	var members []jsonv.Member
	for _, field := range params.Fields {
		members = append(members, jsonv.Member{Key: field.Name, Value: s.vars[variable{frame, table.ParamVar(field.Name)}]})
	}
	values, err := check.Value(params, jsonv.Object(members...))
	if err != nil {
		return fmt.Errorf("the walk's parameters no longer fit: %w", err)
	}
	s.bindParams(frame, values)
	return nil
}

func (s *state) checkStep(node *table.Node) error {
	tool := &s.program.Tools[node.Tool]
	result := cmp.Or(tool.Result, &table.StringType)
	call := &table.Type{Kind: table.Record, Fields: []table.Field{{Name: "args", Type: tool.Params}, {Name: "out", Type: result}}}
	for _, kept := range []struct {
		part table.Keep
		what string
		t    *table.Type
	}{
		{table.KeepOut, "result", result},
		{table.KeepArgs, "arguments", tool.Params},
		{table.KeepCalls, "calls", &table.Type{Kind: table.List, Elem: call}},
	} {
		if node.Keep&kept.part == 0 {
			continue
		}
		v := variable{node.Frame, kept.part.Var(node.Name)}
		if s.vars[v] == "" {
			return fmt.Errorf("it now reads the %s of %s, which this walk did not keep", kept.what, node.Name)
		}
		// A step gets a Group when it comes to share its name, and until then the name was its own.
		if group := (variable{node.Frame, kept.part.Var(node.Group)}); node.Group != "" && s.vars[group] == "" {
			s.copyVariable(v, group)
		}
		if err := s.refit(node, kept.part, kept.t); err != nil {
			return fmt.Errorf("what this walk kept as the %s of %s no longer fits: %w", kept.what, node.Name, err)
		}
	}
	return nil
}

func (s *state) copyVariable(from, to variable) {
	s.set(to, s.vars[from])
	for _, e := range s.earlier {
		if e.variable == from {
			s.earlier = append(s.earlier, earlierValue{to, e.value, e.offers})
		}
	}
}

// refit checks every value that is kept of one part of a step against its type, and fills in new defaults.
func (s *state) refit(node *table.Node, part table.Keep, t *table.Type) (err error) {
	names := []string{node.Name}
	if table.GroupName(node.Group) == node.Name && !s.sharesGroup(node) {
		names = append(names, node.Group)
	}
	for _, name := range names {
		v := variable{node.Frame, part.Var(name)}
		if s.vars[v] == "" {
			continue
		}
		s.vars[v], err = check.Result(t, []byte(s.vars[v]))
		if err != nil {
			return err
		}
		for i := range s.earlier {
			if e := &s.earlier[i]; e.variable == v {
				e.value, err = check.Result(t, []byte(e.value))
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// sharesGroup reports whether a step's Group may hold the call of another tool.
func (s *state) sharesGroup(node *table.Node) bool {
	for step := range s.history {
		if other := &s.tree.Nodes[step]; other.Frame == node.Frame && other.Group == node.Group && other.Tool != node.Tool {
			return true
		}
	}
	return false
}

// toolSet leaves out the tools that are gone, since those cannot be called at all.
func (p *Program) toolSet(names []string) (set gate.Bits) {
	for _, name := range names {
		if tool, ok := p.Tool(name); ok {
			set.Add(tool.id)
		}
	}
	return set
}

func (w *Walk) restoreCall(call *savedCall, nodes []int32) error {
	args, err := jsonv.Parse([]byte(call.Args))
	sent, sentErr := jsonv.Parse([]byte(cmp.Or(call.Sent, call.Args)))
	if err != nil || sentErr != nil || call.Step < 0 || call.Step >= len(nodes) || w.history[nodes[call.Step]] == nil {
		return errDamaged
	}
	step := nodes[call.Step]
	w.running = &Pending{
		walk: w, id: call.ID, digest: call.Digest, args: args, sent: sent,
		tool: w.toolOf(step), step: step, node: &w.tree.Nodes[step], history: w.history[step],
		admitted: context.Background(), caller: w.outer, around: w.around,
	}
	w.running.resumed.Store(true)
	return nil
}
