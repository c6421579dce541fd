package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// ledger restates the rules of a tree as facts and conditions, for the proof of one assertion.
//
// If the assertion has a key, the proof follows one value of it. Nothing sets that value apart, so what holds for it
// holds for all. A step then has two calls, one with that value and one with any other.
type ledger struct {
	*Prover
	key string

	calls  []*call
	atStep [][]*call // by step
	within [][]*call // by step: those that its agent or flow may make
	finish condition // what the assertion asks of a walk that finishes

	ruleFacts  []ruleFact // numbered after the tree's own
	conditions map[conditionKey]condition
}

// Keying says how a call stands to the value that a proof follows.
type Keying uint8

// A call lacks the key, or has that value, or has another.
const (
	NoKey Keying = iota
	SameKey
	OtherKey
)

// call is one way in which a tool can be called at a step.
type call struct {
	id      int32 // its place in ledger.calls, plus one
	step    int32
	tool    *ir.Tool // nil where it stands for a result that a reason has printed
	name    string
	watched string
	inner   bool // the step's agent or flow makes it
	keying  Keying

	endings    []Ending
	reveals    table.NameSet // the fetched tools whose results the model is shown
	conditions []condition   // under which the rules let it get that far
	asserted   *condition    // if the assertion is about it
}

func (c *call) isOneOf(names table.NameSet) bool {
	return names.Has(c.name) || c.watched != "" && names.Has(c.watched)
}

// condition holds while its need is met or, with never, while it is not.
type condition struct {
	table.Need
	never bool
}

func (c *condition) holds(facts *gate.Facts) bool { return facts.Meets(&c.Need) != c.never }

// moment is how far a call has come.
type moment uint8

const (
	attempted moment = iota + 1
	ended
	succeeded
)

var momentOf = [...]moment{Starts: attempted, Fails: ended, Succeeds: succeeded, IsRefused: 0}

// ruleFact is one bit of what rules know of earlier calls. A call that both clears and sets it leaves it set.
type ruleFact struct {
	setBy, clearedBy func(*call) bool
	setAt, clearedAt moment
	label            string // only a success with it sets the fact
}

func noCall(*call) bool { return false }

func newLedger(p *Prover, i int) *ledger {
	assertion, nodes := &p.tree.Assertions[i], p.source.Nodes
	l := &ledger{
		Prover: p, key: assertion.Clause().Key, conditions: map[conditionKey]condition{},
		atStep: make([][]*call, len(nodes)), within: make([][]*call, len(nodes)),
	}
	if p.source.Assertions[i].Kind == ir.BeforeDone {
		l.finish = l.conditionOf(assertion.Clause(), surely)
	}
	pins := newPinnedKeys(l)
	for step := range int32(len(nodes)) {
		node := nodes[step]
		if node.Kind != table.Step {
			continue
		}
		around := gate.RulesAround(l.tables.Program, l.tree, step)
		for _, keying := range l.keyingsOf(node.Tool) {
			own := call{step: step, tool: node.Tool, name: node.Tool.Outside, watched: p.tree.Nodes[step].Watched, keying: keying}
			own.conditions = pins.conditionsOn(step, keying)
			l.addCalls(own, append(slices.Clip(around), p.tree.Nodes[step].Rules), assertion)
		}
		l.addAgentsReasons(step)
		for _, tool := range node.Tool.Within() {
			for _, keying := range l.keyingsOf(tool) {
				l.addCalls(call{step: step, tool: tool, name: tool.Outside, inner: true, keying: keying}, around, assertion)
			}
		}
	}
	return l
}

func (l *ledger) keyingsOf(tool *ir.Tool) []Keying {
	if tool.KeyNamed(l.key) == nil {
		return []Keying{NoKey}
	}
	return []Keying{SameKey, OtherKey}
}

// addCalls adds a call that passes the rules, and one for each reason that can show the model a fetched result.
// Clauses that read values are taken to hold, and so are limits above one.
func (l *ledger) addCalls(c call, rules []*table.Rules, assertion *table.Assertion) {
	var withholding []*table.Clause
	for _, set := range rules {
		binding := set.For(c.name)
		if binding == nil {
			continue
		}
		for _, clause := range binding.Clauses {
			switch {
			case clause.Reveals != nil && clause.Kind == table.ClauseEnsure:
				withholding = append(withholding, clause.Clause)
			case clause.Reveals != nil:
				l.add(c, clause.Reveals, IsRefused)
			}
			if clause.Kind.Counts() && clause.Limit <= 1 {
				c.conditions = append(c.conditions, l.conditionOf(clause.Clause, l.relation(&c, clause.Key)))
			}
		}
	}
	if assertion.IsAbout(c.step) && assertion.Rules.For(c.name) != nil && c.keying != OtherKey {
		c.asserted = new(l.conditionOf(assertion.Clause(), l.relation(&c, l.key)))
	}
	switch {
	case !c.tool.Composite():
		l.add(c, nil, Succeeds, Fails)
	case !c.inner:
		l.add(c, nil, Succeeds, Fails, Starts)
	default:
		// Calls within calls are taken in any order, so one that has started may end at any later time.
		started := l.add(c, nil, Starts)
		c.asserted = nil
		c.conditions = []condition{l.need(ruleFact{setBy: func(other *call) bool { return other == started }, setAt: attempted, clearedBy: noCall})}
		l.add(c, nil, Succeeds, Fails)
	}
	for _, clause := range withholding {
		l.add(c, clause.Reveals, Fails)
	}
}

