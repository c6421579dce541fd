package stats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/stats"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/tokens"
	"github.com/dendronc/dendron/runtime"
)

// The tree has no conditions, so the most that it can offer is what a walk does.
func TestStepsCostWhatAWalkOffers(t *testing.T) {
	for _, standing := range []int{2, 50} {
		var source strings.Builder
		source.WriteString(`package p
tool first(id: string)
tool second(id: string, note: string)
tool hidden()
tool unused()
tree t {
  always #many
  discover hidden
  -> first { always unused; -> many0; -> second(id: "a") { -> done for good } }
}
`)
		for i := range standing {
			fmt.Fprintf(&source, "tool many%d(n: int) { tags \"many\" }\n", i)
		}
		p, err := compiler.Compile(source.String())
		if err != nil {
			t.Fatal(err)
		}
		report, err := stats.Count(p, "t", runtime.Anthropic)
		if err != nil {
			t.Fatal(err)
		}
		costs := map[string]stats.Cost{}
		for _, step := range report.Trees[0].Steps {
			costs[step.Name] = step.Cost
		}
		walk, err := p.Runtime().Start("t", nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		check := func(where string, got stats.Cost, definitions []runtime.Definition) {
			want := 0
			for _, definition := range definitions {
				want += tokens.Count(string(definition))
			}
			if got.Tools != len(definitions) || got.Definition != want || got.Signature > got.Summary || got.Summary > want {
				t.Errorf("%s: got %+v, want %d tools of %d tokens", where, got, len(definitions), want)
			}
		}
		check("flat", report.Flat, p.Runtime().Definitions(runtime.Anthropic))
		check("start", report.Trees[0].Start, walk.Tools(runtime.Anthropic))
		for _, call := range [][3]string{{"first", "first", `{"id":"a"}`}, {"first.second", "second", `{"note":""}`}} {
			pending, err := walk.Admit(t.Context(), runtime.Request{Name: call[1], Args: []byte(call[2])})
			if err == nil {
				_, err = pending.Record("ok")
			}
			if err != nil {
				t.Fatal(err)
			}
			check(call[0], costs[call[0]], walk.Tools(runtime.Anthropic))
		}
	}
}

func TestRules(t *testing.T) {
	const tools = "package p\ntool look(id: string) -> { ok: bool } { readonly }\n/// Pays.\ntool pay(id: string)\n"
	count := func(source string) *stats.Report {
		p, err := compiler.Compile(tools + source)
		if err != nil {
			t.Fatal(err)
		}
		report, err := stats.Count(p, "", runtime.OpenAI)
		if err != nil {
			t.Fatal(err)
		}
		return report
	}
	plain := count("")
	ruled := count("rule pay { needs look per id }\ntree t { always *; -> done; rule pay { fetch o = look(id: args.id); require o.ok } }")
	told := tokens.Count("Rules: First call look for the same id.")
	if added := ruled.Flat.Definition - plain.Flat.Definition; added < told || added > told+3 {
		t.Errorf("the rule adds %d tokens to the definitions, and its sentence has %d", added, told)
	}
	want := fmt.Sprintf("[{pay 1 %[1]d []}] [{pay 3 %[1]d [look]}]", told)
	if got := fmt.Sprint(ruled.Rules, ruled.Trees[0].Rules); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !strings.Contains(ruled.Text(), "pay (fetches look)") || strings.Contains(plain.Text(), "rules") {
		t.Errorf("with rules:\n%s\nwithout:\n%s", ruled.Text(), plain.Text())
	}
}
