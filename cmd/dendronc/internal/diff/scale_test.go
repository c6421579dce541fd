package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
)

// shapes give a line for each tool, and a tree around those lines whose $ is a limit that the edit raises.
var shapes = map[string]struct{ line, tree string }{
	"catalog":  {"", "always *; -> last { limit $ }"},
	"ruled":    {"", "always *; -> last { limit $ }; rule * except last { needs * except last since last per a; limit 9 per a; confirm after * except last }"},
	"wide":     {"-> t%d", "@\n-> last { limit $ }"},
	"hub":      {"-> t%[1]d { when out.n > %[1]d -> goto hub; else -> done }", "-> as hub {\n@\n-> last { limit $ } }"},
	"standing": {"-> t%[1]d { when out.n > %[1]d -> done for good; else -> goto last }", "always *\n@\n-> last { limit $ }"},
	"chain":    {"when k == %[1]d -> t%[1]d { -> goto last }", "@\nelse -> last { limit $ }"},
}

func shapedSource(shape string, tools int, limit string) string {
	var decls, lines strings.Builder
	for i := range tools {
		fmt.Fprintf(&decls, "tool t%d(a: R) -> R\n", i)
		if line := shapes[shape].line; line != "" {
			fmt.Fprintf(&lines, line+"\n", i)
		}
	}
	tree := strings.NewReplacer("@", lines.String(), "$", limit).Replace(shapes[shape].tree)
	return "package p\ntype R { n: int, more: []R }\ntool last()\n" + decls.String() + "tree t(k: int) {\n" + tree + "\n}"
}

// Allocations stand in for time, which a shared machine blurs.
func TestWorkIsLinear(t *testing.T) {
	for shape := range shapes {
		work := func(tools int) float64 {
			a, b := compile(t, shapedSource(shape, tools, "1")), compile(t, shapedSource(shape, tools, "2"))
			return testing.AllocsPerRun(1, func() {
				if text := diff.Compare(a, b).Text(); !strings.Contains(text, "raised from 1 to 2") {
					t.Fatalf("%s: %.500s", shape, text)
				}
			})
		}
		if small, large := work(50), work(500); large > 15*small {
			t.Errorf("%s: %.0f allocations for 50 tools, and %.0f for 500", shape, small, large)
		}
	}
}

// Each lookup's argument comes from the result of the one before, so the edit has to be followed through them all.
func TestFollowingValuesIsLinear(t *testing.T) {
	source := func(tools, most int) string {
		var decls, nodes strings.Builder
		for i := range tools {
			fmt.Fprintf(&decls, "tool t%d(n: int @max(%d)) -> R { readonly }\n", i+1, most)
			fmt.Fprintf(&nodes, "v%d = t%[1]d(n: v%d.n)\n", i+1, i)
		}
		return fmt.Sprintf("package p\ntype R { n: int }\ntool last(n: int)\n%sflow f(v0: R) {\n%sreturn last(n: v%d.n) }", &decls, &nodes, tools)
	}
	work := func(tools int) float64 {
		a, b := compile(t, source(tools, 1)), compile(t, source(tools, 2))
		return testing.AllocsPerRun(1, func() {
			if text := diff.Compare(a, b).Text(); strings.Count(text, "this reaches last") != tools {
				t.Fatalf("%.500s", text)
			}
		})
	}
	if small, large := work(50), work(500); large > 15*small {
		t.Errorf("%.0f allocations for 50 tools, and %.0f for 500", small, large)
	}
}

func BenchmarkCompare(b *testing.B) {
	for shape := range shapes {
		for _, tools := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape, "/", tools), func(b *testing.B) {
				before, after := compile(b, shapedSource(shape, tools, "1")), compile(b, shapedSource(shape, tools, "2"))
				for b.Loop() {
					diff.Compare(before, after)
				}
			})
		}
	}
}
