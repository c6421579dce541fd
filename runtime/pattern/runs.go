package pattern

import (
	"math"
	"regexp/syntax"
	"unicode/utf8"
)

// runs is a pattern such as ^ORD-[0-9]+$: anchored, and a sequence of repeated ASCII sets in which taking as much
// as possible is never wrong. Most real patterns are of this form, and need only a loop over the bytes.
type runs struct {
	list  []run
	toEnd bool
}

type run struct {
	set      asciiSet
	min, max int
}

type asciiSet [4]uint64

func (s *asciiSet) add(c rune)      { s[c>>6] |= 1 << (c & 63) }
func (s *asciiSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *asciiSet) overlaps(other *asciiSet) bool { return s[0]&other[0]|s[1]&other[1] != 0 }

func (r *runs) match(s string) bool {
	for i := range r.list {
		run := &r.list[i]
		n, most := 0, min(run.max, len(s))
		for n < most && run.set.has(s[n]) {
			n++
		}
		if n < run.min {
			return false
		}
		s = s[n:]
	}
	return s == "" || !r.toEnd
}

func asRuns(tree *syntax.Regexp) (*runs, bool) {
	if tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return nil, false
	}
	r, parts := &runs{}, tree.Sub[1:]
	if last := len(parts) - 1; parts[last].Op == syntax.OpEndText {
		r.toEnd, parts = true, parts[:last]
	}
	for _, part := range parts {
		if !r.add(part, 1, 1) {
			return nil, false
		}
	}
	return r, r.greedyIsRight()
}

// add appends part, repeated from least to most times.
func (r *runs) add(part *syntax.Regexp, least, most int) bool {
	once := least == 1 && most == 1
	switch part.Op {
	case syntax.OpCapture:
		return r.add(part.Sub[0], least, most)
	case syntax.OpStar:
		return once && r.add(part.Sub[0], 0, math.MaxInt)
	case syntax.OpPlus:
		return once && r.add(part.Sub[0], 1, math.MaxInt)
	case syntax.OpQuest:
		return once && r.add(part.Sub[0], 0, 1)
	case syntax.OpRepeat:
		if part.Max < 0 {
			return once && r.add(part.Sub[0], part.Min, math.MaxInt)
		}
		return once && r.add(part.Sub[0], part.Min, part.Max)
	case syntax.OpLiteral:
		if part.Flags&syntax.FoldCase != 0 || !once && len(part.Rune) > 1 {
			return false
		}
		for _, c := range part.Rune {
			if !r.addRanges([]rune{c, c}, least, most) {
				return false
			}
		}
		return true
	case syntax.OpCharClass:
		return r.addRanges(part.Rune, least, most)
	default:
		return false
	}
}

func (r *runs) addRanges(ranges []rune, least, most int) bool {
	next := run{min: least, max: most}
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i+1] >= utf8.RuneSelf {
			return false
		}
		for c := ranges[i]; c <= ranges[i+1]; c++ {
			next.set.add(c)
		}
	}
	r.list = append(r.list, next)
	return true
}

// greedyIsRight reports whether no run of varying length can take a byte that a later run needs.
func (r *runs) greedyIsRight() bool {
	for i, run := range r.list {
		if run.min == run.max {
			continue
		}
		for _, later := range r.list[i+1:] {
			if run.set.overlaps(&later.set) {
				return false
			}
			if later.min > 0 {
				break
			}
		}
	}
	return true
}
