package runtime

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Walk is one conversation's position in a tree. It offers a set of tools and refuses every other call.
// It is safe for several goroutines, and runs one call at a time.
type Walk struct {
	handlers any
	options
	unsettled unsettledTools

	mu sync.Mutex
	state
	running *Pending
	judging *Pending      // a call that keeps its place while it waits for a fetch or for its turn
	idle    chan struct{} // made by a call that waits for either of those, and closed when that ends
	around  *surroundings // of its latest call

	// Scratch space, so that a call allocates little.
	world       world
	argIndex    table.ArgIndex
	route       gate.Route
	seen        gate.Bits
	overwritten []earlierValue // by the call that is ending
}

// state is what a saved walk holds.
type state struct {
	program         *Program
	tree            *table.Tree
	firstDefinition int

	at       int32 // the step that last moved the walk
	position gate.Position
	facts    gate.Facts
	history  map[int32]*stepHistory
	attempts int // of all steps; it orders the history
	task     int // how often the walk has started over
	vars     map[variable]held
	earlier  []earlierValue
	pins     map[table.PinRef]pinValues
	found    gate.Bits // tools that the model has discovered
	withheld gate.Bits
	away     []awayCall
	ledger
	// guarded is set for a walk that began under another program. The proofs do not cover where it stands,
	// so the gate checks the assertions itself.
	guarded bool
}

// stepHistory is enough of a step's past to work out any fact again, even one that a later program adds.
type stepHistory struct {
	Attempts    int32    `json:"attempts"`
	LastAttempt int      `json:"last_attempt"`
	LastSuccess int      `json:"last_success,omitempty"`
	Labels      []string `json:"labels,omitempty"`
	// Used counts, for each pin whose value can be replaced, the values that the step ran with before it missed one.
	Used map[string]int `json:"used,omitempty"`
}

// Start begins a walk of a tree; the tree "" offers every tool. Generated packages wrap it with types.
//
// Params is the tree's generated parameter struct, a json.RawMessage, a map[string]any or nil. Handlers is the
// generated interface or, for a program compiled in memory, a Runner.
func (p *Program) Start(tree string, params any, handlers any, opts ...Option) (*Walk, error) {
	w, err := p.newWalk(tree, handlers, opts)
	if err != nil {
		return nil, err
	}
	values, err := checkParams(w.tree.Params, params)
	if err == nil {
		err = w.checkFetchable()
	}
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", tree, err)
	}
	w.bindParams(0, values)
	w.world.begin(inScope(0))
	if err := w.route.Start(w.tree, &w.world); err != nil {
		return nil, fmt.Errorf("starting %s: %w", tree, err)
	}
	w.position.Move(w.tree, 0, w.route.Opened)
	return w, nil
}

func (p *Program) newWalk(tree string, handlers any, opts []Option) (*Walk, error) {
	t, firstDefinition, err := p.tree(tree)
	if err != nil {
		return nil, err
	}
	w := &Walk{handlers: handlers, state: state{program: p, tree: t, firstDefinition: firstDefinition}}
	w.runner, _ = handlers.(Runner)
	for _, opt := range opts {
		opt(&w.options)
	}
	if w.runner == nil {
		w.runner, _ = p.Backends.(Runner)
	}
	w.unsettled.barList = &w.unsettled.own
	if w.session != nil {
		w.unsettled.barList = &w.session.barred
	}
	if p.Rules != nil {
		w.ruleHistory = newHistory()
		w.engine, _ = p.RuleEngine.(ruleEngine)
		if w.engine == nil {
			return nil, errNoRuleEngine
		}
	}
	w.world.walk, w.around = w, surroundingsOf(w.outer)
	return w, nil
}

func checkParams(t *table.Type, params any) (jsonv.Value, error) {
	var text []byte
	var err error
	switch params := params.(type) {
	case nil:
	case json.RawMessage:
		text = params
	case map[string]any:
		text, err = json.Marshal(params)
	default:
		text, err = bind.Encode(t, params)
	}
	if err != nil {
		return "", err
	}
	return check.Args(t, text, nil)
}

// Program returns the program that the walk runs.
func (w *Walk) Program() *Program {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.program
}

// Tree returns the name of the walk's tree.
func (w *Walk) Tree() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tree.Name
}

// Step returns the name of the step that last moved the walk, or "" at the start.
func (w *Walk) Step() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tree.Nodes[w.at].Name
}

func (s *state) toolOf(step int32) Tool { return s.program.tool(s.tree.Nodes[step].Tool) }

func (s *state) spent(step int32) bool {
	limit := s.tree.Nodes[step].Limit
	return limit > 0 && s.history[step] != nil && s.history[step].Attempts >= limit
}

// attempt records that a step is about to run.
func (s *state) attempt(step int32) *stepHistory {
	h := s.history[step]
	if h == nil {
		h = &stepHistory{}
		if s.history == nil {
			s.history = map[int32]*stepHistory{}
		}
		s.history[step] = h
	}
	s.attempts++
	h.Attempts++
	h.LastAttempt, h.Labels = s.attempts, nil
	s.facts.Attempt(s.tree, step)
	return h
}

// Attempts returns how many calls have passed the gate.
func (w *Walk) Attempts() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.attempts
}

// Params returns the tree's parameters as a JSON object, with their defaults filled in.
func (w *Walk) Params() json.RawMessage {
	w.mu.Lock()
	defer w.mu.Unlock()
	members := make([]jsonv.Member, len(w.tree.Params.Fields))
	for i, field := range w.tree.Params.Fields {
		members[i] = jsonv.Member{Key: field.Name, Value: w.vars[variable{0, table.ParamVar(field.Name)}].value}
	}
	return json.RawMessage(jsonv.Object(members...))
}
