package prove

import (
	"encoding/binary"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
)

// interner numbers values by a key, so that a state is a pair of small numbers.
type interner[T any] struct {
	ids    map[string]int32
	values []T
	key    []byte
}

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

func (in *interner[T]) write(numbers ...int32) {
	for _, n := range numbers {
		in.key = binary.LittleEndian.AppendUint32(in.key, uint32(n))
	}
}

type positions struct{ interner[gate.Position] }

func (ps *positions) of(p gate.Position) int32 {
	ps.key = ps.key[:0]
	ps.write(p.Rest)
	ps.write(p.Open...)
	return ps.id(func() gate.Position { return gate.Position{Open: slices.Clone(p.Open), Rest: p.Rest} })
}

// past is what a search remembers of the calls so far.
type past struct {
	facts    gate.Facts
	attempts []int32 // parallel to focus.limits
}

func (p past) clone() past {
	return past{facts: gate.Facts{Bits: slices.Clone(p.facts.Bits)}, attempts: slices.Clone(p.attempts)}
}

type pasts struct{ interner[past] }

// of forgets the facts that are not tracked.
func (ps *pasts) of(p past, tracked gate.Bits) int32 {
	kept := make(gate.Bits, len(tracked))
	ps.key = ps.key[:0]
	for i := range kept {
		if i < len(p.facts.Bits) {
			kept[i] = p.facts.Bits[i] & tracked[i]
		}
		ps.key = binary.LittleEndian.AppendUint64(ps.key, kept[i])
	}
	ps.write(p.attempts...)
	return ps.id(func() past { return past{facts: gate.Facts{Bits: kept}, attempts: p.attempts} })
}

type state struct{ position, past int32 }
