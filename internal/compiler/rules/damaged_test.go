package rules_test

import (
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
)

const everyClause = `fn small ( n : int ) -> bool = n < 5 ; extend #writes except drop { key thing = [ args.id , args.n ] } ; ` +
	`rule get { ensure small ( out.n ) else "{{ out.n }}" ; hide out.rows.pin , out.note } ; ` +
	`rule @via ( s ) | put { needs tried get ; until succeeded #writes per id else "no" ; limit 2 ; confirm "?" after @readonly } ; ` +
	`tree t ( most : int ) { always * ; -> get as look { ok : when out.n > 0 -> put { needs get per id ; limit 1 per thing } ; else -> done } ; ` +
	`rule put { needs look.ok since put ; fetch all = each x in [ args.id ] -> get ( id : x ) when most > 0 on error -> nil ; ` +
	`let n = len ( calls ( get ) ) ; rule * { require n < most + look.n } } ; assert put after look } ; ` +
	`test "t" { given get ( id : "a" ) fails "no" ; expect result not contains "a" }`

// An editor checks a file after every keystroke, so the checker meets every kind of half-written rule.
func TestDamagedRulesGetPlacedDiagnostics(t *testing.T) {
	if _, err := compiler.Compile(tools + everyClause); err != nil {
		t.Fatal(err)
	}
	words, r := strings.Split(everyClause, " "), rand.New(rand.NewPCG(1, 0))
	for range 600 {
		damaged := slices.Clone(words)
		at := r.IntN(len(damaged))
		if r.IntN(2) == 0 {
			damaged[at] = words[r.IntN(len(words))]
		} else {
			damaged = slices.Delete(damaged, at, min(at+1+r.IntN(4), len(damaged)))
		}
		checkAnything(t, strings.Join(damaged, " "))
	}
}

func FuzzRules(f *testing.F) {
	f.Add(everyClause)
	f.Fuzz(checkAnything)
}

func checkAnything(t *testing.T, source string) {
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("%v in:\n%s\n%s", r, source, debug.Stack())
		}
	}()
	options := load.InMemory(map[string]string{"a.dendron": tools, "b.dendron": source})
	options.Uses = true
	_, diags, err := compiler.Analyze(".", options)
	for _, d := range diags {
		if err == nil && d.Span.Source == nil {
			t.Errorf("%q has no position in:\n%s", d.Message, source)
		}
	}
}
