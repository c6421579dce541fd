package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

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
	s, err := readSavedWalk(saved)
	if err != nil {
		return nil, err
	}
	w, err := p.restore(s, handlers, opts)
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

func readSavedWalk(saved []byte) (*savedWalk, error) {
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
	return &s, nil
}

func (lender) Upgrade(w *Walk, next *Program, prove func(*gate.State) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busyWith() != nil {
		return ErrBusy
	}
	upgraded, err := next.restore(w.savePosition(), nil, []Option{WithSession(w.session), lender{}.WithJournal(w, nil)})
	if err != nil {
		return err
	}
	if prove != nil {
		if err := prove(upgraded.gateState()); err != nil {
			return err
		}
		upgraded.guarded = false
	}
	w.state, w.engine = upgraded.state, upgraded.engine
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

	if s.Tree == "" {
		s.dropToolsGoneFrom(p)
	}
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
	if err := w.restoreLedger(s, nodes); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	w.replayHistory()
	if recompiled {
		err = w.checkMemory(nodes)
	}
	if err := cmp.Or(err, w.checkKept()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrChanged, err)
	}
	if recompiled || s.Version == 1 {
		w.guessValues()
	}
	w.restoreToolSets(s)
	if s.Running != nil {
		if err := w.restoreCall(s.Running, nodes); err != nil {
			return nil, err
		}
	}
	if w.ruleHistory != nil {
		w.engine = RuleEngine{} // its calls are still recorded if the program has lost its rules
		w.recallHistory()
	}
	if w.running != nil {
		w.running.resumeRuling()
	}
	return w, w.checkSession(s)
}

// restoreToolSets restores what a walk knows of tools and calls wherever it stands, and which task it is in.
func (w *Walk) restoreToolSets(s *savedWalk) {
	p := w.program
	w.task, w.found, w.withheld = s.Task, p.toolSet(s.Found), p.toolSet(s.Withheld)
	w.away = s.Away
	for _, name := range s.Unsettled {
		if tool, ok := p.Tool(name); ok {
			name = tool.Name() // it may have been given another outside name
		}
		w.unsettled.add(name)
	}
}

// dropToolsGoneFrom lets a walk of the whole catalog go on without a tool that it has called. No step there depends on
// another, and rules and the bar go by names.
func (s *savedWalk) dropToolsGoneFrom(p *Program) {
	for i, node := range s.Nodes {
		if _, isKept := p.Tool(node.Tool); !isKept && node.Tool != "" && (s.Running == nil || s.Running.Step != i) {
			s.Nodes[i] = savedNode{isDropped: true}
		}
	}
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
		if want.isDropped {
			continue
		}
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
			if err := s.restoreVariable(variable{nodes[i], name}, held{value, node.Only[name]}); err != nil {
				return err
			}
		}
		for name, values := range node.Pins {
			s.setPinValues(table.PinRef{Lead: nodes[i], Name: name}, values)
		}
	}
	return nil
}

func (s *state) restoreVariable(v variable, kept held) error {
	_, part := table.SplitVar(v.name)
	_, isParam := table.ParamOf(v.name)
	isList := part == table.KeepCalls && !isParam // as format 1 has it
	switch {
	case !kept.only.IsValid() || isList && kept.value.Kind() != jsonv.ListKind:
		return errDamaged
	case isList:
		items := slices.Collect(kept.value.Items())
		*s.listAt(v) = callList{count: len(items), items: items}
	default:
		s.set(v, kept)
	}
	return nil
}

func (s *state) restoreEarlier(saved []savedEarlier, nodes []int32) error {
	for _, from := range saved {
		stray := func(i int) bool { return i < 0 || i >= len(nodes) }
		if !from.Only.IsValid() || stray(from.Frame) || slices.ContainsFunc(from.Steps, stray) || slices.ContainsFunc(from.Scopes, stray) {
			return errDamaged
		}
		e := earlierValue{variable: variable{nodes[from.Frame], from.Name}, held: held{only: from.Only}}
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
