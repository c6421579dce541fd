package lower_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/codegen/internal/lower"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/testkit/exprtest"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestReadsAsHandwritten(t *testing.T) {
	w := exprtest.New(t)
	for source, want := range map[string]string{
		`out.status == "in_transit"`:                 `func(s *table.Scope) bool { return s.Out.Field("status").Text() == "in_transit" }`,
		`out.n != 1 && (out.ok or step == null)`:     `return s.Out.Field("n").Int() != 1 && (s.Out.Field("ok").Bool() || s.Var("step").IsNull())`,
		`now() - date(out.placed) < duration("30d")`: `eval.Elapsed(s.Now().UTC(), eval.Date(s.Out.Field("placed").Text())) < 720*time.Hour`,
		`any(out.items, .price > out.total)`:         `total := sync.OnceValue(func() float64 { return s.Out.Field("total").Float() })`,
	} {
		code := lower.Func(w.Condition(t, source))
		if got := jen.Var().Id("_").Op("=").Add(code).GoString(); !strings.Contains(got, want) {
			t.Errorf("%s gives\n%s\nwhich lacks\n%s", source, got, want)
		}
	}
}

const runner = `package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

type memory map[string]string

func (m memory) Var(name string) jsonv.Value { return jsonv.Value(m[name]) }
func (memory) Now() time.Time                { return time.Unix(1798884000, 0) }

func outcome(e *table.Expr, m memory) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = "fails: " + r.(error).Error()
		}
	}()
	s := &table.Scope{Out: m.Var(""), Memory: m}
	if e.Holds != nil {
		return fmt.Sprint(e.Holds(s))
	}
	return e.Value(s).String()
}

func main() {
	data, _ := os.ReadFile("scopes.json")
	var scopes []memory
	json.Unmarshal(data, &scopes)
	var outcomes []string
	for _, e := range all {
		for _, m := range scopes {
			outcomes = append(outcomes, outcome(e, m))
		}
	}
	json.NewEncoder(os.Stdout).Encode(outcomes)
}
`

func randomExpressions(t *testing.T, w *exprtest.World, r *rand.Rand, count int) (all []*ir.Expr) {
	for grammar := exprtest.Everything(); len(all) < count; {
		var diags diag.List
		var e *ir.Expr
		if depth := 1 + r.IntN(3); len(all)%2 == 0 {
			e = exprs.Condition(exprtest.Source(grammar.Expand(r, "$B", depth)), w.Env, &diags)
		} else {
			e = exprs.Value(exprtest.Source(grammar.Expand(r, "$V", depth+1)), nil, w.Env, &diags)
		}
		if len(diags) == 0 {
			all = append(all, e)
		}
		for _, d := range diags { // random text can hold a constant that is wrong, but is otherwise well typed
			if d.Code != diag.ExprAlwaysFails && d.Code != diag.ExprBadLiteral && d.Code != diag.ExprNoMember && !strings.Contains(d.Message, "never equals") {
				t.Fatal(diags)
			}
		}
	}
	return all
}

func TestLoweredGoEqualsTheVM(t *testing.T) {
	w, r := exprtest.New(t), rand.New(rand.NewPCG(1, 2))
	all := randomExpressions(t, w, r, 600)
	for careless := exprtest.Careless(); len(all) < 900; { // odd mixtures that the checker happens to accept
		if e := exprs.Value(exprtest.Source(careless.Expand(r, "$X", 1+r.IntN(2))), nil, w.Env, new(diag.List)); e.Tree != nil && len(e.Source) > 20 {
			all = append(all, e)
		}
	}
	file := jen.NewFile("main")
	file.Var().Id("all").Op("=").Index().Op("*").Qual("github.com/dendronc/dendron/runtime/table", "Expr").ValuesFunc(func(g *jen.Group) {
		for _, e := range all {
			g.Line().Add(lower.Table(e))
		}
	})
	scopes, written := make([]exprtest.Values, 40), []jsonv.Value{}
	for i := range scopes {
		scopes[i] = w.RandomValues(r)
		var members []jsonv.Member
		for place, value := range scopes[i] {
			members = append(members, jsonv.Member{Key: place.Var, Value: jsonv.Text(string(value))})
		}
		written = append(written, jsonv.Object(members...))
	}
	module := testenv.NewModule(t)
	module.Write("main.go", runner)
	module.Write("all.go", fmt.Sprintf("%#v", file))
	module.Write("scopes.json", string(jsonv.List(written...)))
	var lowered []string
	if err := json.Unmarshal([]byte(module.Go("run", "-gcflags=-N -l", ".")), &lowered); err != nil || len(lowered) != len(all)*len(scopes) {
		t.Fatalf("got %d outcomes: %v", len(lowered), err)
	}
	failures := 0
	for i, e := range all {
		onVM := exprs.Table(e)
		for j, values := range scopes {
			want, got := exprtest.Outcome(onVM, values.Scope()), lowered[i*len(scopes)+j]
			if got != want {
				t.Fatalf("%s\non %v\nVM:      %s\nlowered: %s", e.Source, values, want, got)
			}
			if strings.HasPrefix(want, "fails") {
				failures++
				if !e.CanFail {
					t.Fatalf("%s is not marked CanFail, but %s", e.Source, want)
				}
			}
		}
	}
	if failures < len(lowered)/50 || failures > len(lowered)/2 {
		t.Errorf("%d of %d runs fail, so one side is hardly tested", failures, len(lowered))
	}
	if linked := module.Go("list", "-deps", "."); strings.Contains(linked, "expr-lang") {
		t.Error("lowered code links expr")
	}
}
