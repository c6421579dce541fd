package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// This file saves the part of a walk that grows with its calls.
//
// A store cannot afford to write that part for each call, or to read it. So it takes only the changes, and keeps them in
// a journal. To resume the walk, it hands over the Walk that it last had and the entries that have been written since.

// ledger is the part of a walk that grows with its calls.
type ledger struct {
	answers     answers
	calls       map[variable]*callList
	ruleHistory *history // nil unless the program has rules, or once had
	// sessionHistory is set once the walk has started over. Until then, ruleHistory serves the package's rules too.
	sessionHistory *history

	journaling bool // changes are being noted
	rewritten  bool // something has changed that an entry of a journal cannot express
}

// savedLedger is the stored form of a ledger, or of what has changed in it.
type savedLedger struct {
	Answers   []savedAnswer          `json:"answers,omitempty"`
	Forgotten []byte                 `json:"forgotten,omitempty"`
	Calls     map[string]*savedCalls `json:"calls,omitempty"` // by listName
	History   *savedHistory          `json:"history,omitempty"`
	Session   *savedHistory          `json:"session,omitempty"`
}

// saving says how much of a ledger to save.
type saving uint8

const (
	copyAll     saving = iota
	takeAll            // and note the changes from here on
	takeChanges        // since the last take
)

// journal is where a walk that is saved without its ledger gets one.
type journal struct {
	earlier *Walk // gives up its ledger; may be nil
	entries [][]byte
}

func (lender) WithJournal(earlier *Walk, entries [][]byte) Option {
	return func(o *options) { o.journal = &journal{earlier, entries} }
}

func (lender) TakeChanges(w *Walk, all bool) (position, entry []byte, isAll bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	saved := w.savePosition()
	saved.Journaled = true
	position, err = json.Marshal(saved)
	if err != nil {
		return nil, nil, false, err
	}
	what := takeChanges
	if all || !w.journaling || w.rewritten {
		what = takeAll
	} else if !w.hasChanges() {
		return position, nil, false, nil
	}
	w.journaling, w.rewritten = true, false
	entry, err = json.Marshal(w.saveLedger(what))
	return position, entry, what == takeAll, err
}

func (lender) HasChanges(w *Walk) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.hasChanges()
}

func (l *ledger) hasChanges() bool {
	for _, list := range l.calls {
		if list.journaled != list.count {
			return true
		}
	}
	return !l.journaling || l.rewritten || len(l.answers.added) > 0 || l.ruleHistory.hasChanges() || l.sessionHistory.hasChanges()
}

func (s *state) saveLedger(what saving) (saved savedLedger) {
	saved.Answers, saved.Forgotten = s.answers.save(what)
	saved.History, saved.Session = s.ruleHistory.save(what), s.sessionHistory.save(what)
	for v, list := range s.calls {
		if calls := list.save(what); calls != nil {
			if saved.Calls == nil {
				saved.Calls = map[string]*savedCalls{}
			}
			saved.Calls[s.listName(v)] = calls
		}
	}
	return saved
}

const pathSeparator = " -> "

// listName names calls() of a step by the path to its frame, since a ledger may outlast any numbering of the nodes.
func (s *state) listName(v variable) string {
	name := pathSeparator + v.name
	for n := v.frame; n != 0; n = s.tree.Nodes[n].Parent {
		name = pathSeparator + keyOf(&s.tree.Nodes[n]) + name
	}
	return name[len(pathSeparator):]
}

// listNamed undoes listName for a frame among nodes.
func (s *state) listNamed(name string, nodes []int32) (*callList, error) {
	path := strings.Split(name, pathSeparator)
	for _, n := range nodes {
		if v := (variable{n, path[len(path)-1]}); s.tree.Nodes[n].Frame == n && s.listName(v) == name {
			return s.listAt(v), nil
		}
	}
	return nil, fmt.Errorf("it has %s, where it has never been", name)
}

// restoreLedger takes the ledger from the saved walk or from its journal. Nodes are those that the walk names;
// with none, the lists of calls are left out.
func (w *Walk) restoreLedger(s *savedWalk, nodes []int32) error {
	from := w.journal
	w.journal = nil
	if from == nil && s.Journaled {
		return errors.New("a part of it is kept in a store's journal")
	}
	if from == nil {
		return w.addToLedger(&s.savedLedger, nodes)
	}
	if from.earlier == nil {
		w.journaling = true
	} else if err := w.inheritLedger(&from.earlier.state, nodes); err != nil {
		return err
	}
	for _, text := range from.entries {
		var entry savedLedger
		if err := json.Unmarshal(text, &entry); err != nil {
			return err
		}
		if err := w.addToLedger(&entry, nodes); err != nil {
			return err
		}
	}
	if w.journaling {
		w.ruleHistory.noteChanges()
		w.sessionHistory.noteChanges()
	}
	return nil
}

// inheritLedger shares another walk's ledger, and leaves that as it is until this one changes.
func (s *state) inheritLedger(earlier *state, nodes []int32) error {
	history := cmp.Or(earlier.ruleHistory, s.ruleHistory)
	s.ledger = earlier.ledger
	s.ruleHistory, s.calls = history, nil
	for v, list := range earlier.calls {
		if nodes == nil {
			break
		}
		own, err := s.listNamed(earlier.listName(v), nodes)
		if err != nil {
			return err
		}
		*own = *list
	}
	return nil
}

func (s *state) addToLedger(saved *savedLedger, nodes []int32) error {
	if err := s.answers.restore(saved.Answers, saved.Forgotten); err != nil {
		return err
	}
	if nodes == nil {
		saved.Calls = nil
	}
	for name, calls := range saved.Calls {
		list, err := s.listNamed(name, nodes)
		if err != nil {
			return err
		}
		if err := list.restore(calls); err != nil {
			return err
		}
	}
	return errors.Join(restoreHistory(&s.ruleHistory, saved.History), restoreHistory(&s.sessionHistory, saved.Session))
}

func restoreHistory(h **history, saved *savedHistory) error {
	if saved == nil {
		return nil
	}
	if *h == nil {
		*h = newHistory()
	}
	return (*h).restore(saved)
}
