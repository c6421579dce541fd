package prove_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

// times repeats a template, with each $ replaced by the count.
func times(n int, template string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(template, "$", fmt.Sprint(i)))
	}
	return b.String()
}

// Each of these has far more states than maxStates, so it passes only while the search stays blurred.
func TestLargeShapes(t *testing.T) {
	const n = 300
	header := "package p\nenum K {" + times(n, "k$,") + "}\ntool login() -> { ok: bool, k: K }\ntool edit()\ntool ship()\n" +
		times(n, "tool t$() { tags \"work\" }\ntool rescue$()\n")
	for name, c := range map[string]struct{ body, holds, broken string }{
		"hub with limits and rescues": {
			"-> login { -> as hub {\n" + times(n, "-> t$ { limit 3; -> goto hub; on error -> rescue$ }\n") + "-> ship { needs login since #work } } }",
			"ship after login since #work", "t7 after login since #work",
		},
		"independent conditions": {
			"-> login {\n" + times(n, "when text contains \"$\" -> t$\n") + "}",
			"#work after login", "never t1 after t2",
		},
		"exclusive conditions": {
			"-> login {\n" + times(n, "when out.k == \"k$\" -> t$\n") + "}",
			"never t1 after t2 | t3 | t4", "t1 before done",
		},
		"exclusive conditions, all in the rule": {
			"-> login {\n" + times(n/5, "when out.k == \"k$\" -> t$\n") + "else -> ship }",
			"never ship after #work", "never #work after #work",
		},
		"chain of retries": {
			"always edit\n" + times(n, "-> t$ { limit 3; when text == \"again\" -> goto t$; else ") + "-> ship" + strings.Repeat("}", n),
			"ship after t0", "ship after t0 since edit",
		},
		"chain of needs": {
			"always ship { needs t299 }\nalways t0\n" + chainOfNeeds(n),
			"ship after t250", "never ship after t250",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := compiler.Compile(fmt.Sprintf("%stree t {\n%s\nassert %s\nassert %s\n}", header, c.body, c.holds, c.broken))
			diags, _ := errors.AsType[diag.List](err)
			found := 0
			for _, d := range diags {
				if d.Code == diag.BrokenAssertion && strings.HasSuffix(d.Message, ": "+c.broken) && strings.HasPrefix(d.Notes[0].Message, "the shortest") {
					found++
				} else if !d.Warning {
					t.Errorf("%s: %s", d.Code, d.Message)
				}
			}
			if found != 1 {
				t.Errorf("`%s` was not shown to be broken", c.broken)
			}
		})
	}
}

func TestExplodingProofIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs to the limit")
	}
	const n = 40
	_, err := compiler.Compile("package p\ntool ship()\n" + times(n, "tool t$()\n") +
		"tree t {\n" + times(n, "always t$\n") + "-> ship {\n" + times(n, "needs t$\n") + "}\nassert never ship after t0 }")
	if diags, _ := errors.AsType[diag.List](err); len(diags) != 1 || diags[0].Code != diag.ProofTooLarge {
		t.Errorf("got %v", err)
	}
}

func chainOfNeeds(n int) string {
	var b strings.Builder
	for i := 1; i < n; i++ {
		fmt.Fprintf(&b, "always t%d { needs t%d }\n", i, i-1)
	}
	return b.String()
}
