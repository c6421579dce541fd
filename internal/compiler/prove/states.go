package prove

import (
	"encoding/binary"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
)

// interner gives each distinct value a number, so that a state is a pair of small numbers that is cheap to compare and
// to store. A caller writes a value's key, and then asks for its id.
type interner[T any] struct {
	ids    map[string]int32
	values []T
	key    []byte
}

// id returns the number of the value with the current key. It calls value only if the key is new.
func (in *interner[T]) id(value func() T) int32 {
	if id, ok := in.ids[string(in.key)]; ok {
		return id
	}
	if in.ids == nil {
		in.ids = map[string]int32{}
	}
	in.ids[string(in.key)] = int32(len(in.values))
	in.values = append(in.values, value())
	return int32(len(in.values) - 1)
}

// write appends to the current key.
func (in *interner[T]) write(numbers ...int32) {
	for _, n := range numbers {
		in.key = binary.LittleEndian.AppendUint32(in.key, uint32(n))
	}
}

// positions numbers the positions that searches have met.
type positions struct{ interner[gate.Position] }

func (ps *positions) of(p gate.Position) int32 {
	ps.key = ps.key[:0]
	ps.write(p.Rest)
	ps.write(p.Open...)
	return ps.id(func() gate.Position { return gate.Position{Open: slices.Clone(p.Open), Rest: p.Rest} })
}

// history is what a search remembers of the calls so far: only what its focus tracks.
type history struct {
	facts    gate.Facts
	attempts []int32 // parallel to focus.limits
}

func (h history) clone() history {
	return history{facts: gate.Facts{Bits: slices.Clone(h.facts.Bits)}, attempts: slices.Clone(h.attempts)}
}

// histories numbers the histories of one search.
type histories struct{ interner[history] }

// of returns the number of a history. It drops the facts that are not tracked, so that histories which differ only in
// those become one. This is what keeps a search small.
func (hs *histories) of(h history, tracked gate.Bits) int32 {
	kept := make(gate.Bits, len(tracked))
	hs.key = hs.key[:0]
	for i := range kept {
		if i < len(h.facts.Bits) {
			kept[i] = h.facts.Bits[i] & tracked[i]
		}
		hs.key = binary.LittleEndian.AppendUint64(hs.key, kept[i])
	}
	hs.write(h.attempts...)
	return hs.id(func() history { return history{facts: gate.Facts{Bits: kept}, attempts: h.attempts} })
}

// state is a point of the search: the number of a position, the number of a history, and the id of the call of an agent
// or a flow that is running, if the search follows the calls within those.
type state struct{ position, history, running int32 }
