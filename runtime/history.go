package runtime

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// history is what rules know of the calls of a walk or of a session, those of its agents and flows included.
//
// It holds no list of calls. For each tool it keeps a tally of them all, and one for each value of each key. Tallies
// are ordered by a clock that ticks at every attempt, which is enough to answer "has a succeeded since b".
type history struct {
	mu    sync.Mutex
	order uint64 // a call that counts in several histories locks them in this order
	turn  turn

	Clock int
	Tools map[string]*toolCalls // by outside name, or by a step's table.Node.Watched

	verdicts map[*table.Clause]bool // of allows, since the last change
	changed  map[string]*toolCalls  // since its changes were last taken; nil unless they are wanted
}

// toolCalls is what is known of the calls of one tool, or of one watched step.
type toolCalls struct {
	name string
	tally
	// ByKey has a tally for each key and canonical value. The value "" stands for the calls that lacked the key.
	ByKey map[string]map[string]*tally

	latest held     // the last result, if a rule reads it
	list   callList // the successes, if a rule reads them

	changed map[keyedTally]struct{} // nil unless it is among its history's changed
}

// keyedTally names a tally of ByKey.
type keyedTally struct{ key, value string }

// tally sums up some calls. Its times are readings of the history's clock, and zero means never.
type tally struct {
	Attempts    int      `json:"attempts,omitempty"`
	Successes   int      `json:"successes,omitempty"`
	Doubts      int      `json:"doubts,omitempty"` // the attempts that are running, or whose outcome is unknown
	LastAttempt int      `json:"last_attempt,omitempty"`
	LastTried   int      `json:"last_tried,omitempty"` // when the latest call that has ended began
	LastSuccess int      `json:"last_success,omitempty"`
	Labels      []string `json:"labels,omitempty"` // that the latest attempt set

	running int // in this process; a call that was running when it was saved is only a doubt
}

// keyValue is one of a call's keys, with its canonical value.
type keyValue struct {
	*table.Key
	value string
}

var historyCount atomic.Uint64

func newHistory() *history { return &history{order: historyCount.Add(1), turn: newTurn()} }

// callsOf returns the record of a name, for the caller to change.
func (h *history) callsOf(name string) *toolCalls {
	h.verdicts = nil
	calls := h.Tools[name]
	if calls == nil {
		if h.Tools == nil {
			h.Tools = map[string]*toolCalls{}
		}
		calls = &toolCalls{name: name}
		h.Tools[name] = calls
	}
	if h.changed != nil && calls.changed == nil {
		h.changed[name], calls.changed = calls, map[keyedTally]struct{}{}
	}
	return calls
}

// tallyOf returns the tally for a value of a key in ByKey, for the caller to change.
func (c *toolCalls) tallyOf(key, value string) *tally {
	t := c.ByKey[key][value]
	if t == nil {
		t = &tally{}
		c.ByKey[key][value] = t
	}
	if c.changed != nil {
		c.changed[keyedTally{key, value}] = struct{}{}
	}
	return t
}

func (c *toolCalls) addKey(key string) {
	if c.ByKey == nil {
		c.ByKey = map[string]map[string]*tally{}
	}
	c.ByKey[key] = map[string]*tally{}
}

// update changes each tally in which a call with these keys counts.
func (c *toolCalls) update(keys []keyValue, change func(*tally)) {
	for _, key := range keys {
		if c.ByKey[key.Name] != nil {
			continue
		}
		c.addKey(key.Name)
		if c.Attempts > 0 { // under a program that did not have the key
			keyless := c.tallyOf(key.Name, "")
			*keyless = c.tally
			keyless.running = 0
		}
	}
	if len(c.ByKey) == len(keys) { // as it nearly always is, and a slice is quicker to go through
		for _, key := range keys {
			change(c.tallyOf(key.Name, key.value))
		}
	} else {
		for name := range c.ByKey {
			change(c.tallyOf(name, valueOf(keys, name)))
		}
	}
	change(&c.tally)
}

// valueOf returns "" if the call lacks the key.
func valueOf(keys []keyValue, name string) string {
	for _, key := range keys {
		if key.Name == name {
			return key.value
		}
	}
	return ""
}

