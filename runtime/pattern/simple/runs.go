package simple

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/table"
)

// New returns a Rule for a pattern that needs no engine, and a Regexp for any other.
func New(source string) table.Constraint {
	if tree, err := pattern.Parse(source); err == nil {
		if rule := simplify(source, tree); rule != nil {
			return rule
		}
	}
	return &Regexp{Source: source}
}

// simplify returns the table for a pattern that needs no engine, or nil.
func simplify(source string, tree *syntax.Regexp) *Rule {
	if tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return nil
	}
	rule, parts := &Rule{Source: source}, tree.Sub[1:]
	if last := len(parts) - 1; parts[last].Op == syntax.OpEndText {
		rule.ToEnd, parts = true, parts[:last]
	}
	for _, part := range parts {
		run, ok := runOf(part, 1, 1)
		if !ok {
			return nil
		}
		rule.Runs = append(rule.Runs, run)
	}
	if !greedyIsRight(rule.Runs) {
		return nil
	}
	return rule
}

// runOf translates part, repeated from least to most times.
func runOf(part *syntax.Regexp, least, most int) (Run, bool) {
	once := least == 1 && most == 1
	switch op := part.Op; {
	case op == syntax.OpCapture:
		return runOf(part.Sub[0], least, most)
	case op == syntax.OpStar && once:
		return runOf(part.Sub[0], 0, -1)
	case op == syntax.OpPlus && once:
		return runOf(part.Sub[0], 1, -1)
	case op == syntax.OpQuest && once:
		return runOf(part.Sub[0], 0, 1)
	case op == syntax.OpRepeat && once:
		return runOf(part.Sub[0], part.Min, part.Max)
	case slices.ContainsFunc(part.Rune, func(r rune) bool { return r >= utf8.RuneSelf }):
	case op == syntax.OpCharClass:
		return Run{Set: setOf(part.Rune), Min: least, Max: most}, true
	case op != syntax.OpLiteral || part.Flags&syntax.FoldCase != 0:
	case once:
		return Run{Text: string(part.Rune)}, true
	case len(part.Rune) == 1:
		return Run{Set: setOf([]rune{part.Rune[0], part.Rune[0]}), Min: least, Max: most}, true
	}
	return Run{}, false
}

func setOf(ranges []rune) (set string) {
	for ends := range slices.Chunk(ranges, 2) {
		set += string(ends[0]) + "-" + string(ends[1])
	}
	return set
}

// greedyIsRight reports whether no run of varying length can take a byte that a later run needs.
func greedyIsRight(runs []Run) bool {
	for i, run := range runs {
		if run.Min == run.Max {
			continue
		}
		for _, later := range runs[i+1:] {
			for c := range byte(utf8.RuneSelf) {
				if run.has(c) && (later.has(c) || later.Text != "" && later.Text[0] == c) {
					return false
				}
			}
			if later.Min > 0 || later.Text != "" {
				break
			}
		}
	}
	return true
}
