package once

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"maps"
	"slices"
)

// Marks is a set of ids, each held as a hash of eight bytes. A chance match would refuse a call, and never repeat one.
//
// The marks that were read or written last are sorted, so that a walk which is resumed for one call builds no map.
type Marks struct {
	sorted []uint64
	recent map[uint64]struct{}
}

const markSize = 8

func markOf(id string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(id))
	return h.Sum64()
}

func (m *Marks) has(id string) bool {
	if m.isEmpty() {
		return false
	}
	mark := markOf(id)
	_, isRecent := m.recent[mark]
	_, isSorted := slices.BinarySearch(m.sorted, mark)
	return isRecent || isSorted
}

// add keeps at least the latest maxMarks and at most twice as many, or all of them if maxMarks is zero.
func (m *Marks) add(id string, maxMarks int) {
	if m.recent == nil {
		m.recent = map[uint64]struct{}{}
	}
	m.recent[markOf(id)] = struct{}{}
	if len(m.recent) == maxMarks {
		m.sorted = m.sorted[:0]
		m.sortRecent()
	}
}

func (m *Marks) sortRecent() {
	m.sorted = slices.AppendSeq(m.sorted, maps.Keys(m.recent))
	m.recent = nil
	slices.Sort(m.sorted)
}

// Encode returns the stored form of the marks, which is the same for the same ids.
func (m *Marks) Encode() []byte {
	m.sortRecent()
	stored := make([]byte, 0, markSize*len(m.sorted))
	for _, mark := range m.sorted {
		stored = binary.BigEndian.AppendUint64(stored, mark)
	}
	return stored
}

// Decode adds stored marks, which may be in any order.
func (m *Marks) Decode(stored []byte) error {
	if len(stored)%markSize != 0 {
		return errors.New("the marks of its call ids are cut short")
	}
	m.sorted = slices.Grow(m.sorted, len(stored)/markSize)
	for mark := range slices.Chunk(stored, markSize) {
		m.sorted = append(m.sorted, binary.BigEndian.Uint64(mark))
	}
	slices.Sort(m.sorted)
	return nil
}

func (m *Marks) isEmpty() bool { return len(m.sorted)+len(m.recent) == 0 }
