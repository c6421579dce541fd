package runtime

import (
	"encoding/json"
	"fmt"
	"slices"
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
	savedHistory
}

type savedHistory struct {
	Clock int                   `json:"clock"`
	Tools map[string]*toolCalls `json:"tools,omitempty"` // by outside name, or by a step's table.Node.Watched
}

// toolCalls is what is known of the calls of one tool, or of one watched step.
type toolCalls struct {
	tally
	// ByKey has a tally for each key and canonical value. The value "" stands for the calls that lacked the key.
	ByKey map[string]map[string]*tally `json:"by_key,omitempty"`

	Latest string   `json:"latest,omitempty"` // the last result, if a rule reads it
	Calls  []string `json:"calls,omitempty"`  // the arguments and result of each success, if a rule reads them
}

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

func (h *history) MarshalJSON() ([]byte, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return json.Marshal(h.savedHistory)
}

func (h *history) UnmarshalJSON(data []byte) error {
	h.order, h.turn = historyCount.Add(1), newTurn()
	if err := json.Unmarshal(data, &h.savedHistory); err != nil {
		return err
	}
	for name, calls := range h.Tools {
		if calls == nil || !calls.isWhole() {
			return fmt.Errorf("the record of %s is damaged", name)
		}
	}
	return nil
}

func (c *toolCalls) isWhole() bool {
	for _, byValue := range c.ByKey {
		for _, t := range byValue {
			if t == nil {
				return false
			}
		}
		if byValue == nil {
			return false
		}
	}
	return !slices.ContainsFunc(append([]string{c.Latest}, c.Calls...), func(text string) bool { return text != "" && !json.Valid([]byte(text)) })
}

func (h *history) callsOf(name string) *toolCalls {
	calls := h.Tools[name]
	if calls == nil {
		if h.Tools == nil {
			h.Tools = map[string]*toolCalls{}
		}
		calls = &toolCalls{}
		h.Tools[name] = calls
	}
	return calls
}

// update changes each tally in which a call with these keys counts.
func (c *toolCalls) update(keys []keyValue, change func(*tally)) {
	for _, key := range keys {
		if c.ByKey[key.Name] != nil {
			continue
		}
		if c.ByKey == nil {
			c.ByKey = map[string]map[string]*tally{}
		}
		c.ByKey[key.Name] = map[string]*tally{}
		if c.Attempts > 0 { // under a program that did not have the key
			c.ByKey[key.Name][""] = new(c.tally)
			c.ByKey[key.Name][""].running = 0
		}
	}
	for name, byValue := range c.ByKey {
		value := valueOf(keys, name)
		if byValue[value] == nil {
			byValue[value] = &tally{}
		}
		change(byValue[value])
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
	calls := h.Tools[bar.tool]
	if calls == nil {
		return
	}
	if bar.key == "" {
		calls.Doubts = calls.running
		for _, byValue := range calls.ByKey {
			for _, t := range byValue {
				t.Doubts = t.running
			}
		}
	} else if t := calls.ByKey[bar.key][bar.value]; t != nil {
		calls.Doubts -= t.Doubts - t.running
		t.Doubts = t.running
	}
}

// keep stores what rules read of a successful call.
func (c *toolCalls) keep(parts table.Keep, args, out jsonv.Value) {
	c.Latest = ""
	if parts&table.KeepOut != 0 {
		c.Latest = string(out)
	}
	if parts&table.KeepCalls != 0 {
		c.Calls = append(c.Calls, string(callRecord(args, out)))
	}
}

// read returns the latest result or all the calls. If they were made under a program that did not keep them, it
// fails the expression, which would otherwise take them for never made. The history is locked.
func (h *history) read(name string, part table.Keep) jsonv.Value {
	calls := h.Tools[name]
	switch {
	case calls == nil || calls.Successes == 0:
		return ""
	case part == table.KeepOut && calls.Latest != "":
		return jsonv.Value(calls.Latest)
	case part == table.KeepCalls && len(calls.Calls) == calls.Successes:
		items := make([]jsonv.Value, len(calls.Calls))
		for i, call := range calls.Calls {
			items[i] = jsonv.Value(call)
		}
		return jsonv.List(items...)
	}
	panic(fmt.Errorf("earlier calls of %s were not kept, since no rule read them then", name))
}