// addAgentsReasons adds the refusals within a step by which the rules of its agents' own trees show a fetched result.
// Those rules are otherwise left out, like the order of those trees.
func (l *ledger) addAgentsReasons(step int32) {
	outermost := l.source.Nodes[step].Tool
	if !outermost.Composite() {
		return
	}
	tools := append(outermost.Within(), outermost)
	for _, tree := range l.tables.Trees {
		if !slices.ContainsFunc(tools, func(tool *ir.Tool) bool { return tool.Agent != nil && tool.Agent.Tree == tree.Source }) {
			continue
		}
		for rule, clause := range ir.ClausesOf(ir.RulesOf(tree.Nodes)...) {
			if clause.Reveals != nil && len(rule.Tools) > 0 {
				refused := call{step: step, tool: rule.Tools[0], name: rule.Tools[0].Outside, inner: true}
				l.add(refused, ir.Calls{Tools: clause.Reveals}.Names(), IsRefused)
			}
		}
	}
}

func (l *ledger) add(c call, reveals table.NameSet, endings ...Ending) *call {
	c.id, c.reveals, c.endings = int32(len(l.calls))+1, reveals, endings
	l.calls = append(l.calls, &c)
	if c.inner {
		l.within[c.step] = append(l.within[c.step], &c)
	} else {
		l.atStep[c.step] = append(l.atStep[c.step], &c)
	}
	return &c
}

// need returns the condition that one of some new facts holds.
func (l *ledger) need(facts ...ruleFact) (c condition) {
	for _, fact := range facts {
		c.Facts = append(c.Facts, int32(len(l.tree.Facts)+len(l.ruleFacts)))
		l.ruleFacts = append(l.ruleFacts, fact)
	}
	return c
}

func (l *ledger) fact(id int32) *ruleFact { return &l.ruleFacts[int(id)-len(l.tree.Facts)] }

// record notes how a call has ended in some of the ledger's facts.
func (l *ledger) record(facts *gate.Facts, among []int32, c *call, ending Ending, labels []string) {
	if ending == IsDenied {
		return
	}
	now := momentOf[ending]
	for _, id := range among {
		fact := l.fact(id)
		if now >= max(fact.clearedAt, attempted) && fact.clearedBy(c) {
			facts.Remove(id)
		}
		if now >= fact.setAt && fact.setBy(c) && (fact.label == "" || slices.Contains(labels, fact.label)) {
			facts.Add(id)
		}
	}
	for _, tool := range c.reveals {
		l.record(facts, among, &call{name: tool}, Starts, nil)
	}
}

// relation says whether a call is about the same thing as the one that a clause judges.
type relation uint8

const (
	surely  relation = iota // the clause has no key, or both calls have the followed value
	perhaps                 // neither has the followed value, or the clause has a key that is not followed
	keyless                 // the call lacks the clause's key
	unrelated
)

// relation returns how a call stands to the others of its own kind, for a clause with a key.
func (l *ledger) relation(c *call, key string) relation {
	switch {
	case key == "":
		return surely
	case c.tool == nil || c.tool.KeyNamed(key) == nil:
		return keyless
	case key == l.key && c.keying == SameKey:
		return surely
	}
	return perhaps
}

type conditionKey struct {
	clause *table.Clause
	judged relation
}

// conditionOf returns what a clause that Counts asks of a call, as the gate's history answers it. Where two calls are
// only perhaps about the same thing, it takes whichever lets the call through.
func (l *ledger) conditionOf(clause *table.Clause, judged relation) condition {
	key := conditionKey{clause, judged}
	if known, ok := l.conditions[key]; ok {
		return known
	}
	// counts matches the calls with one of some names that stand to the judged one in one of some ways.
	counts := func(names table.NameSet, ways ...relation) func(*call) bool {
		return func(c *call) bool {
			if !c.isOneOf(names) {
				return false
			}
			way := l.relation(c, clause.Key)
			if judged == keyless {
				way = keyless
			} else if way != keyless && way != judged {
				way = unrelated
			}
			return slices.Contains(ways, way)
		}
	}
	var c condition
	switch withdraws := counts(clause.Since, surely, keyless); {
	case clause.Kind == table.ClauseUntilSucceeded:
		c = l.need(ruleFact{setBy: counts(clause.Of, surely, keyless), setAt: succeeded, clearedBy: noCall})
		c.never = true
	case clause.Kind == table.ClauseUntil || clause.Kind == table.ClauseLimit:
		c = l.need(ruleFact{setBy: counts(clause.Of, surely, keyless), setAt: attempted, clearedBy: counts(clause.Since, surely), clearedAt: ended})
		c.never = true
	case clause.Kind == table.ClauseNeedsTried:
		c = l.need(ruleFact{setBy: counts(clause.Of, surely, perhaps), setAt: ended, clearedBy: withdraws})
	case clause.Label == "":
		c = l.need(ruleFact{setBy: counts(clause.Of, surely, perhaps), setAt: succeeded, clearedBy: withdraws})
	default:
		// An attempt withdraws only the labels of its own tool, so each has a fact.
		facts := make([]ruleFact, len(clause.Of))
		for i := range facts {
			again := counts(clause.Of[i:i+1], surely)
			facts[i] = ruleFact{
				setBy: counts(clause.Of[i:i+1], surely, perhaps), setAt: succeeded, label: clause.Label,
				clearedBy: func(c *call) bool { return withdraws(c) || again(c) },
			}
		}
		c = l.need(facts...)
	}
	l.conditions[key] = c
	return c
}
