package hidden

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

// value is all that is known of a value: the places in it that a hidden field may have reached. Most values have none.
type value []mark

// mark is one such place.
type mark struct {
	origin
	tool    *ir.Tool // one whose result has the field; the others need no marks of their own
	path    []step   // empty for the value itself
	removed bool     // the field has been taken out here, as it is from a result that a flow gets
}

// origin is one field that a clause hides.
type origin struct {
	clause *ir.Clause
	field  string
}

// step leads from a value to a part of it.
type step struct {
	kind  stepKind
	key   string
	index int
}

type stepKind uint8

const (
	toMember     stepKind = iota // the one with the key, in any case, as hide matches it
	toAnyMember                  // every member
	toKeys                       // an object's keys themselves
	toItem                       // the one at the index
	toAnyItem                    // every item
	throughLists                 // any number of lists, or none
)

func member(key string) step { return step{kind: toMember, key: key} }

var (
	anyMember = step{kind: toAnyMember}
	anyItem   = step{kind: toAnyItem}
)

// Beyond these limits a field counts as having reached the whole value. They end the analysis of a loop that wraps a
// value again each time round.
const (
	maxSteps  = 64
	maxPlaces = 256 // of one field in one value
)

// hiddenBy returns the marks that a hide clause puts on a tool's result.
func hiddenBy(clause *ir.Clause, tool *ir.Tool) (v value) {
	for _, keys := range clause.Paths {
		m := mark{origin: origin{clause: clause, field: "out"}, tool: tool}
		for _, key := range keys {
			next := anyMember
			if key != "" {
				next = member(key)
				m.field += "." + key
			}
			m.path = append(m.path, step{kind: throughLists}, next)
		}
		v = append(v, m)
	}
	return v
}

func (m mark) isWhole() bool { return len(m.path) == 0 && !m.removed }

// join returns a value that may be any of the given ones. It only appends to the first, so it has grown if it is longer.
func join(v value, others ...value) value {
	v = slices.Clip(v)
	for _, other := range others {
		for _, m := range other {
			v = v.with(m)
		}
	}
	return v
}

func (v value) with(m mark) value {
	places := 0
	for _, known := range v {
		if known.origin != m.origin {
			continue
		}
		if known.isWhole() || known.removed == m.removed && slices.Equal(known.path, m.path) {
			return v
		}
		places++
	}
	if places >= maxPlaces || len(m.path) > maxSteps {
		m.path, m.removed = nil, false
	}
	return append(v, m)
}

// changed returns the marks that change keeps, as it leaves them.
func (v value) changed(change func(*mark) (keep bool)) (result value) {
	for _, m := range v {
		if change(&m) {
			result = result.with(m)
		}
	}
	return result
}

// under returns a value that holds v at the end of some steps.
func (v value) under(steps ...step) value {
	return v.changed(func(m *mark) bool {
		m.path = slices.Concat(steps, m.path)
		return true
	})
}

// at returns the part of v that a step leads to. Every part of a hidden value is hidden.
func (v value) at(s step) value {
	return v.changed(func(m *mark) bool {
		for len(m.path) > 0 && m.path[0].kind == throughLists {
			if s.kind == toItem || s.kind == toAnyItem {
				return true
			}
			m.path = m.path[1:]
		}
		if len(m.path) == 0 {
			return true
		}
		first := m.path[0]
		m.path = m.path[1:]
		// What has been removed is simply not among all the members.
		return s.meets(first) && (len(m.path) > 0 || !m.removed || s.kind == toMember)
	})
}

// meets reports whether two steps can lead to the same part.
func (s step) meets(other step) bool {
	if s.kind > other.kind {
		s, other = other, s
	}
	if s.kind == other.kind {
		return s.index == other.index && strings.EqualFold(s.key, other.key)
	}
	return s.kind == toMember && other.kind == toAnyMember || s.kind == toItem && other.kind == toAnyItem
}

// present returns the marks of the hidden fields that v still holds.
func (v value) present() value { return v.changed(func(m *mark) bool { return !m.removed }) }

// lacking returns the marks of those that have been taken out of it.
func (v value) lacking() value { return v.changed(func(m *mark) bool { return m.removed }) }

// screened returns a result as it is once its hidden fields have been taken out.
func (v value) screened() value {
	return v.changed(func(m *mark) bool {
		m.removed = true
		return len(m.path) > 0
	})
}

// derived returns a value that is computed from all of v, as its text is.
func (v value) derived() value {
	return v.changed(func(m *mark) bool {
		m.path = nil
		return !m.removed
	})
}

// outline returns a value that is computed from the size or the kind of v, which are hidden only if all of it is.
func (v value) outline() value { return v.changed(func(m *mark) bool { return m.isWhole() }) }

// rearranged returns a list of some of v's items, in any order.
func (v value) rearranged() value { return join(v.outline(), v.at(anyItem).under(anyItem)) }

// flattened returns a list of what v's lists hold, however deep they are.
func (v value) flattened() value {
	return v.changed(func(m *mark) bool {
		rest := m.path
		for len(rest) > 0 && rest[0].kind >= toItem {
			rest = rest[1:]
		}
		if len(m.path) > 0 {
			m.path = slices.Concat([]step{anyItem}, rest)
		}
		return true
	})
}

// paths returns the places of v's marks, as table.Clause.Paths has them.
func (v value) paths() (paths [][]string) {
	for _, m := range v {
		var keys []string
		for _, s := range m.path {
			if s.kind == toMember || s.kind == toAnyMember {
				keys = append(keys, s.key)
			}
		}
		if keys != nil {
			paths = append(paths, keys)
		}
	}
	return paths
}
