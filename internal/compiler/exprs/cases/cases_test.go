package cases_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/internal/testkit/exprtest"
	"github.com/dendronc/dendron/runtime/table"
)

func solver(t testing.TB, w *exprtest.World, sources ...string) *cases.Solver {
	var conds []*ir.Expr
	for _, source := range sources {
		conds = append(conds, w.Condition(t, source))
	}
	return cases.New(conds)
}

func every(truth cases.Truth, n int) []cases.Truth { return slices.Repeat([]cases.Truth{truth}, n) }

func TestMissingCase(t *testing.T) {
	w := exprtest.New(t)
	for _, test := range []struct {
		conds, want string
		finite      bool
	}{
		{`out.status == "pending"; out.status in ["in_transit", "on_hold"]`, `out.status == "delivered"`, true},
		{`out.ok; !out.ok`, "none", true},
		{`out.ok && out.gift == true; !out.ok`, `out.ok && out.gift == false`, true},
		{`out.gift ?? false; out.gift == false`, `out.gift == nil`, true},
		{`out.eta == nil`, `out.eta != nil`, true},
		{`step?.ok == true; step?.ok == false`, `step?.ok == nil`, true},
		{`step == nil; step?.ok == true; step?.ok == false`, "none", true},
		{`out.shape.kind == "square"; out.shape.kind == "circle" && out.shape.colour != "pending"`, `out.shape.kind == "circle" && out.shape.colour == "pending"`, true},
		{`out.stars < 3; out.stars > 3`, `out.stars == 3`, false},
		{`out.stars <= 2; out.stars in 3..5`, "none", false},
		{`out.n < 3; out.n > 2`, "none", false},
		{`out.total <= 2; 3 <= out.total`, `out.total == 2.5`, false},
		{`out.share > 0`, "none", false},
		{`out.id == "a"; out.id == "b"`, `out.id not in ["a","b"]`, false},
		{`len(out.items) > 0; len(out.items) == 0`, "none", false},
		{`name contains "a"; !(name  contains 'a')`, "none", false},
		{`name contains "a"`, `!(name contains "a")`, false},
		{`name not contains "a"`, `!(name not contains "a")`, false},
	} {
		sources := strings.Split(test.conds, "; ")
		s := solver(t, w, sources...)
		got := "none"
		if witness, ok := s.Solve(every(cases.False, len(sources))); ok {
			got = witness.String()
			w.Condition(t, got)
		}
		if got != test.want || s.Finite() != test.finite {
			t.Errorf("%s: missing %s, finite %v; want %s, %v", test.conds, got, s.Finite(), test.want, test.finite)
		}
	}
}

func TestAssumedVariantIsNoMissingCase(t *testing.T) {
	w := exprtest.New(t)
	w.Env.Assume = []*ir.Expr{w.Condition(t, `step?.shape.kind == "circle"`)}
	if witness, ok := solver(t, w, `step.shape.colour == "pending"`, `step.shape.colour in ["in_transit", "delivered", "on_hold"]`).Solve(every(cases.False, 2)); ok {
		t.Errorf("missing %s", witness)
	}
}

