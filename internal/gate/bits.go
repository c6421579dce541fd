package gate

import "math/bits"

// Bits is a set of small numbers. Its zero value is empty.
type Bits []uint64

// Has reports whether n is in the set.
func (b Bits) Has(n int32) bool { return int(n>>6) < len(b) && b[n>>6]&(1<<(n&63)) != 0 }

// Add puts n in the set, and reports whether it is new.
func (b *Bits) Add(n int32) bool {
	if b.Has(n) {
		return false
	}
	if missing := int(n>>6) + 1 - len(*b); missing > 0 {
		*b = append(*b, make(Bits, missing)...)
	}
	(*b)[n>>6] |= 1 << (n & 63)
	return true
}

// Remove takes n out of the set.
func (b Bits) Remove(n int32) {
	if b.Has(n) {
		b[n>>6] &^= 1 << (n & 63)
	}
}

// All yields the numbers in the set, ascending.
func (b Bits) All(yield func(int32) bool) {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
