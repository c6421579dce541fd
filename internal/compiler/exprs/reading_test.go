package exprs_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/testkit/exprtest"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// keptValues has only what a walk would keep.
type keptValues struct {
	exprtest.Values
	calls table.Calls
}

func (k keptValues) Calls(string) table.Calls { return k.calls }

func TestDroppingWhatIsNotReadChangesNoResult(t *testing.T) {
	w := exprtest.New(t)
	list := table.KeepCalls.Var("refund")
	env := *w.Env
	env.Lookup = func(name string) (exprs.Name, bool) {
		found, ok := w.Env.Lookup(name)
		if name == "out" {
			found.Place = ir.Place{Var: name}
		}
		return found, ok
	}
	// Under another name, calls() is an ordinary list.
	plainEnv := *w.Env
	plainEnv.Calls = func(step string) (exprs.Name, bool) {
		found, ok := w.Env.Calls(step)
		found.Place.Var = "list"
		return found, ok
	}
	g := exprtest.Everything()
	g["$C"] = `calls(refund) ;; $C[-2:] | $C[-3:-1] | $C[-2:1] | $C[1:] | $C[:2] | take($C, 1) | reverse($C) | uniq($C) | concat($C, $C) | filter($C, .args.amount > $F) | (let c = $C; c[-1:]) | ($B ? $C : $C)`
	g["$K"] = `$V | $B | len($C) | $C[-1].args | $C[-2].out.receipt | $C[0] | get($C, $I)?.out | get($C, -2) | last($C)?.args.amount | first($C)?.out | map($C, .out.receipt) | zip($C, $R)[0][1].sku | len($R) | $R[0].note | groupBy($R, .sku).a`

	r, cut := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		var diags diag.List
		source := exprtest.Source(g.Expand(r, "$K", 1+r.IntN(3)))
		plain, e := exprs.Value(source, nil, &plainEnv, &diags), exprs.Value(source, nil, &env, &diags)
		if diags.HasErrors() {
			continue
		}
		reading := exprs.Reading{}
		reading.Add(e, table.Whole)
		whole, projected := exprs.Table(plain), exprs.Table(e)
		for range 4 {
			values := w.RandomValues(r)
			values[ir.Place{Var: "list"}] = values[ir.Place{Var: list}]
			kept := keptValues{Values: exprtest.Values{}}
			for variable, read := range reading {
				place := ir.Place{Var: variable}
				if variable == "out" {
					place = ir.Place{Kind: ir.InOut}
				}
				value := read.Only.Apply(values[place])
				if variable == list {
					items := slices.Collect(value.Items())
					kept.calls.Count = len(items)
					if read.Tail {
						items = items[max(len(items)-int(read.Last), 0):]
					}
					kept.calls.Latest, value = items, jsonv.List(items...)
				}
				kept.Values[ir.Place{Var: variable}] = value
				if len(value) < len(values[place]) {
					cut++
				}
			}
			want := exprtest.Outcome(whole, values.Scope())
			got := exprtest.Outcome(projected, &table.Scope{Out: values.Scope().Out, Memory: kept})
			// A failure may quote a value, which is now shorter.
			if got != want && (!strings.HasPrefix(got, "fails: ") || !strings.HasPrefix(want, "fails: ")) {
				t.Fatalf("%s\nwith %v gives %s, want %s", source.Text, reading, got, want)
			}
		}
	}
	if cut < 5000 {
		t.Errorf("only %d values were cut", cut)
	}
}