func TestAgreesWithTheVM(t *testing.T) {
	w, r := exprtest.New(t), rand.New(rand.NewPCG(3, 4))
	grammar := exprtest.Grammar{
		"$B": `out.ok | out.gift == true | (out.gift ?? true) | out.gift == nil | step != nil | step?.ok == false | out.status == $E | out.earlier != $E | step?.status in [$E, nil] | out.status not in [$E, $E] | (out.earlier ?? "pending") == $E | out.n $O $N | out.stars $O $N | $N $O out.total | out.share $O 0.5 | (out.tip ?? 2) $O $N | (step?.n ?? out.stars) $O $N | out.tip == 2 | out.id == $S | name in [$S, $S] | len(name) $O $N | len(out.numbers) $O $N | len(calls(refund)) $O 1 | out.either == $S | out.either == 2 | "a" in out.stock | (out.stock.a ?? 0) $O $N | len(out.stock) $O 1 | out.shape.kind == "circle" | (out.shape.kind == "square" && out.shape.side $O $N) | step?.home?.city == "12345" | step?.home == nil | out.n > out.stars | name contains "a" | first(out.numbers) == 1 | out.extra == $S | text == $S | out.n == 9007199254740993 ;; !($B) | ($B && $B) | ($B || $B) | ($B ? $B : $B) | ($B) == true`,
		"$E": `"pending" | "delivered" | "on-hold"`, "$O": `< | <= | > | >= | == | !=`, "$N": `0 | 1 | 2 | 2.5 | 3 | 50 | -1`, "$S": `"" | "a" | "b" | "z"`,
	}
	var values []exprtest.Values
	for range 60 {
		values = append(values, w.RandomValues(r))
	}
	order, exact, impossible := new(shape.Cache).Of(w.Types["Order"]), 0, 0
	for range 500 {
		var sources []string
		var run []*table.Expr
		for len(run) < 3 {
			var diags diag.List
			e := exprs.Condition(exprtest.Source(grammar.Expand(r, "$B", r.IntN(3))), w.Env, &diags)
			if len(diags) == 0 {
				sources, run = append(sources, e.Source), append(run, exprs.Table(e))
			} else if diags[0].Code != diag.ExprNoField { // the checker refuses a square's side where the shape is a circle
				t.Fatal(diags)
			}
		}
		outcome := func(v exprtest.Values) (all [3]cases.Truth) {
			for i, e := range run {
				all[i] = map[string]cases.Truth{"true": cases.True, "false": cases.False}[exprtest.Outcome(e, v.Scope())]
			}
			return all
		}
		s := solver(t, w, sources...)
		seen := map[[3]cases.Truth]exprtest.Values{}
		for _, v := range values {
			seen[outcome(v)] = v
		}
		for bits := range 8 {
			want := [3]cases.Truth{cases.Truth(1 + bits&1), cases.Truth(1 + bits>>1&1), cases.Truth(1 + bits>>2)}
			witness, ok := s.Solve(want[:])
			if !ok {
				impossible++
				if seen[want] != nil {
					t.Fatalf("%q: %v is called impossible, but %v gives it", sources, want, seen[want])
				}
			} else if witness.Exact {
				exact++
				if outcome(witness.Values) != want {
					t.Fatalf("%q: %v does not give %v", sources, witness.Values, want)
				}
				if out, read := witness.Values[ir.Place{Kind: ir.InOut}]; read {
					if _, err := check.Value(order, out); err != nil {
						t.Fatalf("%q: %s: %v", sources, out, err)
					}
				}
			}
		}
	}
	if exact < 1500 || impossible < 100 {
		t.Errorf("only %d exact and %d impossible answers", exact, impossible)
	}
}

func wide(t testing.TB, members int) *cases.Solver {
	w, enum := exprtest.New(t), &ir.Type{Kind: ir.Enum}
	var sources []string
	for i := range members {
		enum.Members = append(enum.Members, &ir.Member{Name: fmt.Sprint("m", i), Outside: fmt.Sprint("m", i)})
		sources = append(sources, fmt.Sprintf(`out.status == "m%d" && out.ok`, i), fmt.Sprintf(`!out.ok && out.status == "m%d"`, i))
	}
	w.Types["Status"].Decl.Type = enum
	return solver(t, w, sources...)
}

func TestLargeEnum(t *testing.T) {
	s, want := wide(t, 1000), every(cases.False, 2000)
	if _, ok := s.Solve(want); ok {
		t.Error("every case is covered, but one is called missing")
	}
	want[1999] = cases.Either
	if witness, _ := s.Solve(want); !witness.Exact || witness.String() != `out.status == "m999" && !out.ok` {
		t.Errorf("missing %s", witness)
	}
}

// Eleven pigeons do not fit ten holes, but a search by cases takes too long to find that out.
func TestHardQuestionIsCalledPossible(t *testing.T) {
	var sources []string
	for a := range 11 {
		sources = append(sources, fmt.Sprintf(`(out.stock.p%d ?? 0) in 1..10`, a))
		for b := range a {
			for hole := 1; hole <= 10; hole++ {
				sources = append(sources, fmt.Sprintf(`!(out.stock.p%d == %d && out.stock.p%d == %[2]d)`, a, hole, b))
			}
		}
	}
	if witness, ok := solver(t, exprtest.New(t), sources...).Solve(every(cases.True, len(sources))); !ok || witness.Exact {
		t.Errorf("possible %v, exact %v", ok, witness.Exact)
	}
}

func BenchmarkEachBranch(b *testing.B) {
	s, want := wide(b, 500), every(cases.Either, 1000)
	for i := 0; b.Loop(); i = (i + 1) % len(want) {
		want[i] = cases.True
		s.Solve(want)
		want[i] = cases.Either
	}
}
