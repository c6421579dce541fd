package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
)

// Each rule of a sketch has a few clauses, and each clause a few spellings that are near to each other.
var (
	ruleSelectors = []string{"b", "c", "b | d", "#x", "#x | d", "* except @readonly", "* except a | d", "*"}
	nearClauses   = [][]string{
		{"require args.n < 2", "require args.n < 3", `require args.n < 2 else "no"`, "require small(args.n)", "require 6 % args.n == 0"},
		{"let v@ = args.n; require v@ < 2", "let v@ = args.n - 1; require v@ < 2", "let v@ = 6 % args.n", "let v@ = 1; require args.n <= v@"},
		{
			"fetch f@ = a(n: args.n); require f@.ok", "fetch f@ = a(n: args.n + 1); require f@.ok", "fetch f@ = a(n: args.n)",
			"fetch f@ = a(n: args.n); require f@.ok && f@.n > 0", "fetch f@ = a(n: args.n) on error -> nil; require f@?.ok ?? true",
		},
		{"needs a", "needs tried a", "needs a | e", "needs a per n", "needs a since #x", "needs a since b", "needs a since #x per n", "needs @readonly"},
		{"until e", "until succeeded e", "until e per n", "until #x", "until succeeded #x per n", "until #x | e", "until b"},
		{"limit 1", "limit 2", "limit 1 per n", "limit 2 per n"},
		{"confirm", "confirm when args.n > 1", "confirm when !small(args.n)", "confirm after e", "confirm after #x | e", `confirm "{{ args.n }}?"`},
		{"require len(calls(a)) < 2", "require len(calls(a)) < 1", "require len(calls(e)) < 2", "require (calls(e)[0]?.out?.n ?? 0) < 2"},
	}
	stepGuards = []string{
		"require args.n < 2", "require small(args.n)", "confirm", "confirm never", "needs a", "needs a since #x",
		"needs a per n", "needs a since #x per n", "limit 1 per n", "limit 2 per n", "limit 1",
	}
)

func (s *sketch) rule(depth int) {
	first := s.IntN(len(ruleSelectors) - 1)
	s.choice("rule ")
	s.choice(ruleSelectors[first], ruleSelectors[first+1], ruleSelectors[s.IntN(len(ruleSelectors))])
	s.choice(" {\n")
	for range 1 + s.IntN(2) {
		options := []string{""}
		for _, clause := range nearClauses[s.IntN(len(nearClauses))] {
			options = append(options, strings.NewReplacer("@readonly", "@readonly", "@", fmt.Sprint(len(s.parts))).Replace(clause)+"\n")
		}
		s.choice(options...)
	}
	if depth == 0 && s.IntN(4) == 0 {
		s.rule(1)
	}
	s.choice("}\n")
}

func newRuleSketch(seed uint64) *sketch {
	s := &sketch{Rand: rand.New(rand.NewPCG(seed, 11))}
	s.choice(randomTools + "fn small(n: int) -> bool = n < ")
	s.choice("2\n", "3\n")
	s.maybe("extend d { tags \"x\" }", "extend e { readonly }")
	s.maybe("extend b { key n }", "extend b { key n = args.n % 2 }", "extend a { key n = args.n % 2 }")
	s.choice("rule a {\n")
	s.maybe("hide out.ok", "ensure out.n > 0", "ensure out.n > 1")
	s.choice("}\n")

	// One clause can stand in the package, in either tree, or on a step. Here, all four places are open to it.
	moving := stepGuards[s.IntN(len(stepGuards))]
	place := func(format string) {
		s.choice("", "", fmt.Sprintf(format, moving))
	}
	place("rule b { %s }\n")
	for _, head := range []string{"", "tree sub(k: int) {\n-> done\n", "}\ntree main(k: int) {\n-> tree sub(k: k)\n"} {
		s.choice(head)
		if s.IntN(3) > 0 {
			s.rule(0)
		}
		if head == "" {
			continue
		}
		place("rule b { %s }\n")
		s.maybe("rule d { require args.n <= k }", "rule d { require args.n < k }")
		s.choice("always a, c, d, e\nalways b {\n")
		place("%s\n")
		s.maybe(stepGuards[s.IntN(len(stepGuards))])
		s.choice("}\n")
	}
	s.choice("-> e as last { -> done }\n}\n")
	return s
}

func TestWhatRulesLetThroughIsReported(t *testing.T) {
	checkEdits(t, *treeCount/4, newRuleSketch, []string{"main", ""}, func(diff.Change) bool { return true })
}
