package diff

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func (l *typeComparison) compareLimits(a, b *ir.Limits) {
	l.compareBound("the lower bound", lower(a), lower(b), 1)
	l.compareBound("the upper bound", upper(a), upper(b), -1)
	l.compareBound("@min_len", length(a.MinLen, a.MinLen > 0), length(b.MinLen, b.MinLen > 0), 1)
	l.compareBound("@max_len", length(a.MaxLen, a.HasMaxLen), length(b.MaxLen, b.HasMaxLen), -1)
	l.compareRule("@pattern", a.Pattern, b.Pattern)
	l.compareRule("@format", checkedFormat(a), checkedFormat(b))
}

func checkedFormat(limits *ir.Limits) string {
	if limits.FormatIsHint {
		return ""
	}
	return limits.Format
}

// bound is one end of a range. It has no value if that end is open.
type bound struct {
	value     jsonv.Value
	exclusive bool
}

func (b bound) String() string {
	if b.exclusive {
		return string(b.value) + " (exclusive)"
	}
	return briefOrNone(b.value)
}

// tighter reports whether b cuts off more than other. Inward is 1 at the lower end and -1 at the upper.
func (b bound) tighter(other bound, inward int) bool {
	if b.value == "" || other.value == "" {
		return b.value != ""
	}
	order := jsonv.CompareNumbers(b.value, other.value) * inward
	return order > 0 || order == 0 && b.exclusive && !other.exclusive
}

func tightest(a, b bound, inward int) bound {
	if b.tighter(a, inward) {
		return b
	}
	return a
}

func lower(l *ir.Limits) bound { return tightest(bound{l.Min, false}, bound{l.Above, true}, 1) }

func upper(l *ir.Limits) bound { return tightest(bound{l.Max, false}, bound{l.Below, true}, -1) }

func length(n int, given bool) bound {
	if !given {
		return bound{}
	}
	return bound{value: jsonv.Int(int64(n))}
}

func (l *typeComparison) compareBound(what string, a, b bound, inward int) {
	if b.tighter(a, inward) {
		l.note(narrows, "%s was tightened from %s to %s", what, a, b)
	} else if a.tighter(b, inward) {
		l.note(widens|rewords, "%s was loosened from %s to %s", what, a, b)
	}
}

// compareRule is for constraints that have no order, so that a change may go either way.
func (l *typeComparison) compareRule(what, a, b string) {
	switch {
	case a == b:
	case a == "":
		l.note(narrows, "%s was added", what)
	case b == "":
		l.note(widens|rewords, "%s was removed", what)
	default:
		l.note(narrows|widens, "%s changed from %s to %s", what, brief(a), brief(b))
	}
}