// attempt records that a call is about to run.
func (c *toolCalls) attempt(keys []keyValue, now int) {
	c.update(keys, func(t *tally) {
		t.Attempts++
		t.Doubts++
		t.running++
		t.LastAttempt, t.Labels = now, nil
	})
}

// ending is how a call ended.
type ending struct {
	outcome Outcome
	began   int
	ended   int // later than began only if other calls were attempted meanwhile
	success int // the time that a success counts from
	labels  []string
	resumed bool // it began in another process
}

func (c *toolCalls) end(keys []keyValue, e ending) {
	c.update(keys, func(t *tally) {
		if !e.resumed {
			t.running = max(t.running-1, 0)
		}
		if e.outcome != Unknown {
			t.Doubts = max(t.Doubts-1, 0)
		}
		if e.outcome == Succeeded {
			t.Successes++
			t.LastSuccess = max(t.LastSuccess, e.success)
			if t.LastAttempt == e.began {
				t.Labels = e.labels
			}
		}
		// Its effect may have come at any time until now, so what succeeded meanwhile did not come after it.
		t.LastTried, t.LastAttempt = max(t.LastTried, e.success), max(t.LastAttempt, e.ended)
	})
}

// reveal records that a model was shown something of a fetched result. That restricts as a call would, and meets no need.
func (h *history) reveal(tool string) {
	h.Clock++
	h.callsOf(tool).update(nil, func(t *tally) {
		t.Attempts++
		t.Doubts++
		t.LastAttempt, t.Labels = h.Clock, nil
	})
}

// settle forgets the doubts about a tool's calls, or with a key only about those that had that value.
func (h *history) settle(bar barEntry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.Tools[bar.tool] == nil {
		return
	}
	calls := h.callsOf(bar.tool)
	if bar.key == "" {
		calls.Doubts = calls.running
		for key, byValue := range calls.ByKey {
			for value, t := range byValue {
				if t.Doubts != t.running {
					calls.tallyOf(key, value).Doubts = t.running
				}
			}
		}
	} else if calls.ByKey[bar.key][bar.value] != nil {
		t := calls.tallyOf(bar.key, bar.value)
		calls.Doubts -= t.Doubts - t.running
		t.Doubts = t.running
	}
}

// keep stores what the rules of a tool's program read of a successful call.
func (c *toolCalls) keep(tool Tool, args, out jsonv.Value) {
	c.latest = held{}
	if tool.row().Keep == 0 || tool.program.Rules == nil {
		return
	}
	for _, read := range tool.program.Rules.Reads {
		switch name, part := table.SplitHistoryVar(read.Var); {
		case name != c.name:
		case part == table.KeepCalls:
			c.list.add(args, out, read)
		default:
			c.latest = held{read.Only.Apply(out), read.Only}
		}
	}
}

// latest returns the result that a table.LatestVar names. The history is locked.
func (h *history) latest(read table.Read) jsonv.Value {
	c := h.successesOf(read.Var)
	if c == nil {
		return ""
	}
	if c.latest.value == "" || !c.latest.only.Covers(read.Only) {
		c.failUnkept()
	}
	return c.latest.value
}

// calls returns the list that a table.CallsVar names. The history is locked.
func (h *history) calls(read table.Read) table.Calls {
	c := h.successesOf(read.Var)
	if c == nil {
		return table.Calls{}
	}
	if c.list.count != c.Successes || !c.list.holds(read) {
		c.failUnkept()
	}
	return c.list.view()
}

// successesOf returns nil if the tool or step that a variable names has never succeeded.
func (h *history) successesOf(variable string) *toolCalls {
	name, _ := table.SplitHistoryVar(variable)
	if c := h.Tools[name]; c != nil && c.Successes > 0 {
		return c
	}
	return nil
}

// failUnkept fails an expression that reads more than was kept, and would otherwise take that to be absent.
func (c *toolCalls) failUnkept() {
	panic(fmt.Errorf("%w: a rule now reads more of the earlier calls of %s than was kept", ErrChanged, c.name))
}
