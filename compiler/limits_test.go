package compiler_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

// lines repeats a format n times, with {i} and {next} counting up.
func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("{i}", fmt.Sprint(i), "{next}", fmt.Sprint(i+1)).Replace(format) + "\n")
	}
	return b.String()
}

func TestLargeTreesEndInAResultOrOneRefusal(t *testing.T) {
	const choose = "tool a() -> {n: int}\ntool z()\ntree x { -> a {\n"
	for name, c := range map[string]struct{ source, want string }{
		"selector after selector": {lines(5000, "tool t{i}()") + "tree x { -> * as a { -> * as b } }", "links between steps"},
		"with a block between":    {lines(5000, "tool t{i}()") + "tree x { -> * as a { -> { -> * as b { -> goto x } } }; assert b after a }", ""},
		"sub-trees that double": {
			"tool a()\ntree s0 { -> a }\n" + lines(60, "tree s{next} { -> tree s{i} { -> tree s{i} } }"), "limit of 250000 nodes",
		},
		"a long chain of sub-trees": {
			"tool a()\ntree s0 { -> a }\n" + lines(1200, "tree s{next} { -> a { -> tree s{i} } }") +
				`agent g(m: string) { model "openai/m"; use s5 }; test "t" { start s1200; call a() }`, "limit of 1000000 nodes",
		},
		"an assertion for each step": {
			lines(4000, "tool t{i}()") + "tree x {\n" + lines(4000, "-> t{i}; assert never t{i} after t0") + "}", "4000 assertions",
		},
		"one tool in each arm": {choose + lines(2000, "when out.n == {i} -> z as z{i}") + "else -> z }}", ""},
		"and one arm too many": {choose + lines(200, "when out.n == {i} -> z as z{i}") + "when out.n > 198 -> z }}", "offered together"},
	} {
		_, err := compiler.Compile("package p\n" + c.source)
		found, _ := errors.AsType[diag.List](err)
		var said []string
		for _, d := range found {
			if d.Severity() == "error" {
				said = append(said, d.Message)
			}
		}
		if c.want == "" && err != nil || c.want != "" && (len(said) != 1 || !strings.Contains(said[0], c.want)) {
			t.Errorf("%s: got %.300q, want %q", name, strings.Join(said, "; "), c.want)
		}
	}
}
