package runtime

import (
	"errors"
	"fmt"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// callList is calls() of a step or, for rules, of a tool. It counts every call, and keeps as much as is read.
type callList struct {
	count int
	items []jsonv.Value // the latest
	// kept is how much it keeps. That widens for a program that reads more, and does not narrow, since programs
	// that read different parts may share a session.
	kept table.Read

	journaled int // the count when its changes were last taken
}

// add records a call, of which the running program needs some part.
func (l *callList) add(args, out jsonv.Value, needed table.Read) {
	switch {
	case l.count == 0:
		l.kept = needed
	case l.kept.Only.Covers(needed.Only):
		l.kept = l.kept.Union(needed)
	default:
		l.kept, l.items = l.kept.Union(needed), nil // they lack a field
	}
	l.count++
	l.items = append(l.items, callRecord(args, out, l.kept.Only))
	if l.kept.Tail {
		l.keepLast(int(l.kept.Last))
	}
}

func (l *callList) keepLast(n int) {
	dropped := max(len(l.items)-n, 0)
	clear(l.items[:dropped])
	l.items = l.items[dropped:]
}

// callRecord returns one item of calls().
func callRecord(args, out jsonv.Value, only table.Projection) jsonv.Value {
	members := [...]jsonv.Member{{Key: "args", Value: args}, {Key: "out", Value: out}}
	for i := range members {
		part, read := only.Field(members[i].Key)
		if !read {
			members[i].Value = ""
		}
		members[i].Value = part.Apply(members[i].Value)
	}
	return jsonv.Object(members[:]...)
}

// holds reports whether the list has all that a program reads of it.
func (l *callList) holds(read table.Read) bool {
	wanted := l.count
	if read.Tail {
		wanted = min(wanted, int(read.Last))
	}
	return wanted == 0 || len(l.items) >= wanted && l.kept.Only.Covers(read.Only)
}

// view returns what expressions see. The list may be nil.
func (l *callList) view() table.Calls {
	if l == nil {
		return table.Calls{}
	}
	return table.Calls{Count: l.count, Latest: l.items}
}

// savedCalls is the stored form of a list, or of what was added to it.
type savedCalls struct {
	Count int              `json:"count"`
	Only  table.Projection `json:"only,omitempty"`
	Tail  bool             `json:"tail,omitempty"`
	Last  int32            `json:"last,omitempty"`
	Older int              `json:"older,omitempty"` // how many of the items that were saved before still precede these
	Items []string         `json:"items,omitempty"`
}

// save returns nil if there is no call to save.
func (l *callList) save(what saving) *savedCalls {
	after := 0
	if what == takeChanges {
		after = l.journaled
	}
	if what != copyAll {
		l.journaled = l.count
	}
	if after == l.count {
		return nil
	}
	saved := &savedCalls{Count: l.count, Only: l.kept.Only, Tail: l.kept.Tail, Last: l.kept.Last, Older: max(len(l.items)-(l.count-after), 0)}
	for _, item := range l.items[saved.Older:] {
		saved.Items = append(saved.Items, string(item))
	}
	return saved
}

// restore adds what was saved.
func (l *callList) restore(saved *savedCalls) error {
	if saved == nil || saved.Older < 0 || saved.Older > len(l.items) || saved.Count < saved.Older+len(saved.Items) || saved.Last < 0 || !saved.Only.IsValid() {
		return errors.New("a list of calls is damaged")
	}
	l.keepLast(saved.Older)
	for _, text := range saved.Items {
		item, err := jsonv.Parse([]byte(text))
		if err != nil {
			return fmt.Errorf("a list of calls is damaged: %w", err)
		}
		l.items = append(l.items, item)
	}
	l.count, l.journaled, l.kept = saved.Count, saved.Count, table.Read{Only: saved.Only, Tail: saved.Tail, Last: saved.Last}
	return nil
}
