package runtime

import (
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// This file answers needs, until and limit from a history.

// query picks calls by their names and, unless key is empty, by the value of a key.
type query struct {
	names      table.NameSet
	key, value string
	label      string // only a success that set it counts
	keyless    bool   // the calls that lacked the key count too
}

// sum adds up the calls that a query picks. The history is locked.
func (h *history) sum(q query) (sum tally) {
	if len(q.names) <= len(h.Tools) {
		for _, name := range q.names {
			if calls := h.Tools[name]; calls != nil {
				calls.addTo(&sum, &q)
			}
		}
		return sum
	}
	for name, calls := range h.Tools {
		if q.names.Has(name) {
			calls.addTo(&sum, &q)
		}
	}
	return sum
}

func (c *toolCalls) addTo(sum *tally, q *query) {
	byValue := c.ByKey[q.key]
	if byValue == nil {
		if q.key == "" || q.keyless {
			sum.add(&c.tally, q.label)
		}
		return
	}
	sum.add(byValue[q.value], q.label)
	if q.keyless {
		sum.add(byValue[""], q.label)
	}
}

func (sum *tally) add(t *tally, label string) {
	if t == nil {
		return
	}
	sum.Attempts += t.Attempts
	sum.Successes += t.Successes
	sum.Doubts += t.Doubts
	sum.running += t.running
	sum.LastAttempt, sum.LastTried = max(sum.LastAttempt, t.LastAttempt), max(sum.LastTried, t.LastTried)
	if label == "" || slices.Contains(t.Labels, label) {
		sum.LastSuccess = max(sum.LastSuccess, t.LastSuccess)
	}
}

// maxUnkeptNames is how many names a clause may have for it to be quicker to ask again than to keep the answer.
const maxUnkeptNames = 4

// allows reports whether a clause that Counts lets a call through. Value is the call's, for the clause's key.
// The history is locked.
//
// An offer asks the same for each of a rule's tools, and one answer can take as long as there are tools. So that of a
// wide clause with no key is kept until the history changes.
func (h *history) allows(clause *table.Clause, value string) bool {
	if clause.Key != "" || len(clause.Of)+len(clause.Since) <= maxUnkeptNames {
		return h.answer(clause, value)
	}
	allowed, known := h.verdicts[clause]
	if !known {
		if h.verdicts == nil {
			h.verdicts = map[*table.Clause]bool{}
		}
		allowed = h.answer(clause, "")
		h.verdicts[clause] = allowed
	}
	return allowed
}

func (h *history) answer(clause *table.Clause, value string) bool {
	q := query{names: clause.Of, key: clause.Key, value: value, keyless: true}
	if value == "" {
		q.key = "" // a call that lacks the key may be about anything
	}
	switch clause.Kind {
	case table.ClauseUntil:
		sum := h.sum(q)
		if sum.Attempts == 0 || clause.Since == nil || q.key != clause.Key {
			return sum.Attempts == 0
		}
		q.names, q.keyless = clause.Since, false
		return sum.running == 0 && h.sum(q).LastTried > sum.LastAttempt
	case table.ClauseUntilSucceeded:
		sum := h.sum(q)
		return sum.Successes+sum.Doubts == 0
	case table.ClauseLimit:
		return h.sum(q).Attempts < int(clause.Limit)
	}
	if q.key != clause.Key {
		return false
	}
	var since tally
	if clause.Since != nil {
		q.names = clause.Since
		since = h.sum(q)
	}
	q.names, q.label, q.keyless = clause.Of, clause.Label, false
	needed := h.sum(q)
	met := needed.LastSuccess
	if clause.Kind == table.ClauseNeedsTried {
		met = needed.LastTried
	}
	return met > 0 && met >= since.LastAttempt && since.running == 0
}
